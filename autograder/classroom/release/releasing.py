"""`course release`: source/ to release/ and the gradebook, all or nothing."""

import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.classroom.course import Course, open_course
from autograder.classroom.gradebook.releases import Changes, record_release
from autograder.classroom.release.drafts import Draft, assignments_in_source, draft_release
from autograder.classroom.release.handout import WHEELS, equip, handout_at
from autograder.classroom.release.proof import prove
from autograder.ipynb.writing import write_notebook
from autograder.runner import Runner

DROPPED_MARKS = "dropped-marks.txt"


@dataclass(frozen=True)
class Released:
    folder: Path
    points: dict[str, float]  # by assignment
    changes: Changes


def release(course: Course, runner: Runner | None) -> Released:
    """Without a runner, nothing is proven first."""
    folder = course.folder("release", ".")
    with course.locked(), TemporaryDirectory(prefix=".release-", dir=course.root) as scratch:
        drafts = draft_release(course)
        if runner:
            prove(drafts, runner)
        new, old = Path(scratch, "new"), Path(scratch, "old")
        _stage(drafts, new)
        if (folder / "README.md").exists():  # the instructor may have written in it
            (new / "README.md").unlink()
        withdrawn = _released_before(folder) - {draft.assignment for draft in drafts}
        with course.gradebook() as gradebook, ExitStack() as undo:
            changes = record_release(gradebook, drafts, withdrawn)
            replaced = [folder / name for name in (*withdrawn, *(path.name for path in new.iterdir()))]
            _move([*replaced, *folder.glob(WHEELS)], old, undo)
            _move(list(new.iterdir()), folder, undo)
            if changes.dropped_marks:
                with (course.root / DROPPED_MARKS).open("a", encoding="utf-8") as log:
                    log.writelines(f"{mark}\n" for mark in changes.dropped_marks)
            gradebook.db.commit()
            undo.pop_all()
    points = dict.fromkeys((draft.assignment for draft in drafts), 0.0)
    for draft in drafts:
        points[draft.assignment] += draft.points
    return Released(folder, points, changes)


def refresh_handout(**_: object) -> None:
    """nbgrader calls this, in the class folder, after it has generated an assignment itself."""
    course = open_course(Path.cwd())
    released = (course.folder("release", name) for name in assignments_in_source(course))
    equip(course.folder("release", "."), filter(Path.is_dir, released))


def _stage(drafts: list[Draft], folder: Path) -> None:
    for draft in drafts:
        write_notebook(folder / draft.assignment / f"{draft.name}.ipynb", draft.student)
        for name, file in draft.files.items():
            copy = folder / draft.assignment / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    equip(folder, sorted(folder.iterdir()))


def _released_before(folder: Path) -> set[str]:
    """The assignments that we put in the folder. Whatever else is there is the instructor's, and stays."""
    handout = handout_at(folder)
    return {path.parts[0] for path in handout.originals()} if handout else set()


def _move(paths: Iterable[Path], folder: Path, undo: ExitStack) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path in filter(Path.exists, paths):
        moved = shutil.move(path, folder / path.name)
        undo.callback(shutil.move, moved, path)
