"""Who is listed in a Canvas gradebook or a Moodle grading worksheet, and where their grades go."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from autograder.classroom.lms.table import TOP, BadSheet, Row, Table, plain_id, read_number, read_table

SheetKind = Literal["canvas", "moodle"]

_CANVAS_IDS = ("sis user id", "sis login id", "integration id")
_CANVAS_TOTAL = re.compile(r"(current|final|override) (score|points|grade|status)", re.IGNORECASE)
_CANVAS_ID = re.compile(r"\s*\((\d+)\)$")
_PARTICIPANT = re.compile(r"[^\d@]+?(\d+)")
_TIMES = (
    "%A, %d %B %Y, %I:%M %p",
    "%A, %B %d, %Y, %I:%M %p",
    "%A, %d %B %Y, %H:%M",
    "%Y-%m-%d %H:%M",
    "%Y-%m-%d %H:%M:%S",
)
_WANTED = {
    "canvas": "a Canvas gradebook (Grades, Export), with the columns Student, ID and Section",
    "moodle": "a Moodle grading worksheet, with the columns Identifier, Grade and Maximum Grade",
}


@dataclass(frozen=True)
class Person:
    row: Row
    lms_id: str  # Canvas's user id, or Moodle's participant id
    first_name: str
    last_name: str
    other_ids: tuple[str, ...] = ()  # logins, student numbers and mail addresses
    submitted_at: datetime | None = None  # in the zone of whoever downloaded the sheet

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def email(self) -> str:
        return next((each for each in self.other_ids if "@" in each), "")


@dataclass(frozen=True)
class Sheet:
    lms: SheetKind
    table: Table
    header: Row
    people: tuple[Person, ...]


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    maximum: float | None  # None if the sheet gives none


def read_sheet(path: Path, lms: SheetKind | None = None) -> Sheet:
    table = read_table(path)
    sheet = _canvas(table) or _moodle(table)
    if sheet is None:
        raise BadSheet(f"{path} is not {_WANTED[lms] if lms else ', nor '.join(_WANTED.values())}.")
    if lms and sheet.lms != lms:
        raise BadSheet(f"{path} comes from {sheet.lms.title()}: use `course export {sheet.lms}`.")
    return sheet


def grade_column(sheet: Sheet, assignment: str, others: Iterable[str], title: str | None = None) -> Column:
    """`others` are the class's other assignments, whose columns are never taken."""
    if sheet.lms == "moodle":
        return _moodle_column(sheet)
    index = _canvas_column(sheet, assignment, others, title)
    return Column(index, sheet.header[index], _maximum(sheet, _points_possible(sheet, index), index))


def _find(header: Row, *titles: str) -> int | None:
    plain = (" ".join(text.replace("_", " ").casefold().split()) for text in header.texts)
    return next((at for at, text in enumerate(plain) if text in titles), None)


def _maximum(sheet: Sheet, row: Row | None, column: int) -> float | None:
    if row is None or not row[column]:
        return None
    if (maximum := read_number(row[column])) is None:
        raise BadSheet(
            f"{sheet.table.name}, row {row.number}: the maximum {row[column]!r} cannot be read as points "
            "for certain. Write it as a number with two decimals, such as 10.00."
        )
    return maximum or None


def _canvas(table: Table) -> Sheet | None:
    for at, header in enumerate(table.rows[:TOP]):
        own_id, name = _find(header, "id"), _find(header, "student", "lastname")
        if own_id is None or name is None:
            continue
        others = [_find(header, title) for title in _CANVAS_IDS]
        people = []
        for row in table.rows[at + 1 :]:
            last, _, first = row[name].partition(",")
            ids = tuple(filter(None, (row[column] for column in others)))
            if (row[own_id] or ids) and row.texts != header.texts:
                first = row[_find(header, "firstname")] or first
                people.append(Person(row, plain_id(row[own_id]), first.strip(), last.strip(), ids))
        return Sheet("canvas", table, header, tuple(people))
    return None


def _points_possible(sheet: Sheet, column: int) -> Row | None:
    """The row with a number but no student, whatever its label is in the instructor's language."""
    people = {person.row.number for person in sheet.people}
    rows = [row for row in sheet.table.rows if row.number > sheet.header.number and row.number not in people]
    labelled = (row for row in rows if "points possible" in map(str.casefold, row.texts))
    on_top = (row for row in rows if row.number < min(people, default=0) and re.search(r"\d", row[column]))
    return next(labelled, None) or next(on_top, None)


def _canvas_column(sheet: Sheet, assignment: str, others: Iterable[str], title: str | None) -> int:
    fixed = {_find(sheet.header, each) for each in ("student", "lastname", "firstname", "id", *_CANVAS_IDS)}
    fixed |= {_find(sheet.header, "root account"), _find(sheet.header, "section")}
    columns = {
        at: text
        for at, text in enumerate(sheet.header.texts)
        if text and at not in fixed and (_CANVAS_ID.search(text) or not _CANVAS_TOTAL.search(text))
    }
    if title:
        found = [at for at, text in columns.items() if title.casefold() in _spellings(text)]
    else:
        likeness = {at: _likeness(text, assignment) for at, text in columns.items()}
        found = [at for at in columns if likeness[at] == max(likeness.values())]
        is_anothers = len(found) == 1 and any(
            _likeness(columns[found[0]], name) > likeness[found[0]] for name in others
        )
        found = [] if is_anothers else found
    if len(found) != 1:
        offer = "; ".join(columns.values()) or "none, so make the assignment in Canvas and export again"
        raise BadSheet(
            f"No single column of {sheet.table.name} is named for {title or assignment}. "
            f"Choose one with --column. It has: {offer}."
        )
    return found[0]


def _spellings(title: str) -> set[str]:
    """A column may be named by its title, by Canvas's number for it, or by both."""
    return {title.casefold(), *filter(None, _CANVAS_ID.split(title.casefold()))}


def _likeness(title: str, assignment: str) -> int:
    """For 02_first_subgraph: `2. First subgraph`, then `Lesson 2: first subgraph`, then `First subgraph`."""
    given, wanted = _words(_CANVAS_ID.sub("", title)), _words(assignment)
    return 3 if given == wanted else 2 if wanted in given else int(given == re.sub(r"^ \d+", "", wanted))


def _words(text: str) -> str:
    words = re.findall(r"\d+|[^\W\d_]+", text.casefold())
    return f" {' '.join(word.lstrip('0') or '0' for word in words)} "


def _moodle(table: Table) -> Sheet | None:
    """Moodle translates every title, so a column that has not its English one is known by what it holds."""
    full = [row for row in table.rows if sum(map(bool, row.texts)) >= 3]
    if len(full) < 2:
        return None
    header, *rows = full
    own_id = _find(header, "identifier") or next(at for at, text in enumerate(header.texts) if text)
    ids = {row: found[1] for row in rows if (found := _PARTICIPANT.fullmatch(row[own_id]))}
    if not ids or _maximum_column(header, list(ids)) is None:
        return None
    name = _find(header, "full name")
    if name is None and 2 * len({row[own_id + 1] for row in ids}) > len(ids):  # a status would repeat
        name = own_id + 1
    people = []
    for row, participant in ids.items():
        first, _, last = row[name].rpartition(" ")
        mail = tuple(text for text in row.texts if re.fullmatch(r"[^\s@]+@[^\s@]+", text))
        time = _time(row[_find(header, "last modified (submission)")])
        people.append(Person(row, plain_id(participant), first, last, mail[:1], time))
    return Sheet("moodle", table, header, tuple(people))


def _time(text: str) -> datetime | None:
    """Only where the month is spelled out or the year is first: 03/04/2031 could be either of two days."""
    for layout in _TIMES:
        with suppress(ValueError):
            return datetime.strptime(text, layout)
    return None


def _maximum_column(header: Row, rows: Sequence[Row]) -> int | None:
    """It holds one number throughout, and stands between the grade and whether that can be changed."""
    if (named := _find(header, "maximum grade", "scale")) is not None:
        return named

    def fits(at: int) -> bool:
        maxima = {read_number(row[at]) for row in rows}
        grades = all(not row[at - 1] or read_number(row[at - 1]) is not None for row in rows)
        return len(maxima) == 1 and None not in maxima and grades and bool(header[at + 1])

    return next(filter(fits, reversed(range(2, len(header.cells)))), None)


def _moodle_column(sheet: Sheet) -> Column:
    rows = [person.row for person in sheet.people]
    at = _maximum_column(sheet.header, rows)
    if at is None or at == _find(sheet.header, "scale"):
        raise BadSheet(f"{sheet.table.name} grades on a scale: set the assignment's grade type to Point.")
    maxima = {_maximum(sheet, row, at) for row in rows} - {None}
    if len(maxima) > 1:
        raise BadSheet(f"{sheet.table.name} has more than one {sheet.header[at]}: download it again.")
    grade = _find(sheet.header, "grade") or at - 1
    return Column(grade, sheet.header[grade], next(iter(maxima), None))
