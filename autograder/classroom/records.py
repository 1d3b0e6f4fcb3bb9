"""What is kept about a submission beside nbgrader's own files: where it came from, and how it was marked."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from autograder.files import write_whole
from autograder.marking.marks import Note, Record

RECORD_FILE = ".record.json"  # in autograded/<student>/<assignment>/

Lms = Literal["canvas", "moodle", "blackboard", ""]


@dataclass(frozen=True)
class Origin:
    """Where a file in submitted/ came from."""

    file_name: str  # as in the download, with its folders
    lms: Lms = ""
    lms_id: str = ""  # Canvas's user id, Moodle's participant id or Blackboard's user name
    name: str = ""  # the student's, as the LMS spells it
    attachment: int = 0  # Canvas's id for the file; a later upload has a higher one
    late: bool = False  # Canvas's flag
    time: datetime | None = None  # as written: Blackboard's has no zone
    digest: str = ""  # of the file that `notes` speak of
    notes: tuple[Note, ...] = ()
    stray: bool = False  # it is none of the assignment's notebooks, and the next attempt displaces it

    @property
    def full_name(self) -> str:
        """The name, unless it is Canvas's run-together one."""
        return "" if self.lms == "canvas" else self.name


_RECORD = TypeAdapter(Record)
_ORIGINS = TypeAdapter(dict[str, Origin])


def read_record(folder: Path) -> Record | None:
    try:
        return _RECORD.validate_json((folder / RECORD_FILE).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def write_record(folder: Path, record: Record) -> None:
    write_whole(folder / RECORD_FILE, _RECORD.dump_json(record))


def origins_file(folder: Path) -> Path:
    """Beside a folder in submitted/ and not in it, where a student could hand one in."""
    return folder.with_name(f".{folder.name}.origins.json")


def read_origins(folder: Path) -> dict[str, Origin]:
    """By the name that each file has in the folder; the latest arrival is last."""
    try:
        origins = _ORIGINS.validate_json(origins_file(folder).read_bytes())
    except (FileNotFoundError, ValidationError):
        return {}
    return {name: origin for name, origin in origins.items() if (folder / name).exists()}


def latest_origin(folder: Path) -> Origin | None:
    return next(reversed(read_origins(folder).values()), None)


def write_origins(folder: Path, origins: dict[str, Origin]) -> None:
    write_whole(origins_file(folder), _ORIGINS.dump_json(origins, indent=1))
