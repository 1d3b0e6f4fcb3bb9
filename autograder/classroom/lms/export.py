"""The instructor's own sheet: what goes into one column, and the feedback to go with it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.gradebook.results import Result
from autograder.classroom.lms.columns import Column
from autograder.classroom.lms.sheets import Person, Sheet
from autograder.classroom.lms.table import Row, decimal_mark, read_number
from autograder.classroom.reports.spreadsheet import number, rounded
from autograder.errors import CourseError


class CannotExport(CourseError):
    pass


@dataclass(frozen=True)
class Export:
    cells: dict[tuple[Row, int], str]  # for `Table.filled`
    grades: dict[Person, float]
    pages: dict[str, Path]  # by their names in the feedback zip
    column: Column
    max_score: float  # the assignment's own
    filled: list[Result]
    without_work: list[Person]  # their cells are as they were, like those of the next two
    excused: list[Person]
    ungraded: list[Result]  # work that is unreadable, or has not been graded
    unmatched: list[Result]  # work by somebody who is not in the sheet
    replaced: list[Person]  # the sheet had another grade for them
    capped: list[Result]  # extra credit took them past a maximum that Moodle enforces
    without_feedback: list[Result]  # the LMS takes a page back only under the name of a file of its own


def fill_sheet(
    sheet: Sheet, column: Column, results: Sequence[Result], students: Mapping[Person, str]
) -> Export:
    """`students` says who each of the sheet's people is."""
    work = [each for each in results if each.status not in ("missing", "excused") or each.notes]
    by_id = {each.student_id: each for each in work}
    matched = {person: by_id[student] for person, student in students.items() if student in by_id}
    scored = {person: result for person, result in matched.items() if result.score is not None}
    if not any(each.score is not None for each in work):
        raise CannotExport("No work for this assignment has been graded: run `course grade` first.")
    let_off = {each.student_id for each in results if each.excused}
    excused = dict.fromkeys(
        p for p in sheet.people if p.is_excused(column.index) or students.get(p) in let_off
    )
    grades = {p: _scaled(result, column) for p, result in scored.items() if p not in excused}
    most = column.maximum if sheet.lms == "moodle" else None
    capped = [person for person, grade in grades.items() if most and grade > most]
    grades |= dict.fromkeys(capped, most or 0)
    mark = _decimal_mark(sheet)
    texts = {(person.row, column.index): number(grade).replace(".", mark) for person, grade in grades.items()}
    pages = {p: dict(_feedback_files(sheet, p, result)) for p, result in scored.items()}
    placed = {result.student_id for result in matched.values()}
    return Export(
        texts,
        grades,
        {name: page for each in pages.values() for name, page in each.items()},
        column,
        work[0].max_score,
        filled=[scored[person] for person in grades],
        without_work=[p for p in sheet.people if p not in matched and p not in excused],
        excused=list(excused),
        ungraded=[result for result in matched.values() if result.score is None],
        unmatched=[result for result in work if result.student_id not in placed],
        replaced=[p for p in grades if (old := p.row[column.index]) and read_number(old) != grades[p]],
        capped=[scored[person] for person in capped],
        without_feedback=[
            scored[person] for person in scored if scored[person].feedback and not pages[person]
        ],
    )


def _scaled(result: Result, column: Column) -> float:
    score = result.score or 0
    if column.maximum and result.max_score:
        score *= column.maximum / result.max_score
    return rounded(score)


def _decimal_mark(sheet: Sheet) -> str:
    """The one that the sheet uses. Canvas reads both; Moodle reads a point in every language."""
    marks = (decimal_mark(text) for row in sheet.table.rows for text in row.texts)
    usual = "," if sheet.lms == "canvas" and sheet.table.separator == ";" else "."
    return next(filter(None, marks), usual)


def sheet_cautions(sheet: Sheet) -> Iterator[str]:
    table = sheet.table
    is_utf8 = table.encoding == "utf-8"
    if sheet.lms == "canvas" and not (is_utf8 and table.separator in ",;"):
        yield "Canvas reads only UTF-8 with commas or semicolons. Save the sheet so, or export it afresh."
    if sheet.lms == "brightspace" and not any(person.name for person in sheet.people):
        yield "A Brightspace download is matched to the sheet by name: export it with first and last names."
    if sheet.lms == "moodle" and not (is_utf8 and table.separator == ","):
        yield "The sheet is not UTF-8 with commas: choose its encoding and separator in Moodle's upload form."
    if sheet.lms == "moodle" and _decimal_mark(sheet) == "," and "Identifier" in sheet.header.texts:
        yield "The sheet has decimal commas, which Moodle in English does not read. Check its preview."


def _feedback_files(sheet: Sheet, person: Person, result: Result) -> Iterator[tuple[str, Path]]:
    """Each LMS finds the student by the numbers that it put in the name. A Moodle team's is its group's."""
    origin = result.origin if result.origin and result.origin.lms == sheet.lms else None
    if sheet.lms == "moodle":
        name, own_id = (origin.name, origin.lms_id) if origin else (person.name, person.lms_id)
        name = re.sub(r"""[&<>"`|':\\/*?]""", "", name).replace("_", " ").lstrip(".~ ")
        prefix = f"{name}_{own_id}_assignsubmission_file_" if own_id.isdigit() else ""
    elif sheet.lms == "brightspace" and origin:
        folder, _, inside = origin.file_name.partition("/")
        prefix = f"{folder}/" if inside else f"{' - '.join(folder.split(' - ')[:3])} - "
    else:
        name = "".join(re.findall(r"[^\W\d_]", person.last_name + person.first_name))[:60] or "student"
        prefix = (
            f"{name.lower()}_{origin.lms_id}_{origin.attachment}_" if origin and origin.attachment else ""
        )
    yield from ((f"{prefix}{page.stem}_feedback.html", page) for page in result.feedback if prefix)
