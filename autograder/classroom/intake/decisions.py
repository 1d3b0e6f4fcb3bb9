"""An instructor's decisions about people, attempts and times, checked before they join the facts."""

from datetime import tzinfo

from autograder.classroom.intake.facts import MOODLE, Decision, assignment_in, number_in
from autograder.classroom.intake.importing import rivals
from autograder.classroom.intake.term import Key, Term
from autograder.classroom.times import DAY, readings
from autograder.errors import CourseError


class CannotDecide(CourseError):
    pass


def student_named(term: Term, name: str) -> str:
    if (student := term.people.resolve(name)) is None:
        raise CannotDecide(f"The class has no student {name!r}: see the ids in grades.csv.")
    return student


def work_of(term: Term, name: str, assignment: str) -> Key:
    """A member's id stands for the team that handed in."""
    key = assignment, student_named(term, name)
    if key not in term.counts and key in term.team_of:
        key = assignment, term.team_of[key]
    if key not in term.counts:
        raise CannotDecide(f"{name} has handed in nothing for {assignment}.")
    return key


def counted(term: Term, key: Key) -> tuple[str, ...]:
    return tuple(each.id for each in term.counts[key].counted)


def choice(term: Term, key: Key, attempt: str, why: str) -> Decision:
    attempts = [each for each in term.work[key].attempts if not each.withdrawn]
    if not (chosen := [each for each in attempts if each.id == attempt]):
        known = ", ".join(each.id for each in attempts)
        raise CannotDecide(f"{key[1]} has no attempt {attempt!r} at {key[0]}; they have {known}.")
    return Decision("choose", why, (attempt,), tuple(rivals(chosen, attempts)))


def time_given(term: Term, key: Key, text: str, zone: tzinfo, why: str) -> Decision:
    moments = readings(text, zone)
    if len(moments) != 1:
        two_ways = moments and moments[-1] - moments[0] > DAY
        problem = "can be read two ways" if two_ways else "is not one moment"
        raise CannotDecide(
            f'{text!r} {problem}: write it as "2031-03-05 08:00" or "2031-03-05 08:00 +01:00".'
        )
    return Decision("time", why, counted(term, key), (text,))


def joining(term: Term, one: str, other: str, why: str) -> Decision:
    accounts = _account(term, one), _account(term, other)
    students = {term.people.student_of[each] for each in accounts}
    if len(students) == 1:
        raise CannotDecide(f"{one} and {other} are one student already.")
    numbers: dict[str, str] = {}
    is_membership = sum(each in term.people.teams for each in accounts) == 1
    for account, student in term.people.student_of.items():
        if student in students and account.startswith(MOODLE) and not is_membership:
            assignment, number = assignment_in(account), number_in(account)
            if numbers.setdefault(assignment, number) != number:
                raise CannotDecide(
                    f"{one} and {other} have two numbers in Moodle's {assignment}: they are two people."
                )
    return Decision("join", why, values=accounts)


def parting(term: Term, one: str, other: str, why: str) -> Decision:
    accounts = _account(term, one), _account(term, other)
    if accounts[0] == accounts[1]:
        raise CannotDecide(f"{one} and {other} are one account. `course history {one}` lists the others.")
    return Decision("part", why, values=accounts)


def _account(term: Term, name: str) -> str:
    student_named(term, name)
    return term.people.ids.get(name, name)
