"""Retry the step that failed, for the errors that may go away."""

import time
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

from autograder.checks import Cause, Exercise, Graph, InTurn, Run, Scene, counted, documents, names
from autograder.exercises.lesson12_when_things_fail.errors import ERRORS, OTHERS, OUTAGES

retry_the_step = Exercise(
    "retry-the-step",
    takes={"balanced": Graph},
    hints=[
        "A retry runs its node again from the start. Which nodes are small enough to repeat?",
        "The default policy makes three attempts and does not retry a `TimeoutError`. Set `max_attempts` and "
        "`retry_on`.",
        "Give `retry_policy=sides_policy` to both `add_node` calls of the child, and none to the parent's.",
    ],
    why="Each search has its own node and its own four attempts, so a failure repeats only that search. A policy "
    "on `compare` would repeat the first search whenever the second fails. `retry_on` names the two errors, "
    "because the default skips `TimeoutError` and retries errors that it has never seen.",
)
DOWN, SLOW = "ConnectionError", "TimeoutError"
RETRIED = [*OUTAGES, SLOW]
FINAL = [name for name in OTHERS if name not in RETRIED]
ATTEMPTS = 4
NO_WAITING = SimpleNamespace(**vars(time) | {"sleep": lambda seconds: None})


class Outage(NamedTuple):
    """The errors that each search raises before it works."""

    benefits: list[str]
    problems: list[str]

    def searches(self) -> tuple[list[str], str]:
        """The searches that the task's rule makes, and the error that ends the run, if one does."""
        made = []
        for side, errors in self._asdict().items():
            for attempt, error in enumerate([*errors, ""], 1):
                made.append(f"glaciers {side}")
                if error and (error not in RETRIED or attempt == ATTEMPTS):
                    return made, error
        return made, ""


def on_each_side(*failures: list[str]) -> list[Outage]:
    return [outage for errors in failures for outage in (Outage(errors, []), Outage([], errors))]


def play(balanced: Graph, outage: Outage) -> Run:
    sides = {
        side: InTurn(*(ERRORS[name]("the search failed") for name in errors), documents(side))
        for side, errors in outage._asdict().items()
    }
    failing = [f"{names(errors)} for the {side}" for side, errors in outage._asdict().items() if errors]
    scene = Scene(
        search=lambda query: sides["problems" if "problems" in query else "benefits"](query),
        about=f"a library that raises {', and '.join(failing)}, and then works" if failing else "",
    )
    with patch("langgraph.pregel._retry.time", NO_WAITING):  # any interval is a right answer
        return scene.run(balanced, {"topic": "glaciers"}, may_fail=True)


def follows_the_rule(balanced: Graph, outage: Outage) -> None:
    run, (searches, error) = play(balanced, outage), outage.searches()
    # The search to blame is the first that is made too often or too seldom.
    query = next((each for each in searches if run.searches.count(each) != searches.count(each)), "")
    tries, raised = run.searches.count(query), type(run.error).__name__
    run.expect_searches(
        searches,
        Cause(
            "retried-too-much",
            "a policy on `compare` runs the whole child again; put it only on the child's two nodes",
            when=lambda miss: miss.run.visits("compare")[0].retries,
        ),
        Cause(
            "wrong-errors-retried",
            f"`{error}` is retried; `retry_on` should name only `{DOWN}` and `{SLOW}`",
            when=error not in ("", *RETRIED) and len(run.searches) > len(searches),
        ),
        Cause(
            "not-retried",
            f"the search for `{query}` is not retried after a `{raised}`. Its node needs a `retry_policy` whose "
            "`retry_on` accepts that error and its subclasses",
            when=tries == 1 and raised in RETRIED,
        ),
        Cause(
            "wrong-cap",
            f"the search for `{query}` stopped after {counted(tries, 'attempt')}. `max_attempts` counts the first "
            "one too",
            when=tries != ATTEMPTS and tries > 1,
        ),
    )
    if error:
        hidden = Cause(
            "error-swallowed", "an `except` or a handler catches the error that should end the run"
        )
        run.expect_error(hidden, kind=ERRORS[error])
    else:
        run.finished().expect("benefits", ["Source 1"]).expect("problems", ["Source 1"])


@retry_the_step.criterion(gate=True)
def runs_both(balanced: Graph) -> None:
    """The subgraph in `compare` makes the two searches in order."""
    run = play(balanced, Outage([], [])).finished()
    run.expect_steps("find_benefits", "find_problems", inside=("compare",))


retry_the_step.add(
    "A failed search is tried again, and no other search is.",
    follows_the_rule,
    given=on_each_side(*([name] for name in RETRIED)),
)
retry_the_step.add(
    "Each search has four attempts.",
    follows_the_rule,
    given=[*on_each_side([DOWN, SLOW] * 2), Outage([DOWN] * 3, [SLOW] * 3)],
)
retry_the_step.add(
    "Any other error ends the run at once.",
    follows_the_rule,
    given=on_each_side(*([name] for name in FINAL), [DOWN, "KeyError"]),
)
