"""The gradebook's students, whose each submission is, and which are flagged."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from nbgrader import api
from sqlalchemy import func, select

from autograder.classroom.course import Course
from autograder.classroom.gradebook import rows
from autograder.classroom.gradebook.database import open_gradebook


@dataclass(frozen=True)
class Student:
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


def read_students(course: Course) -> dict[str, Student]:
    with open_gradebook(course) as gradebook:
        found = sorted(rows.read_students(gradebook).items())
    return {
        student: Student(row.first_name or "", row.last_name or "", row.email or "", row.lms_user_id or "")
        for student, row in found
    }


def enter_students(course: Course, students: Mapping[str, Student]) -> None:
    """Add those who are new, and give the others the names and addresses that they lack."""
    with open_gradebook(course) as gradebook:
        known, changes = rows.read_students(gradebook), rows.Changes()
        for student, said in students.items():
            row = known.get(student)
            values = {name: _harmless(text) or None for name, text in vars(said).items()}
            if row and rows.full_name(row):
                del values["first_name"], values["last_name"]
            lacking = {name: text for name, text in values.items() if not (row and getattr(row, name))}
            changes.put(rows.STUDENTS, row, {"id": student}, **lacking)
        changes.commit(gradebook)


def _harmless(text: str) -> str:
    """Formgrader does not escape what the gradebook holds."""
    return " ".join(re.sub(r'[<>"]', "", text).split())[:100]


def remove_unused(course: Course, students: Collection[str]) -> None:
    """Only those with no submission, so that no mark is lost."""
    if students:
        with open_gradebook(course) as gradebook:
            unused = rows.STUDENTS.c.id.not_in(select(rows.SUBMISSIONS.c.student_id))
            gradebook.db.execute(rows.STUDENTS.delete().where(rows.STUDENTS.c.id.in_(students), unused))
            gradebook.db.commit()


def move_submission(course: Course, assignment: str, old: str, new: str) -> bool:
    """With its marks and comments, unless the other student has one already."""
    with open_gradebook(course) as gradebook:
        found = {each.student_id: each for each in gradebook.assignment_submissions(assignment)}
        if old not in found or new in found:
            return False
        found[old].student_id = new
        gradebook.db.commit()
    return True


def unflagged(course: Course) -> list[tuple[str, str]]:
    """The assignment and student of each submission that has no flag in Formgrader."""
    names, submissions = api.Assignment.__table__, rows.SUBMISSIONS
    query = (
        select(names.c.name, submissions.c.student_id)
        .select_from(rows.NOTEBOOKS.join(submissions).join(names))
        .group_by(names.c.name, submissions.c.student_id)
        .having(func.count().filter(rows.NOTEBOOKS.c.flagged) == 0)
    )
    with open_gradebook(course) as gradebook:
        return [(name, student) for name, student in gradebook.db.execute(query)]
