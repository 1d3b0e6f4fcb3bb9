"""The folder that a learner works in: where it is, and filling it with lessons.

In a class it is work/ inside the handout. No handout holds that folder, so unpacking one again cannot touch it.
"""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path, PurePosixPath

from autograder import mode
from autograder.bundle import bundled
from autograder.classroom.course import CONFIG_FILE
from autograder.classroom.release.handout import WHEELS, Handout, handout_around, home
from autograder.errors import CourseError
from autograder.files import digest, files_under, write_whole
from autograder.history import RECORDS
from autograder.workspace.originals import WORK, handed_out, lessons_in

BACKUPS = "backups"
PRACTICE = "practice.ipynb"
_GIVEN = Path(RECORDS, "given.json")


def default_folder() -> Path:
    if opened := os.environ.get(mode.LAB_FOLDER):
        return Path(opened)
    if handout := handout_around(home()):
        return work_folder(handout)
    is_in_it = not (home() / WORK).exists() and any(home().glob("[0-9][0-9]_*.ipynb"))
    return home() if is_in_it else home() / WORK


def work_folder(handout: Handout) -> Path:
    """An instructor who tries their own release/ must not leave a work/ in it, to be handed out."""
    return handout.root.parent / "try-out" if _is_in_a_class(handout) else handout.root / WORK


def handout_of(folder: Path) -> Handout | None:
    """The handout whose work folder this is."""
    handouts = filter(None, (handout_around(folder), handout_around(home())))
    return next((handout for handout in handouts if work_folder(handout) == folder.resolve()), None)


def prepare(folder: Path) -> Iterator[str]:
    """Makes a folder ready to work in, overwriting nobody's work, and says what it did."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file: name a folder to keep the lessons in.")
    (folder / RECORDS).mkdir(parents=True, exist_ok=True)
    if handout := handout_of(folder):
        yield from move_into_work(handout)
        added = add_class_lessons(handout, handout)
    else:  # a class has chosen its lessons
        added = [] if handout_around(folder) else _add_stock_lessons(folder)
    if not (folder / PRACTICE).exists() and (handout or not handout_around(folder)):
        write_whole(folder / PRACTICE, (bundled("assets") / PRACTICE).read_bytes())
    if notebooks := [path for path in added if path.suffix == ".ipynb"]:
        yield f"Copied {len(notebooks)} of the lessons into {folder}."


def move_into_work(handout: Handout) -> Iterator[str]:
    """Takes the assignment folders that lie beside start.py out of the way of the next unpacking."""
    loose = {path.parent for path in handout.root.glob("[!.]*/*.ipynb")} - {handout.root / WORK}
    if _is_in_a_class(handout) or not loose:
        return
    released = [each.originals() for each in _releases(handout)]
    for folder in sorted(loose):
        place = handout.root / WORK / folder.name
        if _is_as_released(folder, released):
            shutil.rmtree(folder)  # the wheel has the same
        elif not place.exists() or _is_as_released(place, released):
            shutil.rmtree(place, ignore_errors=True)
            _move(folder, place)
            yield f"Your work on {folder.name} is now in {place}, where unpacking a handout cannot touch it."
        else:
            backup = unused_backup_folder(place.parent) / folder.name
            _move(folder, backup)
            yield f"You worked on {folder.name} in two places. {place} counts; the other is now in {backup}."


def add_class_lessons(own: Handout, source: Handout) -> list[Path]:
    """Copies the lessons of `source` that the learner lacks, with the files that come with them."""
    folder = work_folder(own)
    files = source.originals()
    present = lessons_in(folder)
    missing = [path for path in files if path.suffix == ".ipynb" and path.stem not in present]
    beside = [
        path
        for path in files
        if path.suffix != ".ipynb" and path.parent.parts[:1] in {each.parts[:1] for each in missing}
    ]
    added = [folder / path for path in (*missing, *beside) if not (folder / path).exists()]
    for path in added:
        write_whole(path, files[PurePosixPath(path.relative_to(folder).as_posix())])
    new = _digests(source, {path.stem for path in missing})
    note_files_given(own, files_given(own) | new)
    return added


def files_given(handout: Handout) -> dict[str, str]:
    """The digest of each file that came with a lesson, by "lesson/file", as the learner last received it."""
    with suppress(FileNotFoundError, TypeError, ValueError):
        return dict(json.loads((work_folder(handout) / _GIVEN).read_bytes()))
    first = _releases(handout)[0]
    return _digests(first, set(handed_out(first)))


def note_files_given(handout: Handout, digests: Mapping[str, str]) -> None:
    write_whole(work_folder(handout) / _GIVEN, json.dumps(digests, indent=1).encode())


def unused_backup_folder(root: Path) -> Path:
    names = (f"{datetime.now():%Y-%m-%d}-{number}" for number in count(1))
    return next(folder for name in names if not (folder := root / BACKUPS / name).exists())


def _add_stock_lessons(folder: Path) -> list[Path]:
    present = lessons_in(folder)
    missing = [
        lesson for lesson in sorted(bundled("notebooks").glob("*.ipynb")) if lesson.stem not in present
    ]
    for lesson in missing:
        with (folder / lesson.name).open("xb") as copy:
            copy.write(lesson.read_bytes())
    return [folder / lesson.name for lesson in missing]


def _digests(handout: Handout, lessons: set[str]) -> dict[str, str]:
    return {
        f"{lesson}/{name}": digest(content)
        for lesson in sorted(lessons)
        for name, content in handed_out(handout)[lesson].files.items()
    }


def _is_in_a_class(handout: Handout) -> bool:
    return handout.root.name == "release" and (handout.root.parent / CONFIG_FILE).is_file()


def _releases(handout: Handout) -> list[Handout]:
    """Oldest first: a handout that is unpacked over another leaves its wheel."""
    return sorted(map(Handout, handout.root.glob(WHEELS)), key=lambda each: each.released)


def _is_as_released(folder: Path, released: list[dict[PurePosixPath, bytes]]) -> bool:
    return all(
        path.read_bytes() in (files.get(PurePosixPath(folder.name, name)) for files in released)
        for name, path in files_under(folder, ("__pycache__", ".DS_Store"))
    )


def _move(folder: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(place)
