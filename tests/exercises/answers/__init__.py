"""Model-written answers to the exercises. The lesson `NN_name` has the module `lessonNN_name`, with `ANSWERS` by id.

An answer is the whole text of the answer cell, or an `edit` of the worked solution.
"""

from dataclasses import dataclass
from textwrap import dedent


@dataclass
class Answers:
    right: dict  # label: answer, each in another style than the solution's
    wrong: dict  # label: (the diagnosis code of its first failure, answer)
    canned: object = None  # an answer that returns the lesson's own example whatever it is given


def edit(*old_and_new):
    """The solution with each `old` replaced by the `new` after it."""

    def apply(solution):
        for old, new in zip(old_and_new[::2], old_and_new[1::2], strict=True):
            assert old in solution, f"the solution has no {old!r}"
            solution = solution.replace(old, new)
        return solution

    return apply


def text(answer, solution):
    return answer(solution) if callable(answer) else dedent(answer)
