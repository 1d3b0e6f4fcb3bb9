"""`course init`: a standard nbgrader course with one assignment for each lesson."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode

from autograder import mode
from autograder.classroom.course import CONFIG_FILE, open_course
from autograder.classroom.release.handout import TEMPLATES
from autograder.classroom.release.releasing import Released, release
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.ipynb.roles import SETUP
from autograder.ipynb.writing import write_notebook


def init_class(folder: Path, lessons: Mapping[str, NotebookNode]) -> Released:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CourseError(f"{folder} is not an empty folder: name a new one for the class.")
    if not lessons:
        raise CourseError(
            "This copy of the course came with a handout, so it has no solutions to start from."
        )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        write_whole(folder / CONFIG_FILE, (TEMPLATES / "nbgrader_config.txt").read_bytes())
        for name, lesson in lessons.items():
            write_notebook(folder / "source" / name / f"{name}.ipynb", for_a_class(lesson))
        return release(open_course(folder), runner=None)  # our own tests prove the lessons as they come
    except BaseException:
        for made in folder.iterdir():  # so that the command can be run again
            shutil.rmtree(made) if made.is_dir() else made.unlink()
        raise


def for_a_class(lesson: NotebookNode) -> NotebookNode:
    """Turns `solution` off, and points the links between lessons at their folders."""
    for cell in lesson.cells:
        if cell.id == SETUP:
            cell.source = f"%env {mode.SOLUTIONS}=off\n{cell.source}"
        elif cell.cell_type == "markdown":
            cell.source = re.sub(r"\]\((?:\./)?(\d\d_\w+)\.ipynb", r"](../\1/\1.ipynb", cell.source)
            cell.source = cell.source.replace("](practice.ipynb)", "](../practice.ipynb)")
    return lesson
