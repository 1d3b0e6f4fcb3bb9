"""Assignments whose notebooks have left the class, while their work and grades stay."""

from collections.abc import Collection

from nbgrader import api

from autograder.classroom.course import Course
from autograder.classroom.gradebook.database import open_gradebook
from autograder.ipynb.master import Master, MasterCell
from autograder.marking.assignment import Assignment


def withdrawn_assignments(course: Course, current: Collection[str]) -> dict[str, Assignment]:
    """With the cells that the gradebook holds: enough to tell copies of the notebooks, not to run them."""
    with open_gradebook(course) as gradebook:
        gone = (each for each in gradebook.assignments if each.name not in current and each.submissions)
        return {each.name: Assignment(each.name, tuple(map(_master, each.notebooks))) for each in gone}


def _master(row: api.Notebook) -> Master:
    answers = {cell.name for cell in row.solution_cells}
    cells = (
        MasterCell(
            "answer" if cell.name in answers else "locked",
            cell.cell_type,
            cell.source,
            cell.source,
            "",
            cell.name,
        )
        for cell in row.source_cells
    )
    return Master(row.assignment.name, row.name, tuple(cells))
