"""The files beside a graded notebook: the assignment's, the student's own, and those that its code wrote."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from autograder.classroom.course import DATA_FOLDER
from autograder.classroom.records import RECORD_FILE, SHOWN_FILE
from autograder.files import digest, files_under, write_whole
from autograder.marking.running import Graded
from autograder.marking.submission import TIMESTAMP_FILE

MOST_NAME_BYTES = 255


class DataStore:
    """One copy of each of the assignments' files. Each student's folder has a hard link to it."""

    def __init__(self, root: Path) -> None:
        self._folder = root / DATA_FOLDER
        self._stored: dict[Path, Path] = {}

    def put(self, original: Path, target: Path) -> None:
        stored = self._store(original)
        if target.is_file() and target.samefile(stored):
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        link = target.with_name(".link.partial")
        link.unlink(missing_ok=True)
        try:
            link.hardlink_to(stored)
        except OSError:  # not every disk has links
            write_whole(target, original.read_bytes())
        else:
            link.replace(target)

    def _store(self, original: Path) -> Path:
        if original not in self._stored:
            content = original.read_bytes()
            write_whole(stored := self._folder / digest(content), content)
            if os.name == "posix":
                with suppress(PermissionError):  # a colleague stored it
                    stored.chmod(stored.stat().st_mode & ~0o222)  # writing to one link would change them all
            self._stored[original] = stored
        return self._stored[original]

    def drop_unused(self) -> None:
        for path in self._folder.glob("*"):
            if path.stat().st_nlink == 1:
                path.unlink()


def write_files(folder: Path, graded: Graded, store: DataStore) -> None:
    """Leave just these in the folder, beside its record."""
    files = graded.submission.files if graded.notebooks else {}
    made = dict(_written(graded.written, files)) | graded.notebooks
    for name, path in files_under(folder, (RECORD_FILE, SHOWN_FILE)):
        if name not in files and name not in made:
            path.unlink()
    for name, path in files.items():
        if (folder / name).is_dir():
            continue
        if path == graded.submission.assignment.files.get(name):
            store.put(path, folder / name)
        else:
            write_whole(folder / name, path.read_bytes())
    for name, content in graded.notebooks.items():
        write_whole(folder / name, content)
    for name in made.keys() - graded.notebooks.keys():
        if _has_room(folder, PurePosixPath(name)):
            write_whole(folder / name, made[name])


def _written(written: Mapping[str, bytes], files: Mapping[str, Path]) -> Iterator[tuple[str, bytes]]:
    """None takes the place of another file, or passes for a notebook or for nbgrader's timestamp."""
    for name, content in written.items():
        path = PurePosixPath(name)
        if path.suffix.lower() == ".ipynb":
            yield f"{name}.written.txt", content
        elif name not in files and name != TIMESTAMP_FILE:
            yield name, content
        elif name not in files or files[name].read_bytes() != content:
            beside = str(path.with_stem(f"{path.stem}.written"))
            yield from [] if beside in files else [(beside, content)]


def _has_room(folder: Path, name: PurePosixPath) -> bool:
    if len(name.name.encode()) > MOST_NAME_BYTES or (folder / name).is_dir():
        return False
    is_ours = name.parts[0] == TIMESTAMP_FILE or name.parts[0].lower().endswith(".ipynb")
    return not is_ours and not any((folder / parent).is_file() for parent in name.parents)
