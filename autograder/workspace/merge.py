"""The current text of a lesson, with a learner's answers and own cells put into it."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from autograder.ipynb.master import MasterCell
from autograder.ipynb.reading import SavedCell, cells_of
from autograder.ipynb.stamps import stamp_of
from autograder.marking.repair.matching import match_cells
from autograder.workspace.originals import Copy

Cell = dict[str, Any]


@dataclass(frozen=True)
class Merged:
    notebook: dict[str, Any]
    changed: bool
    new_starters: list[str]  # of exercises that the learner had already worked on


def merge(copy: Copy) -> Merged:
    lesson = _Lesson(copy)
    notebook = deepcopy(copy.original.notebook)
    notebook.update(cells=lesson.cells(), nbformat_minor=5)
    if isinstance(own := copy.notebook.get("metadata"), dict):
        ours = {key: value for key, value in notebook["metadata"].items() if key == "course"}
        notebook["metadata"] |= own | ours
    return Merged(notebook, _essence(notebook) != _essence(copy.notebook), lesson.new_starters)


class _Lesson:
    """The current lesson, taking in the cells of an older copy from the top down."""

    def __init__(self, copy: Copy) -> None:
        self.masters = copy.original.master.cells
        self.current: list[Cell] = deepcopy(copy.original.notebook["cells"])
        self.stamp = copy.stamp
        self.new_starters: list[str] = []
        self._own: dict[int, list[Cell]] = defaultdict(list)  # by the position that they follow
        self._holding_work: set[int] = set()
        self._at = -1
        matched = [cell.master for cell in match_cells(copy.original.master, copy.cells)]
        self._absent = {at for at, master in enumerate(self.masters) if master not in matched}
        for saved, raw, master in zip(copy.cells, copy.notebook["cells"], matched, strict=True):
            self._take(saved, raw, master)

    def _take(self, saved: SavedCell, raw: Cell, master: MasterCell | None) -> None:
        if master is None:
            self._take_unknown(saved, raw)
            return
        self._at = self.masters.index(master)
        if saved.text == master.text:
            if self._at not in self._holding_work:
                self._fill(saved, raw)
        elif self._is_old_text(saved, master):
            return
        elif self._at in self._holding_work:
            self._keep(saved, raw, after=self._at)
        elif master.is_answer or (master.role == "plain" and self.stamp.wrote(master.released)):
            self._fill(saved, raw)
            self._holding_work.add(self._at)
            if master.is_answer and saved.checksum not in ("", master.checksum):
                self.new_starters.append(master.grade_id)
        else:  # written over the lesson's own text, which comes back; a test may need what was written
            self._keep(saved, raw, after=self._at - (master.role != "locked"))

    def cells(self) -> list[Cell]:
        cells = list(self._own[-1])
        for at, cell in enumerate(self.current):
            cells += [cell, *self._own[at]]
        ids = set()
        for cell in cells:
            if not cell.get("id") or cell["id"] in ids:
                cell["id"] = str(uuid4())
            ids.add(cell["id"])
        return cells

    def _take_unknown(self, saved: SavedCell, raw: Cell) -> None:
        if self.stamp.wrote(saved.source) and (saved.checksum or not saved.grade_id):
            self._at += self._at + 1 in self._absent  # old text: step over what replaces it
            return
        while self._at + 1 in self._absent and self.masters[self._at + 1].is_answer:
            self._at += 1  # this may be the answer, which a starter below it would undo
        self._keep(saved, raw, after=self._at)

    def _is_old_text(self, saved: SavedCell, master: MasterCell) -> bool:
        """An answer may repeat other text of the lesson, so only its checksum shows that it is a starter."""
        if not master.is_answer:
            return self.stamp.wrote(saved.source)
        cell = from_dict(self.current[self._at] | {"source": saved.source})  # type: ignore[no-untyped-call]
        return bool(saved.checksum == compute_checksum(cell))

    def _fill(self, saved: SavedCell, raw: Cell) -> None:
        cell = self.current[self._at]
        cell["source"] = saved.source
        if saved.kind == cell["cell_type"]:
            cell |= {key: raw[key] for key in ("outputs", "execution_count", "attachments") if key in raw}

    def _keep(self, saved: SavedCell, raw: Cell, after: int) -> None:
        """As the learner's own cell, which they may edit and which no grader takes for one of ours."""
        metadata = raw["metadata"] if isinstance(raw.get("metadata"), dict) else {}
        own = {
            key: value for key, value in metadata.items() if key not in ("nbgrader", "editable", "deletable")
        }
        taken = any(saved.id == master.id for master in self.masters)
        self._own[after].append(
            raw | {"source": saved.source, "metadata": own, "id": "" if taken else saved.id}
        )


def _essence(notebook: dict[str, Any]) -> list[object]:
    """What an update can change, leaving out what merely saving a notebook does."""
    marks = [(cell.get("metadata") or {}).get("nbgrader") for cell in notebook["cells"]]
    return [stamp_of(notebook), marks, [(cell.kind, cell.text) for cell in cells_of(notebook)]]
