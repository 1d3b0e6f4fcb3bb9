"""What is kept about a submission beside nbgrader's own files: how it was marked, and where it stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from autograder.classroom.course import HISTORY as HISTORY
from autograder.files import write_whole
from autograder.marking.marks import Note, Record
from autograder.marking.shown import Shown

RECORD_FILE = ".record.json"  # in autograded/<student>/<assignment>/
SHOWN_FILE = ".shown.json"  # beside it
ADDED_FILE = ".added-cells.json"  # in the class folder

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
    extension: timedelta | None = None  # from the config; it holds before any work has come
    moved: bool = False  # the work that was graded under this id is another's now
    hidden: bool = False  # the id is no student of this assignment: it is a team's, or was joined to another


_RECORD = TypeAdapter(Record)
_SHOWN = TypeAdapter(dict[str, dict[str, Shown]])
_ADDED = TypeAdapter(dict[str, list[str]])
_STANDINGS = TypeAdapter(dict[str, Standing])


def read_record(folder: Path) -> Record | None:
    try:
        return _RECORD.validate_json((folder / RECORD_FILE).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def write_record(folder: Path, record: Record) -> None:
    write_whole(folder / RECORD_FILE, _RECORD.dump_json(record))


def read_shown(folder: Path) -> dict[str, dict[str, Shown]]:
    """By notebook and cell."""
    try:
        return _SHOWN.validate_json((folder / SHOWN_FILE).read_bytes())
    except (FileNotFoundError, ValidationError):
        return {}


def write_shown(folder: Path, shown: dict[str, dict[str, Shown]]) -> None:
    if any(shown.values()):
        write_whole(folder / SHOWN_FILE, _SHOWN.dump_json(shown, exclude_defaults=True))
    else:
        (folder / SHOWN_FILE).unlink(missing_ok=True)


def read_added_cells(root: Path) -> dict[str, list[str]]:
    """For each assignment, the ids of the cells that its first release lacked."""
    path = root / ADDED_FILE
    return _ADDED.validate_json(path.read_bytes()) if path.is_file() else {}


def write_added_cells(root: Path, added: dict[str, list[str]]) -> None:
    write_whole(root / ADDED_FILE, _ADDED.dump_json(added))


def read_standings(root: Path, assignment: str) -> dict[str, Standing]:
    path = _standings_file(root, assignment)
    return _STANDINGS.validate_json(path.read_bytes()) if path.is_file() else {}


def write_standings(root: Path, assignment: str, standings: dict[str, Standing]) -> None:
    write_whole(_standings_file(root, assignment), _STANDINGS.dump_json(standings, exclude_defaults=True))


def _standings_file(root: Path, assignment: str) -> Path:
    return root / HISTORY / "standings" / f"{assignment}.json"
