"""`check`, `hint`, `solution` and `starter`."""

import linecache
import re
import sys
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from types import FrameType
from typing import Any

from autograder import mode
from autograder.checks import Exercise
from autograder.checks.judge import judge, quiet
from autograder.errors import CourseError
from autograder.history import add_to_history, attempt_of
from autograder.ipynb.check_call import is_result
from autograder.ipynb.stamps import text_digest
from autograder.notebook import lessons, session
from autograder.notebook.catalog import exam_questions, find
from autograder.notebook.coming_back import Notice, why_stale, why_undefined
from autograder.notebook.result import Result


class CheckFailed(CourseError):
    """Raised where nbgrader would not see a verdict's points."""


@dataclass(frozen=True)
class Note:
    """Text that a notebook shows as Markdown."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.text


_hints_given: Counter[str] = Counter()


def check(id: str, *answers: Any, points: float | None = None) -> Result | Notice:
    """Run the answers to an exercise and judge what happens. Worth the share passed times `points`."""
    exercise = _exercise(id)
    if not exercise.criteria:
        raise CourseError(f'{id} is marked by hand: hint("{id}") gives the rubric.')
    if len(answers) != len(exercise.takes):
        raise CourseError(f'This check is called as check("{id}", {", ".join(exercise.takes)}).')
    if not mode.grading():
        return _check_for_a_learner(exercise, answers, points)
    result = Result(judge(exercise, answers, points))
    if not result and (mode.validating() or not _ends_its_cell(sys._getframe(1))):
        raise CheckFailed(str(result))
    return result


def hint(id: str) -> Note:
    """The next hint for an exercise, under those already given."""
    if not (hints := _exercise(id).hints):
        return Note(f"There are no hints for {id}.")
    _hints_given[id] += 1
    shown = [f"**Hint {n} of {len(hints)}.** {text}" for n, text in enumerate(hints[: _hints_given[id]], 1)]
    if len(shown) < len(hints):
        shown.append("*Run this again for the next one.*")
    elif mode.solutions_allowed():
        shown.append(f'*Still stuck? `solution("{id}")` shows a worked answer.*')
    return Note("\n\n".join(shown))


def solution(id: str) -> Note:
    """The worked answer to an exercise, and why it works."""
    exercise = _exercise(id)
    if not mode.solutions_allowed() and not exercise.solution:
        return Note(f'Worked answers are off in a class\'s notebooks. `hint("{id}")` still works.')
    return Note(f"{_shown(exercise, lessons.worked_answer(exercise))}\n\n**Why.** {exercise.why}")


def starter(id: str) -> Note:
    """An exercise's answer cell as it was at first, to copy over your own."""
    exercise = _exercise(id)
    return Note(
        f"Copy this into the answer cell to begin again.\n\n{_shown(exercise, lessons.starter(exercise))}"
    )


def _exercise(id: str) -> Exercise:
    with quiet():
        return find(id).exercise


def _shown(exercise: Exercise, answer: str | None) -> str:
    if answer is None:
        raise CourseError(
            f"This copy of the course does not have that for {exercise.id}: ask your instructor."
        )
    return f"```python\n{answer}\n```" if exercise.criteria else answer


def _check_for_a_learner(
    exercise: Exercise, answers: tuple[Any, ...], points: float | None
) -> Result | Notice:
    """Gives no verdict on what an earlier run of a cell left behind, and notes the verdict that it gives."""
    answer = session.answer_run(exercise.id, exercise.takes)
    if answer and (notice := why_stale(exercise.id, exercise.takes, answer)) is not None:
        return notice
    if answer and any(run.cell_id in exam_questions for run in session.runs_after(answer)):
        return Notice(
            f"{exercise.id}: another answer has since set `graph`. Run this one again, then its check."
        )
    result = Result(judge(exercise, answers, points, answer.python if answer else ""), exercise)
    for name in re.findall(r"name '(\w+)' is not defined", str(result)):
        if (notice := why_undefined(name)) is not None:
            return notice
    # Running a broken starter to see its symptom is no try at it.
    if answer and session.folder and text_digest(answer.source) != text_digest(exercise.starter):
        add_to_history(session.folder, [attempt_of(result.verdict, text_digest(answer.source))])
    return result


def _ends_its_cell(caller: FrameType) -> bool:
    """Whether the running call is the whole last statement of a cell, so that its value is the result."""
    source = "".join(linecache.getlines(caller.f_code.co_filename))
    return is_result(source, next(islice(caller.f_code.co_positions(), caller.f_lasti // 2, None)))
