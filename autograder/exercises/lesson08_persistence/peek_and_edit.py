"""Read and edit the state of a paused child, however deep it is."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, brief
from autograder.checks.failures import diagnose
from autograder.exercises.lesson08_persistence.threads import questions

peek_and_edit = Exercise(
    "peek-and-edit",
    takes={"peek": Callable, "amend": Callable},
    hints=[
        "Both functions need the same thing: the snapshot of the innermost paused graph. One reads its "
        "`.values`, the other uses its `.config`.",
        "A task's `.state` has `.tasks` of its own, so keep going down. `tasks[0]` may be a neighbour that has "
        "finished: follow the task that has `.interrupts`.",
        "`for task in snapshot.tasks: if task.interrupts and task.state: ...` go into `task.state`. Where no "
        "task qualifies, you have arrived.",
    ],
    why="Snapshots nest as the graphs do, and a pause shows on every task between the top and the node that "
    "asked. That node's own task has no `state`, which ends the descent. The child's config names its "
    "namespace, so the update leaves the checkpoints above it alone, and the resume finds the same child again.",
)
PEEKED = {"city": "Tromsø", "hotel": "Hotel Tromsø", "nights": 2}
CHANGES = {"hotel": "The Igloo", "nights": 5}
BOOKED = "The Igloo for 5 nights: yes"


class Weather(TypedDict):
    forecast: str


class Trip(TypedDict):
    city: str
    booked: str


class Plan(Trip, Weather):
    pass


class Stay(Trip):
    hotel: str
    nights: int


class Paused(NamedTuple):
    graph: Graph
    saver: InMemorySaver
    scene: Scene


def _choose(state: Stay) -> dict[str, Any]:
    return {"hotel": f"Hotel {state['city']}", "nights": 2}


def _approve(state: Stay) -> dict[str, Any]:
    answer = interrupt("Book it?")
    return {"booked": f"{state['hotel']} for {state['nights']} nights: {answer}"}


def _idle(state: Trip) -> None:
    return None


def _stay() -> Graph:
    builder = StateGraph(Stay).add_sequence([("choose", _choose), ("approve", _approve)])
    return builder.add_edge(START, "choose").compile()


def _adviser() -> Graph:
    """A neighbour that has a snapshot of its own, and no pause."""
    builder = StateGraph(Plan, output_schema=Weather).add_node("look_out", lambda state: {"forecast": "snow"})
    return builder.add_edge(START, "look_out").compile()


def _around(state: Any = Trip, saver: InMemorySaver | None = None, **side_by_side: Any) -> Graph:
    builder = StateGraph(state)
    for name, node in side_by_side.items():
        builder.add_node(name, node).add_edge(START, name)
    return builder.compile(checkpointer=saver)


def _paused(about: str, **nodes: Any) -> Paused:
    saver, scene = InMemorySaver(), Scene(about=about)
    graph = _around(Plan, saver, **nodes)
    scene.run(graph, {"city": PEEKED["city"]})
    return Paused(graph, saver, scene)


@peek_and_edit.scenario
def shallow() -> Paused:
    return _paused("a graph that is paused in `stay/approve`", stay=_stay())


@peek_and_edit.scenario
def deep() -> Paused:
    about = "a graph that is paused in `trip/leg/stay/approve`, beside the finished subgraph `advise` and node `wave`"
    return _paused(about, advise=_adviser(), trip=_around(leg=_around(stay=_stay())), wave=_idle)


@peek_and_edit.criterion(gate=True)
def peeks(peek: Callable[..., Any], shallow: Paused) -> None:
    """`peek` gives the values of a paused child."""
    _require_peek(peek, shallow)


@peek_and_edit.criterion()
def amends(amend: Callable[..., Any], shallow: Paused) -> None:
    """`amend` edits that child and resumes it, with no step repeated."""
    _require_amend(amend, shallow)


@peek_and_edit.criterion()
def peeks_deep(peek: Callable[..., Any], deep: Paused) -> None:
    """`peek` finds a child further down, beside finished nodes."""
    _require_peek(peek, deep)


@peek_and_edit.criterion()
def amends_deep(amend: Callable[..., Any], deep: Paused) -> None:
    """So does `amend`."""
    _require_amend(amend, deep)


def _call(function: Callable[..., Any], paused: Paused, *more: Any, ran: str) -> Run:
    run = paused.scene.call(function, paused.graph, paused.scene.config, *more, ran=ran, may_fail=True)
    if isinstance(run.error, AttributeError) and any(
        kind in str(run.error) for kind in ("'NoneType'", "'dict'")
    ):
        raise NotYet(
            "no-snapshot",
            run=run,
            expected="the snapshot of the paused child",
            saw=f"`AttributeError: {run.error}`",
            likely="a task's `state` is a snapshot only with `subgraphs=True`, and only if its node is a subgraph; "
            "follow the task that has both `interrupts` and a `state`",
        )
    if run.error:
        raise diagnose(run, run.error)
    return run


def _require_peek(peek: Callable[..., Any], paused: Paused) -> None:
    run = _call(peek, paused, ran="`peek(graph, config)`")
    if run.output is None and not run.traces:
        raise NotAttempted("`peek` returns nothing yet")
    if run.traces:
        raise NotYet(
            "peek-ran",
            run=run,
            expected="nothing to run",
            saw="it invoked the graph",
            likely="`get_state` reads a thread without running it",
        )
    if run.output != PEEKED:
        is_dict = isinstance(run.output, dict)
        raise NotYet(
            "wrong-level" if is_dict else "not-values",
            run=run,
            expected=f"`{PEEKED}`",
            saw=f"`{brief(run.output, 120)}`" if is_dict else f"a `{type(run.output).__name__}`",
            likely="these are not the paused child's values; go down through the task that has `interrupts`, "
            "for as long as it has a `state`"
            if is_dict
            else "return the snapshot's `.values`",
        )


def _require_amend(amend: Callable[..., Any], paused: Paused) -> None:
    before = len(list(paused.saver.list(None)))
    run = _call(amend, paused, dict(CHANGES), ran=f"`amend(graph, config, {CHANGES})`")
    if run.output is None and not run.traces and len(list(paused.saver.list(None))) == before:
        raise NotAttempted("`amend` does nothing yet")
    if any(step.name == "choose" for trace in run.traces for step in trace.steps):
        raise NotYet(
            "child-restarted",
            run=run,
            expected="the child to carry on at `approve`",
            saw="its finished step `choose` ran again",
            likely="the update or the resume has the wrong config, or an input began a new turn. Update through "
            "the innermost snapshot's `.config`, but give `Command(resume='yes')` the thread's own `config`",
        )
    if not run.traces or questions(run):
        raise NotYet(
            "not-resumed",
            run=run,
            expected="the run to finish",
            saw="the thread is still paused",
            likely="after the update, invoke the graph with `Command(resume='yes')` and the thread's `config`; "
            "an interrupt id from before the update no longer fits",
        )
    if not isinstance(run.output, dict) or run.output.get("booked") != BOOKED:
        edited = run.trace.root.state.get("booked") == BOOKED
        raise NotYet(
            "result-not-returned" if edited else "edit-lost",
            run=run,
            expected=f"a result whose `booked` is `{BOOKED!r}`",
            saw=f"`{brief(run.output, 160)}`",
            likely="return what `graph.invoke` returns"
            if edited
            else "give `changes` to `update_state` with the child's config and no `as_node`; then resume with "
            "`'yes'` on the thread's own `config`",
        )
