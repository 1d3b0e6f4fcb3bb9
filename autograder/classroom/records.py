"""What is kept about a submission beside nbgrader's own files: how it was marked, and where it stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from autograder.files import write_whole
from autograder.marking.marks import Note, Record

RECORD_FILE = ".record.json"  # in autograded/<student>/<assignment>/
HISTORY = "history"  # in the class folder

Lms = Literal["canvas", "moodle", "blackboard", "brightspace", ""]


@dataclass(frozen=True)
class Origin:
    """What a download's name for a file says."""

    file_name: str  # as in the download, with its folders
    lms: Lms = ""
    lms_id: str = ""  # a user's id or login, or in Moodle a participant's or a group's
    name: str = ""  # the student's, as the LMS spells it
    attachment: int = 0  # Canvas's id for the file; a later upload has a higher one
    late: bool = False  # the LMS's flag

    @property
    def full_name(self) -> str:
        """The name, unless it is Canvas's run-together one."""
        return "" if self.lms == "canvas" else self.name


@dataclass(frozen=True)
class Standing:
    """What the class's history says of one student and one assignment. It can always be derived again."""

    attempts: tuple[str, ...] = ()  # the ids of those that count
    origin: Origin | None = None
    time: datetime | None = None  # in UTC without a zone
    notes: tuple[Note, ...] = ()
    commands: Mapping[str, str] = field(default_factory=dict)  # for a doubt that more than a nod can settle
    accepted: tuple[str, ...] = ()  # the doubts that a person has settled
    flagged: bool = False  # whether we raised Formgrader's flag
    team: str = ""  # the id under which this student's team handed in
    has_members: bool = False  # this is a team, and its members have its result
    excused: bool = False
    moved: bool = False  # the work that was graded under this id is another's now
    hidden: bool = False  # the id is no student of this assignment: it is a team's, or was joined to another


_RECORD = TypeAdapter(Record)
_STANDINGS = TypeAdapter(dict[str, Standing])


def read_record(folder: Path) -> Record | None:
    try:
        return _RECORD.validate_json((folder / RECORD_FILE).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def write_record(folder: Path, record: Record) -> None:
    write_whole(folder / RECORD_FILE, _RECORD.dump_json(record))


def read_standings(root: Path, assignment: str) -> dict[str, Standing]:
    path = _standings_file(root, assignment)
    return _STANDINGS.validate_json(path.read_bytes()) if path.is_file() else {}


def write_standings(root: Path, assignment: str, standings: dict[str, Standing]) -> None:
    write_whole(_standings_file(root, assignment), _STANDINGS.dump_json(standings, exclude_defaults=True))


def _standings_file(root: Path, assignment: str) -> Path:
    return root / HISTORY / "standings" / f"{assignment}.json"
