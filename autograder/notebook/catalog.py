"""Find an exercise by its id: among the course's own, or in a `criteria.py` beside the notebook."""

import runpy
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from autograder import exercises
from autograder.checks import Exercise
from autograder.errors import CourseError
from autograder.exams import VARIANTS_FILE

_ROOT = Path(exercises.__file__).parent
_notebook_folder = Path()
_pinned: bytes | None = None  # in grading, the class's criteria.py; empty if it has none
exam_questions: dict[str, Exercise] = {}  # those of the id that was entered


class Entry(NamedTuple):
    exercise: Exercise
    lesson: str | None  # its folder, as in "lesson02_first_subgraph"; None for a class's own exercise


class UnknownExercise(CourseError):
    pass


def remember_notebook_folder() -> None:
    """Call while the current folder is the notebook's: a later cell may leave it."""
    global _notebook_folder
    _notebook_folder = Path.cwd()


def pin_criteria(given: bool) -> None:
    """Grading calls this before any of a student's code, which could write a criteria.py of its own."""
    global _pinned
    _pinned = Path("criteria.py").read_bytes() if given else b""


def notebook_folder() -> Path:
    return _notebook_folder


def find(id: str) -> Entry:
    """No file beside a notebook can stand in for one of the course's own: a student could hand one in."""
    path = _notebook_folder / "criteria.py"
    is_there = path.is_file() and _pinned != b""
    if is_there and _pinned and path.read_bytes() != _pinned:
        raise CourseError("criteria.py is no longer the file that was handed out.")
    own = _entry_in(runpy.run_path(str(path)), id) if is_there else None
    if own and _stock(id):
        raise CourseError(f"criteria.py defines {id!r}, an exercise of the course: give it an id of its own.")
    if entry := own or _stock(id):
        return entry
    if generated := exam_questions.get(id) or _drill(id):
        return Entry(generated, None)
    if (_notebook_folder / VARIANTS_FILE).exists():
        raise UnknownExercise("Enter your id at the top of the exam, and run the cells from there.")
    raise UnknownExercise(f"There is no exercise {id!r}: its id is in its heading and in its check cell.")


def _drill(id: str) -> Exercise | None:
    if not id.startswith("drill-"):
        return None
    from autograder.drills.exercise import find_drill  # a lesson does not need the generator

    return drill.exercise if (drill := find_drill(id)) else None


@cache
def _stock(id: str) -> Entry | None:
    if not (path := _files().get(id)):
        return None
    module = import_module(f"{exercises.__name__}.{path.parent.name}.{path.stem}")
    return _entry_in(vars(module), id, path.parent.name)


@cache
def _files() -> dict[str, Path]:
    """An exercise's file is named after its id."""
    return {path.stem.replace("_", "-"): path for path in _ROOT.glob("lesson*/*.py")}


def _entry_in(namespace: Mapping[str, Any], id: str, lesson: str | None = None) -> Entry | None:
    defined = (value for value in namespace.values() if isinstance(value, Exercise))
    return next((Entry(exercise, lesson) for exercise in defined if exercise.id == id), None)
