"""`course release`: source/ to release/ and the gradebook, all or nothing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.course import Course
from autograder.classroom.gradebook.releases import Changes, recording_release, released_assignments
from autograder.classroom.release import handout
from autograder.classroom.release.drafts import BadSource, Draft, draft_release
from autograder.classroom.release.proof import prove
from autograder.classroom.release.sources import Source, list_sources
from autograder.classroom.release.staging import Staging, clear_up_after_a_kill, staging
from autograder.errors import CourseError
from autograder.files import files_under, write_whole
from autograder.ipynb.writing import write_notebook
from autograder.runner import Runner

DROPPED_MARKS = "dropped-marks.txt"


@dataclass(frozen=True)
class Released:
    handout: Path  # a zip, or for a class with none of our lessons the release folder
    points: dict[str, float]  # by assignment
    files: dict[str, list[str]]  # handed out, by assignment
    withheld: dict[str, str]  # why, by path in source/
    changes: Changes


def release(course: Course, runner: Runner | None, names: Sequence[str] = ()) -> Released:
    """Release the named assignments, or all. Without a runner, nothing is proven first."""
    folder = course.folder("release", ".")
    with course.locked():
        clear_up_after_a_kill(course.root, folder)
        sources, withheld = list_sources(course, names)
        before = {name for name in released_assignments(course) if (folder / name).is_dir()}
        withdrawn = set(names or before) - {source.name for source in sources}
        _require_known(course, sources, withdrawn - before, names)
        drafts = draft_release(course, sources)
        if runner:
            _prove(drafts, runner, withheld)
        masters = {s.name: {d.name: d.master for d in drafts if d.assignment == s.name} for s in sources}
        with staging(course.root, folder) as staged:
            staged.removed += [folder / name for name in withdrawn]
            _stage_assignments(staged.new(folder), sources, drafts)
            untouched = [folder / name for name in sorted(before - withdrawn - masters.keys())]
            to_hand_out = _stage_handout(course, staged, untouched)
            with recording_release(course, masters, withdrawn) as changes:
                _stage_dropped_marks(course, staged, changes.dropped_marks)
                staged.swap()
    points = {name: sum(d.points for d in drafts if d.assignment == name) for name in masters}
    files = {source.name: [*(path.name for path in source.notebooks), *source.files] for source in sources}
    return Released(to_hand_out, points, files, withheld, changes)


def _require_known(course: Course, sources: list[Source], unknown: set[str], names: Sequence[str]) -> None:
    source = course.folder("source", ".")
    if unknown:
        known = ", ".join(each.name for each in list_sources(course)[0]) or "none"
        raise BadSource(f"{source} has no assignment {min(unknown)!r} to release; it has {known}.")
    if not sources and not names:
        raise BadSource(f"{source} has no folder with a notebook in it.")


def _prove(drafts: list[Draft], runner: Runner, withheld: Mapping[str, str]) -> None:
    try:
        prove(drafts, runner)
    except CourseError as error:
        notes = (f"\n  {name} is not handed out ({reason})." for name, reason in withheld.items())
        error.args = (f"{error}{''.join(notes)}",)  # the solution may have needed one of them
        raise


def _stage_assignments(folder: Path, sources: list[Source], drafts: list[Draft]) -> None:
    for draft in drafts:
        write_notebook(folder / draft.assignment / f"{draft.name}.ipynb", draft.student)
    for source in sources:
        for name, path in source.files.items():
            write_whole(folder / source.name / name, path.read_bytes())


def _stage_handout(course: Course, staged: Staging, untouched: list[Path]) -> Path:
    folder = course.folder("release", ".")
    new = staged.new(folder)
    assignments = [*sorted(new.iterdir()), *untouched]
    for each in untouched:  # an earlier version released whatever lay in source/
        safe = handout.files_to_hand_out(each)
        if len(safe) < len(list(files_under(each, handout.CACHES))):
            for name, content in safe.items():
                write_whole(new / each.name / name, content)
    ours = handout.installer_files(folder)
    staged.removed += ours
    if not any(map(handout.has_a_lesson, assignments)):
        staged.removed += [course.root / handout.ZIP] if ours else []
        return folder
    handout.write_installer(new, assignments)
    for name in ("start.py", "requirements.txt"):
        if (folder / name).exists() and folder / name not in ours and not handout.handout_at(folder):
            raise BadSource(f"{folder / name} is yours, and the lessons' own would replace it: rename it.")
    if (readme := folder / handout.README).exists() and readme not in ours:
        write_whole(new / handout.README, readme.read_bytes())
    handout.write_handout_zip(staged.new(course.root) / handout.ZIP, new)
    return course.root / handout.ZIP


def _stage_dropped_marks(course: Course, staged: Staging, marks: Iterable[str]) -> None:
    if lines := "".join(f"{mark}\n" for mark in marks):
        log = course.root / DROPPED_MARKS
        earlier = log.read_bytes() if log.is_file() else b""
        write_whole(staged.new(course.root) / DROPPED_MARKS, earlier + lines.encode())
