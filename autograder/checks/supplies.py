"""Hand a criterion what its parameters name: answers, scenarios' results, and the input."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

from autograder.checks.exercise import Exercise, parameters
from autograder.checks.kinds import answer_of_kind
from autograder.checks.scene import TRACING


class Supplies:
    """A scenario is played once for each input, even if that ends in an objection, and once more for a trace."""

    def __init__(self, exercise: Exercise, answers: Sequence[Any], cell: str) -> None:
        self._cell = cell
        self._exercise = exercise
        self._answers = dict(zip(exercise.takes, answers, strict=True))
        self._per_input = {name for name, play in exercise.scenarios.items() if exercise.takes_input(play)}
        self._played: dict[tuple[str, str, bool], tuple[Any, Exception | None]] = {}

    def call(self, function: Callable[..., Any], input: Any = None, *, traced: bool = True) -> Any:
        arguments = {name: self._get(name, input, traced) for name in parameters(function)}
        token = TRACING.set(traced)
        try:
            return function(**arguments)
        finally:
            TRACING.reset(token)

    def raised(self, objection: Exception) -> bool:
        """Whether it came from a scenario."""
        return any(objection is failure for _, failure in self._played.values())

    def _get(self, name: str, input: Any, traced: bool) -> Any:
        if name in self._answers:
            return answer_of_kind(name, self._answers[name], self._exercise.takes[name], self._cell)
        if name not in self._exercise.scenarios:
            return deepcopy(input)
        case = repr(input) if name in self._per_input else ""
        traced = traced or not case or (name, case, True) in self._played
        if (key := (name, case, traced)) not in self._played:
            try:
                self._played[key] = self.call(self._exercise.scenarios[name], input, traced=traced), None
            except Exception as obstacle:
                self._played[key] = None, obstacle
        result, failure = self._played[key]
        if failure:
            raise failure
        return result
