"""From what a notebook's cells did to its marks. On clean work they are nbgrader's."""

import re
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field, replace

from nbgrader.utils import get_partial_grade

from autograder.ipynb.check_call import find_checks, gives_result, uses_our_check
from autograder.ipynb.master import Master, MasterCell
from autograder.marking.losses import called, doubtful_losses
from autograder.marking.marks import Mark, MarkedNotebook, Note, NoteKind, answer_digest
from autograder.marking.repair.answers import is_worked
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired
from autograder.marking.verdicts import shortened, verdicts_in
from autograder.runner import CellResult, Output
from autograder.verdict import MIME, Verdict

MAX_ANSWER = 20_000  # characters of an answer that its feedback repeats
NOT_COUNTED = "This test's result could not be trusted, and a person will look at it."

_STOPPED = {
    "timed-out": "ran out of time and was stopped",
    "crashed": "ended the Python process",
    "out-of-memory": "ran out of memory",
    "skipped": "was not run, as too many cells had to be stopped",
}
_REPORTS_ON_STDERR = re.compile(r"\b(stderr|unittest|logging|warnings)\b")


def not_handed_in(master: Master) -> MarkedNotebook:
    marked = (cell for cell in master.cells if cell.is_marked)
    marks = tuple(Mark(cell.grade_id, cell.role, cell.points, 0, attempted=False) for cell in marked)
    return MarkedNotebook(master.name, marks, found=False)


def _credit(output: Output, points: float) -> float | None:
    """What nbgrader makes of a cell's result; None for a number above the cell's points."""
    if not (text := output["data"].get("text/plain")):
        return points
    try:
        return float(get_partial_grade({"data": {"text/plain": text}}, points))
    except ValueError:
        return None


def _is_from_check(verdict: Verdict, result: CellResult, calls: int) -> bool:
    """Whether the outputs of a cell that ends in `check` are such as `check` gives."""
    shown = result.of_type("execute_result")
    if not shown or MIME not in shown[-1]["data"] or len(result.shown_as(MIME)) > calls:
        return False
    is_sound = bool(verdict.criteria) and shown[-1]["data"].get("text/plain") == repr(verdict.points)
    total = sum(each.weight for each in verdict.criteria)
    passed = sum(each.weight for each in verdict.criteria if each.status == "passed")
    adds_up = (verdict.points - 0.01) * total <= verdict.max_points * passed
    return is_sound and adds_up


@dataclass
class Marker:
    """Marks a notebook by what one run of it showed. It goes through the cells in the order in which they ran."""

    notebook: Repaired
    ran: Mapping[Placed, CellResult]
    objection: Callable[[Placed, float], str]  # why the points that a test claims do not count, if so
    instructors: Set[int | str]  # the cells and files that hold the instructor's code, as in `Callers`
    ignored_stderr: str  # the pattern of nbgrader's IgnorePattern
    student_code_ran: bool = False
    notes: list[Note] = field(default_factory=list)
    doubts_if_points_were_lost: list[str] = field(default_factory=list)

    def marked(self) -> MarkedNotebook:
        notebook = self.notebook
        marks = {cell.master: self._mark(cell, self.ran.get(cell)) for cell in notebook.cells}
        in_order = {cell: mark for cell in notebook.master.cells if (mark := marks.get(cell))}
        if failed := [cell for cell, mark in in_order.items() if mark.lost_points]:
            for doubt in self.doubts_if_points_were_lost + doubtful_losses(notebook, self.ran, failed):
                self.note("doubt", doubt)
        notes = (*notebook.notes, *dict.fromkeys(self.notes))
        return MarkedNotebook(notebook.master.name, tuple(in_order.values()), notes)

    def note(self, kind: NoteKind, text: str) -> None:
        self.notes.append(Note(kind, text))

    def _mark(self, cell: Placed, result: CellResult | None) -> Mark | None:
        master = cell.master
        problem = self._problem(master, result) if result else ""
        if result and not (master and (master.is_fixed or not is_worked(cell, master))):
            self.student_code_ran = True
        if master is None or not master.is_marked:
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
        points = self._points(master, cell.source, result, verdict) if result.ending == "finished" else 0
        if points and (sign := self._sign_of_forgery(cell, result, verdict, points)):
            self.note("doubt", f"Test {master.grade_id} got no points, because {sign}.")
            return replace(mark, points=0, problem=NOT_COUNTED)
        return replace(mark, points=points, verdict=verdict)

    def _sign_of_forgery(self, test: Placed, ran: CellResult, verdict: Verdict | None, points: float) -> str:
        if objection := self.objection(test, points):
            return objection
        calls = find_checks(test.source) if uses_our_check(self.notebook.master) else []
        ends_in_check = calls and gives_result(test.source, calls[-1].node)
        if ends_in_check and not (verdict and _is_from_check(verdict, ran, len(calls))):
            return "what it showed is not what its check gives"
        return ""

    def _problem(self, master: MasterCell | None, result: CellResult) -> str:
        """What the student is told of a cell that did not finish; the instructor gets a note."""
        where = called(master)
        if result.ending == "finished":
            return ""
        if result.ending != "raised":
            unfair = result.ending == "skipped" and master is not None
            self.note("doubt" if unfair else "remark", f"{where} {_STOPPED[result.ending]}.")
            return f"It {_STOPPED[result.ending]}."
        error = next(reversed(result.of_type("error")), {})
        name, message = str(error.get("ename", "")), str(error.get("evalue", ""))
        if name == "ModuleNotFoundError":
            self.doubts_if_points_were_lost.append(f"{where} imports a module that is not installed here.")
        elif master and master.role == "locked" and not self.student_code_ran:
            self.doubts_if_points_were_lost.append(f"{where} failed before any of the student's code ran.")
        return shortened(f"{name}: {message}" if message else f"It raised {name}.")

    def _verdict(self, master: MasterCell, result: CellResult) -> Verdict | None:
        if (found := verdicts_in(result)) is None:
            self.note("doubt", f"Cell {master.grade_id} gave a verdict that no check writes.")
            return None
        if any(verdict.status == "error" for verdict in found):
            self.note("doubt", f"The check in cell {master.grade_id} had a fault of its own.")
        return found[-1] if found else None

    def _points(self, master: MasterCell, source: str, result: CellResult, verdict: Verdict | None) -> float:
        """For a test that ran to its end. Where several outputs decide, the lowest counts."""
        if result.of_type("error"):
            return 0
        stderr = [each["text"] for each in result.outputs if each.get("name") == "stderr"]
        stderr, warnings = self._heeded(stderr), self._heeded(result.warnings)
        if (stderr or warnings) and any(set(each) <= self.instructors for each in result.complaints):
            if not stderr:
                self.note(
                    "doubt", f"Test {master.grade_id} may report failure by a warning, and there was one."
                )
            return 0
        if stderr and verdict is None:
            if _REPORTS_ON_STDERR.search(source):
                return 0
            self.note("doubt", f"Test {master.grade_id} wrote to stderr; nbgrader would have given it 0.")
        credits = [_credit(output, master.points) for output in result.of_type("execute_result")]
        if None in credits:
            self.note("doubt", f"Test {master.grade_id} gave more than its {master.points:g} points.")
        return min((credit for credit in credits if credit is not None), default=master.points)

    def _heeded(self, texts: list[str] | tuple[str, ...]) -> list[str]:
        ignored = self.ignored_stderr
        return [text for text in texts if not (ignored and re.search(ignored, text))]
