"""A CSV file as any spreadsheet saves it, in which a few cells can be changed and every other byte stays."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bs4.dammit import UnicodeDammit

from autograder.errors import CourseError

MAX_BYTES = 50_000_000
SEPARATORS = ",;\t|"
TOP = 12  # the lines in which the header is looked for

_WHOLE = r"\d+|\d{1,3}(?:[.,'\u2019\s]\d{3})+"
_NUMBER = re.compile(rf"(?P<whole>{_WHOLE})(?:(?P<mark>[.,])(?P<part>\d+))?")


class BadSheet(CourseError):
    """A sheet cannot be used as it is."""


@dataclass(frozen=True)
class Cell:
    text: str  # without quotes and the space around it
    start: int
    end: int


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet counts
    cells: tuple[Cell, ...] = field(hash=False)

    def __getitem__(self, column: int | None) -> str:
        """Empty for a column that the row or the sheet does not have."""
        return self.cells[column].text if column is not None and column < len(self.cells) else ""

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]


@dataclass(frozen=True)
class Table:
    name: str
    text: str
    encoding: str
    mark: bytes  # the byte order mark, if the file has one
    separator: str
    rows: tuple[Row, ...]  # without the empty ones

    def filled(self, values: Mapping[tuple[Row, int], str]) -> bytes:
        """With these texts, by row and column. A row that is too short grows."""
        pieces, at, widths = [], 0, {row: len(row.cells) for row, _ in values}
        for row, column in sorted(values, key=lambda key: (key[0].number, key[1])):
            cell, text = row.cells[min(column, len(row.cells) - 1)], values[row, column]
            lacking = self.separator * (column + 1 - widths[row])
            widths[row] += len(lacking)
            quoted = self.separator in text or (not lacking and self.text.startswith('"', cell.start))
            pieces += [self.text[at : cell.end if lacking else cell.start], lacking]
            pieces.append(f'"{text}"' if quoted else text)
            at = cell.end
        return self.mark + "".join([*pieces, self.text[at:]]).encode(self.encoding)


def read_table(path: Path) -> Table:
    if path.stat().st_size > MAX_BYTES:
        raise BadSheet(f"{path} is larger than {MAX_BYTES // 1_000_000} MB, which no class's sheet is.")
    content = path.read_bytes()
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise BadSheet(f"{path} is a workbook or a zip: give the sheet as a CSV file.")
    read = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
    text, encoding = read.unicode_markup or "", read.original_encoding or "utf-8"
    mark = content[: len(content) - len(text.encode(encoding))]
    top = "\n".join(text[:20_000].splitlines()[:TOP])
    separator = max(SEPARATORS, key=lambda each: _width(top, each))
    return Table(str(path), text, encoding, mark, separator, tuple(_rows(text, separator)))


def read_number(text: str) -> float | None:
    """With a decimal point or comma. None for anything else, and for 1,000 or 1.000, which could be either."""
    if re.fullmatch(r"\d[.,]\d+E[+-]\d\d", text):
        return float(text.replace(",", "."))
    found = _NUMBER.fullmatch(text)
    if not found or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    return float(re.sub(r"\D", "", found["whole"]) + "." + (found["part"] or "0"))


def decimal_mark(text: str) -> str:
    found = _NUMBER.fullmatch(text.rstrip("%"))
    return found["mark"] if found and found["mark"] and len(found["part"]) != 3 else ""


def normalize_sheet_id(text: str) -> str:
    """An id without what a spreadsheet does to a number: 004021, 4,021 and 4021.0 are all 4021."""
    text = text.removeprefix("=").strip("'\"")
    if found := re.fullmatch(rf"({_WHOLE})(?:[.,]00?)?", text):
        return re.sub(r"\D", "", found[1]).lstrip("0") or "0"
    return text.casefold()


def _width(text: str, separator: str) -> int:
    """The second widest row: the true separator cuts both the header and a student, and prose cuts only one."""
    widths = sorted((len(row.cells) for row in _rows(text, separator)), reverse=True)
    return min(widths[:2], default=0)


def _rows(text: str, separator: str) -> Iterator[Row]:
    between = re.escape(separator)
    cell = re.compile(rf'(?: *"((?:[^"]|"")*+)" *|([^{between}\r\n]*))({between}|\r\n|\r|\n|\Z)')
    cells, number = [], 1
    for found in cell.finditer(text):
        value = found[2] if found[1] is None else found[1].replace('""', '"')
        cells.append(Cell(unicodedata.normalize("NFKC", value).strip(), found.start(), found.start(3)))
        if found[3] != separator:
            if any(cell.text for cell in cells):
                yield Row(number, tuple(cells))
            cells, number = [], number + 1
