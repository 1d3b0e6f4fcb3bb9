"""`course export`: the sheet joins the class's history, and is filled in from the results that follow."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.course import Course
from autograder.classroom.final.totals import Totals
from autograder.classroom.gradebook.dates import due_dates
from autograder.classroom.gradebook.results import Result, require_assignment
from autograder.classroom.grading.pipeline import outdated
from autograder.classroom.grading.publishing import class_totals, write_results
from autograder.classroom.intake.history import History, open_history
from autograder.classroom.intake.rosters import add_sheet, students_of, worksheet_assignment
from autograder.classroom.lms.columns import Column, grade_column, named_columns
from autograder.classroom.lms.export import CannotExport, Export, fill_sheet, sheet_cautions
from autograder.classroom.lms.sheets import Person, Sheet, SheetKind, read_sheet
from autograder.classroom.zipping import write_zip
from autograder.files import digest, write_whole
from autograder.marking.marks import Status

STALE = "Once grades are in Moodle, it skips those of a worksheet downloaded before them."
TOTAL = "the total"
NOTHING = "No work{} has been graded: run `course grade` first."


@dataclass(frozen=True)
class ExportedSheet:
    columns: list[Export]
    total: Export | None
    cautions: list[str]
    feedback: Path | None  # the zip, which only the export of one assignment has


def export_sheet(
    course: Course,
    lms: SheetKind,
    path: Path,
    assignment: str | None,
    out: Path,
    titles: Sequence[str] = (),
    total: str | None = None,
    not_uploaded: bool = False,
) -> ExportedSheet:
    """With no assignment, each that has grades and a column; `titles` then have the form NAME=TITLE."""
    sheet = read_sheet(path, lms)
    if out.resolve() == path.resolve():
        raise CannotExport(f"--out would replace {path}: name a new file.")
    names = sorted(due_dates(course))
    with course.locked():
        graded = [name for name in names if course.students_in("autograded", name)]
        columns = _columns(sheet, names, [assignment] if assignment else graded, _titles(titles, assignment))
        for_total = grade_column(sheet, TOTAL, names, total) if total else None
        _refuse_shared(columns | ({TOTAL: for_total} if for_total else {}))
        history = open_history(course)
        indexes = named_columns(sheet, names) | {name: each.index for name, each in columns.items()}
        _add_sheet(history, sheet, assignment or "", indexes)
        term = history.apply()
        _refuse_outdated(history, graded if total else columns)
        results, cautions = write_results(history, term)
        students = students_of(sheet, assignment or "", term.people)
        scored = {each.assignment for each in results if each.score is not None}
        exports = [
            fill_sheet(sheet, column, [each for each in results if each.assignment == name], students)
            for name, column in columns.items()
            if assignment or name in scored
        ]
        cautions = [*(each for each in cautions if (assignment or "") in each), *sheet_cautions(sheet)]
        if not assignment and (left_out := ", ".join(sorted(scored - columns.keys()))):
            cautions.append(
                f"NOT WRITTEN, as no column is named for it: {left_out}. Use --column NAME=TITLE."
            )
        summed = None
        if for_total:
            totals = class_totals(history, term, results)
            summed = fill_sheet(sheet, for_total, _as_results(totals, students, indexes), students)
            cautions += [f"NO TOTAL IS FINAL. To come: {', '.join(totals.to_come)}."] * bool(totals.to_come)
        if not exports and not summed:
            raise CannotExport(" ".join(cautions) if scored else NOTHING.format(""))
        if lms == "moodle":
            cautions += _note_worksheet(history, sheet, exports[0], not_uploaded)
        cells = {key: text for each in (*exports, summed) if each for key, text in each.cells.items()}
        write_whole(out, sheet.table.filled(cells))
        feedback = _zip_feedback(exports[0], out) if assignment else None
        history.save()
    return ExportedSheet(exports, summed, cautions, feedback)


def _titles(given: Sequence[str], assignment: str | None) -> dict[str, str]:
    if assignment:
        return {assignment: given[-1] if given else ""}
    if bare := [each for each in given if "=" not in each]:
        raise CannotExport(f"Say whose column {bare[0]!r} is, with --assignment or as --column NAME=TITLE.")
    return {name.strip(): title.strip() for name, _, title in (each.partition("=") for each in given)}


def _columns(
    sheet: Sheet, names: list[str], wanted: Collection[str], titles: Mapping[str, str]
) -> dict[str, Column]:
    """Of the assignments in `titles`, and of the wanted ones that a column is named for."""
    for name in sorted(titles):
        require_assignment(name, names)
    found = sorted({*titles, *named_columns(sheet, wanted)})
    return {name: grade_column(sheet, name, names, titles.get(name)) for name in found}


def _refuse_shared(columns: Mapping[str, Column]) -> None:
    owners: dict[int, str] = {}
    for name, column in columns.items():
        if (other := owners.setdefault(column.index, name)) != name:
            raise CannotExport(
                f'Both {other} and {name} would go into "{column.title}": use --column NAME=TITLE.'
            )


def _refuse_outdated(history: History, names: Collection[str]) -> None:
    for name in names:
        if name in history.assignments and (stale := outdated(history.course, history.assignments[name])):
            raise CannotExport(
                f"The tests or the work of {name} changed after it was graded, so {len(stale)} of its "
                "scores may be wrong: run `course grade` first."
            )


def _add_sheet(history: History, sheet: Sheet, assignment: str, columns: dict[str, int]) -> None:
    """Another class's sheet is refused before its people can join this one."""
    if sheet.lms == "moodle":
        worksheet_assignment(history.facts, sheet, assignment, ())
    add_sheet(history.facts, sheet, assignment, columns)
    term, names = history.derive(), [assignment] if assignment else history.every
    handed_in = {key[1] for key in (*term.counts, *term.team_of) if key[0] in names}
    handed_in |= {each for name in names for each in history.course.students_in("autograded", name)}
    if not handed_in:
        raise CannotExport(NOTHING.format(assignment and f" for {assignment}"))
    listed = set(students_of(sheet, assignment, term.people).values())
    if not handed_in & listed.union(*(term.people.maybe.get(each, ()) for each in listed)):
        hint = " Export it with first and last names." * (sheet.lms == "brightspace")
        whose = "assignment" if assignment else "class"
        raise CannotExport(
            f"Nobody in {sheet.table.name} has an id of the graded work. Is it this {whose}'s sheet?{hint}"
        )


def _as_results(totals: Totals, students: Mapping[Person, str], columns: Mapping[str, int]) -> list[Result]:
    """Each total as a score out of 100. The sheet may show that one is in doubt, or has no ground at all."""
    if totals.problem or not totals.scheme.groups:
        raise CannotExport(totals.problem or "A total needs a scheme: set c.FinalGrade.groups in the config.")
    listed, counted = set(students.values()), set(totals.counted)
    handed_in = {
        total.student_id: {
            name for name in counted & total.results.keys() if total.results[name].score is not None
        }
        for total in totals.students
    }
    unclaimed = {name for student, names in handed_in.items() if student not in listed for name in names}
    unplaced = {  # an EX that may stand in the column of an assignment whose column is not known
        student
        for person, student in students.items()
        if counted - columns.keys()
        and any(person.is_excused(at) for at in range(len(person.row.cells)) if at not in columns.values())
    }
    results = []
    for total in totals.students:
        own = handed_in[total.student_id]
        if own or (total.student_id in listed and not unclaimed):
            lacking = {
                name for name in unclaimed - own if name in total.results and not total.results[name].excused
            }
            status: Status = "review" if total.open or lacking or total.student_id in unplaced else "graded"
            results.append(Result(total.student_id, total.name, TOTAL, status, 100, total.percent))
    return results


def _zip_feedback(export: Export, out: Path) -> Path | None:
    if pages := [(name, page.read_bytes()) for name, page in export.pages.items() if page.is_file()]:
        write_zip(path := out.with_name(f"{out.stem}-feedback.zip"), pages)
        return path
    return None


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
