"""Making a student's notebook gradable: each answer once and above its test, and every test as it was set.

A clean notebook comes out as nbgrader would run it. Each change leaves a note, and each guess a doubt.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.ipynb.master import Master, MasterCell
from autograder.ipynb.names import names_in
from autograder.ipynb.reading import SavedCell
from autograder.marking.marks import Note
from autograder.marking.repair.answers import find_answers, join_answers
from autograder.marking.repair.matching import Draft, Placed, match_cells

DISPLAY_ONLY = "display-only"
SKIP_EXECUTION = "skip-execution"  # nbgrader obeys it too


@dataclass(frozen=True)
class Repaired:
    master: Master
    cells: tuple[Placed, ...]
    notes: tuple[Note, ...]

    @property
    def running(self) -> list[Placed]:
        return [cell for cell in self.cells if cell.runs and cell.kind == "code" and cell.source.strip()]

    def with_sources(self, sources: Mapping[Placed, str]) -> "Repaired":
        cells = (replace(cell, source=sources[cell]) if cell in sources else cell for cell in self.cells)
        return replace(self, cells=tuple(cells))


def repair(master: Master, saved: Sequence[SavedCell]) -> Repaired:
    draft = Draft(master, match_cells(master, saved))
    _note_labels(draft, saved)
    join_answers(draft)
    overwritten = _restore_fixed_cells(draft, saved)
    find_answers(draft, list(overwritten))
    _put_set_up_first(draft)
    _put_answers_above_tests(draft)
    _keep_needed_edits(draft, overwritten)
    _restore_needed_plain_cells(draft)
    _skip_demos(draft)
    return Repaired(master, tuple(draft.cells), tuple(dict.fromkeys(draft.notes)))


def _note_labels(draft: Draft, saved: Sequence[SavedCell]) -> None:
    known = {cell.grade_id: cell.checksum for cell in draft.master.cells if cell.grade_id}
    draft.other_version = any(
        cell.checksum and known.get(cell.grade_id) not in ("", cell.checksum) for cell in saved
    )
    if draft.other_version:
        draft.note("remark", "The work was done on another version of this notebook.")
    if {cell.grade_id for cell in draft.cells} - {"", *(cell.grade_id for cell in saved)}:
        draft.note("repair", "Cells had lost nbgrader's metadata, and were known by their ids or text.")


def _restore_fixed_cells(draft: Draft, saved: Sequence[SavedCell]) -> dict[Placed, Placed]:
    """Leave each test and read-only cell once, as it was set. Returns the code overwritten, and where."""
    checksums = {cell.grade_id: cell.checksum for cell in saved}
    overwritten = {}
    for master in filter(lambda cell: cell.is_fixed, draft.master.cells):
        copies = draft.claiming(master)
        if not copies:
            draft.insert(Placed(master.kind, master.source, master, master.attachments))
            if master.added_later:
                draft.note_on(master, "remark", "was added after the first release, and counts.")
            else:
                draft.note_on(master, "repair", "was not in the notebook, and was put in.")
            continue
        unedited = [cell for cell in copies if cell.text == master.text]
        kept = _in_its_place(draft, master, unedited or copies)
        if len(copies) > 1:
            draft.note_on(master, "repair", f"stood {len(copies)} times, and counts once.")
        for copy in copies:
            if copy is kept:
                continue
            if copy in unedited:
                draft.cells.remove(copy)
            copy.master = None  # a copy that was written over is the student's own cell
        if not unedited and kept.kind == "code":
            overwritten[Placed("code", kept.source)] = kept
        older = master.checksum and checksums.get(master.grade_id) not in (None, "", master.checksum)
        if (not unedited and not older) or kept.kind != master.kind:
            draft.note_on(master, "repair", "had been changed, and was put back.")
        kept.kind, kept.source, kept.attachments = master.kind, master.source, master.attachments
    return overwritten


def _in_its_place(draft: Draft, master: MasterCell, copies: list[Placed]) -> Placed:
    """The last copy above the later answers, which may give the same names other values."""
    answers = (cell for cell in draft.cells if cell.master and cell.master.is_answer)
    return draft.last_above(copies, (cell for cell in answers if draft.follows(cell, master)))


def _put_set_up_first(draft: Draft) -> None:
    """Read-only code that was set above every exercise belongs there."""
    for master in draft.master.cells:
        if master.is_answer or master.role == "test":
            return
        if master.role == "locked" and master.kind == "code":
            cell = draft.claiming(master)[0]
            above = draft.cells[: draft.cells.index(cell)]
            if later := [each for each in above if each.kind == "code" and draft.follows(each, master)]:
                draft.move(cell, before=later[0])
                draft.note_on(master, "repair", "had been moved down, and was moved back.")


def _put_answers_above_tests(draft: Draft) -> None:
    for answer_master, test_masters in draft.exercises.items():
        answer = draft.claiming(answer_master)[0]
        above = draft.cells[: draft.cells.index(answer)]
        early = [cell for cell in above if cell.master in test_masters]
        if not early or answer.kind != "code":
            continue
        between = above[above.index(early[0]) :]
        if any(cell.kind == "code" and draft.follows(cell, test_masters[-1]) for cell in between):
            draft.move(answer, before=early[0])  # later exercises may need it too
            draft.note_on(answer_master, "doubt", "stood far below its test, and was moved up.")
            continue
        last = [answer, *draft.own_cells_after(answer)][-1]
        for test in reversed(early):
            draft.move(test, after=last)
        draft.note_on(answer_master, "repair", "stood below its test, which was moved down.")


def _keep_needed_edits(draft: Draft, overwritten: dict[Placed, Placed]) -> None:
    """Some editors let a student add, say, an import to a read-only cell. It runs just above that cell."""
    for edit, fixed in overwritten.items():
        if edit not in draft.cells and (name := _missed_name(draft, edit.source)):
            draft.cells.insert(draft.cells.index(fixed), edit)
            draft.note("repair", f"The student's version of cell {fixed.grade_id} runs too, for {name}.")


def _missed_name(draft: Draft, source: str) -> str:
    """A name that the source binds, and that the notebook uses without binding it."""
    code = [names_in(cell.source) for cell in draft.cells if cell.kind == "code"]
    unbound = names_in(source).binds.difference(*(names.binds for names in code))
    return min((name for name in unbound if any(name in names.uses for names in code)), default="")


def _restore_needed_plain_cells(draft: Draft) -> None:
    """Put back a deleted cell of the lesson's own code if a name that it defined is still used."""
    present = {cell.master for cell in draft.cells if cell.kind == "code"}  # one turned into text is gone
    deleted = [c for c in draft.master.cells if c.role == "plain" and c.kind == "code" and c not in present]
    for master in reversed(deleted):
        if name := _missed_name(draft, master.source):
            draft.insert(Placed("code", master.source, master))
            draft.note("repair", f"The cell that defines {name} was not in the notebook, and was put in.")


def _skip_demos(draft: Draft) -> None:
    """Skip the unchanged cells that only show something, unless a cell that runs uses their names."""
    code = [cell for cell in draft.cells if cell.kind == "code" and cell.runs]
    for cell in code:
        if _is_unchanged_with(cell, SKIP_EXECUTION):
            cell.runs = False
    demos = [
        c for c in code if c.runs and _is_unchanged_with(c, DISPLAY_ONLY) and not names_in(c.source).opaque
    ]
    running = [cell for cell in code if cell.runs and cell not in demos]
    while running and demos:
        used = names_in(running.pop().source).uses
        needed = [demo for demo in demos if names_in(demo.source).binds & used]
        running += needed
        demos = [demo for demo in demos if demo not in needed]
    for demo in demos:
        demo.runs = False


def _is_unchanged_with(cell: Placed, tag: str) -> bool:
    master = cell.master
    return master is not None and tag in master.tags and not master.is_marked and cell.text == master.text
