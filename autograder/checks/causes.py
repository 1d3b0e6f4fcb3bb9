"""Why a run missed what was expected: a criterion lists causes, and the first that fits is the diagnosis."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from autograder.checks.objections import NotYet
from autograder.checks.record import Record, TraceNeeded
from autograder.checks.wording import show
from autograder.graphs.runs import Step


@dataclass(frozen=True)
class Miss:
    """What a word wanted and what it found. The properties compare two collections, item by item."""

    run: Record
    seen: Any
    wanted: Any = None

    @property
    def extra(self) -> list[Any]:
        """The items that are there more often than wanted."""
        return _without(self.seen, self.wanted)

    @property
    def lacking(self) -> list[Any]:
        """The items that are there less often than wanted."""
        return _without(self.wanted, self.seen)

    @property
    def reordered(self) -> bool:
        return not self.extra and not self.lacking

    @property
    def repeated(self) -> bool:
        """Nothing is lacking or foreign, but something is there too often."""
        return bool(self.extra) and not self.lacking and all(item in self.wanted for item in self.extra)

    @property
    def merged(self) -> bool:
        """Every item is there, but a wanted repeat is not."""
        return bool(self.lacking) and not self.extra and all(item in self.seen for item in self.lacking)


def _without(items: Iterable[Any], others: Iterable[Any]) -> list[Any]:
    rest = list(items)
    for other in others:
        if other in rest:
            rest.remove(other)
    return rest


Words = str | Callable[[Miss], str]
Test = Callable[[Miss], object]


@dataclass(frozen=True)
class Cause:
    """A named diagnosis. `when` is a truth value, a test of the `Miss`, or the class of the run's error.

    `saw` and `expected` replace the word's own. Each text may be a function of the `Miss`.
    """

    code: str
    likely: Words
    _: KW_ONLY
    when: bool | type[BaseException] | Test = True
    saw: Words = ""
    expected: Words = ""

    def because(self, likely: Words) -> "Cause":
        """The same diagnosis, in an exercise's own words."""
        return replace(self, likely=likely)

    def only_if(self, when: bool | Test) -> "Cause":
        """The same diagnosis, with this test in place of its own."""
        return replace(self, when=when)

    def fits(self, miss: Miss) -> bool:
        if isinstance(self.when, type):
            return isinstance(miss.run.error, self.when)
        return bool(self.when(miss) if callable(self.when) else self.when)


def key_error(*keys: str) -> Test:
    """For a `when`: the run raised a `KeyError` for one of these keys."""
    return lambda miss: isinstance(miss.run.error, KeyError) and miss.run.error.args[0] in keys


def error_says(*texts: str) -> Test:
    """For a `when`: the run raised an error whose message has one of these texts."""
    return lambda miss: miss.run.error and any(text in str(miss.run.error) for text in texts)


REORDERED = Cause(
    "wrong-order", "the right items were sorted, reversed or put in a set", when=lambda miss: miss.reordered
)
DOUBLED = Cause(
    "doubled",
    "something is written twice, or is handed back to a reducer that already has it",
    when=lambda miss: miss.repeated,
)
MERGED = Cause(
    "repeats-dropped",
    "equal items are merged, as a set or a dict does, but each of them counts",
    when=lambda miss: miss.merged,
)
LIST_SLIPS = (REORDERED, DOUBLED, MERGED)
"""The ways in which a list with the right items can still be wrong."""
LOST = Cause(
    "items-lost",
    lambda miss: f"{show(miss.lacking[0])} was cut off or overwritten",
    when=lambda miss: miss.lacking and not miss.extra,
)
KEY_DROPPED = Cause("key-dropped", lambda miss: miss.run.dropped, when=lambda miss: miss.run.dropped)

Why = Cause | str
"""A plain string is the likely cause under the word's own code."""


def named(miss: Miss, why: Iterable[Why], expected: str, saw: str, step: Step | None = None) -> NotYet | None:
    """The objection for the first `Cause` that fits. One that cannot read what it is given does not fit."""
    for cause in why:
        try:
            if isinstance(cause, Cause) and cause.fits(miss):
                texts = (cause.expected or expected, cause.saw or saw, cause.likely)
                expected, saw, likely = (text(miss) if callable(text) else text for text in texts)
                return NotYet(cause.code, run=miss.run, step=step, expected=expected, saw=saw, likely=likely)
        except (Exception, TraceNeeded):
            continue
    return None


def objection(
    miss: Miss, why: Sequence[Why], otherwise: Cause, *, expected: str, saw: str, step: Step | None = None
) -> NotYet:
    """Named causes come first. `otherwise` is the word's own, whose text a string in `why` replaces."""
    likely = next((text for text in why if isinstance(text, str)), str(otherwise.likely))
    return named(miss, why, expected, saw, step) or NotYet(
        otherwise.code, run=miss.run, step=step, expected=expected, saw=saw, likely=likely
    )
