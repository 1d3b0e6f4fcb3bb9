"""The instructor's own Canvas or Moodle sheet with one column filled in, and the feedback to go with it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from autograder.classroom.course import Course
from autograder.classroom.gradebook import rows
from autograder.classroom.gradebook.results import Result, UnknownAssignment
from autograder.classroom.grading.pipeline import outdated, settle
from autograder.classroom.lms.roster import identify
from autograder.classroom.lms.sheets import Column, Person, Sheet, SheetKind, grade_column, read_sheet
from autograder.classroom.lms.table import decimal_mark, read_number
from autograder.classroom.records import Origin, read_origins
from autograder.classroom.reports.spreadsheet import number
from autograder.classroom.zipping import write_zip
from autograder.errors import CourseError
from autograder.files import write_whole

EXCUSED = "ex"


class CannotExport(CourseError):
    pass


@dataclass(frozen=True)
class Export:
    column: Column
    max_score: float  # the assignment's own
    filled: list[Result]
    without_work: list[Person]  # their cells are as they were, like those of the next two
    excused: list[Person]
    ungraded: list[Result]  # work that is unreadable, or has not been graded
    unmatched: list[Result]  # work by somebody who is not in the sheet
    replaced: list[Person]  # the sheet had another grade for them
    capped: list[Result]  # extra credit took them past a maximum that Moodle enforces
    feedback: Path | None
    without_feedback: list[Result]  # Canvas takes a page back only for a file that came from Canvas
    cautions: list[str]


def export_sheet(
    course: Course, lms: SheetKind, path: Path, assignment: str, out: Path, title: str | None = None
) -> Export:
    sheet = read_sheet(path, lms)
    if out.resolve() == path.resolve():
        raise CannotExport(f"--out would replace {path}: name a new file.")
    with course.gradebook() as gradebook:
        assignments = sorted(each.name for each in gradebook.assignments)
    if assignment not in assignments:
        raise UnknownAssignment(assignment, assignments)
    column = grade_column(sheet, assignment, assignments, title)
    with course.locked():
        if stale := outdated(course, assignment):
            raise CannotExport(
                f"The tests or the work of {assignment} changed after it was graded, so {len(stale)} of its "
                "scores may be wrong: run `course grade` first."
            )
        results, cautions = settle(course, assignments)
        export = _export(
            course, sheet, column, [each for each in results if each.assignment == assignment], out
        )
    return replace(export, cautions=[*(each for each in cautions if assignment in each), *export.cautions])


def _export(course: Course, sheet: Sheet, column: Column, results: Sequence[Result], out: Path) -> Export:
    work = [each for each in results if each.status != "missing" or each.notes]
    matched = _match(course, sheet, work)
    scored = {person: result for person, result in matched.items() if result.score is not None}
    if not scored:
        raise CannotExport(
            f"Nobody in {sheet.table.name} has an id of the graded work. Is it this assignment's sheet?"
            if any(each.score is not None for each in work)
            else "No work for this assignment has been graded: run `course grade` first."
        )
    excused = [person for person in sheet.people if person.row[column.index].casefold() == EXCUSED]
    grades = {p: _scaled(result, column) for p, result in scored.items() if p not in excused}
    most = column.maximum if sheet.lms == "moodle" else None
    capped = [person for person, grade in grades.items() if most and grade > most]
    grades |= dict.fromkeys(capped, most or 0)
    mark = _decimal_mark(sheet)
    texts = {person.row: number(grade).replace(".", mark) for person, grade in grades.items()}
    pages = {p: dict(_feedback_files(course, sheet, p, result)) for p, result in scored.items()}
    files = {name: page for each in pages.values() for name, page in each.items()}
    feedback = out.with_name(f"{out.stem}-feedback.zip") if files else None
    write_whole(out, sheet.table.filled(column.index, texts))
    if feedback:
        write_zip(feedback, ((name, page.read_bytes()) for name, page in files.items()))
    placed = {result.student_id for result in matched.values()}
    return Export(
        column,
        work[0].max_score,
        filled=[scored[person] for person in grades],
        without_work=[p for p in sheet.people if p not in matched and p not in excused],
        excused=excused,
        ungraded=[result for result in matched.values() if result.score is None],
        unmatched=[result for result in work if result.student_id not in placed],
        replaced=[p for p in grades if (old := p.row[column.index]) and read_number(old) != grades[p]],
        capped=[scored[person] for person in capped],
        feedback=feedback,
        without_feedback=[scored[person] for person in scored if not pages[person]],
        cautions=list(_cautions(sheet, mark)),
    )


def _match(course: Course, sheet: Sheet, work: Sequence[Result]) -> dict[Person, Result]:
    """Work from this LMS goes by its id there and by nothing else, so another assignment's sheet fails."""
    results = {result.student_id: result for result in work}
    origins = {r.student_id: origin for r in work if (origin := _origin(course, r, sheet.lms))}
    teams = _teams(sheet, origins)
    in_teams = set(teams.values())
    seen = {origin.lms_id: student for student, origin in origins.items() if student not in in_teams}
    with course.gradebook() as gradebook:
        students = rows.read_students(gradebook)
    others = {student: students[student] for student in results.keys() - origins.keys()}
    found = identify(sheet, others, seen) | teams
    return {person: results[found[person]] for person in sheet.people if person in found}


def _origin(course: Course, result: Result, lms: str) -> Origin | None:
    if result.origin and result.origin.lms == lms:
        return result.origin
    origins = read_origins(course.folder("submitted", result.assignment, result.student_id))
    return next((origin for origin in reversed(origins.values()) if origin.lms == lms), None)


def _teams(sheet: Sheet, origins: Mapping[str, Origin]) -> dict[Person, str]:
    """Moodle names a team's work for the group, whose number is no participant's. Each member gets the grade."""
    people = {person.name for person in sheet.people}
    groups = {origin.name: student for student, origin in origins.items() if origin.name not in people}
    if sheet.lms != "moodle":
        return {}
    return {p: groups[text] for p in sheet.people for text in p.row.texts[2:] if text and text in groups}


def _scaled(result: Result, column: Column) -> float:
    score = result.score or 0
    if column.maximum and result.max_score:
        score *= column.maximum / result.max_score
    return float(Decimal(f"{score:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))


def _decimal_mark(sheet: Sheet) -> str:
    """The one that the sheet uses. Canvas reads both; Moodle reads a point in every language."""
    marks = (decimal_mark(text) for row in sheet.table.rows for text in row.texts)
    usual = "," if sheet.lms == "canvas" and sheet.table.separator == ";" else "."
    return next(filter(None, marks), usual)


def _cautions(sheet: Sheet, mark: str) -> Iterator[str]:
    table = sheet.table
    is_utf8 = table.encoding == "utf-8"
    if sheet.lms == "canvas" and not (is_utf8 and table.separator in ",;"):
        yield "Canvas reads only UTF-8 with commas or semicolons. Save the sheet so, or export it afresh."
    if sheet.lms == "moodle" and not (is_utf8 and table.separator == ","):
        yield "The sheet is not UTF-8 with commas: choose its encoding and separator in Moodle's upload form."
    if sheet.lms == "moodle" and mark == "," and "Identifier" in sheet.header.texts:
        yield "The sheet has decimal commas, which Moodle in English does not read. Check its preview."


def _feedback_files(
    course: Course, sheet: Sheet, person: Person, result: Result
) -> Iterator[tuple[str, Path]]:
    """Both systems find the student by the first numbers between underscores."""
    name = "".join(re.findall(r"[^\W\d_]", person.last_name + person.first_name))[:60] or "student"
    origin = _origin(course, result, sheet.lms)
    if sheet.lms == "moodle":
        prefix = f"{name}_{person.lms_id}_assignsubmission_file"
    elif origin and origin.attachment:
        prefix = f"{name.lower()}_{origin.lms_id}_{origin.attachment}"
    else:
        return
    yield from ((f"{prefix}_{page.stem}_feedback.html", page) for page in result.feedback if page.is_file())
