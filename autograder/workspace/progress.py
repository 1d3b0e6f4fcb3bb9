"""`course check`: a learner's notebooks run afresh, repaired and marked as the grader would."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.files import files_under
from autograder.history import Attempt, add_to_history, attempt_of, records_for
from autograder.ipynb.roles import exercise_id, tests_with_answers
from autograder.marking.marks import Mark, MarkedNotebook
from autograder.marking.notebook_run import NotebookRun
from autograder.marking.repair.notebook import repair
from autograder.marking.running import mark_own_notebooks
from autograder.runner import Runner
from autograder.verdict import Status
from autograder.workspace.originals import Copy, find_copies
from autograder.workspace.standing import exercise_states


@dataclass(frozen=True)
class Exercise:
    """A test, with what became of the answer above it."""

    test: Mark
    answer: Mark | None

    @property
    def name(self) -> str:
        return self.test.verdict.exercise if self.test.verdict else exercise_id(self.test.cell)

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
    copies, unusable = find_copies(path)
    standing = [Progress(each.path, problems=(each.reason,)) for each in unusable]
    for copy, marked in zip(copies, mark_own_notebooks(runner, list(map(_to_run, copies))), strict=True):
        standing.append(progress := _progress(copy, marked))
        if records_for(copy.path.parent):
            add_to_history(copy.path.parent, _attempts(copy, progress))
    return sorted(standing, key=lambda progress: progress.path)


def _to_run(copy: Copy) -> NotebookRun:
    """As in grading, the files that a class hands out stand in for the student's copies of them."""
    notebook = repair(copy.original.master, copy.cells)
    folder = copy.path.resolve().parent
    if not copy.original.files:
        return NotebookRun(notebook, folder=folder)
    own = dict(files_under(folder, (".*", "__pycache__", "*.ipynb", "*.whl")))
    return NotebookRun(notebook, files={**own, **copy.original.files}, given=copy.original.files)


def _progress(copy: Copy, marked: MarkedNotebook) -> Progress:
    visible = {cell.grade_id for cell in copy.original.master.cells if cell.shows_code}
    exercises = (
        Exercise(test, answers[-1] if answers else None)
        for test, answers in tests_with_answers(marked.marks)
        if test.points is not None and test.cell in visible
    )
    return Progress(
        copy.path,
        exercises=tuple(exercises),
        by_hand=tuple(mark for mark in marked.marks if mark.role == "manual"),
        remarks=tuple(note.text for note in marked.notes),
        outdated=copy.is_outdated,
    )


def _attempts(copy: Copy, progress: Progress) -> Iterator[Attempt]:
    """So that the home page says what this run found."""
    states = {state.test: state for state in exercise_states(copy)}
    for exercise in progress.exercises:
        test, state = exercise.test, states[exercise.test.cell]
        status: Status = "passed" if exercise.passed else "failed" if exercise.begun else "not-attempted"
        codes = attempt_of(test.verdict, "").codes if test.verdict else ()
        yield Attempt(
            state.name, state.answer, status, test.points or 0, test.max_points, codes, "course check"
        )
