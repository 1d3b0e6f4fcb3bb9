"""From what a notebook's cells did to its marks. On clean work they are nbgrader's."""

import builtins
import re
from collections.abc import Mapping
from dataclasses import replace

from nbgrader.utils import get_partial_grade

from autograder.ipynb.master import Master, MasterCell
from autograder.marking.losses import called, doubtful_losses
from autograder.marking.marks import Mark, MarkedNotebook, Note, NoteKind, answer_digest
from autograder.marking.repair.answers import is_worked
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired
from autograder.marking.verdicts import NotAVerdict, bare, read_verdict, showable
from autograder.runner import CellResult, Output
from autograder.verdict import MIME, Verdict

MAX_ANSWER = 20_000  # characters of an answer that its feedback repeats
TELLING_LINE = 12  # a shorter hidden line, such as `else:`, gives nothing away

_STOPPED = {
    "timed-out": "ran out of time and was stopped",
    "crashed": "ended the Python process",
    "out-of-memory": "ran out of memory",
    "skipped": "was not run, as too many cells had to be stopped",
}
_REPORTS_ON_STDERR = re.compile(r"\b(stderr|unittest|logging|warnings)\b")
_WARNS = re.compile(r"\b(warn|warning|error|critical|exception)\(")


def mark_notebook(
    notebook: Repaired,
    ran: Mapping[Placed, CellResult],
    tampering: tuple[str, ...] = (),
    ignored_stderr: str = "",
) -> MarkedNotebook:
    """`ignored_stderr` is the pattern of nbgrader's IgnorePattern."""
    marker = _Marker(notebook.master, ignored_stderr)
    marks = {cell.master: marker.mark(cell, ran.get(cell)) for cell in notebook.cells}
    in_order = tuple(mark for cell in notebook.master.cells if (mark := marks.get(cell)))
    if failed := [cell for cell in notebook.master.cells if _lost_points(marks.get(cell))]:
        marker.notes += marker.if_points_were_lost + doubtful_losses(notebook, ran, failed)
    marker.notes += [Note("doubt", showable(text, frozenset())[:300]) for text in tampering[:10]]
    return MarkedNotebook(notebook.master.name, in_order, (*notebook.notes, *dict.fromkeys(marker.notes)))


def _lost_points(mark: Mark | None) -> bool:
    return mark is not None and mark.role == "test" and (mark.points or 0) < mark.max_points


def not_handed_in(master: Master) -> MarkedNotebook:
    marked = (cell for cell in master.cells if cell.role not in ("plain", "locked"))
    marks = tuple(Mark(cell.grade_id, cell.role, cell.points, 0, attempted=False) for cell in marked)
    return MarkedNotebook(master.name, marks, found=False)


class _Marker:
    """Goes through a notebook's cells in the order in which they ran."""

    def __init__(self, master: Master, ignored_stderr: str) -> None:
        lines = (line for cell in master.cells for line in cell.hidden_lines)
        self.hidden = frozenset(line for line in lines if len(line) >= TELLING_LINE)
        self.ignored_stderr = ignored_stderr
        self.hidden_test_ran = False  # from then on, a message could carry its inputs
        self.student_code_ran = False
        self.notes: list[Note] = []
        self.if_points_were_lost: list[Note] = []

    def note(self, kind: NoteKind, text: str) -> None:
        self.notes.append(Note(kind, text))

    def mark(self, cell: Placed, result: CellResult | None) -> Mark | None:
        master = cell.master
        if master and master.hides_tests:
            self.hidden_test_ran = True
        problem = self._problem(master, result) if result else ""
        if result and not (master and (master.is_fixed or not is_worked(cell, master))):
            self.student_code_ran = True
        if master is None or master.role in ("plain", "locked"):
            return None
        mark = Mark(master.grade_id, master.role, master.points, problem=problem)
        if master.is_answer:
            worked = is_worked(cell, master)
            points: float | None = 0 if master.role == "manual" and not worked else None
            digest = answer_digest(cell.source, code=master.kind == "code")
            return replace(
                mark, points=points, attempted=worked, answer=cell.source[:MAX_ANSWER], digest=digest
            )
        if master.role == "task" or master.kind != "code":
            return mark
        if result is None:
            return replace(mark, points=master.points)  # an empty test, which nbgrader passes
        verdict = self._verdict(master, result)
        points = self._points(master, result, verdict) if result.ending == "finished" else 0
        if verdict and self.hidden_test_ran:
            is_public = not master.hides_tests and result.ending == "finished" and "check(" in master.source
            verdict = bare(verdict) if is_public else None
        return replace(mark, points=points, verdict=verdict)

    def _problem(self, master: MasterCell | None, result: CellResult) -> str:
        """What the student is told of a cell that did not finish; the instructor gets a note."""
        where = called(master)
        if result.ending == "finished":
            return ""
        if result.ending != "raised":
            unfair = result.ending == "skipped" and master is not None
            self.note("doubt" if unfair else "remark", f"{where} {_STOPPED[result.ending]}.")
            return f"It {_STOPPED[result.ending]}."
        error = next((each for each in reversed(result.outputs) if each.get("output_type") == "error"), {})
        name, message = str(error.get("ename", "")), str(error.get("evalue", ""))
        known = isinstance(getattr(builtins, name, None), type)
        if name == "ModuleNotFoundError":
            self.if_points_were_lost.append(
                Note("doubt", f"{where} imports a module that is not installed here.")
            )
        elif master and master.role == "locked" and not self.student_code_ran:
            self.if_points_were_lost.append(
                Note("doubt", f"{where} failed before any of the student's code ran.")
            )
        if self.hidden_test_ran:
            return f"It raised {name if known else 'an error'}."
        return showable(f"{name}: {message}" if message else f"It raised {name}.", self.hidden)

    def _verdict(self, master: MasterCell, result: CellResult) -> Verdict | None:
        bundles = (output.get("data") for output in result.outputs)
        try:
            found = [read_verdict(b[MIME], self.hidden) for b in bundles if isinstance(b, dict) and MIME in b]
        except NotAVerdict:
            self.note("doubt", f"Cell {master.grade_id} gave a verdict that no check writes.")
            return None
        if any(verdict.status == "error" for verdict in found):
            self.note("doubt", f"The check in cell {master.grade_id} had a fault of its own.")
        return found[-1] if found else None

    def _points(self, master: MasterCell, result: CellResult, verdict: Verdict | None) -> float:
        """For a test that ran to its end. As in nbgrader, the first deciding output wins."""
        if result.warnings and verdict is None and _WARNS.search(master.source):
            self.note("doubt", f"Test {master.grade_id} may report failure by a warning, and there was one.")
            return 0
        for output in result.outputs:
            if output.get("output_type") == "error":
                return 0
            if output.get("output_type") == "execute_result":
                return self._partial_credit(master, output)
            if self._is_complaint(output) and verdict is None:
                if _REPORTS_ON_STDERR.search(master.source):
                    return 0
                self.note("doubt", f"Test {master.grade_id} wrote to stderr; nbgrader would have given it 0.")
        return master.points

    def _is_complaint(self, output: Output) -> bool:
        if output.get("output_type") != "stream" or output.get("name") != "stderr":
            return False
        return not (self.ignored_stderr and re.search(self.ignored_stderr, str(output.get("text"))))

    def _partial_credit(self, master: MasterCell, output: Output) -> float:
        data = output.get("data")
        text = data.get("text/plain") if isinstance(data, dict) else None
        if not text or not isinstance(text, str):
            return master.points
        try:
            return float(get_partial_grade({"data": {"text/plain": text}}, master.points))
        except ValueError:
            self.note("doubt", f"Test {master.grade_id} gave more than its {master.points:g} points.")
            return master.points
