"""`course export`: the sheet joins the class's history, and is filled in from the results that follow."""

from dataclasses import replace
from pathlib import Path

from autograder.classroom.course import Course
from autograder.classroom.deadlines import enter_deadlines
from autograder.classroom.gradebook.assignments import load_assignments
from autograder.classroom.gradebook.dates import due_dates
from autograder.classroom.gradebook.results import UnknownAssignment
from autograder.classroom.grading.pipeline import outdated
from autograder.classroom.grading.publishing import write_results
from autograder.classroom.intake.history import History
from autograder.classroom.intake.rosters import add_sheet, students_of, worksheet_assignment
from autograder.classroom.lms.columns import grade_column, named_columns
from autograder.classroom.lms.export import CannotExport, Export, fill_sheet
from autograder.classroom.lms.sheets import Sheet, SheetKind, read_sheet
from autograder.classroom.zipping import write_zip
from autograder.files import digest, write_whole

STALE = "Once grades are in Moodle, it skips those of a worksheet downloaded before them."


def export_sheet(
    course: Course,
    lms: SheetKind,
    path: Path,
    assignment: str,
    out: Path,
    title: str | None = None,
    not_uploaded: bool = False,
) -> Export:
    sheet = read_sheet(path, lms)
    if out.resolve() == path.resolve():
        raise CannotExport(f"--out would replace {path}: name a new file.")
    if assignment not in (names := sorted(due_dates(course))):
        raise UnknownAssignment(assignment, names)
    column = grade_column(sheet, assignment, names, title)
    with course.locked():
        enter_deadlines(course)
        history = History(course, load_assignments(course))
        _add_sheet(history, sheet, assignment, named_columns(sheet, names) | {assignment: column.index})
        term = history.apply()
        if assignment in history.assignments and (stale := outdated(course, history.assignments[assignment])):
            raise CannotExport(
                f"The tests or the work of {assignment} changed after it was graded, so {len(stale)} of its "
                "scores may be wrong: run `course grade` first."
            )
        results, cautions = write_results(history, term)
        own = [each for each in results if each.assignment == assignment]
        export = fill_sheet(sheet, column, own, students_of(sheet, assignment, term.people))
        cautions = [*(each for each in cautions if assignment in each), *export.cautions]
        if lms == "moodle":
            cautions += _note_worksheet(history, sheet, export, not_uploaded)
        write_whole(out, export.content)
        pages = [(name, page.read_bytes()) for name, page in export.pages.items() if page.is_file()]
        feedback = out.with_name(f"{out.stem}-feedback.zip") if pages else None
        if feedback:
            write_zip(feedback, pages)
        history.save()
    return replace(export, feedback=feedback, cautions=cautions)


def _add_sheet(history: History, sheet: Sheet, assignment: str, columns: dict[str, int]) -> None:
    """Another class's sheet is refused before its people can join this one."""
    if sheet.lms == "moodle":
        worksheet_assignment(history.facts, sheet, assignment, ())
    add_sheet(history.facts, sheet, assignment, columns)
    term = history.derive()
    handed_in = {key[1] for key in (*term.counts, *term.team_of) if key[0] == assignment}
    if not handed_in:
        raise CannotExport("No work for this assignment has been graded: run `course grade` first.")
    listed = set(students_of(sheet, assignment, term.people).values())
    if not handed_in & listed.union(*(term.people.maybe.get(each, ()) for each in listed)):
        names = " Export it with first and last names." * (sheet.lms == "brightspace")
        raise CannotExport(
            f"Nobody in {sheet.table.name} has an id of the graded work. Is it this assignment's sheet?{names}"
        )


def _note_worksheet(history: History, sheet: Sheet, export: Export, not_uploaded: bool) -> list[str]:
    """Moodle would skip without a word the very grades that have changed since the first upload."""
    key = digest(ascii(sorted(person.row.texts for person in sheet.people)).encode())
    grades = {person.lms_id: f"{grade:g}" for person, grade in export.grades.items()}
    earlier = {} if not_uploaded else history.facts.exports.get(key, {})
    if changed := [each for each in earlier if grades.get(each, earlier[each]) != earlier[each]]:
        raise CannotExport(
            f"{sheet.table.name} was exported before, and {len(changed)} of those grades changed since. {STALE} "
            "Download a fresh worksheet, or add --not-uploaded if that export never went to Moodle."
        )
    history.facts.exports[key] = earlier | grades
    return (
        [f"This worksheet was exported before. {STALE} To upload again, use a fresh one."] if earlier else []
    )
