"""One student's folder for one assignment, read and repaired, ready to run."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.files import files_under
from autograder.ipynb.master import Master
from autograder.ipynb.reading import SavedCell, Unreadable, read_cells, well_formed
from autograder.marking.assignment import Assignment
from autograder.marking.copies import Copy, choose, is_named_for, is_notebook_name, recognise
from autograder.marking.marks import Note
from autograder.marking.repair.notebook import Repaired, repair

MB = 2**20
MAX_FILE = 50 * MB
CLUTTER = (".*", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
TIMESTAMP_FILE = "timestamp.txt"


@dataclass(frozen=True)
class Submission:
    assignment: Assignment
    student: str
    notebooks: tuple[Repaired, ...]  # those that were handed in
    files: Mapping[str, Path]  # what lies beside them when they run
    notes: tuple[Note, ...]
    saved: Mapping[str, Path] = field(default_factory=dict)  # the notebooks' own files, which code may open

    @property
    def folder_to_run_in(self) -> dict[str, Path]:
        return {**self.saved, **self.files}


def handed_in(assignment: Assignment, folder: Path) -> dict[str, Path]:
    return dict(files_under(folder, (*CLUTTER, *assignment.ignore)))


def problem_with(path: Path) -> str:
    return "is a link to another file" if path.is_symlink() else problem_with_size(path.stat().st_size)


def problem_with_size(size: int) -> str:
    return f"is larger than {MAX_FILE // MB} MB" if size > MAX_FILE else ""


def load_submission(
    assignment: Assignment,
    student: str,
    folder: Path,
    others: Sequence[Master] = (),
    explained: Container[str] = (),
) -> Submission:
    """`others` are the class's other notebooks, by which one handed in by mistake is known.

    The caller says what is wrong with the files that `explained` names.
    """
    found = handed_in(assignment, folder)
    cells: dict[str, list[SavedCell]] = {}

    def read(name: str, path: Path) -> Copy:
        if problem := problem_with(path):
            return Copy(name, problem=problem)
        try:
            cells[name] = read_cells(path.read_bytes())
        except Unreadable as error:
            return Copy(name, problem=str(error))
        return recognise(name, cells[name], [*assignment.notebooks, *others], assignment.name)

    copies = [read(well_formed(name), path) for name, path in found.items() if is_notebook_name(name)]
    chosen, notes = _choose_notebooks(assignment.notebooks, copies)
    notes += _left_over(assignment, copies, chosen, explained)
    if not copies:
        names = ", ".join(well_formed(name) for name in list(found)[:5] if name != TIMESTAMP_FILE)
        notes.append(
            Note("doubt", f"No notebook was handed in, only {names}." if names else "The folder is empty.")
        )
    own = {name: path for name, path in found.items() if not problem_with(path)}
    given = {
        name: path for name, path in assignment.files.items() if name not in assignment.editable & own.keys()
    }
    taken = [*given, *(master.file_name for master in chosen)]
    own = {name: path for name, path in own.items() if not any(_clash(name, other) for other in taken)}
    saved = {name: own.pop(name) for name in list(own) if is_notebook_name(name)}
    saved |= {master.file_name: found[copy.name] for master, copy in chosen.items() if copy.name in found}
    notebooks = tuple(repair(master, cells[copy.name]) for master, copy in chosen.items())
    return Submission(assignment, student, notebooks, own | given, tuple(dict.fromkeys(notes)), saved)


def _clash(own: str, given: str) -> bool:
    """Whether a student's file would stand in the way of one of the assignment's, or be imported first."""
    module = given.removesuffix(".py")
    return given.startswith(f"{own}/") or own.startswith((f"{given}/", f"{module}/__init__."))


def _choose_notebooks(masters: Sequence[Master], copies: list[Copy]) -> tuple[dict[Master, Copy], list[Note]]:
    chosen, notes, lone = {}, [], len(masters) == 1
    unknown = [copy for copy in copies if copy.master is None and not copy.problem]
    for master in masters:
        if known := [copy for copy in copies if copy.master is master]:
            chosen[master], reasons = choose(known, master)
            notes += reasons
        elif named := [c for c in unknown if is_named_for(c.name, master)] or (unknown if lone else []):
            chosen[master] = guess = named[0]
            unknown.remove(guess)
            notes.append(Note("doubt", f"{guess.name} has little in common with what was set."))
    return chosen, notes


def _left_over(
    assignment: Assignment, copies: list[Copy], chosen: dict[Master, Copy], explained: Container[str]
) -> Iterator[Note]:
    complete = len(chosen) == len(assignment.notebooks)
    used = {copy.name for copy in chosen.values()}
    for copy in copies:
        if copy.name in used or copy.master in assignment.notebooks:
            continue
        if copy.problem and copy.name not in explained:
            yield Note("doubt", f"{copy.name} {copy.problem}.")
        elif copy.master and not complete:
            yield Note(
                "doubt",
                f"The notebook handed in is {copy.master.name}, of assignment {copy.master.assignment}.",
            )
        elif not copy.problem:
            yield Note("remark" if complete else "doubt", f"{copy.name} is not part of the assignment.")
    if chosen:
        yield from (
            Note("remark", f"{m.file_name} was not handed in.")
            for m in assignment.notebooks
            if m not in chosen
        )
