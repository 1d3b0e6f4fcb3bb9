"""Opening a class of format version 1, which kept only submitted/, its .origins.json files and replaced/."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo

from pydantic import TypeAdapter, ValidationError

from autograder.classroom.course import Course
from autograder.classroom.intake.facts import Attempt, Decision, Facts, Flag, GivenTime, lms_account
from autograder.classroom.intake.submitted import add_folder, attempts_in, blank_attempt, files_in
from autograder.classroom.records import Origin, read_record
from autograder.classroom.times import readings, typed_time
from autograder.marking.assignment import Assignment
from autograder.marking.copies import is_notebook_name
from autograder.marking.losses import SHARED_DATA_ADVICE
from autograder.marking.marks import Note
from autograder.marking.submission import TIMESTAMP_FILE

REPLACED = "replaced"
WHO, WHY = "the upgrade", "the class had it so"
_REFUSAL = "was refused a file or the network."


@dataclass(frozen=True)
class _Origin(Origin):
    time: datetime | None = None
    notes: tuple[Note, ...] = ()


_ORIGINS = TypeAdapter(dict[str, _Origin])


def add_old_work(course: Course, facts: Facts, assignment: Assignment, zone: tzinfo | None) -> None:
    """Every id stays, with the LMS accounts that it had, and so does every review that was settled."""
    for student in course.students_in("submitted", assignment.name):
        folder = course.folder("submitted", assignment.name, student)
        said = _said(course, assignment.name, student, zone)
        placed = add_folder(course, facts, assignment, student, files_in(folder), None, said)
        facts.placed.setdefault(assignment.name, {})[student] = placed
        if said.origin.lms:
            facts.decide(Decision("join", WHY, values=(f"id:{student}", said.account), who=WHO))
        if earlier := _replaced(course, facts, assignment, student):
            facts.decide(Decision("choose", WHY, placed.attempts, earlier, who=WHO))
        record = read_record(course.folder("autograded", assignment.name, student))
        if record and record.doubts and record.flag is None:
            flag = Flag(placed.attempts, _as_worded_now(record.doubts))
            facts.flags.setdefault(assignment.name, {})[student] = flag


def _as_worded_now(doubts: set[str]) -> tuple[str, ...]:
    """Advice now follows a refusal, under the same notebook's name. It is no new doubt."""
    advised = (re.sub(rf"(?:A cell|Cell \S+) {_REFUSAL}$", SHARED_DATA_ADVICE, each) for each in doubts)
    return tuple(sorted({*doubts, *advised}))


def _said(course: Course, assignment: str, student: str, zone: tzinfo | None) -> Attempt:
    folder = course.folder("submitted", assignment, student)
    blank = blank_attempt(f"id:{student}", assignment)
    try:
        origins = _ORIGINS.validate_json(folder.with_name(f".{folder.name}.origins.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        return blank
    present = [each for name, each in origins.items() if (folder / name).exists()]
    if not present:
        return blank
    old = present[-1]  # the latest arrival
    origin = Origin(old.file_name, old.lms, old.lms_id, old.name, old.attachment, old.late)
    blank = replace(blank, origin=origin, notes=tuple(note for each in present for note in each.notes))
    if not old.lms:
        return blank
    stamped = folder / TIMESTAMP_FILE
    if old.time and (
        not stamped.is_file()
        or readings(typed_time(stamped.read_bytes()), UTC) == readings(str(old.time), zone or UTC)
    ):
        blank = replace(blank, times=(GivenTime(str(old.time), "its name in the download"),))
    return replace(blank, account=lms_account(origin, assignment))


def _replaced(course: Course, facts: Facts, assignment: Assignment, student: str) -> tuple[str, ...]:
    blank = replace(blank_attempt(f"id:{student}", assignment.name), sources=(f"{REPLACED}/",))
    return tuple(
        facts.add(attempt).id
        for name, path in files_in(course.root / REPLACED / student / assignment.name).items()
        if is_notebook_name(name)
        for attempt in attempts_in(course, assignment, {name.partition("-")[2] or name: path}, blank)
    )
