"""Who is who: accounts are joined only on evidence, the strongest first. What is left open is asked."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, combinations, count

from autograder.classroom.gradebook.students import Student
from autograder.classroom.intake.facts import MOODLE, Facts, Listing, assignment_in, number_in
from autograder.classroom.lms.table import normalize_sheet_id
from autograder.relations import grouped


@dataclass(frozen=True)
class People:
    student_of: Mapping[str, str]  # by account
    students: Mapping[str, Student]  # by id
    ids: Mapping[str, str]  # as in the facts, with those of the newcomers
    teams: Mapping[str, Iterable[str]]  # a team's account -> its members' accounts
    maybe: Mapping[str, list[str]]  # a student -> others who may be the same person
    known_as: Mapping[str, set[str]]  # a student -> their ids, logins, student numbers and mail addresses

    def resolve(self, name: str) -> str | None:
        """The student with this id, former id or account."""
        return self.student_of.get(self.ids.get(name, name))


@cache
def plain_name(name: str) -> str:
    """Without what Moodle drops from a name in a download, and with the family name last."""
    last, _, first = unicodedata.normalize("NFKC", name).replace("_", " ").partition(",")
    return " ".join(re.sub(r"""[&<>"`|':\\/*?]""", "", f"{first} {last}").casefold().split())


def as_student_id(text: str) -> str:
    """A name in any script, made safe as a folder and in Formgrader's pages."""
    kept = (each if each in "._@+- " or unicodedata.category(each)[0] in "LMN" else "_" for each in text)
    return "".join(kept).encode()[:200].decode(errors="ignore").lstrip(".- ").rstrip(". ") or "_"


@dataclass(eq=False)
class _Person:
    accounts: list[str]
    numbers: set[tuple[str, str]]  # (a list of people, their number in it): nobody has two in one list
    names: set[str] = field(default_factory=set)
    mails: set[str] = field(default_factory=set)


def who_is_who(facts: Facts, gradebook: Mapping[str, Student]) -> People:
    """`facts.ids` has each of the gradebook's ids."""
    return _Register(facts, gradebook).people()


class _Register:
    def __init__(self, facts: Facts, gradebook: Mapping[str, Student]) -> None:
        self.facts = facts
        self.origins = {each.account: each.origin for each in facts.attempts.values()}
        self.rows = {
            account: row for key, row in gradebook.items() if (account := f"id:{key}") == facts.ids[key]
        }
        accounts = list(dict.fromkeys([*self.rows, *self.origins, *facts.listings]))
        self.teams: dict[str, list[str]] = {}
        self.unsure: list[tuple[str, str]] = []
        participants = self._read_worksheets(accounts)
        self.person = {account: self._alone(account) for account in accounts}
        self.parted: list[tuple[str, str]] = []
        self._by_decisions()
        for pair in participants:
            self._join(*pair)
        self._by_lms_ids()
        self._by_logins()
        for account in accounts:  # a folder or a row of the gradebook that is named for a Canvas id
            if account.startswith("canvas:"):
                self._join(account, f"id:{number_in(account)}")
        self._by_names()

    def _name(self, account: str) -> str:
        if listing := self.facts.listings.get(account):
            return listing.name
        if account.startswith("id:"):
            return self.rows[account].name if account in self.rows else ""
        name = self.origins[account].full_name
        return "" if name == "Participant" else name  # Moodle's blind marking

    def _logins(self, account: str) -> list[str]:
        own = [number_in(account)] if account.startswith(("id:", "blackboard:")) else []
        own += self.facts.listings[account].logins if account in self.facts.listings else ()
        own += [self.rows[account].email] if account in self.rows else []
        return [normalize_sheet_id(each) for each in own if each]

    def _alone(self, account: str) -> _Person:
        scope = account.rpartition(":")[0].replace("worksheet:", "moodle:", 1)
        if account in self.teams:
            return _Person([account], {("team", number_in(account))})
        name = plain_name(self._name(account))
        names = {name} if name else set()
        if name and scope == "classlist":  # some sites put the login before the name in a download
            names |= {f"{plain_name(login)} {name}" for login in self._logins(account)}
        numbers = set() if account.startswith("id:") else {(scope, number_in(account))}
        return _Person([account], numbers, names, {each for each in self._logins(account) if "@" in each})

    def _read_worksheets(self, accounts: list[str]) -> list[tuple[str, str]]:
        """A number in a Moodle download is a participant's or a group's. Returns the participants."""
        groups: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for account, listing in self.facts.listings.items():
            for group in listing.groups:
                groups[assignment_in(account), plain_name(group)][group].append(account)
        rows = {
            each: each.replace("moodle:", "worksheet:", 1) for each in accounts if each.startswith("moodle:")
        }
        names = {each: plain_name(self._name(each)) for each in rows}
        listed = {
            each: plain_name(self._name(row)) for each, row in rows.items() if row in self.facts.listings
        }
        others = [
            each
            for each in rows
            if listed.get(each) != names[each] or (assignment_in(each), names[each]) in groups
        ]
        by_group = grouped(((assignment_in(account), names[account]), account) for account in others)
        in_teams = {key[0] for key in by_group if key in groups}
        for key, named in by_group.items():
            for account in named if key[0] in in_teams else ():
                is_clear = len(named) == len(groups.get(key, ())) == 1
                self.teams[account] = list(*groups[key].values()) if is_clear else []
        pairs: list[tuple[str, str]] = []
        for account in (each for each in listed if each not in self.teams):
            own, theirs = set(names[account].split()), set(listed[account].split())
            (pairs if own & theirs or not own or not theirs else self.unsure).append((account, rows[account]))
        return pairs

    def _is_parted(self, one: _Person, other: _Person) -> bool:
        return any({self.person[a], self.person[b]} == {one, other} for a, b in self.parted)

    def _apart(self, one: _Person, other: _Person) -> bool:
        numbers = dict(one.numbers)
        has_two_numbers = any(numbers.get(scope, number) != number for scope, number in other.numbers)
        return has_two_numbers or self._is_parted(one, other)

    def _join(self, account: str, with_account: str, decided: bool = False) -> None:
        one, other = self.person.get(account), self.person.get(with_account)
        if not one or not other or one is other or self._is_parted(one, other):
            return
        if decided or not self._apart(one, other):
            one.accounts += other.accounts
            one.numbers |= other.numbers
            one.names |= other.names
            one.mails |= other.mails
            self.person |= dict.fromkeys(other.accounts, one)

    def _by_decisions(self) -> None:
        """The latest first, since it overrules those before it."""
        for decision in reversed(self.facts.decisions):
            if decision.kind not in ("join", "part") or not set(decision.values) <= self.person.keys():
                continue
            one, other = sorted(decision.values, key=lambda account: account not in self.teams)
            if decision.kind == "part":
                self.parted += [(one, other)] * (self.person[one] is not self.person[other])
            elif (
                one in self.teams
                and other not in self.teams
                and self.facts.ids.get(number_in(other)) != other
            ):
                self.teams[one].append(other)
            else:
                self._join(one, other, decided=True)

    def _by_lms_ids(self) -> None:
        for account, row in self.rows.items():
            for lms in ("canvas", "brightspace"):
                self._join(account, f"{lms}:{normalize_sheet_id(row.lms_user_id)}")
        groups: dict[str, str] = {}
        for team in self.teams:
            self._join(groups.setdefault(number_in(team), team), team)

    def _by_logins(self) -> None:
        """One that two people share identifies neither."""
        holders = grouped((login, account) for account in self.person for login in set(self._logins(account)))
        for _, accounts in sorted(holders.items()):
            people = self._distinct(accounts)
            is_shared = sum(each.startswith("id:") for each in accounts) > 1
            if not is_shared and not any(self._apart(*pair) for pair in combinations(people, 2)):
                for account in accounts:
                    self._join(accounts[0], account)

    def _by_names(self) -> None:
        """A name joins those who have it only if they could all be one person."""
        people = self._distinct(self.person)
        holders = grouped((name, person.accounts[0]) for person in people for name in person.names)
        for _, accounts in sorted(holders.items()):
            pairs = list(combinations(self._distinct(accounts), 2))
            possible = [pair for pair in pairs if not self._differ(*pair)]
            if len(possible) == len(pairs):
                for account in accounts:
                    self._join(accounts[0], account)
            else:
                self.unsure += [(one.accounts[0], other.accounts[0]) for one, other in possible]

    def _differ(self, one: _Person, other: _Person) -> bool:
        by_mail = one.mails and other.mails and not one.mails & other.mails
        by_id = all(any(each.startswith("id:") for each in person.accounts) for person in (one, other))
        return bool(by_mail or by_id or self._apart(one, other))

    def _distinct(self, accounts: Iterable[str]) -> list[_Person]:
        return list(dict.fromkeys(self.person[account] for account in accounts))

    def people(self) -> People:
        """A person keeps the first id that any of their accounts was given."""
        ids, named = dict(self.facts.ids), {}
        for student, account in reversed(ids.items()):
            if account in self.person:
                named[self.person[account]] = student
        taken = {student.casefold() for student in ids}
        order = {account: at for at, account in enumerate(self.person)}
        for person in self._distinct(self.person):
            if person not in named:
                account = min(person.accounts, key=order.__getitem__)
                named[person] = _new_id(account, taken)
                ids[named[person]] = account
                taken.add(named[person].casefold())
        student_of = {account: named[person] for account, person in self.person.items()}
        maybe = defaultdict(list)
        for pair in self.unsure:
            one, other = (self.person[account] for account in pair)
            if one is not other and not self._apart(one, other):
                maybe[named[one]].append(named[other])
                maybe[named[other]].append(named[one])
        students = {student: self._described(person) for person, student in named.items()}
        known_as = {student: self._known_as(person) for person, student in named.items()}
        for student, account in ids.items():
            if account in student_of:
                known_as[student_of[account]].add(student)
        return People(student_of, students, ids, self.teams, maybe, known_as)

    def _known_as(self, person: _Person) -> set[str]:
        """Without Moodle's numbers, which hold for one assignment only."""
        names = {number_in(each) for each in person.accounts if not each.startswith(MOODLE)}
        for account in person.accounts:
            names.update(self._logins(account), self.facts.listings.get(account, Listing()).logins)
        return names

    def _described(self, person: _Person) -> Student:
        listings = [self.facts.listings[each] for each in person.accounts if each in self.facts.listings]
        first, _, last = next(filter(None, map(self._name, person.accounts)), "").rpartition(" ")
        first, last = next(
            ((each.first_name, each.last_name) for each in listings if each.name), (first, last)
        )
        mail = next((login for each in listings for login in each.logins if "@" in login), "")
        in_canvas = (
            each for each in person.accounts if each.startswith("canvas:") and each in self.facts.listings
        )
        return Student(first, last, mail, number_in(next(in_canvas, "")))


def _new_id(account: str, taken: set[str]) -> str:
    own, lms = as_student_id(number_in(account)), account.partition(":")[0].replace("worksheet", "moodle")
    ideas = chain([own], [f"{lms}-{own}"] * (lms != "id"), (f"{own}-{number}" for number in count(2)))
    return next(each for each in ideas if each.casefold() not in taken)
