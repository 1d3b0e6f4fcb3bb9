"""The steps of grading a class. Each can be repeated, so a run that was killed is finished by the next.

What is given joins the class's history, and what counts is put in submitted/. What changed is run, and
written to autograded/ with its record last. Then the gradebook, the feedback and grades.csv follow.
"""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from autograder.classroom.course import Course
from autograder.classroom.deadlines import enter_deadlines
from autograder.classroom.gradebook.assignments import NotReleased, load_assignments
from autograder.classroom.gradebook.results import require_assignment
from autograder.classroom.grading import fingerprints
from autograder.classroom.grading.kept_files import DataStore, write_files
from autograder.classroom.grading.publishing import write_results
from autograder.classroom.grading.reopening import with_reopened
from autograder.classroom.grading.request import CannotGrade, Progress, Request, Summary
from autograder.classroom.grading.upgrades import keep_earlier_marks
from autograder.classroom.intake.descriptions import download_lines
from autograder.classroom.intake.history import History
from autograder.classroom.intake.importing import Importer
from autograder.classroom.intake.rosters import doubts_about
from autograder.classroom.intake.submitted import keep, placed_name
from autograder.classroom.intake.term import Key, Term
from autograder.classroom.lms.sheets import read_sheet
from autograder.classroom.records import read_record, write_record, write_shown
from autograder.marking.assignment import Assignment
from autograder.marking.needs import kernel_of
from autograder.marking.running import Graded, grade_submissions
from autograder.marking.submission import Submission, load_submission
from autograder.relations import grouped
from autograder.runner import Runner
from autograder.runner.kernels import find_kernel

Changed = Mapping[str, Mapping[str, str]]  # the new fingerprints, by assignment and student


def run_pipeline(course: Course, request: Request, runner: Runner, progress: Progress) -> Summary:
    assignments = load_assignments(course)
    if not assignments:
        raise NotReleased(f"{course.root} has no released assignment. Run `course release` first.")
    require_assignment(request.assignment or None, assignments)
    progress("Taking in the work", 0, None)
    enter_deadlines(course)  # a mistake in them stops the run before it has taken long
    sheet = read_sheet(request.roster) if request.roster else None
    history = History(course, assignments)
    importer = Importer(history.facts, assignments, history.derive, request.assignment, request.student)
    importer.add(
        [path for path in request.paths if not _only_selects(course, request, path)],
        sheet,
        partial(keep, course.root),
    )
    term = history.apply()
    student = request.student and (term.people.resolve(request.student) or request.student)
    keys = _asked_for(history, replace(request, student=student), term)
    keys |= {term.key_of(each) for each in importer.attempts}
    if not keys:
        whose = f" by {request.student}" if request.student else ""
        submitted = course.step_folder("submitted").resolve()
        raise CannotGrade(f"There is no work{whose} in {submitted}. Name a zip, folder or notebook to grade.")
    work = grouped(sorted(keys | history.rewritten))  # students by assignment
    changed = {name: _changed(course, assignments[name], work[name], request.force) for name in work}
    may_lower = request.force and not request.keep_marks
    graded = _grade(history, term, changed, runner, progress, may_lower)
    progress("Writing the gradebook and feedback", 0, None)
    results, cautions = write_results(history, term)
    remarks = [*(doubts_about(sheet) if sheet else ()), *cautions]
    remarks += _remarks_on([assignments[name] for name in work])
    students = {owner for _, owner in keys}
    asked = [
        r for r in results if r.assignment in work and (not student or students & {r.student_id, r.team})
    ]
    taken = [line for each in importer.downloads for line in download_lines(term, each)]
    return Summary(asked, graded, sum(map(len, work.values())) - graded, tuple(remarks), tuple(taken))


def _remarks_on(assignments: list[Assignment]) -> Iterator[str]:
    masters = [(each, master) for each in assignments for master in each.notebooks]
    for _, master in masters:
        if master.unreleased_edits:
            yield f"{master.file_name} has tests or points in source/ that count only after `course release`."
    for kernel in sorted({kernel_of(*each) for each in masters}):
        if find_kernel(kernel) is None:
            yield f"The kernel {kernel!r} is not installed here, so its notebooks run on {sys.executable}."


def outdated(course: Course, assignment: Assignment) -> list[str]:
    """The students whose work or tests changed after `course grade` marked it, or whom another grader marked."""
    handed_in = course.students_in("submitted", assignment.name)
    marked = [each for each in handed_in if course.folder("autograded", assignment.name, each).is_dir()]
    return list(_changed(course, assignment, marked, force=False)) if marked else []


def _only_selects(course: Course, request: Request, path: Path) -> bool:
    """A path that lies in submitted/ already only says what to grade, unless it is a file named as somebody's."""
    if request.student and path.is_file():
        return False
    submitted = course.step_folder("submitted").resolve()
    return path.resolve() == course.root or path.resolve().is_relative_to(submitted)


def _asked_for(history: History, request: Request, term: Term) -> set[Key]:
    course = history.course
    inside = [
        path.resolve() for path in request.paths or [course.root] if _only_selects(course, request, path)
    ]
    keys = set()
    for name in [request.assignment] if request.assignment else history.assignments:
        wanted = term.team_of.get((name, request.student or ""))
        for student in course.students_in("submitted", name) if inside else ():
            folder = course.folder("submitted", name, student).resolve()
            is_meant = any(folder.is_relative_to(path) or path.is_relative_to(folder) for path in inside)
            if is_meant and (request.student in (None, student) or student == wanted):
                keys.add((name, student))
    return keys


def _changed(course: Course, assignment: Assignment, students: list[str], force: bool) -> dict[str, str]:
    """The new fingerprint of each student's work that has to be graded."""
    for master in assignment.notebooks:
        language = master.metadata.get("kernelspec", {}).get("language", "python")
        if language.lower() != "python":
            raise CannotGrade(f"{master.file_name} is in {language}; only Python notebooks can be graded.")
    shared = fingerprints.assignment_fingerprint(course, assignment)
    changed = {}
    for student in students:
        fingerprint = fingerprints.submission_fingerprint(
            shared, assignment, course.folder("submitted", assignment.name, student)
        )
        if force or not _is_current(course.folder("autograded", assignment.name, student), fingerprint):
            changed[student] = fingerprint
    return changed


def _is_current(folder: Path, fingerprint: str) -> bool:
    record = read_record(folder)
    if record is None or fingerprints.digest_of(record) != fingerprint:
        return False
    return all((folder / f"{each.name}.ipynb").is_file() for each in record.notebooks if each.found)


def _grade(
    history: History, term: Term, changed: Changed, runner: Runner, progress: Progress, may_lower: bool
) -> int:
    done, total = 0, sum(map(len, changed.values()))
    store = DataStore(history.course.root)
    for name, digests in changed.items():
        if not digests:
            continue
        progress("Grading", done, total)
        submissions = (_load(history, term, name, student) for student in digests)
        for graded in grade_submissions(runner, history.assignments[name], submissions):
            _save(history.course, graded, store, digests[graded.submission.student], may_lower)
            done += 1
            progress("Grading", done, total)
    store.drop_unused()
    return done


def _load(history: History, term: Term, name: str, student: str) -> Submission:
    assignment, folder = history.assignments[name], history.course.folder("submitted", name, student)
    others = [nb for each in history.assignments.values() if each is not assignment for nb in each.notebooks]
    counted = term.counts[name, student].counted
    unread = [placed_name(each, assignment) for each in counted if not each.file.digest]
    return load_submission(assignment, student, folder, others, unread)


def _save(course: Course, graded: Graded, store: DataStore, digest: str, may_lower: bool) -> None:
    submission, version = graded.submission, fingerprints.version(course)
    folder = course.folder("autograded", submission.assignment.name, submission.student)
    earlier, record = read_record(folder), graded.record
    if earlier:
        marked_by = fingerprints.version_of(earlier)
        if marked_by != version and not may_lower and (kept := keep_earlier_marks(earlier, graded, folder)):
            record, version = kept, marked_by
        write_record(
            folder, replace(earlier, fingerprint=f"{marked_by}:")
        )  # it no longer vouches for the files
    write_files(folder, graded, store)
    write_shown(folder, graded.shown)
    if not record.readable:  # a page from an earlier attempt would show a score that no longer holds
        for master in submission.assignment.notebooks:
            pages = course.folder("feedback", submission.assignment.name, submission.student)
            (pages / f"{master.name}.html").unlink(missing_ok=True)
    write_record(folder, with_reopened(earlier, replace(record, fingerprint=f"{version}:{digest}")))
