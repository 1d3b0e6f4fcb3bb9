"""An exercise that is answered with a dict of choices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.checks.causes import Cause
from autograder.checks.exercise import Exercise
from autograder.checks.objections import NotAttempted
from autograder.checks.run import look_at
from autograder.checks.wording import names
from autograder.graphs.brief import brief


@dataclass(frozen=True)
class Question:
    label: str
    right: str
    wrong: Mapping[str, str]  # each other choice, and why it does not hold


def quiz(id: str, questions: Mapping[str, Question], hints: Sequence[str], why: str) -> Exercise:
    """One point for each key of `questions`. Choices are words; case and outer spaces do not matter."""
    exercise = Exercise(id, {"choices": dict}, hints, why)

    def is_right(choices: dict[str, Any], key: str) -> None:
        given, question = choices.get(key), questions[key]
        if given in (..., None, ""):
            raise NotAttempted
        choice = str(given).strip().lower()
        offered = names(map(repr, sorted([question.right, *question.wrong])))
        look_at(f"your answer for `{key!r}`").require(
            choice == question.right,
            Cause(
                "not-a-choice",
                "a typing slip",
                when=choice not in question.wrong,
                expected=f"one of {offered}",
            ),
            Cause(f"wrong-choice:{key}-{choice}", question.wrong.get(choice, "")),
            expected="another choice",
            saw=f"you chose `{brief(given)}` for `{key!r}`",
        )

    for key, question in questions.items():
        exercise.add(question.label, is_right, on=key)
    return exercise
