"""Entering marked submissions into nbgrader's gradebook: one transaction, which can be repeated at will.

Only what `nbgrader autograde` writes is written, so manual marks, extra credit and comments stay.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from nbgrader import api

from autograder.classroom.course import Course
from autograder.classroom.gradebook import rows
from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.records import write_record
from autograder.marking.marks import Mark, MarkedNotebook, Record

NO_RESPONSE = "No response."

Penalty = Callable[[str, float, datetime, datetime], float | None]
"""From the student, the score, their due date and their later time to the points taken off."""


@dataclass(frozen=True)
class Marked:
    student: str
    record: Record
    time: datetime | None
    extension: timedelta | None  # None leaves one that was given in Formgrader
    flag: bool | None  # None leaves Formgrader's flag as it is


def enter_marks(
    course: Course, assignment: str, submissions: Iterable[Marked], penalty: Penalty | None
) -> None:
    """With no `penalty`, those that were entered before stay."""
    pending = []
    with open_gradebook(course) as gradebook:
        entry = _Entry(gradebook, gradebook.find_assignment(assignment), penalty)
        for each in submissions:
            entry.add(each)
            pending += [each] if each.record.reopen else []
        entry.changes.commit(gradebook)
    for each in pending:
        write_record(course.folder("autograded", assignment, each.student), replace(each.record, reopen=()))


def enter_manual_mark(course: Course, cell: tuple[str, str, str, str], points: float) -> None:
    """As Formgrader does. The cell is named by its id, notebook, assignment and student."""
    with open_gradebook(course) as gradebook:
        grade = gradebook.find_grade(*cell)
        grade.manual_score, grade.needs_manual_grade = points, False
        gradebook.db.commit()


def has_manual_mark(course: Course, cell: tuple[str, str, str, str], points: float) -> bool:
    with open_gradebook(course) as gradebook, suppress(api.MissingEntry):
        grade = gradebook.find_grade(*cell)
        return grade.manual_score == points and not grade.needs_manual_grade
    return False


class _Entry:
    def __init__(self, gradebook: api.Gradebook, assignment: api.Assignment, penalty: Penalty | None) -> None:
        self.assignment, self.penalty = assignment, penalty
        self.rows = rows.read_rows(gradebook, assignment)
        self.notebooks = {notebook.name: notebook.id for notebook in assignment.notebooks}
        self.graded, self.answers = rows.cells_by_notebook(assignment)
        self.changes = rows.Changes()

    def add(self, work: Marked) -> None:
        row = self.rows.submissions.get(work.student)
        if row is None and not work.record.readable:
            return  # a row would read as 0 in nbgrader's own export
        identity = {"assignment_id": self.assignment.id, "student_id": work.student}
        extension = work.extension or (row.extension if row else None)
        submission = self.changes.put(
            rows.SUBMISSIONS, row, identity, timestamp=work.time, extension=extension
        )
        due = self.assignment.duedate and self.assignment.duedate + (extension or timedelta())
        for notebook in work.record.notebooks:
            if notebook.name in self.notebooks:
                self._notebook(work, submission, notebook, due)

    def _notebook(self, work: Marked, submission: str, marked: MarkedNotebook, due: datetime | None) -> None:
        notebook, record = self.notebooks[marked.name], work.record
        row = self.rows.notebooks.get((submission, notebook))
        grades = self.rows.grades[row.id] if row else {}
        comments = self.rows.comments[row.id] if row else {}
        marks = {mark.cell: mark for mark in marked.marks}
        graded = [(cell, marks[name]) for name, cell in self.graded[notebook].items() if name in marks]
        score = sum(_score(mark, grades.get(cell.id)) for cell, mark in graded)
        penalty = row.late_submission_penalty if row and not self.penalty else None
        if self.penalty and due and work.time and work.time > due and marked.found:
            penalty = self.penalty(work.student, score, due, work.time)
        own_id = self.changes.put(
            rows.NOTEBOOKS,
            row,
            {"assignment_id": submission, "notebook_id": notebook},
            flagged=bool(row and row.flagged) if work.flag is None else work.flag,
            late_submission_penalty=None if penalty is None else min(max(penalty, 0), score),
        )
        for cell, mark in graded:
            old = grades.get(cell.id)
            points = mark.points if record.readable else None
            is_open = _is_open(points, old, (marked.name, mark.cell) in record.reopen)
            identity = {"notebook_id": own_id, "cell_id": cell.id}
            self.changes.put(rows.GRADES, old, identity, auto_score=points, needs_manual_grade=is_open)
        for name, cell in self.answers[notebook].items():
            blank = marked.found and name in marks and not marks[name].attempted
            identity = {"notebook_id": own_id, "cell_id": cell.id}
            self.changes.put(
                rows.COMMENTS, comments.get(cell.id), identity, auto_comment=NO_RESPONSE if blank else None
            )


def _score(mark: Mark, old: rows.Row | None) -> float:
    return rows.score_of(mark.points, old and old.manual_score, old and old.extra_credit)


def _is_open(points: float | None, old: rows.Row | None, answer_changed: bool) -> bool:
    """A manual mark is kept always, and reopened only if what it was given for has changed."""
    if old is None:
        return points is None
    if old.auto_score != points or answer_changed:
        return points is None or old.manual_score is not None
    return bool(old.needs_manual_grade)
