"""Bringing the gradebook, the feedback and the sheets into line with the history and the records. Nothing runs."""

import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from secrets import token_hex

from autograder.classroom.course import Course
from autograder.classroom.deadlines import late_penalty, read_deadlines, untimed_remarks
from autograder.classroom.final.scheme import BadScheme
from autograder.classroom.final.totals import Totals, totals_of, without_percentages
from autograder.classroom.gradebook.entering import Marked, enter_marks
from autograder.classroom.gradebook.results import Result, each_result, open_doubts, without_details
from autograder.classroom.grading.fingerprints import digest_of
from autograder.classroom.intake.facts import Flag
from autograder.classroom.intake.history import History, open_history
from autograder.classroom.intake.term import Key, Term
from autograder.classroom.records import RECORD_FILE, Standing, read_record, read_shown, write_standings
from autograder.classroom.reports.feedback import write_feedback
from autograder.classroom.reports.report import write_report
from autograder.classroom.reports.spreadsheet import GRADES_FILE, TOTALS_FILE, grades_csv, number, totals_csv
from autograder.files import write_whole
from autograder.marking.exam import doubt_about_id
from autograder.marking.marks import Note
from autograder.marking.submission import TIMESTAMP_FILE

SECRET_FILE = "submission_secret.txt"  # by which nbgrader's exchange finds a student's feedback


def publish(course: Course) -> tuple[list[Result], list[str]]:
    """Returns every result, and cautions. The caller holds the class's lock."""
    history = open_history(course)
    return write_results(history, history.apply())


def write_results(
    history: History, term: Term, lower: Collection[Key] = ()
) -> tuple[list[Result], list[str]]:
    """`lower` are submissions whose flag goes down unless they have a doubt, whoever raised it."""
    course, given = history.course, read_deadlines(history.course.settings).extensions
    extensions = {
        (name, term.people.resolve(student) or student): each for (name, student), each in given.items()
    }
    for name in history.every:
        _enter(history, term, name, extensions, lower)
    results = []
    for result in each_result(course, details=True):
        graded = course.folder("autograded", result.assignment, result.student_id)
        if not result.team and (graded / RECORD_FILE).exists():
            write_feedback(result, read_shown(graded), _reasons(term, result))
            _copy_for_nbgrader(course, result)
        if not result.has_members:
            results.append(replace(result, cells=tuple(map(without_details, result.cells))))
    write_whole(course.root / GRADES_FILE, grades_csv(results))
    totals = class_totals(history, term, results)
    write_whole(course.root / TOTALS_FILE, totals_csv(totals))
    cautions = [*_unknown_students(extensions, term), *untimed_remarks(course, results)]
    cautions += [totals.problem] if totals.problem else []
    write_report(course, results, totals, cautions)
    return results, cautions


def class_totals(history: History, term: Term, results: Iterable[Result]) -> Totals:
    """An assignment is withdrawn once its folder has left source/, although a release may still have it."""
    course, scheme = history.course, history.scheme
    names = sorted(history.every)
    has_source = course.step_folder("source").is_dir()
    gone = [name for name in names if has_source and not course.folder("source", name).is_dir()]
    totals = totals_of(scheme, results, names, {*gone, *history.withdrawn})
    for total in totals.students:
        total.open += [
            f"may be the same person as {each}"
            for each in sorted(set(term.people.maybe.get(total.student_id, ())))
        ]
    if unknown := [each for ids in scheme.excuse.values() for each in ids if not term.people.resolve(each)]:
        return without_percentages(
            totals, BadScheme(f".excuse names {unknown[0]!r}, but no student has that id.")
        )
    return totals


def _enter(
    history: History, term: Term, name: str, extensions: Mapping[Key, timedelta], lower: Collection[Key]
) -> None:
    course, standings = history.course, term.standings(name)
    flags, marked = history.facts.flags.setdefault(name, {}), []
    before = dict(flags)
    for student in filter(None, map(term.people.resolve, history.scheme.excuse.get(name, ()))):
        standings[student] = replace(standings.get(student, Standing()), excused=True)
    for (assignment, student), extension in extensions.items():
        if assignment == name:
            standings[student] = replace(standings.get(student, Standing()), extension=extension)
    for student, standing in standings.items():
        record = read_record(course.folder("autograded", name, student)) if standing.attempts else None
        if record and digest_of(record):
            if doubt := doubt_about_id(record, term.people.known_as[student]):
                show = shlex.join(["course", "exam", name, "--show", student])
                note = Note("doubt", f"{doubt} If --roster does not settle it, see `{show}`.")
                standing = replace(standing, notes=(*standing.notes, note))
            doubts = open_doubts(record, standing) if record.readable else []
            is_ours = flags.pop(student, None) or (name, student) in lower
            flag = True if doubts else False if is_ours else None
            if doubts:
                flags[student] = Flag(standing.attempts, tuple(doubts))
            standings[student] = replace(standing, flagged=bool(doubts))
            marked.append(Marked(student, record, standing.time, standing.extension, flag))
    if marked:
        # A withdrawn assignment's dates may have been tidied out of the config.
        enter_marks(course, name, marked, None if name in history.withdrawn else late_penalty(course))
    if flags != before:
        history.save()
    write_standings(course.root, name, standings)


def _reasons(term: Term, result: Result) -> dict[tuple[str, str], str]:
    """Why each mark was given by `course decide mark`, unless it has since been changed in Formgrader."""
    if not (by_hand := [cell for cell in result.cells if cell.by_hand]):
        return {}
    work = term.work.get((result.assignment, result.student_id))
    attempts = {each.id for each in work.attempts} if work else set()
    marks = [each for each in term.facts.decisions if each.kind == "mark" and attempts & {*each.attempts}]
    return {
        (cell.notebook, cell.cell): mark.why
        for cell in by_hand
        for mark in marks
        if mark.values[0] in (cell.cell, f"{cell.notebook}/{cell.cell}")
        and mark.values[1].endswith(f" to {number(cell.points)}")
    }


def _copy_for_nbgrader(course: Course, result: Result) -> None:
    """It tells by the timestamp what is graded, and `release_feedback` needs both files beside every page."""
    where = result.assignment, result.student_id
    submitted, graded = course.folder("submitted", *where), course.folder("autograded", *where)
    pages = course.folder("feedback", *where)
    time, secret = (_content(submitted / name) for name in (TIMESTAMP_FILE, SECRET_FILE))
    if time:
        write_whole(graded / TIMESTAMP_FILE, time)
    else:
        (graded / TIMESTAMP_FILE).unlink(missing_ok=True)
    if result.feedback:
        write_whole(pages / TIMESTAMP_FILE, time)
        write_whole(pages / SECRET_FILE, secret or _content(pages / SECRET_FILE) or token_hex().encode())
    (pages / RECORD_FILE).unlink(missing_ok=True)  # nbgrader's own feedback copies it


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() and not path.is_symlink() else b""


def _unknown_students(extensions: Mapping[Key, timedelta], term: Term) -> Iterator[str]:
    for name, student in extensions:
        if student not in term.people.students:
            yield f"The extension for {name} names {student!r}, but no student has that id: see grades.csv."
        elif team := term.team_of.get((name, student)):
            yield f"The extension for {name} names {student!r}, whose team handed in: give it to {team!r}."
