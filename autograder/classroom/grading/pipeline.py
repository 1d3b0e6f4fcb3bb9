"""The steps of grading a class. Each can be repeated, so a run that was killed is finished by the next.

Work is taken into submitted/; what changed is run, and written to autograded/ with its record last; then
the gradebook, the feedback and grades.csv are brought into line with the records.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from autograder.classroom.course import Course
from autograder.classroom.deadlines import enter_deadlines, untimed_remarks
from autograder.classroom.gradebook.assignments import NotReleased, load_assignments
from autograder.classroom.gradebook.entering import enter_marks
from autograder.classroom.gradebook.results import Result, UnknownAssignment, each_result, without_details
from autograder.classroom.grading.fingerprints import assignment_fingerprint, submission_fingerprint
from autograder.classroom.grading.request import CannotGrade, Progress, Request, Summary
from autograder.classroom.intake.loading import load_submitted
from autograder.classroom.intake.take_in import take_in
from autograder.classroom.lms.roster import Listed, doubts_about, enter_roster, enter_times
from autograder.classroom.lms.sheets import read_sheet
from autograder.classroom.records import RECORD_FILE, read_record, write_record
from autograder.classroom.reports.feedback import write_feedback
from autograder.classroom.reports.report import write_report
from autograder.classroom.reports.spreadsheet import GRADES_FILE, grades_csv
from autograder.files import files_under, write_whole
from autograder.marking.assignment import Assignment
from autograder.marking.marks import Mark, Record
from autograder.marking.running import Graded, grade_submissions
from autograder.runner import Runner

Work = dict[str, list[str]]  # students by assignment


def run_pipeline(course: Course, request: Request, runner: Runner, progress: Progress) -> Summary:
    assignments = load_assignments(course)
    if not assignments:
        raise NotReleased(f"{course.root} has no released assignment. Run `course release` first.")
    if request.assignment and request.assignment not in assignments:
        raise UnknownAssignment(request.assignment, list(assignments))
    progress("Taking in the work", 0, None)
    enter_deadlines(course)  # a mistake in them stops the run before it has taken long
    sheet = read_sheet(request.roster) if request.roster else None
    work, remarks = _collect(course, assignments, request, enter_roster(course, sheet) if sheet else {})
    if sheet:
        remarks += [*doubts_about(sheet), *enter_times(course, sheet, work)]
    changed = {name: _changed(course, assignments[name], work[name], request.force) for name in work}
    graded = _grade(course, assignments, changed, runner, progress)
    progress("Writing the gradebook and feedback", 0, None)
    results, cautions = settle(course, assignments)
    remarks += cautions
    remarks += [
        f"{master.file_name} has tests or points in source/ that count only after `course release`."
        for name in work
        for master in assignments[name].notebooks
        if master.unreleased_edits
    ]
    students = {student for each in work.values() for student in each}
    asked = [r for r in results if r.assignment in work and (not request.student or r.student_id in students)]
    return Summary(asked, graded, sum(map(len, work.values())) - graded, tuple(remarks))


def settle(course: Course, assignments: Iterable[str]) -> tuple[list[Result], list[str]]:
    """Apply the deadlines and the marks given by hand, and write every result. Returns them, with cautions."""
    cautions = enter_deadlines(course)
    for name in assignments:
        if handed_in := course.students_in("submitted", name):
            enter_marks(course, name, handed_in)
    results = publish(course)
    cautions += untimed_remarks(course, results)
    write_report(course, results, cautions)
    return results, cautions


def publish(course: Course) -> list[Result]:
    """Write the feedback pages and grades.csv from the gradebook as it stands. Returns all the results."""
    results = []
    for result in each_result(course, details=True):
        if (course.folder("autograded", result.assignment, result.student_id) / RECORD_FILE).exists():
            write_feedback(result)
        results.append(replace(result, cells=tuple(map(without_details, result.cells))))
    write_whole(course.root / GRADES_FILE, grades_csv(results))
    return results


def outdated(course: Course, name: str) -> list[str]:
    """The students whose work, or whose tests, changed after `course grade` marked it."""
    assignment = load_assignments(course).get(name)
    handed_in = course.students_in("submitted", name)
    marked = [each for each in handed_in if (course.folder("autograded", name, each) / RECORD_FILE).exists()]
    return list(_changed(course, assignment, marked, force=False)) if assignment and marked else []


def _collect(
    course: Course, assignments: Mapping[str, Assignment], request: Request, listed: Listed
) -> tuple[Work, list[str]]:
    """Take in the given paths. One that lies in submitted/ already only says what to grade."""
    submitted = (course.root / course.directory.submitted_directory).resolve()
    paths = [path.resolve() for path in request.paths] or [submitted]
    inside = [path for path in paths if path == course.root or path.is_relative_to(submitted)]
    outside = [path for path in request.paths if path.resolve() not in inside]
    intake = (
        take_in(course, assignments, outside, request.assignment, request.student, listed)
        if outside
        else None
    )
    taken = set(intake.taken if intake else ())
    for name in [request.assignment] if request.assignment else assignments:
        for student in course.students_in("submitted", name) if inside else ():
            folder = course.folder("submitted", name, student).resolve()
            is_meant = any(folder.is_relative_to(path) or path.is_relative_to(folder) for path in inside)
            if is_meant and request.student in (None, student):
                taken.add((name, student))
    if not taken:
        whose = f" by {request.student}" if request.student else ""
        raise CannotGrade(f"There is no work{whose} in {submitted}. Name a zip, folder or notebook to grade.")
    work: Work = {}
    for name, student in sorted(taken):
        work.setdefault(name, []).append(student)
    return work, intake.remarks if intake else []


def _changed(course: Course, assignment: Assignment, students: list[str], force: bool) -> dict[str, str]:
    """The new fingerprint of each student's work that has to be graded."""
    for master in assignment.notebooks:
        language = master.metadata.get("kernelspec", {}).get("language", "python")
        if language.lower() != "python":
            raise CannotGrade(f"{master.file_name} is in {language}; only Python notebooks can be graded.")
    shared = assignment_fingerprint(course, assignment)
    changed = {}
    for student in students:
        fingerprint = submission_fingerprint(
            shared, assignment, course.folder("submitted", assignment.name, student)
        )
        if force or not _is_current(course.folder("autograded", assignment.name, student), fingerprint):
            changed[student] = fingerprint
    return changed


def _is_current(folder: Path, fingerprint: str) -> bool:
    record = read_record(folder)
    if record is None or record.fingerprint != fingerprint:
        return False
    return all((folder / f"{each.name}.ipynb").is_file() for each in record.notebooks if each.found)


def _grade(
    course: Course,
    assignments: Mapping[str, Assignment],
    changed: Mapping[str, Mapping[str, str]],
    runner: Runner,
    progress: Progress,
) -> int:
    done, total = 0, sum(map(len, changed.values()))
    for name, fingerprints in changed.items():
        if not fingerprints:
            continue
        progress("Grading", done, total)
        assignment = assignments[name]
        others = [
            master for each in assignments.values() if each is not assignment for master in each.notebooks
        ]
        submissions = (
            load_submitted(assignment, student, course.folder("submitted", name, student), others)
            for student in fingerprints
        )
        for graded in grade_submissions(runner, assignment, submissions):
            _save(course, graded, fingerprints[graded.submission.student])
            done += 1
            progress("Grading", done, total)
    return done


def _save(course: Course, graded: Graded, fingerprint: str) -> None:
    submission = graded.submission
    folder = course.folder("autograded", submission.assignment.name, submission.student)
    earlier, record = read_record(folder), graded.record
    if earlier:
        write_record(folder, replace(earlier, fingerprint=""))  # it no longer vouches for the files
    files = submission.files if graded.notebooks else {}
    for name, path in files_under(folder, (RECORD_FILE,)):
        if name not in files and name not in graded.notebooks:
            path.unlink()
    for name, path in files.items():
        if not (folder / name).is_dir():
            write_whole(folder / name, path.read_bytes())
    for name, notebook in graded.notebooks.items():
        write_whole(folder / name, notebook)
    if not record.readable:  # a page from an earlier attempt would show a score that no longer holds
        for master in submission.assignment.notebooks:
            pages = course.folder("feedback", submission.assignment.name, submission.student)
            (pages / f"{master.name}.html").unlink(missing_ok=True)
    write_record(folder, _following(earlier, replace(record, fingerprint=fingerprint)))


def _following(earlier: Record | None, record: Record) -> Record:
    """Ask again for a person's attention only where something has changed since they gave it."""
    if earlier is None:
        return replace(record, flag=True if record.doubts else None)
    before, now = _answers(earlier), _answers(record)
    changed = [key for key, mark in now.items() if key in before and before[key].digest != mark.digest]
    reopen = [key for key in changed if now[key].role == "manual"]
    is_news = record.doubts != earlier.doubts or (record.doubts and changed)
    flag = bool(record.doubts) if is_news else earlier.flag
    return replace(record, flag=flag, reopen=tuple(dict.fromkeys([*earlier.reopen, *reopen])))


def _answers(record: Record) -> dict[tuple[str, str], Mark]:
    return {(notebook.name, mark.cell): mark for notebook in record.notebooks for mark in notebook.marks}
