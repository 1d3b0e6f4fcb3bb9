"""Putting an attempt into submitted/. A file that it displaces is kept in replaced/."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from dateutil.tz import gettz
from nbgrader.utils import parse_utc

from autograder.classroom.course import Course, NotAClass
from autograder.classroom.records import Origin, read_origins, read_record, write_origins
from autograder.files import digest, write_whole
from autograder.marking.copies import Rank, is_notebook_name
from autograder.marking.marks import Note
from autograder.marking.submission import TIMESTAMP_FILE

REPLACED = "replaced"


@dataclass(frozen=True)
class Arrival:
    name: str
    content: bytes
    origin: Origin


def rank_of(origin: Origin) -> Rank:
    return (origin.time.replace(tzinfo=UTC).timestamp() if origin.time else 0), origin.attachment


def read_timestamp(path: Path) -> datetime | None:
    """The time in a timestamp.txt, in UTC without a zone as nbgrader keeps it; None if it holds none."""
    try:
        time: datetime = parse_utc(path.read_text(encoding="utf-8-sig").strip())
    except (OSError, ValueError, OverflowError):
        return None
    return time


def safe_name(name: str) -> str:
    """A file name that every system takes."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", name).rstrip(". ") or "_"
    return name if len(name.encode()) <= 200 else f"{digest(name.encode())[:8]}-{name[-45:]}"


def store(course: Course, assignment: str, student: str, arrivals: Sequence[Arrival]) -> bool:
    """Returns whether anything was passed over because a later attempt is there already."""
    folder = course.folder("submitted", assignment, student)
    attic = course.root / REPLACED / student / assignment
    origins = read_origins(folder)
    outdated = [each for each in arrivals if _is_older(each.origin, origins.get(each.name))]
    if outdated and len(outdated) >= sum(each.name in origins for each in arrivals):
        return True
    new = [each for each in arrivals if each not in outdated and not _is_there(each, folder, origins)]
    if not new:
        _write_time(course, folder, origins)  # the class may have named its zone since
        return bool(outdated)
    has_notebook = any(is_notebook_name(each.name) for each in arrivals)
    strays = {name for name, origin in origins.items() if origin.stray and has_notebook}
    for stale in strays - {each.name for each in arrivals}:
        _set_aside(folder / stale, attic)
        del origins[stale]
    for each in new:
        path = folder / each.name
        if path.is_dir() or any(parent.is_file() for parent in path.parents):
            continue  # a zip can give one name to a file and a folder
        if path.is_file() and path.read_bytes() != each.content:
            _set_aside(path, attic)
        write_whole(path, each.content)
        origins[each.name] = _origin_after(each, origins.pop(each.name, None), folder, has_notebook)
    origins = dict(sorted(origins.items(), key=lambda item: (is_notebook_name(item[0]), rank_of(item[1]))))
    attempts = [
        each.origin for each in new if is_notebook_name(each.name) and origins.get(each.name) == each.origin
    ]
    if attempts and not _mends(attempts[0], course.folder("autograded", assignment, student)):
        _set_aside(folder / TIMESTAMP_FILE, attic)  # it spoke of the attempt before
    _write_time(course, folder, origins)
    write_origins(folder, origins)
    return bool(outdated)


def _mends(origin: Origin, autograded: Path) -> bool:
    """A bare file given in place of an unreadable one is the same attempt, so it keeps its time."""
    record = read_record(autograded)
    return not origin.lms and origin.time is None and record is not None and not record.readable


def _is_older(origin: Origin, stored: Origin | None) -> bool:
    if stored is None or stored.lms != origin.lms or rank_of(origin) == (0, 0):
        return False
    return rank_of(origin) < rank_of(stored)


def _is_there(arrival: Arrival, folder: Path, origins: dict[str, Origin]) -> bool:
    """Whether it was taken in before. If the instructor has mended the file since, their version stays."""
    return origins.get(arrival.name) == arrival.origin and (folder / arrival.name).is_file()


def _origin_after(arrival: Arrival, earlier: Origin | None, folder: Path, has_notebook: bool) -> Origin:
    if earlier and earlier.lms and not arrival.origin.lms:
        return earlier  # a file mended by hand keeps the LMS's ids and time
    if not has_notebook and any(folder.glob("*.ipynb")):
        doubt = Note("doubt", f"{arrival.name} came with no notebook, so an earlier notebook was graded.")
        return replace(arrival.origin, notes=(doubt,), stray=True)
    return arrival.origin


def _write_time(course: Course, folder: Path, origins: dict[str, Origin]) -> None:
    """A time without a zone is unknown, unless the class names its zone."""
    time = next((origin.time for origin in reversed(origins.values())), None)
    if time and time.tzinfo is None and course.settings.timezone:
        if (zone := gettz(course.settings.timezone)) is None:
            raise NotAClass(f"c.CourseGrade.timezone names no known zone: {course.settings.timezone!r}.")
        time = time.replace(tzinfo=zone)
    if time and time.tzinfo and not (folder / TIMESTAMP_FILE).exists():
        write_whole(folder / TIMESTAMP_FILE, f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC".encode())


def _set_aside(path: Path, attic: Path) -> None:
    if path.is_file():
        content = path.read_bytes()
        write_whole(attic / f"{digest(content)[:8]}-{path.name}", content)
        path.unlink()
