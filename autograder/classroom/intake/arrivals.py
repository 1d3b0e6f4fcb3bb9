"""Which of one student's files go into submitted/, and under what names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from autograder.classroom.intake.lms_names import RECEIPT
from autograder.classroom.intake.owners import Owned
from autograder.classroom.intake.submitted import Arrival, rank_of, safe_name
from autograder.files import digest
from autograder.ipynb.master import Master
from autograder.marking.assignment import Assignment
from autograder.marking.copies import Copy, choose, is_named_for
from autograder.marking.marks import Note
from autograder.marking.submission import TIMESTAMP_FILE


@dataclass(frozen=True)
class Examined:
    owned: Owned
    copy: Copy | None  # None unless it is, or should have been, a notebook
    notes: tuple[Note, ...] = ()

    @property
    def master(self) -> Master | None:
        return self.copy.master if self.copy else None


def arrivals(assignment: Assignment, files: list[Examined]) -> Iterator[Arrival]:
    """One student's files for one assignment, each under the name that it will have in submitted/."""
    chosen: dict[str, Examined] = {}
    notes: dict[str, list[Note]] = defaultdict(list)
    for master in assignment.notebooks:
        if copies := {file.copy: file for file in files if file.copy and file.master is master}:
            copy, notes[master.file_name] = choose(list(copies), master)
            chosen[master.file_name] = copies[copy]
    first = min((rank_of(file.owned.origin) for file in chosen.values()), default=(0, 0))
    home = next((file.owned.parts[:-1] for file in chosen.values()), None)
    kept: dict[str, Examined] = {}
    for file in sorted(files, key=lambda file: rank_of(file.owned.origin)):
        parts, rank = file.owned.parts, rank_of(file.owned.origin)
        if not file.copy:
            is_at_home = home is not None and parts[:-1][: len(home)] == home
            inside = parts[len(home or ()) :] if is_at_home else parts[-1:]
            is_own_time = inside == (TIMESTAMP_FILE,)  # only `store` writes that file
            is_receipt = parts == (RECEIPT,) and file.owned.origin.lms == "blackboard" and len(files) > 1
            if not is_own_time and not is_receipt:
                kept["/".join(map(safe_name, inside))] = file
        elif not chosen or (file.master is None and rank >= first):
            kept[_stray_name(assignment, file, chosen)] = file
    for name, file in (kept | chosen).items():
        stray = file.copy is not None and all(name != master.file_name for master in assignment.notebooks)
        yield _arrival(name, file, notes[name], stray)


def _stray_name(assignment: Assignment, file: Examined, chosen: Mapping[str, Examined]) -> str:
    """A file that is unreadable or unknown takes the name of the notebook that it was meant as, if free."""
    name = file.owned.parts[-1]
    lone = len(assignment.notebooks) == 1
    meant = [m.file_name for m in assignment.notebooks if lone or is_named_for(name, m)]
    if meant and meant[0] not in chosen:
        return meant[0]
    stem = safe_name(name).removesuffix(".ipynb")
    return f"{stem} (other).ipynb" if f"{stem}.ipynb" in chosen else f"{stem}.ipynb"


def _arrival(name: str, file: Examined, notes: list[Note], stray: bool) -> Arrival:
    upload = file.owned.upload
    content = upload.path.read_bytes() if upload.path else b""
    if file.copy and file.copy.problem:
        notes = [Note("doubt", f"{file.copy.name} {file.copy.problem}.")]
    return Arrival(
        name,
        content,
        replace(
            file.owned.origin,
            digest=digest(content),
            notes=tuple(dict.fromkeys([*file.notes, *notes])),
            stray=stray,
        ),
    )
