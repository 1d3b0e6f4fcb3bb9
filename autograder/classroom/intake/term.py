"""All that follows from the facts: who the students are, and where each stands in each assignment."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from autograder.classroom.gradebook.students import Student
from autograder.classroom.intake.counting import Count, Rules, Work, count
from autograder.classroom.intake.facts import Attempt, Entry, Facts, Listing, assignment_in
from autograder.classroom.intake.people import People, who_is_who
from autograder.classroom.records import Standing
from autograder.relations import grouped

Key = tuple[str, str]  # an assignment and a student
FATES = ("counted", "superseded", "passed over")


@dataclass(frozen=True)
class Term:
    facts: Facts
    people: People
    work: Mapping[Key, Work]
    counts: Mapping[Key, Count]
    team_of: Mapping[Key, str]

    def key_of(self, attempt: Attempt) -> Key:
        return attempt.assignment, self.people.student_of[attempt.account]

    def fate(self, attempts: Iterable[str]) -> tuple[str, str]:
        """Whether a file of these attempts is counted, superseded or passed over, and why."""
        fates = []
        for attempt in map(self.facts.attempts.__getitem__, attempts):
            found = self.counts[self.key_of(attempt)]
            why = found.passed_over.get(attempt.id, "")
            counts = any(each == attempt or _stands_for(each, attempt) for each in found.counted)
            fates.append((0, "") if counts else (2 if why else 1, why))
        rank, why = min(fates)
        return FATES[rank], why

    def fate_of(self, entry: Entry) -> tuple[str, str]:
        return self.fate(entry.attempts) if entry.attempts else ("passed over", entry.passed_over)

    def standings(self, assignment: str) -> dict[str, Standing]:
        people = self.people
        gone = set(people.ids) - set(people.students) | {people.student_of[each] for each in people.teams}
        found = {student: Standing(hidden=True) for student in gone}
        for student, placed in self.facts.placed.get(assignment, {}).items():
            if not placed.attempts:
                found[student] = Standing(moved=True, hidden=student in gone)
        teams = {team for (name, _), team in self.team_of.items() if name == assignment}
        for (name, student), team in self.team_of.items():
            if name == assignment:
                found[student] = Standing(team=team)
        for (name, student), each in self.counts.items():
            if name == assignment and each.counted:
                found[student] = self._standing((name, student), has_members=student in teams)
        for account, listing in self.facts.listings.items():
            if assignment in listing.excused:
                student = people.student_of[account]
                found[student] = replace(found.get(student, Standing()), excused=True)
        return found

    def _standing(self, key: Key, has_members: bool) -> Standing:
        found = self.counts[key]
        attempts = tuple(each.id for each in found.counted)
        accepted = [
            doubt
            for each in self.work[key].decisions
            if each.kind == "accept" and set(each.attempts) == set(attempts)
            for doubt in each.values
        ]
        return Standing(
            attempts,
            found.origin,
            found.time,
            tuple(dict.fromkeys(found.notes)),
            found.commands,
            tuple(accepted),
            flagged=key[1] in self.facts.flags.get(key[0], {}),
            has_members=has_members,
        )


def _stands_for(placed: Attempt, given: Attempt) -> bool:
    """The very file of a download may have lain in submitted/ already, as in a class of format version 1."""
    return placed.in_place and not given.in_place and placed.file.digest == given.file.digest != ""


def derive(facts: Facts, gradebook: Mapping[str, Student], rules: Rules) -> Term:
    people = who_is_who(facts, gradebook)
    key_of = {each.id: (each.assignment, people.student_of[each.account]) for each in facts.attempts.values()}
    attempts = grouped((key_of[each.id], each) for each in facts.attempts.values())
    decisions = grouped(
        (key, each) for each in facts.decisions for key in {key_of[id] for id in each.attempts}
    )
    team_of = {
        (assignment_in(team), people.student_of[member]): people.student_of[team]
        for team, members in people.teams.items()
        for member in members
    }
    listings: dict[Key, list[Listing]] = defaultdict(list)
    for account, listing in facts.listings.items():
        if account.startswith("worksheet:"):
            name, student = key = assignment_in(account), people.student_of[account]
            listings[name, team_of.get(key, student)].append(listing)
    work = {key: Work(*key, some, decisions[key], listings[key]) for key, some in attempts.items()}
    counts = {key: count(each, rules) for key, each in work.items()}
    for key, found in counts.items():
        _ask_who(found, key, people)
    return Term(facts, people, work, counts, team_of)


def _ask_who(found: Count, key: Key, people: People) -> None:
    student = key[1]
    if others := sorted(set(people.maybe.get(student, ()))):
        question = (
            f"{student} may be the same person as {' or '.join(others)}; if not, use `part` for `join`."
        )
        found.ask(question, "join", student, others[0])
    if any(each.account in people.teams and not people.teams[each.account] for each in found.counted):
        found.ask(
            "No single group of the worksheet has this team's name. Add each member.", "join", student, "ID"
        )
