"""`course update`: a learner's notebooks brought up to the current lessons, with a backup."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from autograder.classroom.release.handout import WHEELS, Handout, handout_around, handout_at, home
from autograder.errors import CourseError
from autograder.files import digest, write_whole
from autograder.ipynb import markup
from autograder.workspace.folder import (
    add_class_lessons,
    files_given,
    move_into_work,
    note_files_given,
    unused_backup_folder,
    work_folder,
)
from autograder.workspace.merge import merge
from autograder.workspace.originals import Copy, Unusable, find_copies


@dataclass
class Update:
    root: Path
    backups: Path
    given: dict[str, str]  # as `files_given`
    moves: list[str] = field(default_factory=list)
    replaced: list[Path] = field(
        default_factory=list
    )  # files that both the class and the learner had changed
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
    if own and path.is_relative_to(work_folder(own)):
        root = work_folder(own)
    done = Update(root, unused_backup_folder(root), given=files_given(own) if own else {})
    copies, done.passed_over = find_copies(path, source)
    for copy in copies:
        if reason := _why_not(copy):
            done.passed_over.append(Unusable(copy.path, reason))
        else:
            _update_copy(copy, done)
    done.passed_over.sort(key=lambda each: each.path)
    if own and source:
        note_files_given(own, done.given)
        if path == root:
            done.moves += move_into_work(own)
            done.added += add_class_lessons(own, source)
        if source.released != own.released:
            _take_package(source, own.root)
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


def _update_copy(copy: Copy, done: Update) -> None:
    merged = merge(copy)
    if merged.changed:
        text = json.dumps(merged.notebook, indent=1, sort_keys=True)  # the learner's cells may be anything
        _write(copy.path, f"{text}\n".encode(), done)
        done.new_starters += merged.new_starters
    for name, content in copy.original.files.items():
        path, key = copy.path.parent / name, f"{copy.original.name}/{name}"
        if path.exists() and digest(content) == done.given.get(key):
            continue  # the class has not changed it, so whatever differs is the learner's
        if path.exists() and digest(path.read_bytes()) not in (digest(content), done.given.get(key)):
            done.replaced.append(path)
        _write(path, content, done)
        done.given[key] = digest(content)


def _write(path: Path, content: bytes, done: Update) -> None:
    if not path.exists():
        done.added.append(path)
    elif (before := path.read_bytes()) != content:
        write_whole(done.backups / path.relative_to(done.root), before)
        done.changed.append(path)
    write_whole(path, content)


def _take_package(source: Handout, root: Path) -> None:
    """start.py installs it when it next runs. The wheel comes last: it is what says that we are done."""
    outdated = [wheel for wheel in root.glob(WHEELS) if wheel.name != source.wheel.name]
    for name in ("start.py", "requirements.txt", source.wheel.name):
        write_whole(root / name, (source.root / name).read_bytes())
    for wheel in outdated:
        wheel.unlink()
