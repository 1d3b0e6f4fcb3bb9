"""`course update`: a learner's notebooks brought up to the current lessons, with a backup."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path

from autograder.classroom.release.handout import WHEELS, Handout, handout_around, handout_at, home
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.ipynb import markup
from autograder.workspace.merge import merge
from autograder.workspace.originals import Copy, Unusable, find_copies


@dataclass
class Update:
    backups: Path
    changed: list[Path] = field(default_factory=list)
    added: list[Path] = field(default_factory=list)
    new_starters: list[str] = field(default_factory=list)
    passed_over: list[Unusable] = field(default_factory=list)
    new_package: bool = False


def update(path: Path, newer: Path | None = None) -> Update:
    """`newer` is a handout to take the lessons from; without it, the newest that is at hand."""
    path = path.resolve()
    own = handout_around(path)
    source = _choose_handout(own, newer)
    root = own.root if own else path if path.is_dir() else path.parent
    done = Update(_unused_backup_folder(root))
    for copy in find_copies(path, source):
        if isinstance(copy, Unusable):
            done.passed_over.append(copy)
        elif reason := _why_not(copy):
            done.passed_over.append(Unusable(copy.path, reason))
        else:
            _update_copy(copy, root, done)
    if own and source:
        for name, content in source.originals().items():
            if (root / name).is_relative_to(path) and not (root / name).exists():
                _write(root / name, content, root, done)
        if source.released != own.released:
            _take_package(source, root)
            done.new_package = True
    return done


def _choose_handout(own: Handout | None, newer: Path | None) -> Handout | None:
    if newer is None:
        at_hand = (own, handout_around(home()), handout_at(home() / "release"))
        return max(filter(None, at_hand), key=lambda handout: handout.released, default=None)
    named = handout_at(newer) or handout_at(newer / "release")
    if named is None:
        raise CourseError(f"{newer} is not a handout: name the unpacked folder that has start.py in it.")
    if own and named.released < own.released:
        raise CourseError(f"{newer} is older than your handout: run the update in the folder with your work.")
    return named


def _why_not(copy: Copy) -> str:
    if copy.original.notebook is copy.notebook:
        return "It belongs to a class: name the class's newest handout with --from."
    if any(cell.grade_id and not cell.checksum and markup.has_region(cell.source) for cell in copy.cells):
        return "It is an instructor's source, not a learner's notebook."
    return ""


def _update_copy(copy: Copy, root: Path, done: Update) -> None:
    merged = merge(copy)
    if merged.changed:
        text = json.dumps(merged.notebook, indent=1, sort_keys=True)  # the learner's cells may be anything
        _write(copy.path, f"{text}\n".encode(), root, done)
        done.new_starters += merged.new_starters
    for name, content in copy.original.files.items():
        _write(copy.path.parent / name, content, root, done)


def _write(path: Path, content: bytes, root: Path, done: Update) -> None:
    if not path.exists():
        done.added.append(path)
    elif (before := path.read_bytes()) != content:
        write_whole(done.backups / path.relative_to(root), before)
        done.changed.append(path)
    write_whole(path, content)


def _take_package(source: Handout, root: Path) -> None:
    """start.py installs it when it next runs. The wheel comes last: it is what says that we are done."""
    outdated = [wheel for wheel in root.glob(WHEELS) if wheel.name != source.wheel.name]
    for name in ("start.py", "requirements.txt", source.wheel.name):
        write_whole(root / name, (source.root / name).read_bytes())
    for wheel in outdated:
        wheel.unlink()


def _unused_backup_folder(root: Path) -> Path:
    names = (f"{datetime.now():%Y-%m-%d}-{number}" for number in count(1))
    return next(folder for name in names if not (folder := root / "backups" / name).exists())
