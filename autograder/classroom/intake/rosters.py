"""What an LMS's sheet adds to the facts: its people, their groups and times, and who is excused."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from autograder.classroom.intake.facts import (
    MOODLE,
    Attempt,
    Facts,
    GivenTime,
    Listing,
    assignment_in,
    number_in,
)
from autograder.classroom.intake.people import People, plain_name
from autograder.classroom.lms.sheets import Person, Sheet
from autograder.classroom.lms.table import BadSheet
from autograder.relations import grouped


def listed_account(sheet: Sheet, person: Person, assignment: str) -> str:
    scope = {"canvas": "canvas", "moodle": f"worksheet:{assignment}", "brightspace": "classlist"}[sheet.lms]
    return f"{scope}:{person.lms_id or person.other_ids[0]}"


def students_of(sheet: Sheet, assignment: str, people: People) -> dict[Person, str]:
    accounts = {person: listed_account(sheet, person, assignment) for person in sheet.people}
    return {person: people.student_of[each] for person, each in accounts.items() if each in people.student_of}


def add_sheet(facts: Facts, sheet: Sheet, assignment: str, columns: Mapping[str, int]) -> None:
    """`assignment` is the one that a Moodle worksheet is for, and `columns` say who is excused from which."""
    for person in sheet.people:
        if sheet.lms == "canvas" and person.name == "Test Student":  # the account behind Student View
            continue
        account = listed_account(sheet, person, assignment)
        known = facts.listings.get(account, Listing())
        excused = {name for name, column in columns.items() if person.is_excused(column)}
        facts.listings[account] = Listing(
            person.first_name if person.name else known.first_name,
            person.last_name if person.name else known.last_name,
            tuple(dict.fromkeys(known.logins + person.other_ids)),
            person.groups,
            tuple(dict.fromkeys([*known.times, *_times(sheet, person)])),
            person.late or known.late,
            tuple(sorted(set(known.excused) - set(columns) | excused)),
        )


def add_times(facts: Facts, sheet: Sheet, attempts: Collection[Attempt]) -> None:
    """A worksheet that is given with a zip says when that zip's files were handed in."""
    by_number = {person.lms_id: [person] for person in sheet.people}
    by_group = grouped((plain_name(group), person) for person in sheet.people for group in person.groups)
    for attempt in (facts.attempts[each.id] for each in attempts):
        number, name = attempt.origin.lms_id, plain_name(attempt.origin.name)
        people = by_group.get(name) or by_number.get(number, [])
        times = [time for person in people for time in _times(sheet, person)]
        facts.attempts[attempt.id] = replace(attempt, times=tuple(dict.fromkeys([*attempt.times, *times])))


def _times(sheet: Sheet, person: Person) -> list[GivenTime]:
    return [GivenTime(person.submitted_at, sheet.table.name)] if person.submitted_at else []


def worksheet_assignment(facts: Facts, sheet: Sheet, named: str | None, given: Collection[str]) -> str:
    """The assignment whose participants the worksheet lists, else the one named, else the one given with it."""
    people = {(person.lms_id, plain_name(person.name)) for person in sheet.people}
    known = {(account, listing.name) for account, listing in facts.listings.items()}
    known |= {(each.account, each.origin.name) for each in facts.attempts.values()}
    found = Counter(
        assignment_in(account)
        for account, name in known
        if account.startswith(MOODLE) and (number_in(account), plain_name(name)) in people
    )
    meant = [named] if named else list(given)
    if found and meant and not found.keys() & set(meant):
        raise BadSheet(
            f"{sheet.table.name} is the worksheet of {found.most_common(1)[0][0]}, not of {meant[0]}. "
            "Moodle has one for each assignment."
        )
    likely = [name for name in meant if name in found] or meant or list(found)
    if len(likely) != 1:
        raise BadSheet(f"Nothing says which assignment {sheet.table.name} is for: name it with --assignment.")
    _check_numbers(facts, sheet, likely[0], is_known=likely[0] in found)
    return likely[0]


def _check_numbers(facts: Facts, sheet: Sheet, assignment: str, is_known: bool) -> None:
    """A person has one number in an assignment, so a sheet that gives everybody another is not its own."""

    def is_its(account: str) -> bool:
        return account.startswith(MOODLE) and assignment_in(account) == assignment

    names = {plain_name(a.origin.name) for a in facts.attempts.values() if is_its(a.account)}
    names -= {plain_name(group) for person in sheet.people for group in person.groups}
    names |= {plain_name(each.name) for key, each in facts.listings.items() if is_its(key)}
    shared = (names - {""}) & {plain_name(person.name) for person in sheet.people}
    if not is_known and 2 * len(shared) > min(len(names), len(sheet.people)):
        raise BadSheet(
            f"{sheet.table.name} numbers its people otherwise than {assignment}. Is it this assignment's sheet?"
        )


def doubts_about(sheet: Sheet) -> Iterator[str]:
    if not sheet.table.encoding.startswith("utf") and not all(each.name.isascii() for each in sheet.people):
        yield f"{sheet.table.name} is not UTF-8, so its names were read as Western European."
