"""How a learner stands, without running a cell: their saved answers, and the verdicts that those have had."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from autograder.history import Attempt, attempt_of, read_history
from autograder.ipynb.check_call import find_check
from autograder.ipynb.master import MasterCell
from autograder.ipynb.reading import SavedCell
from autograder.ipynb.roles import exercise_id, exercises_of
from autograder.ipynb.stamps import text_digest
from autograder.marking.repair.matching import match_cells
from autograder.marking.verdicts import read_verdict
from autograder.verdict import MIME
from autograder.workspace.originals import Copy, find_copies

State = Literal["passed", "not yet", "not checked", "not begun", "written"]


@dataclass(frozen=True)
class ExerciseState:
    name: str
    state: State
    points: float
    max_points: float
    cell: str  # the id of the cell where it begins
    cell_after: str = ""
    test: str = ""  # nbgrader's id of its test; it has none if it is marked by hand
    answer: str = ""  # `text_digest` of its answer cell
    time: float = 0  # when the learner last worked on it, if they have

    @property
    def by_hand(self) -> bool:
        return not self.test

    @property
    def is_open(self) -> bool:
        return self.state not in ("passed", "written")


@dataclass(frozen=True)
class Lesson:
    title: str
    path: str  # from the learner's folder
    exercises: list[ExerciseState]

    @property
    def checked(self) -> list[ExerciseState]:
        return [exercise for exercise in self.exercises if not exercise.by_hand]


@dataclass(frozen=True)
class Resume:
    label: str
    path: str
    cell: str = ""


@dataclass(frozen=True)
class Standing:
    lessons: list[Lesson]
    problems: list[str]
    resume: Resume | None  # None when nothing is open

    @property
    def checked(self) -> list[ExerciseState]:
        return [exercise for lesson in self.lessons for exercise in lesson.checked]


def standing_of(folder: Path) -> Standing:
    (copies, unusable), history = find_copies(folder), read_history(folder)
    lessons = [
        Lesson(_title(copy), copy.path.relative_to(folder).as_posix(), exercise_states(copy, history))
        for copy in sorted(copies, key=lambda copy: copy.original.name)
    ]
    problems = [f"{each.path.name} cannot be used. {each.reason}" for each in unusable]
    if any(copy.is_outdated for copy in copies):
        problems.append("A lesson has a newer version. Close it, and run “course update” in a terminal here.")
    return Standing(lessons, problems, _resume(lessons))


def exercise_states(copy: Copy, history: Sequence[Attempt] = ()) -> list[ExerciseState]:
    notebook = _Notebook(copy, history)
    return [state for group in exercises_of(copy.original.master.cells) for state in notebook.states(group)]


def _title(copy: Copy) -> str:
    texts = (cell.released for cell in copy.original.master.cells if cell.kind == "markdown")
    heading = re.match(r"\s*# +(.+)", next(texts, ""))
    return heading[1] if heading else copy.original.name


def _resume(lessons: list[Lesson]) -> Resume | None:
    """The exercise that was last worked on or, if that is done, the text that leads to the next."""
    places = [(lesson, exercise) for lesson in lessons for exercise in lesson.exercises]
    if not any(exercise.is_open for _, exercise in places):
        return None
    if not any(exercise.time for _, exercise in places):
        return Resume(f"Begin with {lessons[0].title}", lessons[0].path)
    last = max(range(len(places)), key=lambda at: (places[at][1].time, places[at][1].is_open, at))
    lesson, exercise = next(place for place in places[last:] + places[:last] if place[1].is_open)
    before = lesson.exercises[: lesson.exercises.index(exercise)]
    if exercise.state != "not begun":
        return Resume(f"Continue: {exercise.name}, in {lesson.title}", lesson.path, exercise.cell)
    if before:
        return Resume(
            f"Continue: on to {exercise.name}, in {lesson.title}", lesson.path, before[-1].cell_after
        )
    return Resume(f"Continue: {lesson.title}", lesson.path)


class _Notebook:
    """A learner's cells, by the lesson's cell that each is."""

    def __init__(self, copy: Copy, history: Sequence[Attempt]) -> None:
        self._copy, self._history = copy, history
        self._saved_at = copy.path.stat().st_mtime
        placed = match_cells(copy.original.master, copy.cells)
        self._at = {cell.master: at for at, cell in reversed(list(enumerate(placed))) if cell.master}
        self._own = {text_digest(cell.source) for cell in placed if cell.master is None}

    def states(self, group: list[MasterCell]) -> Iterator[ExerciseState]:
        answers = [cell for cell in group if cell.is_answer]
        edited = any(map(self._is_edited, answers))
        for cell in group:
            if cell.role == "manual":
                state: State = "written" if edited else "not begun"
                yield ExerciseState(
                    cell.grade_id, state, 0, cell.points, self._start(group[0]), self._id(cell, 1)
                )
            elif cell.role == "test" and cell.shows_code:
                yield self._state(cell, answers, edited, self._start(group[0]))

    def _state(self, test: MasterCell, answers: list[MasterCell], edited: bool, start: str) -> ExerciseState:
        name = _exercise_name(test)
        digests = [text_digest(saved.source) for saved in map(self._saved, answers) if saved] or [""]
        judged = (
            set(digests) if edited else {*digests, *self._own}
        )  # the answer may be in a cell of their own
        attempts = [each for each in self._history if each.exercise == name]
        last = next((each for each in reversed(attempts) if each.answer in judged), None)
        if not attempts:
            last = self._saved_verdict(test, answers)
        state: State
        if last is None:
            state, points, time = ("not checked", 0.0, self._saved_at) if edited else ("not begun", 0.0, 0.0)
        elif last.status == "not-attempted" and not last.points:
            state, points, time = "not begun", 0.0, 0.0
        else:
            state = "passed" if last.status == "passed" else "not yet"
            points = test.points * last.points / last.max_points if last.max_points else 0
            in_notebook = [each.time.timestamp() for each in attempts if each.source == "notebook"]
            time = max(in_notebook, default=self._saved_at)
        return ExerciseState(
            name, state, points, test.points, start, self._id(test, 1), test.grade_id, digests[-1], time
        )

    def _saved_verdict(self, test: MasterCell, answers: list[MasterCell]) -> Attempt | None:
        """The card in the notebook, for work with no history. The answers must have run well before it."""
        match self._raw(test):
            case {"execution_count": int(checked), "outputs": [*_, {"data": dict(data)}]} if all(
                _ran_well_before(self._raw(answer), checked) for answer in answers
            ):
                if verdict := read_verdict(data.get(MIME)):
                    return attempt_of(verdict, "")
        return None

    def _is_edited(self, answer: MasterCell) -> bool:
        saved = self._saved(answer)
        if saved is None or saved.text == answer.text:
            return False
        return not self._copy.stamp.wrote(saved.source) or not saved.checksum  # an older starter

    def _start(self, first: MasterCell) -> str:
        """The task above the answer, where there is one."""
        at = self._at.get(first, 0)
        return self._id(first, -1 if at and self._copy.cells[at - 1].kind == "markdown" else 0)

    def _id(self, master: MasterCell, offset: int) -> str:
        cells = self._copy.cells
        return cells[min(self._at[master] + offset, len(cells) - 1)].id if master in self._at else ""

    def _saved(self, master: MasterCell) -> SavedCell | None:
        return self._copy.cells[self._at[master]] if master in self._at else None

    def _raw(self, master: MasterCell) -> dict[str, Any]:
        return self._copy.notebook["cells"][self._at[master]] if master in self._at else {}


def _exercise_name(test: MasterCell) -> str:
    call = find_check(test.released)
    return call.exercise if call and call.exercise else exercise_id(test.grade_id)


def _ran_well_before(cell: dict[str, Any], count: int) -> bool:
    match cell:
        case {"outputs": [*_, {"output_type": "error"}]}:
            return False
        case {"execution_count": int(ran)}:
            return ran < count
    return False
