"""Storing an instructor's decision, and bringing the results into line with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC
from typing import Literal

from autograder.classroom.course import Course
from autograder.classroom.gradebook.entering import enter_manual_mark
from autograder.classroom.gradebook.results import require_assignment, result_of
from autograder.classroom.grading.publishing import write_results
from autograder.classroom.intake import decisions, descriptions
from autograder.classroom.intake.decisions import CannotDecide, counted, work_of
from autograder.classroom.intake.facts import Decision, PendingMark
from autograder.classroom.intake.history import History, open_history
from autograder.classroom.intake.term import Key, Term
from autograder.classroom.reports.spreadsheet import number, remarks

NO_REASON = "none was given"


@contextmanager
def _open(course: Course, assignment: str | None = None) -> Iterator[History]:
    with course.locked():
        history = open_history(course)
        require_assignment(assignment, history.every)
        yield history


def _refuse_withdrawn(history: History, assignment: str) -> None:
    if assignment in history.withdrawn:
        raise CannotDecide(
            f"{assignment} was withdrawn, so its attempts and late penalties stay as they are."
        )


def choose(course: Course, student: str, assignment: str, attempt: str, why: str = "") -> None:
    """The work has to be graded afterwards, as after `relate`."""
    with _open(course, assignment) as history:
        _refuse_withdrawn(history, assignment)
        key = work_of(term := history.derive(), student, assignment)
        history.facts.decide(decisions.choice(term, key, attempt, why or _questions(term, key)))
        history.apply()


def set_time(course: Course, student: str, assignment: str, time: str, why: str = "") -> None:
    with _open(course, assignment) as history:
        _refuse_withdrawn(history, assignment)
        key = work_of(term := history.derive(), student, assignment)
        zone, why = history.rules.zone or UTC, why or _questions(term, key)
        history.facts.decide(decisions.time_given(term, key, time, zone, why))
        write_results(history, history.apply())


def relate(course: Course, kind: Literal["join", "part"], one: str, other: str, why: str = "") -> list[str]:
    """Say that two are one person, or two. Returns the ids that they have afterwards."""
    decide = decisions.joining if kind == "join" else decisions.parting
    with _open(course) as history:
        history.facts.decide(decision := decide(history.derive(), one, other, why or NO_REASON))
        people = history.apply().people
    return list(dict.fromkeys(people.student_of[each] for each in decision.values))


def mark(course: Course, student: str, assignment: str, cell: str, points: float, why: str) -> None:
    """It becomes a manual mark in the gradebook, which no grading changes."""
    with _open(course, assignment) as history:
        key = work_of(term := history.derive(), student, assignment)
        if key[1] != decisions.student_named(term, student):
            raise CannotDecide(
                f"{student}'s {assignment} is a team's work. To mark it for every member, give the id {key[1]}."
            )
        cells = [each for each in result_of(course, *key).cells if each.max_points]
        found = [each for each in cells if cell in (each.cell, f"{each.notebook}/{each.cell}")]
        if len(found) != 1:
            known = ", ".join(f"{each.notebook}/{each.cell}" for each in cells) or "none, as it has no score"
            raise CannotDecide(f"No single cell of {student}'s {assignment} is {cell!r}; it has {known}.")
        if not 0 <= points <= found[0].max_points:
            raise CannotDecide(f"{cell} takes 0 to {number(found[0].max_points)} points.")
        if not why.strip():
            raise CannotDecide("A mark needs a reason: give one with --why.")
        change = f"{number(found[0].points)} to {number(points)}"
        decision = Decision("mark", why, counted(term, key), (cell, change))
        pending = PendingMark(decision.signed(), (found[0].cell, found[0].notebook, *key), points)
        history.facts.pending_mark = pending
        history.apply()
        enter_manual_mark(course, pending.cell, points)
        history.settle_pending_mark()
        write_results(history, history.apply())


def accept(course: Course, student: str, assignment: str, why: str = "") -> None:
    """Settle a review as it stands. It opens again for other work, or for another doubt."""
    with _open(course, assignment) as history:
        key = work_of(term := history.derive(), student, assignment)
        if not (doubts := result_of(course, *key).doubts):
            raise CannotDecide(f"{student} has no open review in {assignment}.")
        flag = history.facts.flags.get(assignment, {}).get(key[1])
        seen = flag.attempts if flag else counted(term, key)
        history.facts.decide(Decision("accept", why or NO_REASON, seen, doubts))
        write_results(history, history.apply(), lower=[key])


def _questions(term: Term, key: Key) -> str:
    return " ".join(f"It was asked: {each}" for each in term.counts[key].commands) or NO_REASON


def history_of(course: Course, name: str) -> list[str]:
    with _open(course) as history:
        student = decisions.student_named(term := history.derive(), name)
        lines = list(descriptions.person_lines(term, student))
        for assignment in history.every:
            if work := list(descriptions.work_lines(term, assignment, student)):
                result = result_of(course, assignment, student)
                score = (
                    "" if result.score is None else f", {number(result.score)} of {number(result.max_score)}"
                )
                late = f", after {number(result.late_penalty)} off for being late" * bool(result.late_penalty)
                lines += ["", f"{assignment}: {result.status}{score}{late}", *work]
                lines += [f"  {each}" for each in remarks(result)]
    return lines


def files_of(course: Course, name: str | None) -> list[str]:
    with _open(course) as history:
        term = history.derive()
    if not (found := [each for each in term.facts.downloads if name in (None, each.name)]):
        known = ", ".join(dict.fromkeys(each.name for each in term.facts.downloads)) or "none"
        raise CannotDecide(
            f"No download{f' named {name}' if name else ''} was graded here; the class has {known}."
        )
    return [line for each in found for line in descriptions.file_lines(term, each)]
