"""Who is listed in a Canvas or Brightspace gradebook, or in a Moodle grading worksheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.classroom.lms.table import (
    TOP,
    BadSheet,
    Row,
    Table,
    normalize_sheet_id,
    read_number,
    read_table,
)

SheetKind = Literal["canvas", "moodle", "brightspace"]

CANVAS_IDS = ("sis user id", "sis login id", "integration id")
_PARTICIPANT = re.compile(r"[^\d@]+?(\d+)")
_WANTED = {
    "canvas": "a Canvas gradebook (Grades, Export), with the columns Student, ID and Section",
    "moodle": "a Moodle grading worksheet, with the columns Identifier, Grade and Maximum Grade",
    "brightspace": "a Brightspace gradebook (Grades, Export), with the column OrgDefinedId or Username",
}


@dataclass(frozen=True)
class Person:
    row: Row
    lms_id: str  # Canvas's user id, Moodle's participant id, or Brightspace's user name
    first_name: str
    last_name: str
    other_ids: tuple[str, ...] = ()  # logins, student numbers and mail addresses
    submitted_at: str = ""  # as written, in the zone of whoever downloaded the sheet
    late: bool = False
    groups: tuple[str, ...] = ()  # under a translated header, each text that could be the group's name

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    def is_excused(self, column: int) -> bool:
        return self.row[column].casefold() == "ex"


@dataclass(frozen=True)
class Sheet:
    lms: SheetKind
    table: Table
    header: Row
    people: tuple[Person, ...]


def read_sheet(path: Path, lms: SheetKind | None = None) -> Sheet:
    table = read_table(path)
    sheet = _brightspace(table) or _canvas(table) or _moodle(table)
    if sheet is None:
        raise BadSheet(f"{path} is not {_WANTED[lms] if lms else ', nor '.join(_WANTED.values())}.")
    if lms and sheet.lms != lms:
        raise BadSheet(f"{path} comes from {sheet.lms.title()}: use `course export {sheet.lms}`.")
    return sheet


def column_of(header: Row, *titles: str) -> int | None:
    plain = (" ".join(text.replace("_", " ").casefold().split()) for text in header.texts)
    return next((at for at, text in enumerate(plain) if text in titles), None)


def _canvas(table: Table) -> Sheet | None:
    for at, header in enumerate(table.rows[:TOP]):
        own_id, name = column_of(header, "id"), column_of(header, "student", "lastname")
        if own_id is None or name is None:
            continue
        others = [column_of(header, title) for title in CANVAS_IDS]
        people = []
        for row in table.rows[at + 1 :]:
            last, _, first = row[name].partition(",")
            ids = tuple(filter(None, (row[column] for column in others)))
            if (row[own_id] or ids) and row.texts != header.texts:
                first = row[column_of(header, "firstname")] or first
                people.append(Person(row, normalize_sheet_id(row[own_id]), first.strip(), last.strip(), ids))
        return Sheet("canvas", table, header, tuple(people))
    return None


def _brightspace(table: Table) -> Sheet | None:
    for at, header in enumerate(table.rows[:TOP]):
        keys = [column_of(header, "username"), column_of(header, "orgdefinedid", "org defined id")]
        is_own = column_of(header, "end-of-line indicator") or any(
            "points grade" in text.lower() for text in header.texts
        )
        if keys == [None, None] or not is_own:
            continue
        people, rows = [], table.rows[at + 1 :]
        marked = [row for row in rows if any("#" in text for text in row.texts)]  # unlike a row of totals
        for row in marked if 2 * len(marked) > len(rows) else rows:
            ids = tuple(filter(None, (row[key].removeprefix("#") for key in keys)))
            if ids and row.texts != header.texts:
                mail = filter(None, [row[column_of(header, "email")]])
                names = row[column_of(header, "first name")], row[column_of(header, "last name")]
                people.append(Person(row, normalize_sheet_id(ids[0]), *names, (*ids, *mail)))
        return Sheet("brightspace", table, header, tuple(people))
    return None


def _moodle(table: Table) -> Sheet | None:
    """Moodle translates every title, so a column that has not its English one is known by what it holds."""
    full = [row for row in table.rows if sum(map(bool, row.texts)) >= 3]
    if len(full) < 2:
        return None
    header, *rows = full
    own_id = column_of(header, "identifier") or next(at for at, text in enumerate(header.texts) if text)
    ids = {row: found[1] for row in rows if (found := _PARTICIPANT.fullmatch(row[own_id]))}
    if not ids or maximum_column(header, list(ids)) is None:
        return None
    name = column_of(header, "full name")
    is_english = column_of(header, "identifier") is not None
    if (
        name is None and not is_english and 2 * len({row[own_id + 1] for row in ids}) > len(ids)
    ):  # a status would repeat
        name = own_id + 1
    people = []
    for row, participant in ids.items():
        first, _, last = row[name].rpartition(" ")
        mail = tuple(text for text in row.texts if re.fullmatch(r"[^\s@]+@[^\s@]+", text))
        time = row[column_of(header, "last modified (submission)")].strip("-")
        late = bool(re.search(r"\blate\b", row[column_of(header, "status")], re.IGNORECASE))
        others = [text for at, text in enumerate(row.texts) if at not in (own_id, name) and text not in mail]
        groups = filter(None, [row[column_of(header, "group")]] if is_english else others)
        people.append(
            Person(row, normalize_sheet_id(participant), first, last, mail[:1], time, late, tuple(groups))
        )
    return Sheet("moodle", table, header, tuple(people))


def maximum_column(header: Row, rows: Sequence[Row]) -> int | None:
    """It holds one number throughout, and stands between the grade and whether that can be changed."""
    if (named := column_of(header, "maximum grade", "scale")) is not None:
        return named

    def fits(at: int) -> bool:
        maxima = {read_number(row[at]) for row in rows}
        grades = all(not row[at - 1] or read_number(row[at - 1]) is not None for row in rows)
        return len(maxima) == 1 and None not in maxima and grades and bool(header[at + 1])

    return next(filter(fits, reversed(range(2, len(header.cells)))), None)
