"""Apply an exercise's criteria to a learner's answers."""

import inspect
import io
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from dataclasses import replace
from typing import Any, NamedTuple, get_origin

from langgraph.graph import StateGraph

from autograder.checks.exercise import Criterion, Exercise, NotAttempted, NotYet
from autograder.checks.failures import learner_frames
from autograder.checks.scene import marked_documents, marked_reply
from autograder.graphs.brief import brief, brief_error
from autograder.graphs.interface import Graph
from autograder.graphs.trace import Trace
from autograder.model import answering
from autograder.verdict import Outcome, Verdict


class Judgement(NamedTuple):
    verdict: Verdict
    trace: Trace | None  # the run behind the first failure that had one


def judge(exercise: Exercise, answers: Sequence[Any], points: float | None = None) -> Judgement:
    """The share of the criteria that pass, times `points`: by default, the criteria's own total."""
    supplies = _Supplies(exercise, answers)
    outcomes: list[Outcome] = []
    objections: list[NotYet] = []
    closed: Outcome | None = None
    with quiet(), answering(marked_reply, marked_documents):
        for criterion in exercise.criteria:
            if closed:
                outcomes.append(Outcome(criterion.label, criterion.points, closed.status))
                continue
            outcomes.append(outcome := _apply(criterion, supplies, objections))
            if criterion.gate and outcome.status != "passed":
                closed = outcome if outcome.status == "not-attempted" else replace(outcome, status="blocked")

    total = sum(outcome.weight for outcome in outcomes)
    passed = sum(outcome.weight for outcome in outcomes if outcome.status == "passed")
    worth = float(total if points is None else points)
    earned = worth if passed == total else min(worth, round(worth * passed / total, 2))
    traces = [objection.run.traces[-1] for objection in objections if objection.run and objection.run.traces]
    return Judgement(Verdict(exercise.id, earned, worth, tuple(outcomes)), traces[0] if traces else None)


def _apply(criterion: Criterion, supplies: "_Supplies", objections: list[NotYet]) -> Outcome:
    outcome = Outcome(criterion.label, criterion.points, "passed")
    try:
        supplies.call(criterion.judge)
    except NotAttempted as untouched:
        return replace(outcome, status="not-attempted", saw=str(untouched))
    except NotYet as objection:
        if any(str(objection) == str(earlier) for earlier in objections):
            return replace(outcome, status="blocked")  # the same obstacle is reported once
        objections.append(objection)
        error = objection.run.error if objection.run else None
        return replace(
            outcome,
            status="failed",
            code=objection.code,
            ran=objection.ran,
            expected=objection.expected,
            saw=objection.saw,
            likely=objection.likely,
            frames=learner_frames(error) if error else "",
        )
    except Exception as error:
        return replace(outcome, status="error", code="check-error", saw=brief_error(error))
    return outcome


class _Supplies:
    """Answers and scenarios' results by name. Each is worked out once, even if that ends in an objection."""

    def __init__(self, exercise: Exercise, answers: Sequence[Any]) -> None:
        self._exercise = exercise
        self._answers = dict(zip(exercise.takes, answers, strict=True))
        self._results: dict[str, Any] = {}
        self._obstacles: dict[str, Exception] = {}

    def call(self, function: Callable[..., Any]) -> Any:
        return function(**{name: self._get(name) for name in inspect.signature(function).parameters})

    def _get(self, name: str) -> Any:
        if name in self._answers:
            return _of_kind(name, self._answers[name], self._exercise.takes[name])
        if name in self._obstacles:
            raise self._obstacles[name]
        if name not in self._results:
            try:
                self._results[name] = self.call(self._exercise.scenarios[name])
            except Exception as obstacle:
                self._obstacles[name] = obstacle
                raise
        return self._results[name]


def _of_kind(name: str, answer: Any, kind: Any) -> Any:
    if answer is ... or answer is None:
        raise NotAttempted(f"`{name}` is still `{'...' if answer is ... else None}`")
    if isinstance(answer, get_origin(kind) or kind):
        return answer
    if kind is Graph and isinstance(answer, StateGraph):
        raise NotYet(
            "not-compiled",
            ran=f"a look at `{name}`",
            expected="a compiled graph",
            saw=f"`{name}` is a `StateGraph`: a builder, which cannot run",
            likely="`.compile()` is missing, or its result was not kept: it returns a new object",
        )
    wanted = (
        "a compiled graph" if kind is Graph else "a function" if kind is Callable else f"a `{kind.__name__}`"
    )
    raise NotYet(
        "wrong-type",
        ran=f"a look at `{name}`",
        expected=wanted,
        saw=f"`{name}` is a `{type(answer).__name__}`: `{brief(answer, 60)}`",
        likely=f"the name was given to something else, such as the result of calling {wanted}",
    )


@contextmanager
def quiet() -> Iterator[None]:
    """Keep warnings and logs off stderr, where any text makes nbgrader score the cell 0."""
    level = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(level)
