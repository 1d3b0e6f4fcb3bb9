"""Which of the class's students each person in an LMS sheet is, and entering the rest into the gradebook."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from nbgrader import api

from autograder.classroom.course import Course
from autograder.classroom.deadlines import in_utc
from autograder.classroom.gradebook import rows
from autograder.classroom.intake.owners import as_student_id
from autograder.classroom.lms.sheets import Person, Sheet
from autograder.classroom.lms.table import plain_id
from autograder.classroom.records import latest_origin, read_origins
from autograder.files import write_whole
from autograder.marking.submission import TIMESTAMP_FILE

Listed = dict[tuple[str, str], str]  # (LMS, its id) -> student id


def enter_roster(course: Course, sheet: Sheet) -> Listed:
    """Add the sheet's people as students, and give known ones the names and ids that they lack."""
    listed: Listed = {}
    with course.gradebook() as gradebook:
        students = rows.read_students(gradebook)
        seen = _seen_in_downloads(course, [each.name for each in gradebook.assignments], sheet.lms)
        known = identify(sheet, students, seen)
        if sheet.lms == "moodle":
            known = _by_name(sheet, students, set(known.values())) | known
        entered = {each.id: each for each in gradebook.students}
        for person in sheet.people:
            if _is_test_student(person) or not person.lms_id or (sheet.lms, person.lms_id) in listed:
                continue
            student = known.get(person) or as_student_id(person.lms_id)
            if person not in known and student in entered:
                student = f"{sheet.lms}-{student}"
            if student not in entered:
                entered[student] = api.Student(id=student)
                gradebook.db.add(entered[student])
            _complete(entered[student], person, sheet)
            listed[sheet.lms, person.lms_id] = student
        gradebook.db.commit()
    return listed


def enter_times(course: Course, sheet: Sheet, work: Mapping[str, Iterable[str]]) -> Iterator[str]:
    """Moodle's zip has no times, but its worksheet has, without their zone. Yields remarks."""
    zone = course.settings.timezone
    times = {person.lms_id: person.submitted_at for person in sheet.people if zone}
    taken = 0
    for folder in (course.folder("submitted", name, student) for name in work for student in work[name]):
        origin = latest_origin(folder)
        time = times.get(origin.lms_id) if origin and origin.lms == sheet.lms else None
        if time and not (folder / TIMESTAMP_FILE).exists():
            write_whole(folder / TIMESTAMP_FILE, f"{in_utc(time, zone)} UTC".encode())
            taken += 1
    if taken:
        yield f"Took {taken} submission times from {sheet.table.name}, as times in {zone}."


def doubts_about(sheet: Sheet) -> Iterator[str]:
    if not sheet.table.encoding.startswith("utf") and not all(
        person.name.isascii() for person in sheet.people
    ):
        yield f"{sheet.table.name} is not UTF-8, so its names were read as Western European."


def identify(sheet: Sheet, students: Mapping[str, rows.Row], seen: Mapping[str, str]) -> dict[Person, str]:
    """By ids alone. `seen` gives the student for each id that a download from this LMS has had."""
    downloads = {plain_id(lms_id): student for lms_id, student in seen.items()}
    linked = _unique((row.lms_user_id, row.id) for row in students.values() if sheet.lms == "canvas")
    own = _unique((key, row.id) for row in students.values() for key in (row.id, row.email))
    found = {}
    for person in sheet.people:
        if student := downloads.get(person.lms_id) or linked.get(person.lms_id):
            found[person] = student
    settled = set(found.values()) | set(linked.values())
    for by_lms_id in (False, True) if sheet.lms == "canvas" else (False,):
        for person in sheet.people:
            keys = [person.lms_id] if by_lms_id else map(plain_id, person.other_ids)
            student = next((own[key] for key in keys if key in own and own[key] not in settled), None)
            if student and person not in found:
                found[person] = student
        settled |= set(found.values())
    return found


def _unique(pairs: Iterable[tuple[str | None, str]]) -> dict[str, str]:
    """A key that two students share identifies neither."""
    owners = defaultdict(set)
    for key, student in pairs:
        if key:
            owners[plain_id(key)].add(student)
    return {key: students.pop() for key, students in owners.items() if len(students) == 1}


def _seen_in_downloads(course: Course, assignments: Iterable[str], lms: str) -> dict[str, str]:
    return {
        origin.lms_id: student
        for name in assignments
        for student in course.students_in("submitted", name)
        for origin in read_origins(course.folder("submitted", name, student)).values()
        if origin.lms == lms
    }


def _by_name(sheet: Sheet, students: Mapping[str, rows.Row], taken: set[str]) -> dict[Person, str]:
    """Moodle numbers a student anew for each assignment, so without a mail address only the name is left."""
    free = {row.id: row for row in students.values() if row.id not in taken}
    named = _unique((rows.full_name(row), row.id) for row in free.values())
    namesakes = Counter(person.name for person in sheet.people)
    found = {}
    for person in sheet.people:
        earlier = free.get(person.lms_id)  # from this very worksheet
        if earlier and rows.full_name(earlier) in ("", _harmless(person.name)):
            found[person] = person.lms_id
        elif namesakes[person.name] == 1 and (student := named.get(plain_id(_harmless(person.name)))):
            found[person] = student
    return found


def _complete(student: api.Student, person: Person, sheet: Sheet) -> None:
    if not rows.full_name(student):
        student.first_name = _harmless(person.first_name) or None
        student.last_name = _harmless(person.last_name) or None
    student.email = student.email or _harmless(person.email) or None
    if sheet.lms == "canvas":
        student.lms_user_id = student.lms_user_id or as_student_id(person.lms_id)


def _harmless(text: str) -> str:
    """Formgrader does not escape what the gradebook holds."""
    return " ".join(re.sub(r'[<>"]', "", text).split())[:100]


def _is_test_student(person: Person) -> bool:
    """Canvas lists the account behind its Student View."""
    return person.name == "Test Student"
