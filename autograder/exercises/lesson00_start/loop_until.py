"""loop_until"""

from itertools import count
from typing import NamedTuple

from langgraph.errors import GraphRecursionError

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, arrows, brief
from autograder.checks.failures import diagnose
from autograder.model import Document

DOCUMENTS = [Document(f"owl-{n}", f"Owls, part {n}", "Owls hunt at night.") for n in range(1, 6)]

loop_until = Exercise(
    "loop-until",
    takes={"retrier": Graph},
    hints=[
        "Wire it like `title_builder`: the only way out of `attempt` is a conditional edge.",
        "On the first visit there is no `tries` yet. `state.get('tries', 0)` supplies a first value.",
        "The router runs after `attempt`, so `tries` already counts that search. Go to `report` if "
        "`state['hits'] or state['tries'] >= state['max_tries']`.",
    ],
    why="The node counts and the router only reads. The router runs after the node, so `tries` already includes "
    "the latest search: `>=` stops at the limit, where `>` would allow one more. The count lives in the state "
    "and not in a global variable, so every run starts from zero.",
)
QUERY = "barn owls"


class Retried(NamedTuple):
    run: Run
    due: int  # the number of searches that the task calls for
    found: bool


def _retry(retrier: Graph, max_tries: int, works_on: int | None) -> Retried:
    """Run with a search that is empty until its call number `works_on`."""
    calls = count(1)
    scene = Scene(
        search=lambda query: DOCUMENTS[:2] if works_on and next(calls) >= works_on else [],
        about=f"a search that first works on try {works_on}" if works_on else "a search that never works",
        limit=20,
    )
    run = scene.run(retrier, {"query": QUERY, "max_tries": max_tries}, may_fail=True)
    if run.error:
        raise _explain(run, run.error)
    return Retried(run, works_on or max_tries, works_on is not None)


def _explain(run: Run, error: Exception) -> NotYet:
    objection = diagnose(run, error)
    if isinstance(error, KeyError) and error.args == ("tries",) and len(run.searches) <= 1:
        objection.likely = (
            "`tries` has no value until a node writes it. `attempt` must return it, and can read it as "
            "`state.get('tries', 0)`"
        )
    elif isinstance(error, GraphRecursionError):
        objection.likely = (
            "`tries` never grows, the router does not compare it with `max_tries`, or a plain edge also leads "
            "back to `attempt`"
        )
    return objection


@loop_until.scenario
def lucky(retrier: Graph) -> Retried:
    return _retry(retrier, max_tries=2, works_on=1)


@loop_until.scenario
def flaky(retrier: Graph) -> Retried:
    return _retry(retrier, max_tries=6, works_on=3)


@loop_until.scenario
def hopeless(retrier: Graph) -> list[Retried]:
    return [_retry(retrier, max_tries, works_on=None) for max_tries in (4, 1)]


@loop_until.criterion(gate=True)
def stops_on_a_hit(lucky: Retried) -> None:
    """A search that works at once is made once, and `report` follows."""
    _require_shape(lucky.run)
    _require_stop_at_hit(lucky)


@loop_until.criterion()
def tries_again(flaky: Retried) -> None:
    """An empty search is tried again, until there are hits."""
    _require_shape(flaky.run)
    _require_stop_at_hit(flaky)


@loop_until.criterion()
def gives_up(hopeless: list[Retried]) -> None:
    """With no hits, it searches exactly `max_tries` times."""
    for run, due, _ in hopeless:
        _require_shape(run)
        if (made := len(run.searches)) != due:
            off_by_one = abs(made - due) == 1
            raise NotYet(
                "off-by-one" if off_by_one else "wrong-limit",
                run=run,
                expected=_searches(due),
                saw=_searches(made),
                likely="the router runs after `attempt`, so `tries` should already count that search: look at "
                "the first value of `tries`, at `>` against `>=`, and that the limit is `max_tries`"
                if off_by_one
                else "the router should go back to `attempt` while `tries` is below the state's `max_tries`",
            )


@loop_until.criterion()
def reports_the_count(flaky: Retried, hopeless: list[Retried]) -> None:
    """`tries`, `hits` and `outcome` tell what happened."""
    tries_again(flaky)
    for run, _, found in (flaky, *hopeless):
        made = len(run.searches)
        if (tries := run.value("tries", int)) != made:
            raise NotYet(
                "wrong-count",
                run=run,
                expected=f"`tries` to be {made}, the number of searches",
                saw=f"it was {tries}",
                likely="`tries` should start from 0 in every run, and grow by one with each search",
            )
        if (hits := run.value("hits", list)) != (DOCUMENTS[:2] if found else []):
            raise NotYet(
                "wrong-hits",
                run=run,
                expected="`hits` to be what the last search returned",
                saw=f"`{brief(hits)}`",
                likely="`attempt` should write the list from `search_library` as it is",
            )
        expected = f"{'Found' if found else 'Gave up'} on try {made}"
        if (outcome := run.value("outcome", str)) != expected:
            raise NotYet(
                "wrong-outcome",
                run=run,
                expected=f"`{expected!r}`",
                saw=f"`{brief(outcome)}`",
                likely="the node `report` is not the function that you were given; `starter('loop-until')` has it",
            )


def _require_shape(run: Run) -> None:
    """One search for the query on each visit to `attempt`, and `report` once, after them all."""
    steps = run.trace.root.steps
    ran = [step.name for step in steps]
    attempts = [step.tick for step in steps if step.name == "attempt"]
    reports = [step.tick for step in steps if step.name == "report"]
    if not attempts or not reports:
        missing = "report" if attempts else "attempt"
        raise NotYet(
            "missing-step",
            run=run,
            expected="`attempt`, and `report` at the end",
            saw=f"the steps were {arrows(ran)}",
            likely=f"no node is named `{missing}`, or no edge or router leads to it",
        )
    if len(reports) > 1 or reports[0] <= attempts[-1]:
        raise NotYet(
            "early-report",
            run=run,
            expected="`report` to run once, after the last search",
            saw=f"it ran before the searching was over: {arrows(ran)}",
            likely="a plain edge leads to `report`, from `add_edge` or `add_sequence`, and is followed whatever "
            "the router says",
        )
    if len(run.searches) != len(attempts):
        raise NotYet(
            "loop-in-node" if run.searches else "no-search",
            run=run,
            expected="one search on each visit to `attempt`",
            saw=f"{_searches(len(run.searches))} in {arrows(ran)}",
            likely="call `search_library` once in `attempt` and nowhere else, and leave the repeating to the router",
        )
    if others := [query for query in run.searches if query != QUERY]:
        raise NotYet(
            "wrong-query",
            run=run,
            expected=f"a search for `{QUERY}`",
            saw=f"a search for `{brief(others[0])}`",
            likely="`attempt` should pass `state['query']` to `search_library`",
        )


def _require_stop_at_hit(retried: Retried) -> None:
    run, due, _ = retried
    if (made := len(run.searches)) != due:
        raise NotYet(
            "ignores-hits" if made > due else "no-retry",
            run=run,
            expected=_searches(due),
            saw=_searches(made),
            likely="the router should go to `report` as soon as `hits` is not empty, and `attempt` must write `hits`"
            if made > due
            else "while `hits` is empty and tries are left, a conditional edge should lead back to `attempt`",
        )


def _searches(number: int) -> str:
    return f"{number} search" if number == 1 else f"{number} searches"
