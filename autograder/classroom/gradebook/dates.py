"""Due dates and extensions in the gradebook, in UTC without a zone."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from nbgrader import api

from autograder.classroom.course import Course
from autograder.classroom.gradebook.database import open_gradebook

Dates = Mapping[str, datetime | None]
Extensions = Mapping[tuple[str, str], timedelta | None]  # by assignment and student


def due_dates(course: Course) -> dict[str, datetime | None]:
    """Of every assignment."""
    with open_gradebook(course) as gradebook:
        return {each.name: each.duedate for each in gradebook.assignments}


def enter_dates(course: Course, due: Dates, extensions: Extensions) -> None:
    with open_gradebook(course) as gradebook:
        _enter(gradebook, due, extensions)


def due_for_nbgrader(url: str, assignment: str, student: str, due: Dates, extensions: Extensions) -> datetime:
    """Enters one submission's dates, and returns its own. `nbgrader autograde` has only the gradebook's address."""
    with api.Gradebook(url) as gradebook:
        own = {key: each for key, each in extensions.items() if key == (assignment, student)}
        _enter(gradebook, {name: each for name, each in due.items() if name == assignment}, own)
        moment: datetime = gradebook.find_submission(assignment, student).duedate
        return moment


def _enter(gradebook: api.Gradebook, due: Dates, extensions: Extensions) -> None:
    for assignment in gradebook.assignments:
        assignment.duedate = due.get(assignment.name, assignment.duedate)
    for (name, student), extension in extensions.items():
        with suppress(api.MissingEntry):  # one for work that is yet to come is entered with it
            gradebook.find_submission(name, student).extension = extension
    gradebook.db.commit()
