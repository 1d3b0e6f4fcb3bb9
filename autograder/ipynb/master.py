"""The master copy of a notebook: the instructor's cells, against which a student's are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograder.ipynb.reading import Kind, cells_of, comparable
from autograder.ipynb.roles import Role, role_of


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
    added_later: bool = False  # an earlier release lacked it

    @cached_property
    def text(self) -> str:
        return comparable(self.released)

    @property
    def is_answer(self) -> bool:
        return self.role in ("answer", "manual")

    @property
    def is_marked(self) -> bool:
        """Whether it is an answer, a test or a task."""
        return self.role not in ("plain", "locked")

    @property
    def is_fixed(self) -> bool:
        """Whether the instructor's text replaces the student's."""
        return self.role in ("test", "task", "locked")

    @property
    def shows_code(self) -> bool:
        """Whether the student was given more than comments: a test may be hidden whole."""
        return any(line.strip()[:1] not in ("", "#") for line in self.released.splitlines())

    @cached_property
    def hides_text(self) -> bool:
        """Whether it holds hidden tests, or a marking scheme."""
        return self.is_fixed and comparable(self.source) != self.text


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

    @cached_property
    def positions(self) -> dict[MasterCell, int]:
        return {cell: index for index, cell in enumerate(self.cells)}


def master_of(name: str, notebook: dict[str, Any]) -> Master:
    """A notebook of ours as the grader's repairs want it, taking its metadata at its word."""
    cells = []
    for saved, raw in zip(cells_of(notebook), notebook["cells"], strict=True):
        marks = raw["metadata"].get("nbgrader", {})
        role = role_of(raw)
        cells.append(
            MasterCell(
                role,
                saved.kind,
                released=saved.source,
                source=saved.source,
                id=saved.id,
                grade_id="" if role == "plain" else saved.grade_id,
                points=float(marks.get("points", 0)) if role in ("test", "manual", "task") else 0,
                checksum=saved.checksum,
                tags=frozenset(raw["metadata"].get("tags", ())),
            )
        )
    return Master(name, name, tuple(cells), notebook.get("metadata", {}))
