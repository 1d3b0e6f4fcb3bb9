"""Reading and changing an assignment's rows in nbgrader's gradebook in a few queries, however large the class."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from nbgrader import api
from sqlalchemy import bindparam, select

Row = Any  # a named tuple of a table's columns
Cells = dict[str, dict[str, api.BaseCell]]  # by notebook id, then name

STUDENTS = api.Student.__table__
SUBMISSIONS = api.SubmittedAssignment.__table__
NOTEBOOKS = api.SubmittedNotebook.__table__
GRADES = api.Grade.__table__
COMMENTS = api.Comment.__table__
_PARENTS_FIRST = (STUDENTS, SUBMISSIONS, NOTEBOOKS, GRADES, COMMENTS)


@dataclass(frozen=True)
class Rows:
    submissions: dict[str, Row]  # by student
    notebooks: dict[tuple[str, str], Row]  # by submission id and notebook id
    grades: dict[str, dict[str, Row]]  # by submitted notebook's id, then cell id
    comments: dict[str, dict[str, Row]]


def read_rows(gradebook: api.Gradebook, assignment: api.Assignment, student: str | None = None) -> Rows:
    run = gradebook.db.execute
    ours = SUBMISSIONS.c.assignment_id == assignment.id
    if student is not None:
        ours &= SUBMISSIONS.c.student_id == student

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


def cells_by_notebook(assignment: api.Assignment) -> tuple[Cells, Cells]:
    """The cells that get a grade, and those that get a comment."""
    notebooks = assignment.notebooks
    return (
        {nb.id: {cell.name: cell for cell in nb.grade_cells + nb.task_cells} for nb in notebooks},
        {nb.id: {cell.name: cell for cell in nb.solution_cells + nb.task_cells} for nb in notebooks},
    )


class Changes:
    """Rows to add and to change, sent in a few statements."""

    def __init__(self) -> None:
        self.added: dict[tuple[Any, tuple[str, ...]], list[dict[str, Any]]] = defaultdict(list)
        self.changed: dict[tuple[Any, tuple[str, ...]], list[dict[str, Any]]] = defaultdict(list)

    def put(self, table: Any, row: Row | None, identity: dict[str, Any], **values: Any) -> str:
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
