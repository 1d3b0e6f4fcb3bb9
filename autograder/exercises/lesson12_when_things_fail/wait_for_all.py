"""Join two branches of unequal length, one of which may not run."""

from itertools import pairwise
from typing import Any

from autograder.checks import DOUBLED, Cause, Exercise, Graph, Run, Scene, arrows, counted, mixes_of

wait_for_all = Exercise(
    "wait-for-all",
    takes={"briefer": Graph},
    hints=[
        "An edge from a list waits for every node in the list. What if one of them never runs?",
        "Start with `add_conditional_edges(START, choose_branches, ['read_books', 'read_web'])`.",
        "Give each branch its own edge to `combine`, and add that node with `defer=True`.",
    ],
    why="An edge from a list would wait for `verify_web` even when the router skipped it, and the run would end "
    "with no brief. `defer=True` names no nodes: it waits until nothing else is ready to run, so it works for "
    "any set of branches.",
)
TOPICS = ["ice", "Coral reefs"]
NOT_PARALLEL = Cause(
    "not-parallel", "the router should start at `START`, and return both first nodes in a list"
)
TOGETHER = "`read_books` and `read_web` to start together"


def steps_between(run: Run, first: str, second: str) -> int | None:
    """How many steps later the second node starts, if one graph runs both."""
    for graph in (run.trace.root, *run.trace.boundaries):
        ticks = {step.name: step.tick for step in reversed(graph.steps)}
        if first in ticks and second in ticks:
            return ticks[second] - ticks[first]
    return None


def expect_one_brief(run: Run, topic: str, thorough: bool) -> None:
    web = [f"web pages on {topic}", "web pages verified"] if thorough else []
    notes = [f"books on {topic}", *web]
    run.expect(
        "notes",
        notes,
        DOUBLED.because("a node runs twice, or a child returns notes that it was given"),
        Cause("wrong-route", f"other nodes run than the task lists for `thorough={thorough}`"),
        tidy=sorted,
    )
    briefs = run.result.get("briefs", [])
    run.require(
        briefs,
        Cause(
            "join-never-runs",
            "no edge leads to `combine` from the branch that ran, or an edge from a list waits for a node that "
            "was skipped",
        ),
        expected="`combine` to run once",
        saw="it did not run",
    )
    early = f"`combine` ran {counted(len(briefs), 'time')}, starting before the longer branch had finished"
    run.expect("briefs", [" + ".join(notes)], Cause("not-joined", early))


@wait_for_all.criterion(gate=True)
def runs_in_parallel(briefer: Graph) -> None:
    """For a thorough brief, the two branches run in parallel."""
    run = Scene().run(briefer, {"topic": "fjords", "thorough": True})
    run.require(
        any(
            a.tick == b.tick
            for graph in (run.trace.root, *run.trace.boundaries)
            for a, b in pairwise(graph.steps)
        ),
        NOT_PARALLEL,
        expected=TOGETHER,
        saw=arrows(run.steps),
    )


@wait_for_all.criterion(given=mixes_of(dict, topic=TOPICS, thorough=[True]))
def waits_for_both(briefer: Graph, request: dict[str, Any]) -> None:
    """With both branches, the nodes run in order, and `combine` runs once, after the longer one."""
    run = Scene().run(briefer, request)
    later = steps_between(run, "read_web", "verify_web")
    run.require(
        later is None or later > 0,
        Cause("wrong-order", "`verify_web` needs an edge from `read_web`, and no other edge to it"),
        expected="`verify_web` to run after `read_web`",
        saw="it ran earlier" if later else "it ran in the same step",
    )
    apart = steps_between(run, "read_books", "read_web")
    run.require(not apart, NOT_PARALLEL, expected=TOGETHER, saw=arrows(run.steps))
    expect_one_brief(run, **request)


@wait_for_all.criterion(given=mixes_of(dict, topic=TOPICS, thorough=[False]))
def works_with_one(briefer: Graph, request: dict[str, Any]) -> None:
    """With only the books, `combine` still runs once."""
    expect_one_brief(Scene().run(briefer, request), **request)
