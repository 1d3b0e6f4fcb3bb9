"""What is kept about a submission beside nbgrader's own files: where it came from, and how it was marked."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from autograder.classroom.files import digest, write_whole
from autograder.verdict import Verdict

TIMESTAMP_FILE = "timestamp.txt"
RECORD_FILE = ".record.json"  # in autograded/<student>/<assignment>/

Lms = Literal["canvas", "moodle", "blackboard", ""]
NoteKind = Literal["remark", "repair", "doubt"]
Status = Literal["graded", "repaired", "review", "unreadable", "missing"]
Role = Literal["answer", "manual", "test", "task", "locked", "plain"]
"""What a cell is for. A `manual` answer and a `task` are marked by hand."""


@dataclass(frozen=True)
class Note:
    """One sentence for the instructor. A `doubt` asks for a person to look."""

    kind: NoteKind
    text: str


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


@dataclass(frozen=True)
class Mark:
    """How one answer, test or task cell came out."""

    cell: str
    role: Role
    max_points: float = 0
    points: float | None = None  # None where only a person can say
    attempted: bool = True
    answer: str = ""
    digest: str = ""  # `answer_digest` of the answer
    verdict: Verdict | None = None
    problem: str = ""  # what went wrong, in words that the student may see


@dataclass(frozen=True)
class MarkedNotebook:
    name: str
    marks: tuple[Mark, ...]
    notes: tuple[Note, ...] = ()
    found: bool = True  # whether a readable copy was handed in


@dataclass(frozen=True)
class Record:
    """A marked submission. It is written last, so its fingerprint vouches for the files beside it."""

    fingerprint: str
    notebooks: tuple[MarkedNotebook, ...]
    notes: tuple[Note, ...] = ()
    flag: bool | None = None  # what Formgrader's flag has yet to be set to
    reopen: tuple[tuple[str, str], ...] = ()  # (notebook, cell) of changed answers, yet to be reopened

    @property
    def readable(self) -> bool:
        return any(notebook.found for notebook in self.notebooks)

    @property
    def all_notes(self) -> tuple[Note, ...]:
        several = len(self.notebooks) > 1
        return self.notes + tuple(
            Note(note.kind, f"{notebook.name}: {note.text}") if several else note
            for notebook in self.notebooks
            for note in notebook.notes
        )

    @property
    def doubts(self) -> set[str]:
        return {note.text for note in self.all_notes if note.kind == "doubt"}

    @property
    def status(self) -> Status:
        if not self.readable:
            return "unreadable"
        return status_of(self.all_notes)


def status_of(notes: Iterable[Note]) -> Status:
    kinds = {note.kind for note in notes}
    return "review" if "doubt" in kinds else "repaired" if "repair" in kinds else "graded"


def answer_digest(source: str, code: bool = True) -> str:
    """The same for answers that differ only in blank lines, spacing and, in code, comment lines."""
    lines = (" ".join(line.split()) for line in source.splitlines())
    return digest("\n".join(line for line in lines if line and not (code and line[0] == "#")).encode())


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
