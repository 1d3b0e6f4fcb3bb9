"""An exercise that is answered with a dict of choices."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.checks.exercise import Criterion, Exercise
from autograder.checks.objections import NotAttempted, NotYet
from autograder.graphs.brief import brief


@dataclass(frozen=True)
class Question:
    label: str
    right: str
    wrong: Mapping[str, str]  # each other choice, and why it does not hold


def quiz(id: str, questions: Mapping[str, Question], hints: Sequence[str], why: str) -> Exercise:
    """One point for each key of `questions`. Choices are words; case and outer spaces do not matter."""
    criteria = [Criterion(question.label, _judge(key, question)) for key, question in questions.items()]
    return Exercise(id, {"choices": dict}, hints, why, criteria)


def _judge(key: str, question: Question) -> Callable[..., None]:
    def judge(choices: dict[str, Any]) -> None:
        given = choices.get(key)
        if given in (..., None, ""):
            raise NotAttempted
        choice = str(given).strip().lower()
        if choice == question.right:
            return
        ran, saw = f"a look at your answer for `{key!r}`", f"you chose `{brief(given)}` for `{key!r}`"
        if choice in question.wrong:
            raise NotYet(
                f"wrong-choice:{key}-{choice}",
                ran=ran,
                expected="another choice",
                saw=saw,
                likely=question.wrong[choice],
            )
        offered = ", ".join(f"`{word!r}`" for word in sorted([question.right, *question.wrong]))
        raise NotYet("not-a-choice", ran=ran, expected=f"one of {offered}", saw=saw, likely="a typing slip")

    return judge
