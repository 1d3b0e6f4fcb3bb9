"""nbgrader's submitted/ folder: noticing what was put there by hand, and putting there what counts."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from nbgrader.utils import parse_utc

from autograder.classroom.course import Course
from autograder.classroom.intake.counting import Count
from autograder.classroom.intake.downloads import examine
from autograder.classroom.intake.facts import (
    SUBMITTED,
    Attempt,
    Decision,
    Facts,
    File,
    GivenTime,
    Placed,
    kept_file,
)
from autograder.classroom.intake.layouts import Owned
from autograder.classroom.intake.uploads import Upload
from autograder.classroom.records import Origin
from autograder.classroom.times import stamp, typed_time
from autograder.files import digest, files_under, write_whole
from autograder.ipynb.reading import well_formed
from autograder.marking.assignment import Assignment
from autograder.marking.copies import choose, is_named_for, is_notebook_name
from autograder.marking.submission import CLUTTER, TIMESTAMP_FILE, problem_with


def keep(root: Path, content: bytes) -> str:
    """Store a file for good. Returns its digest."""
    if not (path := kept_file(root, name := digest(content))).exists():
        write_whole(path, content)
    return name


def files_in(folder: Path) -> dict[str, Path]:
    return {well_formed(name): path for name, path in files_under(folder, CLUTTER)}


def digests_of(files: Mapping[str, Path]) -> dict[str, str]:
    return {name: "" if problem_with(path) else digest(path.read_bytes()) for name, path in files.items()}


def notice_changes(course: Course, facts: Facts, assignment: Assignment) -> None:
    """Whatever in submitted/ is not as we left it was put there by a person or by nbgrader, and is a fact."""
    placed = facts.placed.setdefault(assignment.name, {})
    present = course.students_in("submitted", assignment.name)
    for student in placed.keys() - set(present):
        if placed[student].attempts and placed[student].before is None:
            for each in _attempts_behind(facts, placed.pop(student)):
                facts.attempts[each.id] = replace(each, withdrawn=True)
    for student in present:
        files = files_in(course.folder("submitted", assignment.name, student))
        found, was = digests_of(files), placed.get(student)
        if was and was.before is not None and found.items() <= was.files.items() | was.before.items():
            continue  # a run was killed while it wrote this folder
        if was and was.attempts and found == was.files:
            continue
        placed[student] = add_folder(course, facts, assignment, student, files, was)


def _attempts_behind(facts: Facts, placed: Placed) -> list[Attempt]:
    """Those that were placed, and the others of the same accounts."""
    keys = {(facts.attempts[each].account, facts.attempts[each].assignment) for each in placed.attempts}
    return [each for each in facts.attempts.values() if (each.account, each.assignment) in keys]


def add_folder(
    course: Course,
    facts: Facts,
    assignment: Assignment,
    student: str,
    files: Mapping[str, Path],
    was: Placed | None,
    said: Attempt | None = None,
) -> Placed:
    """`said` is what an older version of the course kept about the folder."""
    found = digests_of(files)
    if found.get(TIMESTAMP_FILE):
        keep(course.root, files[TIMESTAMP_FILE].read_bytes())
    was = was if was and was.attempts else None
    time = was.time if was else None
    if found.get(TIMESTAMP_FILE) != (was.files.get(TIMESTAMP_FILE) if was else None):
        text = typed_time(files[TIMESTAMP_FILE].read_bytes()) if found.get(TIMESTAMP_FILE) else ""
        time = GivenTime(text, TIMESTAMP_FILE, typed=True)
    if was and time and {**found, TIMESTAMP_FILE: ""} == {**was.files, TIMESTAMP_FILE: ""}:
        why = f"{TIMESTAMP_FILE} was changed in {SUBMITTED}"
        facts.decide(Decision("time", why, was.attempts, (time.text,), who=TIMESTAMP_FILE))
        return Placed(was.attempts, found, time)
    blank = said or blank_attempt(facts.account_of(student), assignment.name)
    time = blank.times[0] if blank.times else time
    if was:  # a file mended by hand keeps what the LMS said of it
        former = facts.attempts[was.attempts[-1]]
        blank = replace(blank, account=former.account, origin=former.origin)
    blank = replace(blank, id=time.text if time else "", times=(time,) if time else ())
    earlier = _attempts_behind(facts, was) if was else []
    new = [facts.add(each) for each in attempts_in(course, assignment, files, blank)]
    ids = tuple(each.id for each in new)
    is_damaged = not any(each.notebook for each in new)
    if beaten := tuple(each.id for each in earlier if not (is_damaged and each.notebook)):
        facts.decide(Decision("choose", f"it was put into {SUBMITTED}", ids, beaten))
    return Placed(ids, found, time)


def blank_attempt(account: str, assignment: str) -> Attempt:
    return Attempt("", account, assignment, "", File("", ""), Origin(""), (SUBMITTED,))


def attempts_in(
    course: Course, assignment: Assignment, files: Mapping[str, Path], blank: Attempt
) -> Iterator[Attempt]:
    """One for each notebook that the folder has a copy of, or else one for the folder."""
    kept, copies = {}, []
    for name, path in files.items():
        if name != TIMESTAMP_FILE:
            problem = problem_with(path)
            upload = Upload((name,), None if problem else path, problem)
            copy = examine(Owned(upload, blank.origin, (name,)), assignment.notebooks).copy
            content = "" if problem else keep(course.root, path.read_bytes())
            kept[name] = File(name, content, copy.problem if copy else "")
            copies += [copy] if copy and is_notebook_name(name) else []
    slots = {each.name: each.master for each in copies}
    masters = [each for each in assignment.notebooks if each in slots.values()]
    for master in masters:
        copy, _ = choose([each for each in copies if each.master is master], master)
        beside = [kept[name] for name in kept if name != copy.name and slots.get(name) in (None, master)]
        attempt = replace(blank, notebook=master.file_name, answered=copy.answered, work=copy.work)
        yield replace(attempt, file=kept[copy.name], beside=tuple(beside), in_place=True)
    if not masters:
        head = kept.pop(next(iter(slots or kept), ""), File("", ""))
        yield replace(blank, file=head, beside=tuple(kept.values()), in_place=True)


def wanted_in(course: Course, assignment: Assignment, found: Count, was: Placed | None) -> Placed:
    """What a student's folder should hold."""
    files = {each.name: each.digest for attempt in found.counted for each in attempt.beside}
    for each in found.counted:
        if each.file.name:
            content = each.file.digest or ("" if each.in_place else keep(course.root, b""))
            files[placed_name(each, assignment)] = content
    folders = {parent.as_posix() for name in files for parent in Path(name).parents}
    files = {name: content for name, content in files.items() if name not in folders}  # a zip can have both
    written = was.files.get(TIMESTAMP_FILE) if was and was.time == found.given_time else None
    if written and _can_stay(kept_file(course.root, written), found):
        files[TIMESTAMP_FILE] = written
    elif found.time:
        files[TIMESTAMP_FILE] = keep(course.root, stamp(found.time).encode())
    return Placed(tuple(each.id for each in found.counted), files, found.given_time)


def _can_stay(timestamp: Path, found: Count) -> bool:
    """A typed line stays as it is while it is in question, or if nbgrader reads it as we do."""
    content, given = timestamp.read_bytes(), found.given_time
    if given and typed_time(content) == given.text and any(given.text in each for each in found.commands):
        return True
    try:
        return bool(parse_utc(content.decode().strip()) == found.time)
    except (ValueError, OverflowError):
        return False


def placed_name(attempt: Attempt, assignment: Assignment) -> str:
    """A file that is unreadable or unknown takes the name of the notebook that it was meant as."""
    name = attempt.file.name
    if attempt.in_place or not (attempt.work or attempt.file.problem):
        return name
    masters = assignment.notebooks
    meant = [each.file_name for each in masters if len(masters) == 1 or is_named_for(name, each)]
    return attempt.notebook or next(iter(meant), f"{name.removesuffix('.ipynb')}.ipynb")


def place(course: Course, folder: Path, wanted: Mapping[str, str]) -> None:
    """All that this removes is in history/, but for links and files past the limit, which are set aside."""
    files = files_in(folder)
    found = digests_of(files)
    for name, path in files.items():
        if not found[name] and wanted.get(name) != "":
            aside = kept_file(course.root, "unread") / folder.parent.name / folder.name / name
            aside.parent.mkdir(parents=True, exist_ok=True)
            path.rename(aside)
        elif name not in wanted:
            path.unlink()
    for inner in sorted((each for each in folder.rglob("*") if each.is_dir()), reverse=True):
        if not inner.is_symlink() and not any(inner.iterdir()):
            inner.rmdir()
    for name, content in wanted.items():
        if content and found.get(name) != content:
            write_whole(folder / name, kept_file(course.root, content).read_bytes())
