"""Due dates, extensions and the late penalty: from nbgrader_config.py into nbgrader's gradebook."""

# nbgrader ships no types.
# mypy: allow-subclassing-any, no-warn-return-any

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any

from dateutil.tz import gettz
from nbgrader import api
from nbgrader.plugins import LateSubmissionPlugin

from autograder.classroom.course import CONFIG_FILE, Course, CourseGrade
from autograder.errors import CourseError
from autograder.files import write_whole

if TYPE_CHECKING:
    from autograder.classroom.gradebook.results import Result

ENTERED_FILE = ".deadlines.json"  # what came from the config, and so goes when its line does
DAY = timedelta(days=1).total_seconds()


class BadDeadline(CourseError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"In {CONFIG_FILE}, {problem}")


@dataclass(frozen=True)
class Deadlines:
    """Times are in UTC without a zone, as nbgrader keeps them."""

    due: Mapping[str, datetime]
    extended: Mapping[tuple[str, str], datetime]  # by assignment and student

    def extension(self, assignment: str, student: str) -> timedelta | None:
        own = self.extended.get((assignment, student))
        return None if own is None else own - self.due[assignment]


class PercentPerDay(LateSubmissionPlugin):
    """nbgrader's late plug-in: `late_percent_per_day` of the score, for each day that has begun."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.settings = CourseGrade(config=self.config)
        if hasattr(self.parent, "student_id"):  # `nbgrader autograde` is about to ask the gradebook
            _enter_for_autograde(read_deadlines(self.settings), self.parent)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        if not self.settings.late_percent_per_day:
            return super().late_submission_penalty(student_id, score, total_seconds_late)
        percent = min(100, self.settings.late_percent_per_day * math.ceil(total_seconds_late / DAY))
        return round(score * percent / 100, 6)


def read_deadlines(settings: CourseGrade) -> Deadlines:
    due = {name: _moment(when, settings.timezone) for name, when in settings.due.items()}
    extended = {
        (name, str(student)): _moment(when, settings.timezone)
        for name, students in settings.extensions.items()
        for student, when in students.items()
    }
    for (name, student), when in extended.items():
        if name not in due:
            raise BadDeadline(
                f"{student} has an extension for {name}, which c.CourseGrade.due does not name."
            )
        if when < due[name]:
            raise BadDeadline(f"the extension of {student} for {name} ends before the due date.")
    return Deadlines(due, extended)


def enter_deadlines(course: Course) -> list[str]:
    """Dates that were set in Formgrader stay, unless the config names their assignment. Returns remarks."""
    deadlines = read_deadlines(course.settings)
    _require_plugin(course)
    path = course.root / ENTERED_FILE
    entered = [[name] for name in deadlines.due] + [list(key) for key in deadlines.extended]
    earlier = json.loads(path.read_bytes()) if path.is_file() else []
    if not entered and not earlier:
        return []
    with course.gradebook() as gradebook:
        assignments = {each.name: each for each in gradebook.assignments}
        if unknown := sorted(deadlines.due.keys() - assignments.keys()):
            known = ", ".join(sorted(assignments))
            raise BadDeadline(f"c.CourseGrade.due names {unknown[0]!r}, but the class has only {known}.")
        for name, *student in earlier + entered:
            if student:
                _extend(gradebook, deadlines, name, student[0])
            elif name in assignments:
                assignments[name].duedate = deadlines.due.get(name)
        gradebook.db.commit()
        students = {student for (student,) in gradebook.db.query(api.Student.id)}
    write_whole(path, json.dumps(entered).encode())
    return [
        f"The extension for {name} names {student!r}, but no student has that id: see grades.csv."
        for name, student in deadlines.extended
        if student not in students and not course.folder("submitted", name, student).is_dir()
    ]


def untimed_remarks(course: Course, results: Sequence["Result"]) -> Iterator[str]:
    """Says where a due date could not be applied."""
    with course.gradebook() as gradebook:
        dated = [each.name for each in gradebook.assignments if each.duedate]
    for name in sorted(dated):
        untimed = [r for r in results if r.assignment == name and r.score is not None and not r.submitted_at]
        if untimed:
            late = sum(result.lms_late for result in untimed)
            flagged = f" The LMS marks {late} of them late." if late else ""
            yield f"{name}: no late penalty for submissions whose time is unknown ({len(untimed)}).{flagged}"


def _enter_for_autograde(deadlines: Deadlines, step: Any) -> None:
    name, student = step.assignment_id, step.student_id
    if name in deadlines.due:
        with api.Gradebook(step.db_url) as gradebook:
            gradebook.find_assignment(name).duedate = deadlines.due[name]
            if (name, student) in deadlines.extended:
                _extend(gradebook, deadlines, name, student)
            gradebook.db.commit()


def _extend(gradebook: api.Gradebook, deadlines: Deadlines, assignment: str, student: str) -> None:
    """An extension is kept with the submission, so one for work that is yet to come is entered with it."""
    try:
        submission = gradebook.find_submission(assignment, student)
    except api.MissingEntry:
        return
    submission.extension = deadlines.extension(assignment, student)


def _require_plugin(course: Course) -> None:
    name = f"{__name__}.{PercentPerDay.__name__}"
    chosen = course.config.AssignLatePenalties.get("plugin_class")
    if course.settings.late_percent_per_day and chosen not in (name, PercentPerDay):
        raise BadDeadline(
            f'late_percent_per_day needs the line c.AssignLatePenalties.plugin_class = "{name}"'
        )


def _moment(when: object, zone_name: str) -> datetime:
    """A day alone lasts until its end."""
    text = str(when).strip()
    try:
        is_day = len(text) <= len("2031-03-04")
        moment = (
            datetime.combine(date.fromisoformat(text), time.max) if is_day else datetime.fromisoformat(text)
        )
    except ValueError:
        raise BadDeadline(f'{text!r} is not a date such as "2031-03-04" or "2031-03-04 17:00".') from None
    return in_utc(moment, zone_name)


def in_utc(moment: datetime, zone_name: str) -> datetime:
    """As nbgrader keeps a time. The zone is that of a moment that has none of its own."""
    if moment.tzinfo is None:
        zone = gettz(zone_name) if zone_name else None
        if zone is None:
            problem = (
                f"{zone_name!r} is no known time zone"
                if zone_name
                else f"{moment:%Y-%m-%d} needs a time zone"
            )
            raise BadDeadline(f'{problem}: set c.CourseGrade.timezone to one such as "Europe/Paris".')
        moment = moment.replace(tzinfo=zone)
    return moment.astimezone(UTC).replace(tzinfo=None)
