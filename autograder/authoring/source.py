"""Reading a lesson's source, a script in jupytext's percent format, as an instructor's nbgrader notebook."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode, from_dict

from autograder.authoring.predictions import Prediction, as_markdown, read_prediction
from autograder.ipynb import markup
from autograder.ipynb.check_call import find_check, parse_cell
from autograder.ipynb.markup import MarkupError
from autograder.ipynb.roles import SETUP, check_id, claims_of
from autograder.ipynb.stamps import text_digest
from autograder.ipynb.writing import KERNEL

_CELL_TYPES = {
    "role": "code",
    "answer": "code",
    "check": "code",
    "task": "markdown",
    "essay": "markdown",
    "predict": "markdown",
}


def read_lessons(paths: Iterable[Path]) -> dict[str, NotebookNode]:
    return {path.stem: read_lesson(path) for path in paths}


def read_predictions(path: Path) -> dict[str, Prediction]:
    """By the id of each one's cell."""
    cells = (cell for cell in _cells(path) if "predict" in cell.metadata)
    return {f"predict-{cell.metadata.predict}": read_prediction(cell.source) for cell in cells}


def read_lesson(path: Path) -> NotebookNode:
    """The lesson with its solutions, its starter lines and nbgrader's metadata."""
    cells = _cells(path)
    for number, cell in enumerate(cells, 1):
        first_line = cell.source.partition("\n")[0]
        try:
            _mark(cell)
        except MarkupError as error:
            raise MarkupError(f"{path.name}, cell {number} ({first_line[:40]!r}): {error}") from None
    _name_plain_cells(cells)
    _require_whole_exercises(path, cells)
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    notebook: NotebookNode = from_dict(  # type: ignore[no-untyped-call]
        {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    )
    return notebook


def _cells(path: Path) -> list[NotebookNode]:
    return list(jupytext.reads(path.read_text(encoding="utf-8-sig"), fmt="py:percent").cells)


def _mark(cell: NotebookNode) -> None:
    """Turns the words in a cell's header into nbgrader's metadata."""
    header = {key: value for key, value in cell.metadata.items() if not key.startswith("lines_to_")}
    cell.metadata = {"tags": header.pop("tags")} if "tags" in header else {}
    points = header.pop("points", None) if "essay" in header else None
    if len(header) > 1 or header.keys() - _CELL_TYPES.keys():
        raise MarkupError(f"its header may have tags and one of {', '.join(_CELL_TYPES)}, not {header}.")
    kind, name = next(iter(header.items()), ("", ""))
    _require_sound_text(cell, kind)
    if not kind:
        return
    if cell.cell_type != _CELL_TYPES[kind]:
        raise MarkupError(f"{kind}= belongs on a {_CELL_TYPES[kind]} cell.")
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,56}", name):
        raise MarkupError(f"{name!r} is not an id: use letters, digits and hyphens.")
    if kind == "predict":
        cell.id, cell.source = f"predict-{name}", as_markdown(read_prediction(cell.source))
        return
    cell.metadata["nbgrader"] = _nbgrader_marks(kind, name, cell.source, points)
    cell.id = cell.metadata["nbgrader"]["grade_id"]


def _nbgrader_marks(kind: str, name: str, source: str, points: object) -> dict[str, Any]:
    if kind == "answer":
        return claims_of("answer", name)
    if kind == "task":
        return claims_of("locked", f"task-{name}")
    if kind == "check":
        call = find_check(source)
        if call is None or call.exercise != name or call.points is None:
            raise MarkupError(f'it must call check("{name}", ..., points=N).')
        return claims_of("test", check_id(name), call.points)
    if kind == "essay":
        if not isinstance(points, int | float):
            raise MarkupError("an essay needs points=N in its header.")
        return claims_of("manual", name, points)
    if name != SETUP:
        raise MarkupError(f'the only role is "{SETUP}".')
    return claims_of("locked", SETUP)


def _require_sound_text(cell: NotebookNode, kind: str) -> None:
    has_region = markup.has_region(cell.source)
    if kind == "answer" and not has_region:
        raise MarkupError("an answer needs ### BEGIN SOLUTION and ### END SOLUTION.")
    if has_region and kind not in ("answer", "essay"):
        raise MarkupError('it has a solution, so its header needs answer="exercise-id".')
    if cell.cell_type != "code":
        return
    for form, text in {"code": markup.solved(cell.source), "starter": markup.starter(cell.source)}.items():
        try:
            parse_cell(text)
        except SyntaxError as error:
            raise MarkupError(f"its {form} is not Python ({error.msg}, line {error.lineno}).") from None


def _name_plain_cells(cells: list[NotebookNode]) -> None:
    seen: Counter[str] = Counter()
    for cell in cells:
        if "nbgrader" not in cell.metadata and not cell.id.startswith("predict-"):
            name = f"lesson-{text_digest(cell.source)}"
            cell.id = f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def _require_whole_exercises(path: Path, cells: list[NotebookNode]) -> None:
    ids = [cell.id for cell in cells]
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        raise MarkupError(f"{path.name} has two cells with the id {repeated[0]!r}.")
    if SETUP not in ids:
        raise MarkupError(f'{path.name} has no cell with role="{SETUP}".')
    for position, cell in enumerate(cells):
        marks = cell.metadata.get("nbgrader", {})
        if marks.get("solution") and not marks["grade"] and check_id(cell.id) not in ids[position:]:
            raise MarkupError(f'{path.name} has no cell with check="{cell.id}" after that answer.')
        if cell.id.startswith(("check-", "task-")) and not marks.get("solution"):
            exercise = cell.id.partition("-")[2]
            if exercise not in ids:
                raise MarkupError(f'{path.name} has {cell.id} but no cell with answer="{exercise}".')
