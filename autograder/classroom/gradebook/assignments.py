"""Loading what was set: each notebook as it was released, with the tests and points that the gradebook holds."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import ClearHiddenTests

from autograder.classroom.course import Course
from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.records import read_added_cells
from autograder.classroom.source_files import withheld_because
from autograder.errors import CourseError
from autograder.exams import VARIANTS_FILE, key_path
from autograder.files import files_under
from autograder.ipynb.check_call import find_check
from autograder.ipynb.master import Master, MasterCell
from autograder.ipynb.reading import SavedCell, Unreadable, cells_of, comparable, parse
from autograder.ipynb.roles import Role, role_of
from autograder.marking.assignment import Assignment
from autograder.marking.needs import libraries_of


class NotReleased(CourseError):
    """An assignment cannot be graded as it stands."""


def load_assignments(course: Course) -> dict[str, Assignment]:
    """Every assignment that has been released and whose notebooks are still in the class."""
    with open_gradebook(course) as gradebook:
        found = [_assignment(course, each) for each in gradebook.assignments]
    return {each.name: each for each in sorted(found, key=lambda each: each.name) if each.notebooks}


def _assignment(course: Course, row: api.Assignment) -> Assignment:
    ignore = tuple(course.directory.ignore)
    is_exam = any((course.folder(step, row.name) / VARIANTS_FILE).exists() for step in ("source", "release"))
    sources = {
        each: _read(course.folder("source", row.name) / f"{each.name}.ipynb") for each in row.notebooks
    }
    masters = tuple(filter(None, (_master(course, *each) for each in sources.items())))
    files = _files(course, row.name)
    return Assignment(
        row.name,
        masters,
        files,
        frozenset(course.config.Autograde.get("exclude_overwriting", {}).get(row.name, ())),
        ignore,
        course.config.IgnorePattern.get("pattern", "") if course.config.IgnorePattern.get("enabled") else "",
        key_path(course.root, row.name) if is_exam else None,
        libraries_of(_code(sources.values(), masters, files)),
        course.execute_setting("kernel_name", ""),
    )


def _code(
    sources: Iterable[dict[str, Any] | None], masters: Iterable[Master], files: dict[str, Path]
) -> Iterator[str]:
    """All of the instructor's: the modules, the solutions where source/ still has them, and the cells as set."""
    yield from (path.read_text("utf-8", "replace") for name, path in files.items() if name.endswith(".py"))
    yield from (
        cell.source for each in filter(None, sources) for cell in cells_of(each) if cell.kind == "code"
    )
    yield from (cell.source for each in masters for cell in each.cells if cell.kind == "code")


def _files(course: Course, assignment: str) -> dict[str, Path]:
    """Students' code can read these, so what a release withholds is left out unless nbgrader handed it out."""
    source, release = course.folder("source", assignment), course.folder("release", assignment)
    return {
        name: path
        for name, path in files_under(source, (*course.directory.ignore, "*.ipynb"))
        if (release / name).exists() or not withheld_because(course, source, name)
    }


def _master(course: Course, row: api.Notebook, source: dict[str, Any] | None) -> Master | None:
    name = f"{row.name}.ipynb"
    release = _read(course.folder("release", row.assignment.name) / name)
    stored = {cell.name: cell for cell in row.source_cells}
    layouts = [notebook for notebook in (release, source) if notebook]
    if not layouts:
        return None
    layout = next((each for each in layouts if stored.keys() <= {c.grade_id for c in cells_of(each)}), None)
    if layout is None:
        raise NotReleased(f"{name} has other cells than the gradebook knows of. Run `course release`.")
    tags = _tags(source or layout)
    roles = _roles(row)
    cells = []
    added = read_added_cells(course.root).get(row.assignment.name, ())
    for saved in cells_of(layout):
        cell = MasterCell("plain", saved.kind, saved.source, saved.source, saved.id)
        cell = replace(cell, tags=tags.get(saved.text, frozenset()), attachments=saved.attachments)
        if saved.grade_id in stored:
            cell = _marked(cell, saved, stored[saved.grade_id], *roles[saved.grade_id])
            cell = replace(cell, added_later=saved.grade_id in added)
            cell = cell if layout is release else _as_released(cell, course)
        cells.append(cell)
    edited = source is not None and _differs(source, cells)
    return Master(row.assignment.name, row.name, tuple(cells), layout.get("metadata", {}), edited)


def _read(path: Path) -> dict[str, Any] | None:
    if not path.is_file():
        return None
    try:
        notebook = parse(path.read_bytes())
        cells_of(notebook)
    except Unreadable as error:
        raise NotReleased(f"{path} {error}.") from None
    return notebook


def _tags(notebook: dict[str, Any]) -> dict[str, frozenset[str]]:
    """By the cells' text; a text that stands twice has only the tags of both."""
    tags: dict[str, frozenset[str]] = {}
    for cell, raw in zip(cells_of(notebook), notebook["cells"], strict=True):
        own = frozenset(raw.get("metadata", {}).get("tags", ()))
        tags[cell.text] = tags.get(cell.text, own) & own
    return tags


def _roles(row: api.Notebook) -> dict[str, tuple[Role, float]]:
    answers = {cell.name for cell in row.solution_cells}
    roles: dict[str, tuple[Role, float]] = {
        cell.name: ("answer" if cell.name in answers else "locked" if cell.locked else "plain", 0)
        for cell in row.source_cells
    }
    for cell in row.grade_cells:
        roles[cell.name] = ("manual" if cell.name in answers else "test", cell.max_score)
    for cell in row.task_cells:
        roles[cell.name] = ("task", cell.max_score)
    return roles


def _marked(cell: MasterCell, saved: SavedCell, row: api.SourceCell, role: Role, points: float) -> MasterCell:
    source = row.source.replace("\r\n", "\n")
    return replace(cell, role=role, source=source, grade_id=row.name, points=points, checksum=saved.checksum)


def _as_released(cell: MasterCell, course: Course) -> MasterCell:
    """Stand in for a release folder that is gone: the gradebook's text, without its hidden tests."""
    node: Any = SimpleNamespace(source=cell.source, metadata={})
    ClearHiddenTests(config=course.config, enforce_metadata=False).preprocess_cell(node, {}, 0)
    return replace(cell, released=node.source, checksum="")


def _differs(source: dict[str, Any], cells: list[MasterCell]) -> bool:
    """Whether source/ has tests or points that releasing has not yet put into the gradebook."""
    released = {cell.grade_id: cell for cell in cells if cell.role == "test"}
    for saved, raw in zip(cells_of(source), source["cells"], strict=True):
        if role_of(raw) != "test":
            continue
        cell = released.get(saved.grade_id)
        if cell is None or cell.points != raw["metadata"]["nbgrader"].get("points"):
            return True
        rewritten_on_release = "AUTOTEST" in saved.source or find_check(saved.source) is not None
        if not rewritten_on_release and saved.text != comparable(cell.source):
            return True
    return False
