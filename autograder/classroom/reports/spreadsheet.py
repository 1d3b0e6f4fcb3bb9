"""grades.csv and totals.csv, and how a CSV is written so that a spreadsheet takes its text as text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal

from autograder.classroom.final.totals import Totals
from autograder.classroom.gradebook.results import Result

GRADES_FILE = "grades.csv"
TOTALS_FILE = "totals.csv"
COLUMNS = ("student_id", "name", "assignment", "status", "score", "max_score", "late_penalty", "notes")

Value = str | float | None

_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])")


def grades_csv(results: Iterable[Result]) -> bytes:
    return csv_bytes([COLUMNS, *map(_row, results)])


def _row(result: Result) -> Sequence[Value]:
    penalty = None if result.score is None else result.late_penalty
    return (
        *(result.student_id, result.name, result.assignment, result.status),
        *(result.score, result.max_score, penalty, _in_one_cell(remarks(result))),
    )


def _in_one_cell(texts: list[str]) -> str:
    """A command has no full stop, so a line break parts it from what follows."""
    return "".join(each + (" " if each.endswith(".") else "\n") for each in texts).rstrip()


def totals_csv(totals: Totals) -> bytes:
    groups = [title for title, group in totals.scheme.groups.items() if group.weight]
    for_all = [totals.problem] if totals.problem else []
    for_all += [f"to come: {', '.join(totals.to_come)}"] if totals.to_come else []
    rows: list[Sequence[Value]] = [("student_id", "name", "total", *groups, "dropped", "not_final")]
    for each in totals.students:
        percents = (None if p is None else rounded(p) for p in (each.percent, *map(each.groups.get, groups)))
        rows.append(
            (each.student_id, each.name, *percents, ", ".join(each.dropped), "; ".join(each.open + for_all))
        )
    return csv_bytes(rows)


def remarks(result: Result) -> list[str]:
    """The notes, and whatever else keeps the score from being final. Those with a command come last."""
    last = [note for note in result.notes if note.kind == "doubt" or result.status == "unreadable"]
    texts = [note.text for note in result.notes if note not in last]
    if waiting := [cell.cell for cell in result.cells if cell.open]:
        texts.append(f"To mark by hand: {', '.join(waiting)}.")
    if result.excused and result.status != "excused":
        texts.append("It is excused.")
    if result.lms_late:
        texts.append("The LMS marks it late.")
    return texts + [note.text for note in last]


def csv_bytes(table: Iterable[Sequence[Value]]) -> bytes:
    """With a byte order mark, by which Excel knows UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in table)
    return text.getvalue().encode("utf-8-sig")


def number(value: float) -> str:
    return f"{value:.6f}".rstrip("0").rstrip(".")


def rounded(value: float) -> float:
    """To two decimals, with a half going up whichever side of it the float lies."""
    return float(Decimal(f"{value:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))


def _cell(value: Value) -> str:
    if not isinstance(value, str):
        return "" if value is None else number(value)
    # A spreadsheet set to another separator would start a new cell after a semicolon or tab.
    return _FORMULA.sub(r"\1'", value.replace("\0", ""))
