"""`course check`: a learner's notebooks run afresh, repaired and marked as the grader would."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.files import files_under
from autograder.ipynb.stamps import stamp_of
from autograder.marking.marks import Mark, MarkedNotebook
from autograder.marking.repair.notebook import Repaired, repair
from autograder.marking.scoring import mark_notebook
from autograder.runner import Cell, Job, Runner
from autograder.workspace.originals import Copy, Unusable, find_copies


@dataclass(frozen=True)
class Exercise:
    """A test, with what became of the answer above it."""

    test: Mark
    answer: Mark | None

    @property
    def name(self) -> str:
        return self.test.verdict.exercise if self.test.verdict else self.test.cell.removeprefix("check-")

    @property
    def passed(self) -> bool:
        if self.test.problem or (self.test.verdict and self.test.verdict.status != "passed"):
            return False
        return self.test.points == self.test.max_points

    @property
    def begun(self) -> bool:
        return bool(self.test.points) or self.answer is None or self.answer.attempted


@dataclass(frozen=True)
class Progress:
    """How one notebook stands."""

    path: Path
    exercises: tuple[Exercise, ...] = ()
    by_hand: tuple[Mark, ...] = ()
    problems: tuple[str, ...] = ()  # each keeps the lesson from counting as done
    remarks: tuple[str, ...] = ()
    outdated: bool = False

    @property
    def open(self) -> list[Exercise]:
        return [exercise for exercise in self.exercises if not exercise.passed]

    @property
    def done(self) -> bool:
        return not self.open and not self.problems

    @property
    def points(self) -> float:
        return sum(exercise.test.points or 0 for exercise in self.exercises)

    @property
    def max_points(self) -> float:
        return sum(exercise.test.max_points for exercise in self.exercises)


def check_notebooks(path: Path, runner: Runner) -> list[Progress]:
    found = find_copies(path)
    standing = [Progress(each.path, problems=(each.reason,)) for each in found if isinstance(each, Unusable)]
    copies = {str(each.path): each for each in found if isinstance(each, Copy)}
    repaired = {key: repair(copy.original.master, copy.cells) for key, copy in copies.items()}
    for result in runner.run(_job(copy, repaired[key]) for key, copy in copies.items()):
        notebook = repaired[result.key]
        marked = mark_notebook(notebook, dict(zip(notebook.running, result.cells, strict=True)))
        standing.append(_progress(copies[result.key], marked, result.tampering))
    return sorted(standing, key=lambda progress: progress.path)


def _job(copy: Copy, notebook: Repaired) -> Job:
    """As in grading, the files that a class hands out stand in for the student's copies of them."""
    cells = [Cell(cell.source, optional=cell.master is None) for cell in notebook.running]
    folder = copy.path.resolve().parent
    if not copy.original.files:
        return Job(str(copy.path), cells, folder=folder)
    own = dict(files_under(folder, (".*", "__pycache__", "*.ipynb", "*.whl")))
    return Job(str(copy.path), cells, files={**own, **copy.original.files})


def _progress(copy: Copy, marked: MarkedNotebook, tampering: tuple[str, ...]) -> Progress:
    theirs, current = stamp_of(copy.notebook), stamp_of(copy.original.notebook)
    from_a_release = any(cell.checksum for cell in copy.cells)
    visible = {cell.grade_id for cell in copy.original.master.cells if cell.shows_code}
    return Progress(
        copy.path,
        exercises=tuple(each for each in _exercises(marked) if each.test.cell in visible),
        by_hand=tuple(mark for mark in marked.marks if mark.role == "manual"),
        problems=tampering,
        remarks=tuple(note.text for note in marked.notes),
        outdated=from_a_release and bool(theirs.cells) and theirs != current,
    )


def _exercises(marked: MarkedNotebook) -> Iterator[Exercise]:
    answer = None
    for mark in marked.marks:
        if mark.role == "answer":
            answer = mark
        elif mark.role == "test" and mark.points is not None:
            yield Exercise(mark, answer)
