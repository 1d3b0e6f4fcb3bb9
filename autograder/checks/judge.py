"""Apply an exercise's criteria to a learner's answers."""

import io
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass, replace
from typing import Any

from autograder.checks.exercise import Criterion, Exercise
from autograder.checks.failures import learner_frames
from autograder.checks.objections import NotAttempted, NotYet
from autograder.checks.record import TraceNeeded
from autograder.checks.stand_ins import marked_documents, marked_reply
from autograder.checks.supplies import Supplies
from autograder.graphs.brief import brief_error
from autograder.graphs.runs import Step
from autograder.graphs.trace import Trace
from autograder.model import answering
from autograder.verdict import Outcome, Verdict


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    trace: Trace | None  # the run behind the first failure that had one
    step: Step | None = None  # where in that run it went wrong, if the objection knows


def judge(
    exercise: Exercise, answers: Sequence[Any], points: float | None = None, cell: str = ""
) -> Judgement:
    """The share of the criteria that pass, times `points`: by default, the criteria's own total.

    `cell` is the source of the answer cell, where that is known. It can explain a failure, and never changes a score.
    """
    supplies = Supplies(exercise, answers, cell)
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
    verdict = Verdict(exercise.id, earned, worth, tuple(outcomes))
    for objection in objections:
        if objection.run and objection.run.recorded:
            trace = objection.run.recorded[-1]
            return Judgement(verdict, trace, objection.step if objection.step in trace.steps else None)
    return Judgement(verdict, None)


def _apply(criterion: Criterion, supplies: Supplies, objections: list[NotYet]) -> Outcome:
    outcome = Outcome(criterion.label, criterion.points, "passed")
    try:
        if criterion.given:
            _search(criterion, supplies, objections)
        else:
            supplies.call(criterion.judge, criterion.on)
    except NotAttempted as untouched:
        return replace(outcome, status="not-attempted", saw=str(untouched))
    except NotYet as objection:
        if str(objection) in map(str, objections) or (
            criterion.given and _met_before(objection, objections, supplies)
        ):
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
    except (Exception, TraceNeeded) as error:
        return replace(outcome, status="error", code="check-error", saw=brief_error(error))
    return outcome


def _met_before(objection: NotYet, earlier: list[NotYet], supplies: Supplies) -> bool:
    """Whether it is a crash or a scenario's objection whose cause has been reported, on whichever input."""
    is_obstacle = bool(objection.run and objection.run.error) or supplies.raised(objection)
    return is_obstacle and any(
        (each.code, each.likely) == (objection.code, objection.likely) for each in earlier
    )


def _search(criterion: Criterion, supplies: Supplies, earlier: list[NotYet]) -> None:
    """Raise the objection to the smallest input that fails.

    A crash, or a scenario's objection, that has already cost a criterion is passed over, as long as it strikes
    fewer than half of the inputs.
    """
    obstacles: list[NotYet] = []
    for objection in _objections(criterion, supplies):
        if not _met_before(objection, earlier, supplies):
            raise objection
        obstacles.append(objection)
        if 2 * len(obstacles) >= len(criterion.given):
            raise obstacles[0]


def _objections(criterion: Criterion, supplies: Supplies) -> Iterator[NotYet]:
    """Inputs run untraced, unless the criterion reads traces. One that fails is played again, to be drawn."""

    def attempt(input: Any, traced: bool) -> NotYet | None:
        try:
            supplies.call(criterion.judge, input, traced=traced)
        except NotYet as objection:
            return objection
        return None

    traced = False
    for input in criterion.given:
        try:
            objection = attempt(input, traced)
        except TraceNeeded:
            objection = attempt(input, traced := True)
        if objection:
            yield objection if traced else attempt(input, True) or objection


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
