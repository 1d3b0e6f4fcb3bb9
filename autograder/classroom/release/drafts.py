"""An instructor's source notebooks, taken through the class's release steps with nothing written yet."""

import logging
import os
from contextlib import chdir
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, SaveCells
from nbgrader.utils import find_all_files, is_grade, is_task
from traitlets.utils.importstring import import_item

from autograder.classroom.course import Course, importing_from
from autograder.errors import CourseError

_SILENT = logging.Logger(__name__, logging.CRITICAL)  # each step raises what it logs


class BadSource(CourseError):
    """A notebook in source/ cannot be released."""


@dataclass(frozen=True)
class Draft:
    """One notebook in its three forms, and the other files of its assignment."""

    assignment: str
    name: str
    solution: NotebookNode
    master: NotebookNode  # starters and hidden tests: what the gradebook stores
    student: NotebookNode
    files: dict[str, Path]

    @property
    def points(self) -> float:
        graded = (cell for cell in self.master.cells if is_grade(cell) or is_task(cell))
        return sum(float(cell.metadata.nbgrader.points) for cell in graded)


def assignments_in_source(course: Course) -> list[str]:
    folders = sorted(course.folder("source", ".").glob("[!.]*"))
    return [folder.name for folder in folders if _notebooks(folder)]


def draft_release(course: Course) -> list[Draft]:
    names = assignments_in_source(course)
    if not names:
        raise BadSource(f"{course.folder('source', '.')} has no folder with a notebook in it.")
    with chdir(course.root), importing_from(course.root):
        listed = GenerateAssignment(course.directory, config=course.config).preprocessors
        steps = [import_item(step) if isinstance(step, str) else step for step in listed]
        paths = [path for name in names for path in _notebooks(course.folder("source", name))]
        return [_draft(course, path, steps) for path in paths]


def _notebooks(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.ipynb"))


def _draft(course: Course, path: Path, steps: list[type[Any]]) -> Draft:
    assignment = path.parent.name
    resources = {
        "metadata": {"path": str(path.parent)},
        "nbgrader": {"assignment": assignment, "notebook": path.stem, "student": "."},
    }
    try:
        text = path.read_text(encoding="utf-8-sig")
        notebook = nbformat.reads(text, as_version=4)  # type: ignore[no-untyped-call]
        solution = master = deepcopy(notebook)
        for step in steps:
            if issubclass(step, ClearSolutions):
                solution = deepcopy(notebook)
            if issubclass(step, SaveCells):
                master = deepcopy(notebook)
            else:
                notebook, resources = step(config=course.config, log=_SILENT)(notebook, resources)
    except Exception as error:  # nbgrader's steps raise anything, from RuntimeError to KeyError
        raise BadSource(f"{assignment}/{path.name} cannot be released: {_reason(error)}") from error
    others = find_all_files(str(path.parent), [*course.directory.ignore, "*.ipynb"])
    files = {Path(os.path.relpath(file, path.parent)).as_posix(): Path(file) for file in others}
    return Draft(assignment, path.stem, solution, master, notebook, files)


def _reason(error: BaseException) -> str:
    """nbgrader hides a precise complaint about metadata behind a vague one."""
    precise = error.__context__ if isinstance(error, nbformat.ValidationError) else None
    return str(precise or error).partition("\n")[0].rstrip(".") + "."
