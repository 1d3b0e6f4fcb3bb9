"""An exercise, its criteria, and the two ways in which a criterion can object."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from autograder.checks.run import Run

F = TypeVar("F", bound=Callable[..., Any])


class NotYet(Exception):
    """The answer misses a criterion. Text between backticks shows as code.

    `code` names the diagnosis in a word or two. `run` tells what was run and is drawn on the card;
    where nothing was run, `ran` says what was looked at.
    """

    def __init__(
        self, code: str, *, expected: str, saw: str, likely: str, run: "Run | None" = None, ran: str = ""
    ) -> None:
        super().__init__(f"{code}: {saw}")
        self.code, self.expected, self.saw, self.likely = code, expected, saw, likely
        self.run = run
        self.ran = ran or (run.ran if run else "")


class NotAttempted(Exception):
    """The answer still does just what its starter does. The message, if any, says what that is."""


@dataclass(frozen=True)
class Criterion:
    label: str
    judge: Callable[..., None]
    points: float = 1
    gate: bool = False  # unless it passes, the criteria after it are blocked


@dataclass(eq=False)
class Exercise:
    """A criterion's or a scenario's parameters name what it needs: answers, or scenarios' results."""

    id: str
    takes: Mapping[str, Any]  # the arguments of `check`, by name, each with its class: Graph, Callable, dict…
    hints: Sequence[str]
    why: str  # shown under the worked answer
    criteria: list[Criterion] = field(default_factory=list)
    scenarios: dict[str, Callable[..., Any]] = field(default_factory=dict)

    def scenario(self, play: F) -> F:
        """Register something to run at most once per check, for criteria to ask for by its name."""
        self._require_known_parameters(play)
        self.scenarios[play.__name__] = play
        return play

    def criterion(self, points: float = 1, *, gate: bool = False) -> Callable[[F], F]:
        """Register a function that returns if the answer is good. Its docstring is its label."""

        def register(judge: F) -> F:
            self._require_known_parameters(judge)
            if not judge.__doc__:
                raise TypeError(f"The criterion {judge.__name__} needs a docstring: it is the label.")
            self.criteria.append(Criterion(" ".join(judge.__doc__.split()), judge, points, gate))
            return judge

        return register

    def _require_known_parameters(self, function: Callable[..., Any]) -> None:
        for name in inspect.signature(function).parameters:
            if name not in self.takes and name not in self.scenarios:
                raise TypeError(f"{function.__name__} asks for {name!r}: no answer or scenario of {self.id}.")
