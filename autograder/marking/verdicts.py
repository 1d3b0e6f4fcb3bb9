"""Reading a check's verdict from a cell's output. The student's process wrote it, so nothing is assumed."""

import math
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from autograder.ipynb.reading import well_formed
from autograder.verdict import Outcome, Verdict

MAX_CRITERIA = 50
MAX_TEXT = 2_000
MAX_PICTURE = 300_000

_VERDICT = TypeAdapter(Verdict)
_TEXTS = ("label", "code", "ran", "expected", "saw", "likely", "frames")
_TRY_AT_HOME = "Run this check in your own notebook to see it."
_WITHHELD = "(withheld: it quotes a hidden test)"


class NotAVerdict(Exception):
    pass


def read_verdict(data: object, hidden: frozenset[str] = frozenset()) -> Verdict:
    """The verdict, cut to size, without any text that holds one of the `hidden` lines."""
    try:
        verdict = _VERDICT.validate_python(data)
    except ValidationError as error:
        raise NotAVerdict from error
    numbers = (verdict.points, verdict.max_points, *(outcome.weight for outcome in verdict.criteria))
    if len(verdict.criteria) > MAX_CRITERIA or not all(map(math.isfinite, numbers)):
        raise NotAVerdict
    fits = len(verdict.picture) <= MAX_PICTURE and not quotes(verdict.picture, hidden)
    return replace(
        verdict,
        exercise=showable(verdict.exercise, hidden),
        criteria=tuple(_cut(outcome, hidden) for outcome in verdict.criteria),
        picture=well_formed(verdict.picture) if fits else "",
    )


def bare(verdict: Verdict) -> Verdict:
    """Which criteria passed, without any text that the student's code had a hand in."""
    criteria = (Outcome(c.label, c.weight, c.status, c.code, likely=_TRY_AT_HOME) for c in verdict.criteria)
    return replace(verdict, criteria=tuple(criteria), picture="")


def _cut(outcome: Outcome, hidden: frozenset[str]) -> Outcome:
    return replace(outcome, **{name: showable(getattr(outcome, name), hidden) for name in _TEXTS})  # type: ignore[arg-type]


def showable(text: str, hidden: frozenset[str]) -> str:
    if quotes(text, hidden):
        return _WITHHELD
    return well_formed(text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + "…")


def quotes(text: str, hidden: frozenset[str]) -> bool:
    return any(line in text for line in hidden)
