"""An instructor's source notebooks, taken through the class's release steps with nothing written yet."""

import logging
from contextlib import chdir
from copy import deepcopy
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.nbgraderformat import SchemaTooOldError
from nbgrader.preprocessors import ClearSolutions, SaveCells
from nbgrader.utils import is_grade, is_task
from traitlets.utils.importstring import import_item

from autograder.classroom.course import Course, importing_from
from autograder.classroom.release.sources import Source
from autograder.classroom.source_files import holds_a_key
from autograder.errors import CourseError
from autograder.ipynb.roles import role_of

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


def draft_release(course: Course, sources: list[Source]) -> list[Draft]:
    with chdir(course.root), importing_from(course.root):
        listed = GenerateAssignment(course.directory, config=course.config).preprocessors
        steps = [import_item(step) if isinstance(step, str) else step for step in listed]
        drafts = [_draft(course, path, source, steps) for source in sources for path in source.notebooks]
    _refuse_twins(course, drafts)
    return drafts


def _draft(course: Course, path: Path, source: Source, steps: list[type[Any]]) -> Draft:
    assignment = source.name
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
    for number, cell in enumerate(notebook.cells, 1):
        if holds_a_key(cell.source.encode(errors="replace")):
            raise BadSource(f"{assignment}/{path.name} cannot be released: cell {number} holds a key.")
    return Draft(assignment, path.stem, solution, master, notebook, source.files)


def _refuse_twins(course: Course, drafts: list[Draft]) -> None:
    """A copy under any name would count as a second notebook, which nobody hands in."""
    for one, other in combinations(drafts, 2):
        if one.assignment != other.assignment:
            continue
        names = [f"{draft.name}.ipynb" for draft in (one, other)]
        is_new = not all((course.folder("release", one.assignment) / name).exists() for name in names)
        tests = [_tests(one), _tests(other)]
        if is_new and 2 * len(tests[0] & tests[1]) > min(map(len, tests)):
            raise BadSource(
                f"{names[0]} and {names[1]} in {one.assignment} have the same tests. If one is a copy, "
                "move it out of the folder; if students are to hand in both, give its cells other ids."
            )


def _tests(draft: Draft) -> set[tuple[str, str]]:
    tests = (cell for cell in draft.master.cells if role_of(cell) == "test")
    return {(cell.metadata.nbgrader.grade_id, cell.source) for cell in tests}


def _reason(error: BaseException) -> str:
    """nbgrader hides a precise complaint about metadata behind a vague one."""
    if isinstance(error, SchemaTooOldError):
        return "its nbgrader metadata is old. Back up the class, then run `nbgrader update source` there."
    precise = error.__context__ if isinstance(error, nbformat.ValidationError) else None
    return str(precise or error).partition("\n")[0].rstrip(".") + "."
