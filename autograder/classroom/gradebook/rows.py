"""Reading an assignment's rows from nbgrader's gradebook in a few queries, however large the class."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from nbgrader import api
from sqlalchemy import select

Row = Any  # a named tuple of a table's columns
Cells = dict[str, dict[str, api.BaseCell]]  # by notebook id, then name

STUDENTS = api.Student.__table__
SUBMISSIONS = api.SubmittedAssignment.__table__
NOTEBOOKS = api.SubmittedNotebook.__table__
GRADES = api.Grade.__table__
COMMENTS = api.Comment.__table__


@dataclass(frozen=True)
class Rows:
    submissions: dict[str, Row]  # by student
    notebooks: dict[tuple[str, str], Row]  # by submission id and notebook id
    grades: dict[str, dict[str, Row]]  # by submitted notebook's id, then cell id
    comments: dict[str, dict[str, Row]]


def read_rows(gradebook: api.Gradebook, assignment: api.Assignment) -> Rows:
    run = gradebook.db.execute
    ours = SUBMISSIONS.c.assignment_id == assignment.id

    def by_cell(table: Any) -> dict[str, dict[str, Row]]:
        found: dict[str, dict[str, Row]] = defaultdict(dict)
        for row in run(select(table).select_from(table.join(NOTEBOOKS).join(SUBMISSIONS)).where(ours)):
            found[row.notebook_id][row.cell_id] = row
        return found

    notebooks = run(select(NOTEBOOKS).join(SUBMISSIONS).where(ours)).all()
    return Rows(
        submissions={row.student_id: row for row in run(select(SUBMISSIONS).where(ours))},
        notebooks={(row.assignment_id, row.notebook_id): row for row in notebooks},
        grades=by_cell(GRADES),
        comments=by_cell(COMMENTS),
    )


def read_students(gradebook: api.Gradebook) -> dict[str, Row]:
    return {row.id: row for row in gradebook.db.execute(select(STUDENTS))}


def full_name(student: Row) -> str:
    return " ".join(filter(None, (student.first_name, student.last_name)))


def score_of(auto: float | None, manual: float | None, extra_credit: float | None) -> float:
    """A cell's score as nbgrader counts it."""
    given = auto if manual is None else manual
    return 0.0 if given is None else given + (extra_credit or 0.0)


def seconds_late(assignment: api.Assignment, timestamp: Any, extension: Any) -> float:
    if timestamp is None or assignment.duedate is None:
        return 0.0
    due = assignment.duedate + extension if extension else assignment.duedate
    return float(max(0.0, (timestamp - due).total_seconds()))


def cells_by_notebook(assignment: api.Assignment) -> tuple[Cells, Cells]:
    """The cells that get a grade, and those that get a comment."""
    notebooks = assignment.notebooks
    return (
        {nb.id: {cell.name: cell for cell in nb.grade_cells + nb.task_cells} for nb in notebooks},
        {nb.id: {cell.name: cell for cell in nb.solution_cells + nb.task_cells} for nb in notebooks},
    )
