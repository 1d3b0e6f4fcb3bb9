"""Due dates, extensions and the late penalty: from nbgrader_config.py into nbgrader's gradebook."""

# nbgrader ships no types.
# mypy: allow-subclassing-any, no-warn-return-any

import json
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import TraitError

from autograder.classroom.course import CONFIG_FILE, Course, CourseGrade, NotAClass, importing_from
from autograder.classroom.gradebook import dates
from autograder.classroom.gradebook.entering import Penalty
from autograder.classroom.gradebook.results import Result
from autograder.classroom.times import DAY, days_late
from autograder.errors import CourseError
from autograder.files import write_whole

ENTERED_FILE = ".deadlines.json"  # what came from the config, and so goes when its line does
PLUGIN = f"{__name__}.PercentPerDay"
_SET_ZONE = 'set c.CourseGrade.timezone to one such as "Europe/Paris".'


class BadDeadline(CourseError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"In {CONFIG_FILE}, {problem}")


@dataclass(frozen=True)
class Deadlines:
    """Times are in UTC without a zone, as nbgrader keeps them."""

    due: Mapping[str, datetime]
    extended: Mapping[tuple[str, str], datetime]  # by assignment and student

    @property
    def extensions(self) -> dict[tuple[str, str], timedelta]:
        return {key: own - self.due[key[0]] for key, own in self.extended.items()}


class PercentPerDay(LateSubmissionPlugin):
    """nbgrader's late plug-in: `late_percent_per_day` of the score, for each day that has begun."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.settings = CourseGrade(config=self.config)
        self.due: datetime | None = None  # the student's own, which nbgrader does not tell a plug-in
        step = self.parent
        if hasattr(step, "student_id"):  # `nbgrader autograde` is about to ask the gradebook
            deadlines = read_deadlines(self.settings)
            where = step.db_url, step.assignment_id, step.student_id
            self.due = dates.due_for_nbgrader(*where, deadlines.due, deadlines.extensions)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        if not self.settings.late_percent_per_day:
            return super().late_submission_penalty(student_id, score, total_seconds_late)
        late, zone = timedelta(seconds=total_seconds_late), class_zone(self.settings) or UTC
        days = days_late(self.due + late, self.due, zone) if self.due else math.ceil(late / DAY)
        return round(score * min(100, self.settings.late_percent_per_day * days) / 100, 6)


def late_penalty(course: Course) -> Penalty:
    """The class's late plug-in, which is loaded only once some work is late."""

    @cache
    def plugin() -> Any:
        quiet = logging.Logger("late penalties", logging.CRITICAL)
        try:
            with importing_from(course.root):
                step = AssignLatePenalties(config=course.config, log=quiet)
                step.init_plugin()
        except (TraitError, ImportError) as error:
            raise NotAClass(f"The late penalty in {CONFIG_FILE} cannot be used: {error}") from error
        return step.plugin_inst

    def penalty(student: str, score: float, due: datetime, moment: datetime) -> float | None:
        if isinstance(plugin(), PercentPerDay):
            plugin().due = due
        return plugin().late_submission_penalty(student, score, (moment - due).total_seconds())

    return penalty


def costly_dates(course: Course) -> dict[str, datetime]:
    """The due dates, if being late costs anything in this class."""
    is_plain = course.config.AssignLatePenalties.get("plugin_class") in (None, PLUGIN, PercentPerDay)
    method = course.config.LateSubmissionPlugin.get("penalty_method", "none")
    if is_plain and method == "none" and not course.settings.late_percent_per_day:
        return {}
    due = dates.due_dates(course) | dict(read_deadlines(course.settings).due)
    return {name: when for name, when in due.items() if when}


def read_deadlines(settings: CourseGrade) -> Deadlines:
    zone = class_zone(settings)
    due = {name: _moment(when, zone) for name, when in settings.due.items()}
    extended = {
        (name, str(student)): _moment(when, zone)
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


def enter_deadlines(course: Course) -> None:
    """Dates that were set in Formgrader stay, unless the config names their assignment."""
    deadlines = read_deadlines(course.settings)
    chosen = course.config.AssignLatePenalties.get("plugin_class")
    if course.settings.late_percent_per_day and chosen not in (PLUGIN, PercentPerDay):
        raise BadDeadline(
            f'late_percent_per_day needs the line c.AssignLatePenalties.plugin_class = "{PLUGIN}"'
        )
    path = course.root / ENTERED_FILE
    entered = [[name] for name in deadlines.due] + [list(key) for key in deadlines.extended]
    earlier = json.loads(path.read_bytes()) if path.is_file() else []
    if not entered and not earlier:
        return
    assignments = dates.due_dates(course)
    if unknown := sorted(deadlines.due.keys() - assignments.keys()):
        known = ", ".join(sorted(assignments))
        raise BadDeadline(f"c.CourseGrade.due names {unknown[0]!r}, but the class has only {known}.")
    keys, extensions = [tuple(key) for key in earlier + entered], deadlines.extensions
    due = {key[0]: deadlines.due.get(key[0]) for key in keys if len(key) == 1}
    dates.enter_dates(course, due, {key: extensions.get(key) for key in keys if len(key) == 2})
    write_whole(path, json.dumps(entered).encode())


def untimed_remarks(course: Course, results: Sequence[Result]) -> Iterator[str]:
    """Says where a due date could not be applied."""
    for name in sorted(name for name, due in dates.due_dates(course).items() if due):
        untimed = [r for r in results if r.assignment == name and r.score is not None and not r.submitted_at]
        if untimed:
            late = sum(result.lms_late for result in untimed)
            flagged = f" The LMS marks {late} of them late." if late else ""
            yield f"{name}: no late penalty for submissions whose time is unknown ({len(untimed)}).{flagged}"


def class_zone(settings: CourseGrade) -> tzinfo | None:
    if not settings.timezone:
        return None
    try:
        return ZoneInfo(settings.timezone)
    except (KeyError, ValueError, OSError):
        raise BadDeadline(f"{settings.timezone!r} is no known time zone: {_SET_ZONE}") from None


def _moment(when: object, zone: tzinfo | None) -> datetime:
    """A day alone lasts until its end."""
    text = str(when).strip()
    try:
        is_day = len(text) <= len("2031-03-04")
        moment = (
            datetime.combine(date.fromisoformat(text), time.max) if is_day else datetime.fromisoformat(text)
        )
    except ValueError:
        raise BadDeadline(f'{text!r} is not a date such as "2031-03-04" or "2031-03-04 17:00".') from None
    if not (moment.tzinfo or zone):
        raise BadDeadline(f"{moment:%Y-%m-%d} needs a time zone: {_SET_ZONE}")
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)
