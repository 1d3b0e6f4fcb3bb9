"""`course init`: a standard nbgrader course with one assignment for each lesson."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from string import Template

from nbformat import NotebookNode

from autograder import mode
from autograder.classroom.course import CONFIG_FILE, open_course
from autograder.errors import CourseError
from autograder.lessons.files import write_notebook
from autograder.lessons.handout import TEMPLATES
from autograder.lessons.preprocessors import RELEASE_STEPS
from autograder.lessons.release import Released, release
from autograder.lessons.running import GUARD, WARM_UP
from autograder.lessons.source import SETUP, read_lesson


def init_class(folder: Path, sources: Sequence[Path]) -> Released:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CourseError(f"{folder} is not an empty folder: name a new one for the class.")
    if not sources:
        raise CourseError(
            "This copy of the course came with a handout, so it has no solutions to start from."
        )
    lessons = {source.stem: for_a_class(read_lesson(source)) for source in sources}
    folder.mkdir(parents=True, exist_ok=True)
    try:
        (folder / CONFIG_FILE).write_text(_config(), encoding="utf-8")
        for name, lesson in lessons.items():
            write_notebook(folder / "source" / name / f"{name}.ipynb", lesson)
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
    return lesson


def _config() -> str:
    steps = "\n".join(f'    "{step.__module__}.{step.__name__}",' for step in RELEASE_STEPS)
    template = Template((TEMPLATES / "nbgrader_config.txt").read_text(encoding="utf-8"))
    return template.substitute(warm_up=WARM_UP, guard=GUARD, preprocessors=steps)
