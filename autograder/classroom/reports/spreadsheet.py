"""grades.csv, and how a CSV is written so that a spreadsheet takes its text as text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from autograder.classroom.gradebook.results import Result

GRADES_FILE = "grades.csv"
COLUMNS = ("student_id", "name", "assignment", "status", "score", "max_score", "late_penalty", "notes")

Value = str | float | None

_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])")


def grades_csv(results: Iterable[Result]) -> bytes:
    return csv_bytes([COLUMNS, *map(_row, results)])


def _row(result: Result) -> Sequence[Value]:
    penalty = None if result.score is None else result.late_penalty
    return (
        *(result.student_id, result.name, result.assignment, result.status),
        *(result.score, result.max_score, penalty, " ".join(remarks(result))),
    )


def remarks(result: Result) -> list[str]:
    """The notes, and whatever else keeps the score from being final. Doubts come last: they end in a command."""
    texts = [note.text for note in result.notes if note.kind != "doubt"]
    if waiting := [cell.cell for cell in result.cells if cell.open]:
        texts.append(f"To mark by hand: {', '.join(waiting)}.")
    if result.lms_late:
        texts.append("The LMS marks it late.")
    return texts + [note.text for note in result.notes if note.kind == "doubt"]


def csv_bytes(table: Iterable[Sequence[Value]]) -> bytes:
    """With a byte order mark, by which Excel knows UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in table)
    return text.getvalue().encode("utf-8-sig")


def number(value: float) -> str:
    return f"{value:.6f}".rstrip("0").rstrip(".")


def _cell(value: Value) -> str:
    if not isinstance(value, str):
        return "" if value is None else number(value)
    # A spreadsheet set to another separator would start a new cell after a semicolon or tab.
    return _FORMULA.sub(r"\1'", value.replace("\0", ""))
