"""Which column of a sheet an assignment's grades go in. One that may be another's is never taken unasked."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from autograder.classroom.lms.sheets import CANVAS_IDS, Sheet, column_of, maximum_column
from autograder.classroom.lms.table import BadSheet, Row, read_number

_CANVAS_TOTAL = re.compile(r"(current|final|override) (score|points|grade|status)", re.IGNORECASE)
_CANVAS_ID = re.compile(r"\s*\((\d+)\)$")
_BRIGHTSPACE = re.compile(
    r"(?P<title>.+?) Points Grade(?: <Numeric(?:.*?Max ?Points: ?(?P<most>[\d.,]+))?.*)?", re.IGNORECASE
)


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    maximum: float | None  # None if the sheet gives none


def grade_column(sheet: Sheet, assignment: str, others: Collection[str], title: str | None = None) -> Column:
    """`others` are the class's assignments."""
    if sheet.lms == "moodle":
        return _moodle_column(sheet)
    titles = _titles(sheet)
    if title:
        found = [at for at, text in titles.items() if title.casefold() in _spellings(sheet.header[at], text)]
    else:
        found = _named_for(assignment, titles)
    if len(found) != 1:
        offer = (
            "; ".join(titles.values())
            or f"none, so make the assignment in {sheet.lms.title()} and export again"
        )
        raise BadSheet(
            f"No single column of {sheet.table.name} is named for {title or assignment}. "
            f"Choose one with --column. It has: {offer}."
        )
    [at] = found
    if owners := [name for name in others if _likeness(titles[at], name) > _likeness(titles[at], assignment)]:
        raise BadSheet(f'The column "{titles[at]}" is that of {owners[0]}. Choose another with --column.')
    if brightspace := _BRIGHTSPACE.fullmatch(sheet.header[at]):
        return Column(at, titles[at], read_number(brightspace["most"] or ""))
    return Column(at, titles[at], _maximum(sheet, _points_possible(sheet, at), at))


def named_columns(sheet: Sheet, assignments: Collection[str]) -> dict[str, int]:
    """For each assignment that one column is named for."""
    titles = {} if sheet.lms == "moodle" else _titles(sheet)
    return {name: found[0] for name in assignments if len(found := _named_for(name, titles)) == 1}


def _titles(sheet: Sheet) -> dict[int, str]:
    """Of the columns that take points."""
    texts = dict(enumerate(sheet.header.texts))
    if sheet.lms == "brightspace":
        return {at: found["title"] for at, text in texts.items() if (found := _BRIGHTSPACE.fullmatch(text))}
    fixed = ("student", "lastname", "firstname", "id", *CANVAS_IDS, "root account", "section")
    taken = {column_of(sheet.header, each) for each in fixed}
    return {
        at: text
        for at, text in texts.items()
        if text and at not in taken and (_CANVAS_ID.search(text) or not _CANVAS_TOTAL.search(text))
    }


def _named_for(assignment: str, titles: dict[int, str]) -> list[int]:
    likeness = {at: _likeness(text, assignment) for at, text in titles.items()}
    return [at for at in titles if 0 < likeness[at] == max(likeness.values())]


def _spellings(header: str, title: str) -> set[str]:
    """A column may be named by its title, by Canvas's number for it, or by its whole header."""
    return {header.casefold(), *filter(None, _CANVAS_ID.split(title.casefold()))}


def _likeness(title: str, assignment: str) -> int:
    """For 02_first_subgraph: `2. First subgraph`, then `Lesson 2: first subgraph`, then `First subgraph`."""
    given, wanted = _words(_CANVAS_ID.sub("", title)), _words(assignment)
    if given == wanted:
        return 3
    is_introduced = re.sub(r"^ (lesson|lab|assignment|homework|week)\b", "", given) == wanted
    return 2 if is_introduced else int(given == re.sub(r"^ \d+", "", wanted))


def _words(text: str) -> str:
    words = re.findall(r"\d+|[^\W\d_]+", text.casefold())
    return f" {' '.join(word.lstrip('0') or '0' for word in words)} "


def _points_possible(sheet: Sheet, column: int) -> Row | None:
    """The row with a number but no student, whatever its label is in the instructor's language."""
    people = {person.row.number for person in sheet.people}
    rows = [row for row in sheet.table.rows if row.number > sheet.header.number and row.number not in people]
    labelled = (row for row in rows if "points possible" in map(str.casefold, row.texts))
    on_top = (row for row in rows if row.number < min(people, default=0) and re.search(r"\d", row[column]))
    return next(labelled, None) or next(on_top, None)


def _maximum(sheet: Sheet, row: Row | None, column: int) -> float | None:
    if row is None or not row[column]:
        return None
    if (maximum := read_number(row[column])) is None:
        raise BadSheet(
            f"{sheet.table.name}, row {row.number}: the maximum {row[column]!r} cannot be read as points "
            "for certain. Write it as a number with two decimals, such as 10.00."
        )
    return maximum or None


def _moodle_column(sheet: Sheet) -> Column:
    rows = [person.row for person in sheet.people]
    at = maximum_column(sheet.header, rows)
    if at is None or at == column_of(sheet.header, "scale"):
        raise BadSheet(f"{sheet.table.name} grades on a scale: set the assignment's grade type to Point.")
    maxima = {_maximum(sheet, row, at) for row in rows} - {None}
    if len(maxima) > 1:
        raise BadSheet(f"{sheet.table.name} has more than one {sheet.header[at]}: download it again.")
    grade = column_of(sheet.header, "grade") or at - 1
    return Column(grade, sheet.header[grade], next(iter(maxima), None))
