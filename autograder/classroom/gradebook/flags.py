"""Formgrader's flag, which stands on a submission while its review is open."""

from autograder.classroom.course import Course
from autograder.classroom.gradebook.database import open_gradebook


def flags_of(course: Course, assignment: str, student: str) -> dict[str, bool]:
    """By the id of each submitted notebook."""
    with open_gradebook(course) as gradebook:
        return {
            each.id: bool(each.flagged) for each in gradebook.find_submission(assignment, student).notebooks
        }
