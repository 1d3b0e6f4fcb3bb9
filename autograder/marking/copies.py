"""Telling which notebook a file is a copy of, by its content, and which of several copies counts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from autograder.files import digest
from autograder.ipynb.master import Master, MasterCell
from autograder.ipynb.reading import SavedCell
from autograder.marking.marks import Note

ENOUGH = 0.25  # the share of a notebook's cells by which a copy is known; so is half of its exercises


@dataclass(frozen=True)
class Copy:
    """A file that a student handed in as a notebook."""

    name: str
    problem: str = ""  # why it cannot be read
    master: Master | None = None
    answered: int = 0
    work: str = ""  # a digest of its cells' text


def is_notebook_name(name: str) -> bool:
    return ".ipynb" in name.lower()  # browsers and mail programs add .txt or .json


def recognise(name: str, cells: Sequence[SavedCell], masters: Iterable[Master], expected: str = "") -> Copy:
    """The expected assignment and the file's name only settle a tie."""
    seen = {sign for cell in cells for sign in _signs_of(cell)}

    def likeness(master: Master) -> tuple[int, bool, bool, bool]:
        shared = len(seen & _signs(master))
        return shared, master.assignment == expected, name == master.file_name, is_named_for(name, master)

    work = digest("\0".join(cell.text for cell in cells).encode())
    best = max(masters, key=likeness)
    known = {cell for cell in best.cells if any(sign in seen for sign in _signs_of(cell))}
    exercises = {cell for cell in best.cells if cell.is_answer or cell.role == "test"}
    if len(known) < ENOUGH * len(best.cells) and 2 * len(known & exercises) < max(len(exercises), 1):
        return Copy(name, work=work)
    texts = {cell.text for cell in cells}
    answered = sum(cell.is_answer and cell.text not in texts for cell in best.cells)
    return Copy(name, master=best, answered=answered, work=work)


@cache
def _signs(master: Master) -> frozenset[tuple[int, str]]:
    return frozenset(sign for cell in master.cells for sign in _signs_of(cell))


def _signs_of(cell: MasterCell | SavedCell) -> list[tuple[int, str]]:
    return [sign for sign in enumerate((cell.grade_id, cell.id, cell.text)) if sign[1]]


def is_named_for(file_name: str, master: Master) -> bool:
    return name_pattern(master.name).search(file_name) is not None


@cache
def name_pattern(name: str) -> re.Pattern[str]:
    """Finds `ps1` in `PS1 (2).ipynb`, but not in `ps10.ipynb`. It takes in the brackets of `lab (2)`."""
    words = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", name) or [name]))
    signs = [re.escape(each) for each in re.split(r"[^\W_]+", name)]
    return re.compile(rf"(?:{signs[0]})?(?<![^\W_]){words}(?!\d)(?:{signs[-1]})?", re.IGNORECASE)


def choose(copies: Sequence[Copy], master: Master) -> tuple[Copy, list[Note]]:
    """Among the copies in one folder, the worked one that has the right name."""
    chosen = max(
        copies, key=lambda copy: (copy.answered > 0, copy.name == master.file_name, copy.answered, copy.name)
    )
    notes = renamed(chosen.name, master.file_name)
    for copy in copies:
        if copy.answered > chosen.answered:
            notes.append(Note("doubt", f"Another copy, {copy.name}, has more answers than the one graded."))
        elif copy.answered and copy.work != chosen.work:
            notes.append(
                Note("doubt", f"{copy.name} differs from {chosen.name}, and either may be the latest.")
            )
    return chosen, notes


def renamed(name: str, wanted: str) -> list[Note]:
    return [] if name == wanted else [Note("repair", f"{name} was taken as {wanted}.")]
