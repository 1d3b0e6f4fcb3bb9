"""The lesson that a learner's notebook was copied from: the course's own, or their class's."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from autograder import mode
from autograder.bundle import bundled
from autograder.classroom.course import CONFIG_FILE
from autograder.classroom.release.handout import Handout, handout_around, handout_at
from autograder.errors import CourseError
from autograder.ipynb.master import Master, master_of
from autograder.ipynb.reading import SavedCell, Unreadable, cells_of, parse
from autograder.ipynb.stamps import Stamp, stamp_of, text_digest

WORK = "work"


@dataclass(frozen=True)
class Original:
    name: str
    notebook: dict[str, Any]
    files: Mapping[str, bytes] = field(default_factory=dict)  # handed out beside it

    @cached_property
    def master(self) -> Master:
        return master_of(self.name, self.notebook)


@dataclass(frozen=True)
class Copy:
    """A learner's notebook."""

    path: Path
    notebook: dict[str, Any]
    cells: list[SavedCell]
    original: Original

    @cached_property
    def stamp(self) -> Stamp:
        return stamp_of(self.notebook)

    @cached_property
    def is_edited(self) -> bool:
        ours = {"", *(cell.text for cell in self.original.master.cells)}
        return any(cell.text not in ours and not self.stamp.wrote(cell.source) for cell in self.cells)

    @property
    def is_outdated(self) -> bool:
        from_a_release = any(cell.checksum for cell in self.cells)
        return from_a_release and bool(self.stamp.cells) and self.stamp != stamp_of(self.original.notebook)


@dataclass(frozen=True)
class Unusable:
    """A notebook that is meant to be a lesson, and why we cannot work with it."""

    path: Path
    reason: str


def notebooks_in(path: Path) -> list[Path]:
    """A notebook itself, or those in a folder, in the folders directly inside it and in a handout's work/."""
    if not path.is_dir():
        return [path]
    found = (each for pattern in ("*.ipynb", "*/*.ipynb", f"{WORK}/*/*.ipynb") for each in path.glob(pattern))
    return sorted(each for each in found if not any(part[0] == "." for part in each.relative_to(path).parts))


def lessons_in(folder: Path) -> set[str]:
    """The names of the lessons that a folder has, whatever their files are called now."""
    names = set()
    for path in notebooks_in(folder) if folder.is_dir() else ():
        names.add(path.stem)
        with suppress(Unreadable):
            names.add(stamp_of(parse(path.read_bytes())).lesson)
    return names


def find_copies(path: Path, handout: Handout | None = None) -> tuple[list[Copy], list[Unusable]]:
    """The lessons at a path, usable and not. In a folder, other notebooks and spare copies are passed over."""
    found = [copy for each in notebooks_in(path) if (copy := _open(each, handout or _handout_for(each)))]
    if not found:
        raise CourseError(f"{path} holds no lesson of this course.")
    copies = [each for each in found if isinstance(each, Copy)]
    kept = [copy for copy in copies if not any(_replaces(other, copy) for other in copies)]
    return kept, [each for each in found if isinstance(each, Unusable)]


def _replaces(copy: Copy, spare: Copy) -> bool:
    """Of two copies side by side, the one with answers counts; then the one with the lesson's name."""

    def place(each: Copy) -> tuple[str, ...]:
        return (each.original.name, *(part for part in each.path.parent.parts if part != WORK))

    def rank(each: Copy) -> tuple[bool, ...]:
        return (
            each.is_edited,
            each.path.stem == each.original.name,
            not each.is_edited and WORK in each.path.parts,
        )

    return copy is not spare and place(copy) == place(spare) and rank(copy) > rank(spare)


def _handout_for(path: Path) -> Handout | None:
    """The handout that a notebook lies in or, for an instructor, that of the class folder."""
    classes = (folder for folder in path.resolve().parents if (folder / CONFIG_FILE).is_file())
    return handout_around(path) or next((handout_at(folder / "release") for folder in classes), None)


def _open(path: Path, handout: Handout | None) -> Copy | Unusable | None:
    of_class = handed_out(handout) if handout else {}
    try:
        notebook = parse(path.read_bytes())
        cells = cells_of(notebook)
    except Unreadable as error:
        return Unusable(path, f"It {error}.") if path.stem in (of_class or _stock()) else None
    stamp = stamp_of(notebook)
    in_class = handout_around(path) or any(f"{mode.SOLUTIONS}=off" in cell.source for cell in cells)
    for originals in (of_class,) if in_class else (_stock(), of_class):
        if original := originals.get(stamp.lesson) or originals.get(path.stem):
            return Copy(path, notebook, cells, original)
    if handout or not stamp.lesson:
        return None
    # A class's notebook, away from its handout, has only its stamp to vouch for its tests.
    own = Original(stamp.lesson, notebook)
    if {text_digest(cell.source) for cell in own.master.cells if cell.role == "test"} != set(stamp.tests):
        return Unusable(path, "Its test cells were changed: put it back in your class's handout folder.")
    return Copy(path, notebook, cells, own)


@cache
def _stock() -> dict[str, Original]:
    lessons = bundled("notebooks").glob("*.ipynb")
    return {path.stem: Original(path.stem, parse(path.read_bytes())) for path in lessons}


@cache
def handed_out(handout: Handout) -> dict[str, Original]:
    files = handout.originals()
    originals = {}
    for path in (path for path in files if path.suffix == ".ipynb"):
        beside = (each for each in files if each.is_relative_to(path.parent) and each.suffix != ".ipynb")
        supplied = {str(each.relative_to(path.parent)): files[each] for each in beside}
        originals[path.stem] = Original(path.stem, parse(files[path]), supplied)
    return originals
