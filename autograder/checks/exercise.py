"""An exercise and its criteria."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from autograder.checks.inputs import smallest_first

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Criterion:
    label: str
    judge: Callable[..., Any]
    points: float = 1
    gate: bool = False  # unless it passes, the criteria after it are blocked
    given: tuple[Any, ...] = ()  # the inputs on which it must hold, smallest first
    on: Any = None  # or else its one input


@dataclass(eq=False)
class Exercise:
    """A criterion's or a scenario's parameters name what it needs: answers, or scenarios' results.

    One parameter of any other name takes the input, where a criterion is `given` some or runs `on` one.
    """

    id: str
    takes: Mapping[str, Any]  # the arguments of `check`, by name, each with its class: Graph, Function, dict…
    hints: Sequence[str]
    why: str  # shown under the worked answer
    criteria: list[Criterion] = field(default_factory=list)
    scenarios: dict[str, Callable[..., Any]] = field(default_factory=dict)
    starter: str = ""
    solution: str = ""  # both only for a generated problem, which has no cell in a lesson

    def scenario(self, play: F) -> F:
        """Register something to run once per check, or once per input, for criteria to ask for by its name."""
        self._refuse(play, self._others(play)[1:])
        self.scenarios[play.__name__] = play
        return play

    def criterion(
        self, points: float = 1, *, gate: bool = False, given: Iterable[Any] | None = None, on: Any = None
    ) -> Callable[[F], F]:
        """Register a function that returns if the answer is good. Its docstring is its label."""

        def register(judge: F) -> F:
            self.add(" ".join((judge.__doc__ or "").split()), judge, points, gate=gate, given=given, on=on)
            return judge

        return register

    def add(
        self,
        label: str,
        judge: Callable[..., Any],
        points: float = 1,
        *,
        gate: bool = False,
        given: Iterable[Any] | None = None,
        on: Any = None,
    ) -> None:
        """The same for a function that serves several criteria, each with its own label and inputs."""
        name, inputs = judge.__name__, tuple(smallest_first(given or ()))
        has_input = given is not None or on is not None
        self._refuse(judge, self._others(judge)[has_input:])
        if not label:
            raise TypeError(f"The criterion {name} needs a docstring: it is the label.")
        if given is not None and not inputs:
            raise TypeError(f"The criterion {name} is given no inputs, so it could never fail.")
        if inputs and on is not None:
            raise TypeError(f"The criterion {name} takes `given` or `on`, not both.")
        if self.takes_input(judge) != has_input:
            fault = "does not use its inputs" if has_input else "has no `given` for its scenario's input"
            raise TypeError(f"The criterion {name} {fault}.")
        if gate and inputs:
            raise TypeError(f"The gate {name} takes no `given`: one edge case would cost the whole exercise.")
        self.criteria.append(Criterion(label, judge, points, gate, inputs, on))

    def takes_input(self, function: Callable[..., Any]) -> bool:
        """Whether it has a parameter for the input, or needs a scenario that has."""
        needed = (self.scenarios[name] for name in parameters(function) if name in self.scenarios)
        return bool(self._others(function)) or any(
            self.takes_input(play) for play in needed if play is not function
        )

    def _others(self, function: Callable[..., Any]) -> list[str]:
        return [
            name for name in parameters(function) if name not in self.takes and name not in self.scenarios
        ]

    def _refuse(self, function: Callable[..., Any], unknown: list[str]) -> None:
        if unknown:
            raise TypeError(
                f"{function.__name__} asks for {unknown[0]!r}: no answer or scenario of {self.id}."
            )


def parameters(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)
