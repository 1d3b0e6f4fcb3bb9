"""Which of a student's cells is which of the instructor's, and the draft that repairs work on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any

from autograder.ipynb.master import Master, MasterCell
from autograder.ipynb.reading import Kind, SavedCell, comparable
from autograder.ipynb.roles import Role, answers_with_tests
from autograder.marking.marks import Note, NoteKind
from autograder.relations import grouped


@dataclass(eq=False)
class Placed:
    """A cell of the notebook that will be graded. One without a master is the student's own."""

    kind: Kind
    source: str
    master: MasterCell | None = None
    attachments: Mapping[str, Any] = field(default_factory=dict)
    runs: bool = True

    @property
    def role(self) -> Role:
        return self.master.role if self.master else "plain"

    @property
    def grade_id(self) -> str:
        return self.master.grade_id if self.master else ""

    @property
    def text(self) -> str:
        return comparable(self.source)

    @property
    def is_as_set(self) -> bool:
        """Whether its source is the instructor's to the letter."""
        return self.master is not None and (self.master.is_fixed or self.source == self.master.released)


def match_cells(master: Master, saved: Sequence[SavedCell]) -> list[Placed]:
    """By nbgrader's id, else the cell's id, else its text. Several cells may claim the same master."""
    by_grade_id = {cell.grade_id: cell for cell in master.cells if cell.grade_id}
    by_id = {cell.id: cell for cell in master.cells if cell.id}
    placed = [Placed(c.kind, c.source, by_grade_id.get(c.grade_id), c.attachments) for c in saved]
    labelled = {cell.master for cell in placed}
    for cell, original in zip(placed, saved, strict=True):
        if cell.master is None and by_id.get(original.id) not in labelled:
            cell.master = by_id.get(original.id)
    _match_texts(master, placed, saved)
    return placed


def _match_texts(master: Master, placed: list[Placed], saved: Sequence[SavedCell]) -> None:
    """Starters are often all alike, so each goes to the next free master after the last cell known."""
    taken = {cell.master for cell in placed}
    free = grouped((each.text, each) for each in master.cells if each not in taken and each.text)
    last = -1
    for cell, original in zip(placed, saved, strict=True):
        if cell.master is None and (options := free.get(original.text)):
            cell.master = next((each for each in options if master.positions[each] > last), options[0])
            options.remove(cell.master)
        if cell.master:
            last = master.positions[cell.master]


@dataclass
class Draft:
    """A notebook under repair."""

    master: Master
    cells: list[Placed]
    notes: list[Note] = field(default_factory=list)
    other_version: bool = False

    def note(self, kind: NoteKind, text: str) -> None:
        self.notes.append(Note(kind, text))

    def note_on(self, cell: MasterCell, kind: NoteKind, happened: str) -> None:
        self.note(kind, f"{'Answer' if cell.is_answer else 'Cell'} {cell.grade_id} {happened}")

    def claiming(self, master: MasterCell) -> list[Placed]:
        return [cell for cell in self.cells if cell.master is master]

    def follows(self, cell: Placed, master: MasterCell) -> bool:
        """Whether the cell was set somewhere below `master`."""
        return cell.master is not None and self.master.positions[cell.master] > self.master.positions[master]

    def last_above(self, copies: list[Placed], limits: Iterable[Placed]) -> Placed:
        """The last of the copies that stands above the first of the limits, or else the last of all."""
        if len(copies) == 1:
            return copies[0]
        end = next(map(self.cells.index, limits), len(self.cells))
        return ([cell for cell in copies if self.cells.index(cell) < end] or copies)[-1]

    def gap(self, master: MasterCell) -> range:
        """Where a cell belongs: from after the cell that was set above it to the next known one."""
        where = {cell.master: index for index, cell in enumerate(self.cells)}
        above = reversed(self.master.cells[: self.master.positions[master]])
        start = next((where[cell] + 1 for cell in above if cell in where), 0)
        ends = (at for at in range(start, len(self.cells)) if self.cells[at].master not in (None, master))
        return range(start, next(ends, len(self.cells)))

    def insert(self, cell: Placed) -> None:
        """Put a master's cell back. A test goes below the student's own cells, where its answer may be."""
        assert cell.master
        gap = self.gap(cell.master)
        self.cells.insert(self._place_of_test(cell.master, gap) if cell.role == "test" else gap.start, cell)

    def _place_of_test(self, test: MasterCell, gap: range) -> int:
        """Text below the student's last code is left to a written answer that was set next."""
        below = self.master.cells[self.master.positions[test] + 1 :]
        following = next((cell for cell in below if cell.role != "test"), None)
        if following and following.is_answer and following.kind != "code":
            return max((at + 1 for at in gap if self.cells[at].kind == "code"), default=gap.start)
        return gap.stop

    def move(self, cell: Placed, *, before: Placed | None = None, after: Placed | None = None) -> None:
        self.cells.remove(cell)
        self.cells.insert(self.cells.index(after) + 1 if after else self.cells.index(before or cell), cell)

    def own_cells_after(self, cell: Placed) -> list[Placed]:
        return list(takewhile(lambda each: each.master is None, self.cells[self.cells.index(cell) + 1 :]))

    @cached_property
    def exercises(self) -> dict[MasterCell, list[MasterCell]]:
        """Each answer with its tests. A written answer between two tests does not part them."""
        code = (cell for cell in self.master.cells if cell.kind == "code" or cell.role == "test")
        return dict(answers_with_tests(self.master.cells)) | dict(answers_with_tests(code))
