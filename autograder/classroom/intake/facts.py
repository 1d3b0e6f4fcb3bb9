"""The facts of a term, as history/facts.json keeps them. Nothing here is a conclusion.

An *account* is how one source names one person: `canvas:311`, `moodle:ps1:88`, `worksheet:ps1:88`,
`blackboard:alee`, `brightspace:40211`, `classlist:alee`, or `id:ana` for a folder or a row of the gradebook.
"""

import getpass
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from autograder.classroom.records import HISTORY, Origin
from autograder.errors import CourseError
from autograder.files import digest, write_whole
from autograder.marking.marks import Note

FORMAT = 2
SUBMITTED = "submitted/"  # the source of work that was put there by hand or by nbgrader
MOODLE = ("moodle:", "worksheet:")  # how its accounts begin


@dataclass(frozen=True)
class File:
    name: str  # in the student's folder
    digest: str  # its name in history/files/; empty if it could not be had
    problem: str = ""  # why it cannot be read: the end of a sentence that begins with its name


@dataclass(frozen=True)
class GivenTime:
    text: str
    source: str
    typed: bool = False  # by a person or by nbgrader, for whom no zone at all means UTC


@dataclass(frozen=True)
class Attempt:
    """One file that was handed in as a notebook, or in place of one."""

    id: str  # until it is added to the facts: what else tells it from an attempt with the same files
    account: str
    assignment: str
    notebook: str  # the file name of the notebook that it is a copy of; empty if it is none
    file: File
    origin: Origin
    sources: tuple[str, ...]
    beside: tuple[File, ...] = ()
    times: tuple[GivenTime, ...] = ()
    answered: int = 0
    work: str = ""  # a digest of its cells' text
    came_with: str = ""  # the other assignment that it was uploaded to
    may_have_come_with: str = ""  # the same, where the download does not tell which of the two it is for
    in_place: bool = False  # it was found in submitted/, so its files keep their names
    notes: tuple[Note, ...] = ()
    withdrawn: bool = False  # its folder was deleted from submitted/


@dataclass(frozen=True)
class Entry:
    """A file of a download."""

    path: str
    attempts: tuple[str, ...] = ()
    passed_over: str = ""  # why it belongs to none


@dataclass(frozen=True)
class Download:
    name: str
    layout: str
    when: str
    entries: tuple[Entry, ...]


@dataclass(frozen=True)
class Listing:
    """What the sheets have said of an account."""

    first_name: str = ""
    last_name: str = ""
    logins: tuple[str, ...] = ()  # also student numbers and mail addresses
    groups: tuple[str, ...] = ()
    times: tuple[GivenTime, ...] = ()
    late: bool = False
    excused: tuple[str, ...] = ()  # from these assignments

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


def now() -> str:
    return datetime.now().astimezone().isoformat(" ", "seconds")


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "a user with no name"


@dataclass(frozen=True)
class Decision:
    kind: Literal["choose", "time", "join", "part", "mark", "accept"]
    why: str
    attempts: tuple[str, ...] = ()  # those that it is about
    values: tuple[str, ...] = ()  # the attempts passed over; a time; two accounts; a cell and points; doubts
    who: str = ""
    when: str = ""

    def signed(self) -> "Decision":
        """The user and the time cannot be defaults, since a value that equals its default is not stored."""
        return replace(self, who=self.who or _user(), when=self.when or now())


@dataclass(frozen=True)
class Placed:
    """A folder of submitted/ as we last left it, by which a change made by hand is known."""

    attempts: tuple[str, ...]
    files: dict[str, str]  # digests by name
    time: GivenTime | None = None
    before: dict[str, str] | None = None  # while it is being written: what it held


@dataclass(frozen=True)
class Flag:
    """The doubts for which Formgrader's flag was raised. Lowering it settles them."""

    attempts: tuple[str, ...]
    doubts: tuple[str, ...]


@dataclass(frozen=True)
class PendingMark:
    """A decision whose points are on their way into the gradebook. It stands only if they arrive."""

    decision: Decision
    cell: tuple[str, str, str, str]  # its id, notebook, assignment and student
    points: float


@dataclass
class Facts:
    format: int
    attempts: dict[str, Attempt] = field(default_factory=dict)
    downloads: list[Download] = field(default_factory=list)
    listings: dict[str, Listing] = field(default_factory=dict)  # by account
    decisions: list[Decision] = field(default_factory=list)
    ids: dict[str, str] = field(
        default_factory=dict
    )  # each student id, and the account it was first given to
    placed: dict[str, dict[str, Placed]] = field(default_factory=dict)  # by assignment, then student
    flags: dict[str, dict[str, Flag]] = field(default_factory=dict)
    exports: dict[str, dict[str, str]] = field(default_factory=dict)  # a worksheet's digest -> grades written
    pending_mark: PendingMark | None = None

    def add(self, attempt: Attempt) -> Attempt:
        """An attempt that is given again is the same attempt, whichever came first."""
        name = (attempt.account, attempt.assignment, attempt.origin.attachment, attempt.in_place, attempt.id)
        content = [(each.name, each.digest) for each in (attempt.file, *attempt.beside)]
        attempt = replace(attempt, id=digest(ascii((name, content)).encode())[:10])
        if known := self.attempts.get(attempt.id):
            is_aside = all(each.came_with or each.may_have_come_with for each in (known, attempt))
            attempt = replace(
                attempt,
                origin=replace(attempt.origin, late=known.origin.late and attempt.origin.late),
                sources=tuple(dict.fromkeys(known.sources + attempt.sources)),
                times=tuple(dict.fromkeys(known.times + attempt.times)),
                came_with=max(known.came_with, attempt.came_with) * is_aside,
                may_have_come_with=max(known.may_have_come_with, attempt.may_have_come_with) * is_aside,
            )
        self.attempts[attempt.id] = attempt
        return attempt

    def decide(self, decision: Decision) -> None:
        self.decisions.append(decision.signed())

    def account_of(self, student: str) -> str:
        return self.ids.get(student, f"id:{student}")


def lms_account(origin: Origin, assignment: str) -> str:
    """Moodle numbers a student anew for each assignment."""
    scope = f"moodle:{assignment}" if origin.lms == "moodle" else origin.lms
    return f"{scope}:{origin.lms_id}"


def number_in(account: str) -> str:
    return account.removeprefix("id:") if account.startswith("id:") else account.rpartition(":")[2]


def assignment_in(account: str) -> str:
    """Of one of Moodle's. The name may hold a colon itself."""
    return account.partition(":")[2].rpartition(":")[0]


_FACTS = TypeAdapter(Facts)


def read_facts(root: Path) -> Facts | None:
    path = root / HISTORY / "facts.json"
    if not path.is_file():
        return None
    try:
        facts = _FACTS.validate_json(path.read_bytes())
    except ValidationError as error:
        raise CourseError(f"{path} is damaged: restore it from a backup of the class.") from error
    if facts.format > FORMAT:
        raise CourseError(f"{path} was written by a newer version of the course: upgrade this one.")
    return facts


def write_facts(root: Path, facts: Facts) -> None:
    write_whole(root / HISTORY / "facts.json", _FACTS.dump_json(facts, exclude_defaults=True))


def kept_file(root: Path, name: str) -> Path:
    return root / HISTORY / "files" / name
