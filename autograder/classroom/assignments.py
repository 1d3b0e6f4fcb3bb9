"""What was set: each notebook as it was released, with the tests and points that the gradebook holds."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import ClearHiddenTests

from autograder.classroom.course import Course
from autograder.classroom.reading import Kind, SavedCell, Unreadable, cells_of, comparable, parse
from autograder.classroom.records import Role
from autograder.errors import CourseError


class NotReleased(CourseError):
    """An assignment cannot be graded as it stands."""


@dataclass(frozen=True, eq=False)
class MasterCell:
    role: Role
    kind: Kind
    released: str  # what the student was given
    source: str  # the same with its hidden tests
    id: str = ""
    grade_id: str = ""
    points: float = 0
    checksum: str = ""  # of the released cell
    tags: frozenset[str] = frozenset()  # the instructor's
    attachments: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        return comparable(self.released)

    @property
    def is_answer(self) -> bool:
        return self.role in ("answer", "manual")

    @property
    def is_fixed(self) -> bool:
        """Whether the instructor's text replaces the student's."""
        return self.role in ("test", "task", "locked")

    @property
    def shows_code(self) -> bool:
        """Whether the student was given more than comments: a test may be hidden whole."""
        return any(line.strip()[:1] not in ("", "#") for line in self.released.splitlines())

    @cached_property
    def hidden_lines(self) -> frozenset[str]:
        if self.role != "test":
            return frozenset()
        shown = set(map(str.strip, self.released.splitlines()))
        return frozenset(map(str.strip, self.source.splitlines())) - shown - {""}

    @cached_property
    def hides_tests(self) -> bool:
        return self.role == "test" and comparable(self.source) != self.text


@dataclass(frozen=True, eq=False)
class Master:
    """One notebook of an assignment."""

    assignment: str
    name: str
    cells: tuple[MasterCell, ...]
    metadata: Mapping[str, Any] = field(default_factory=dict)
    unreleased_edits: bool = False  # a test or its points differ in source/

    @property
    def file_name(self) -> str:
        return f"{self.name}.ipynb"


@dataclass(frozen=True, eq=False)
class Assignment:
    name: str
    notebooks: tuple[Master, ...]
    files: Mapping[str, Path] = field(default_factory=dict)  # from source/; they replace a student's own
    editable: frozenset[str] = frozenset()  # those of them that do not
    ignore: tuple[str, ...] = ()  # patterns of file names that nbgrader leaves behind
    ignored_stderr: str = ""  # the pattern of nbgrader's IgnorePattern


def load_assignments(course: Course) -> dict[str, Assignment]:
    """Every assignment that has been released and whose notebooks are still in the class."""
    with course.gradebook() as gradebook:
        found = [_assignment(course, each) for each in gradebook.assignments]
    return {each.name: each for each in sorted(found, key=lambda each: each.name) if each.notebooks}


def files_under(folder: Path, ignore: tuple[str, ...]) -> Iterator[tuple[str, Path]]:
    """Each file with its relative name, in a fixed order. Linked folders are not entered."""

    def kept(names: list[str]) -> list[str]:
        return sorted(name for name in names if not any(fnmatch(name, pattern) for pattern in ignore))

    for parent, folders, names in os.walk(folder):
        folders[:] = kept(folders)
        for path in (Path(parent, name) for name in kept(names)):
            if path.is_file():
                yield path.relative_to(folder).as_posix(), path


def _assignment(course: Course, row: api.Assignment) -> Assignment:
    ignore = tuple(course.directory.ignore)
    masters = (_master(course, notebook) for notebook in row.notebooks)
    return Assignment(
        row.name,
        tuple(master for master in masters if master),
        dict(files_under(course.folder("source", row.name), (*ignore, "*.ipynb"))),
        frozenset(course.config.Autograde.get("exclude_overwriting", {}).get(row.name, ())),
        ignore,
        course.config.IgnorePattern.get("pattern", "") if course.config.IgnorePattern.get("enabled") else "",
    )


def _master(course: Course, row: api.Notebook) -> Master | None:
    name = f"{row.name}.ipynb"
    source = _read(course.folder("source", row.assignment.name) / name)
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
    for saved in cells_of(layout):
        cell = MasterCell("plain", saved.kind, saved.source, saved.source, saved.id)
        cell = replace(cell, tags=tags.get(saved.text, frozenset()), attachments=saved.attachments)
        if saved.grade_id in stored:
            cell = _marked(cell, saved, stored[saved.grade_id], *roles[saved.grade_id])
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
        claims = raw.get("metadata", {}).get("nbgrader", {})
        if not claims.get("grade") or claims.get("solution"):
            continue
        cell = released.get(saved.grade_id)
        if cell is None or cell.points != claims.get("points"):
            return True
        rewritten_on_release = "AUTOTEST" in saved.source or "check(" in saved.source
        if not rewritten_on_release and saved.text != comparable(cell.source):
            return True
    return False
