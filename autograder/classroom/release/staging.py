"""Replacing several files and folders together, so that a failure leaves all as they were."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

SCRATCH = ".release-staging"


@dataclass
class Staging:
    """What is written in `new(folder)` takes its place in that folder at `swap`."""

    scratch: Path
    places: Mapping[Path, str]  # each folder that changes, and its name in the scratch folder
    undo: ExitStack
    removed: list[Path] = field(default_factory=list)

    def new(self, folder: Path) -> Path:
        path = self.scratch / "new" / self.places[folder]
        path.mkdir(parents=True, exist_ok=True)
        return path

    def swap(self) -> None:
        for folder, place in self.places.items():
            new = sorted(self.new(folder).iterdir())
            outgoing = {folder / path.name for path in new} | {p for p in self.removed if p.parent == folder}
            for path in filter(Path.exists, sorted(outgoing)):
                self._move(path, self.scratch / "old" / place)
            for path in new:
                self._move(path, folder)

    def _move(self, path: Path, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.undo.callback(shutil.move, shutil.move(path, folder / path.name), path)


@contextmanager
def staging(root: Path, release: Path) -> Iterator[Staging]:
    """For a class's root and its release folder, with the class locked."""
    with ExitStack() as undo:
        undo.callback(shutil.rmtree, root / SCRATCH, ignore_errors=True)
        yield Staging(root / SCRATCH, _places(root, release), undo)
        undo.pop_all()
    shutil.rmtree((root / SCRATCH).rename(root / ".release-done"))


def clear_up_after_a_kill(root: Path, release: Path) -> None:
    """Put back what a killed swap had taken away and not yet replaced."""
    for folder, place in _places(root, release).items():
        for path in (root / SCRATCH / "old" / place).glob("*"):
            if not (folder / path.name).exists():
                shutil.move(path, folder / path.name)
    for scratch in root.glob(".release-*"):
        if {path.name for path in scratch.glob("*")} <= {"new", "old"} and scratch.is_dir():
            shutil.rmtree(scratch)


def _places(root: Path, release: Path) -> dict[Path, str]:
    return {release: "release", root: "class"}
