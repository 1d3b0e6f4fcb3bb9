"""`check`, `hint`, `solution` and `starter`."""

import ast
import linecache
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from types import FrameType
from typing import Any, Literal

from autograder import mode
from autograder.bundle import bundled
from autograder.checks import Exercise
from autograder.checks.judge import judge, quiet
from autograder.errors import CourseError
from autograder.ipynb import markup
from autograder.notebook.catalog import find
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


def check(id: str, *answers: Any, points: float | None = None) -> Result:
    """Run the answers to an exercise and judge what happens. Worth the share passed times `points`."""
    exercise = _exercise(id)
    if not exercise.criteria:
        raise CourseError(f'{id} is marked by hand: hint("{id}") gives the rubric.')
    if len(answers) != len(exercise.takes):
        raise CourseError(f'This check is called as check("{id}", {", ".join(exercise.takes)}).')
    result = Result(judge(exercise, answers, points))
    if not result and mode.grading() and (mode.validating() or not _ends_its_cell(sys._getframe(1))):
        raise CheckFailed(str(result))
    return result


def hint(id: str) -> Note:
    """The next hint for an exercise, under those already given."""
    hints = _exercise(id).hints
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
    if not mode.solutions_allowed():
        return Note(f'Worked answers are off in a class\'s notebooks. `hint("{id}")` still works.')
    return Note(f"{_answer_cell(exercise, 'solutions')}\n\n**Why.** {exercise.why}")


def starter(id: str) -> Note:
    """An exercise's answer cell as it was at first, to copy over your own."""
    return Note(
        f"Copy this into the answer cell to begin again.\n\n{_answer_cell(_exercise(id), 'notebooks')}"
    )


def _exercise(id: str) -> Exercise:
    with quiet():
        return find(id).exercise


def _answer_cell(exercise: Exercise, folder: Literal["notebooks", "solutions"]) -> str:
    """In a class's handout, the bundled notebooks are the class's own, and there are no solutions."""
    for notebook in sorted(bundled(folder).glob("*.ipynb")):
        with suppress(markup.MarkupError):
            source = markup.answer_cell(notebook, exercise.id)
            return f"```python\n{source}\n```" if exercise.criteria else source
    raise CourseError(f"This copy of the course does not have that for {exercise.id}: ask your instructor.")


def _ends_its_cell(caller: FrameType) -> bool:
    """Whether the running call is the whole last statement of a cell, so that its value is the result."""
    source = "".join(linecache.getlines(caller.f_code.co_filename))
    try:
        last = ast.parse(source).body[-1]
    except (SyntaxError, IndexError):
        return False
    if not isinstance(last, ast.Expr) or last.end_lineno is None:
        return False
    rest_of_line = source.split("\n")[last.end_lineno - 1].encode()[last.end_col_offset :]
    call = next(islice(caller.f_code.co_positions(), caller.f_lasti // 2, None))
    span = (last.lineno, last.end_lineno, last.col_offset, last.end_col_offset)
    return call == span and not rest_of_line.lstrip().startswith(b";")
