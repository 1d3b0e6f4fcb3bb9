"""Entering marked submissions into nbgrader's gradebook: one transaction, which can be repeated at will.

Only what `nbgrader autograde` writes is written, so manual marks, extra credit and comments stay.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import bindparam
from traitlets import TraitError

from autograder.classroom.course import Course, NotAClass, importing_from
from autograder.classroom.deadlines import read_deadlines
from autograder.classroom.gradebook import rows
from autograder.classroom.intake.submitted import read_timestamp
from autograder.classroom.records import Origin, latest_origin, read_record, write_record
from autograder.marking.marks import Mark, MarkedNotebook, Record
from autograder.marking.submission import TIMESTAMP_FILE

NO_RESPONSE = "No response."
_PARENTS_FIRST = (rows.STUDENTS, rows.SUBMISSIONS, rows.NOTEBOOKS, rows.GRADES, rows.COMMENTS)

Penalty = Callable[[str, float, float], float | None]
"""nbgrader's late plug-in: from the student, the score and the seconds late to the points taken off."""


def enter_marks(course: Course, assignment: str, students: Iterable[str]) -> None:
    """Make the gradebook agree with these students' records, timestamps and deadlines."""
    pending = []
    with course.gradebook() as gradebook:
        entry = _Entry(course, gradebook, gradebook.find_assignment(assignment))
        for student in students:
            folder = course.folder("autograded", assignment, student)
            if (record := read_record(folder)) and record.fingerprint:
                entry.add(student, record)
                if record.flag is not None or record.reopen:
                    pending.append(folder)
        entry.changes.commit(gradebook)
    for folder in pending:
        if record := read_record(folder):
            write_record(folder, replace(record, flag=None, reopen=()))


class _Changes:
    """Rows to add and to change, sent in a few statements."""

    def __init__(self) -> None:
        self.added: dict[tuple[Any, tuple[str, ...]], list[dict[str, Any]]] = defaultdict(list)
        self.changed: dict[tuple[Any, tuple[str, ...]], list[dict[str, Any]]] = defaultdict(list)

    def put(self, table: Any, row: rows.Row | None, identity: dict[str, Any], **values: Any) -> str:
        """Give the row these values, or add it if it is None. Returns its id."""
        if row is None:
            new = {"id": api.new_uuid(), **identity, **values}
            self.added[table, tuple(new)].append(new)
            return str(new["id"])
        if different := {name: value for name, value in values.items() if getattr(row, name) != value}:
            self.changed[table, tuple(different)].append({"row": row.id, **different})
        return str(row.id)

    def commit(self, gradebook: api.Gradebook) -> None:
        for (table, _), added in sorted(
            self.added.items(), key=lambda item: _PARENTS_FIRST.index(item[0][0])
        ):
            gradebook.db.execute(table.insert(), added)
        for (table, _), changed in self.changed.items():
            gradebook.db.execute(table.update().where(table.c.id == bindparam("row")), changed)
        gradebook.db.commit()


class _Entry:
    def __init__(self, course: Course, gradebook: api.Gradebook, assignment: api.Assignment) -> None:
        self.course, self.assignment = course, assignment
        self.students = rows.read_students(gradebook)
        self.rows = rows.read_rows(gradebook, assignment)
        self.notebooks = {notebook.name: notebook.id for notebook in assignment.notebooks}
        self.graded, self.answers = rows.cells_by_notebook(assignment)
        self.penalty = cache(lambda: _late_plugin(course))
        self.deadlines = read_deadlines(course.settings)
        self.changes = _Changes()

    def add(self, student: str, record: Record) -> None:
        folder = self.course.folder("submitted", self.assignment.name, student)
        self._student(student, latest_origin(folder))
        row = self.rows.submissions.get(student)
        if row is None and not record.readable:
            return  # a row would read as 0 in nbgrader's own export
        time = read_timestamp(folder / TIMESTAMP_FILE)
        identity = {"assignment_id": self.assignment.id, "student_id": student}
        extension = self.deadlines.extension(self.assignment.name, student) or (row and row.extension)
        submission = self.changes.put(rows.SUBMISSIONS, row, identity, timestamp=time, extension=extension)
        late = rows.seconds_late(self.assignment, time, extension)
        for notebook in record.notebooks:
            if notebook.name in self.notebooks:
                self._notebook(student, submission, notebook, record, late)

    def _student(self, student: str, origin: Origin | None) -> None:
        row = self.students.get(student)
        values = {}
        if origin and origin.full_name and not (row and rows.full_name(row)):
            name = re.sub(r'[<>"]', "", origin.full_name)[:100]  # Formgrader does not escape it
            first, _, last = name.rpartition(" ")
            values = {"first_name": first or None, "last_name": last}
        self.changes.put(rows.STUDENTS, row, {"id": student}, **values)

    def _notebook(
        self, student: str, submission: str, marked: MarkedNotebook, record: Record, late: float
    ) -> None:
        notebook = self.notebooks[marked.name]
        row = self.rows.notebooks.get((submission, notebook))
        grades = self.rows.grades[row.id] if row else {}
        comments = self.rows.comments[row.id] if row else {}
        marks = {mark.cell: mark for mark in marked.marks}
        graded = [(cell, marks[name]) for name, cell in self.graded[notebook].items() if name in marks]
        score = sum(_score(mark, grades.get(cell.id)) for cell, mark in graded)
        penalty = self.penalty()(student, score, late) if late > 0 and marked.found else None
        flag = (
            bool(record.doubts) if row is None else bool(row.flagged) if record.flag is None else record.flag
        )
        own_id = self.changes.put(
            rows.NOTEBOOKS,
            row,
            {"assignment_id": submission, "notebook_id": notebook},
            flagged=flag,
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


def _late_plugin(course: Course) -> Penalty:
    quiet = logging.Logger("late penalties", logging.CRITICAL)
    try:
        with importing_from(course.root):
            step = AssignLatePenalties(config=course.config, log=quiet)
            step.init_plugin()
    except (TraitError, ImportError) as error:
        raise NotAClass(f"The late penalty in nbgrader_config.py cannot be used: {error}") from error
    penalty: Penalty = step.plugin_inst.late_submission_penalty
    return penalty
