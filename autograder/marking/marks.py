"""The marks of a submission, as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from autograder.files import digest
from autograder.ipynb.roles import Role
from autograder.verdict import Verdict

NoteKind = Literal["remark", "repair", "doubt"]


Status = Literal["graded", "repaired", "review", "unreadable", "missing"]


@dataclass(frozen=True)
class Note:
    """One sentence for the instructor. A `doubt` asks for a person to look."""

    kind: NoteKind
    text: str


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

    @property
    def lost_points(self) -> bool:
        return self.role == "test" and self.points is not None and self.points < self.max_points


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
