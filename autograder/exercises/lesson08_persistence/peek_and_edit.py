"""Read and edit the state of a paused child, however deep it is."""

import operator
from typing import Annotated, Any, NamedTuple, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

from autograder.checks import (
    Cause,
    Exercise,
    Function,
    NotAttempted,
    Run,
    Scene,
    arrows,
    in_a_row,
    mixes_of,
    show,
)

peek_and_edit = Exercise(
    "peek-and-edit",
    takes={"peek": Function, "amend": Function},
    hints=[
        "Both functions need the same thing: the snapshot of the innermost paused graph. One reads its "
        "`.values`, the other uses its `.config`.",
        "A task's `.state` has `.tasks` of its own, so keep going down. `tasks[0]` may be a parallel node that has "
        "finished: follow the task that has `.interrupts`.",
        "`for task in snapshot.tasks: if task.interrupts and task.state: ...` go into `task.state`. If there "
        "is no such task, this snapshot is the one that you want.",
    ],
    why="Snapshots are nested like the graphs, and a pause shows on every task between the top and the node that "
    "asked. That node's own task has no `state`, so the search ends there. The child's config names its "
    "namespace, so the update changes no checkpoint of a parent, and the resume finds the same child.",
)
PEEKED: dict[str, Any] = {"city": "Tromsø", "hotel": "Hotel Tromsø", "nights": 2, "extras": ["sauna"]}
NO_SNAPSHOT = Cause(
    "no-snapshot",
    "a task's `state` is a snapshot only with `subgraphs=True`, and only if its node is a subgraph; "
    "follow the task that has both `interrupts` and a `state`",
    when=lambda miss: isinstance(miss.seen, AttributeError) and isinstance(miss.seen.obj, dict | None),
)


class Booking(TypedDict):
    booked: dict[str, Any]  # the paused child's state as `approve` found it, with the answer


class Trip(Booking):
    city: str


class Stay(Trip):
    hotel: str
    nights: int
    extras: Annotated[list[str], operator.add]
    guest: str  # no step writes it


class Leg(Trip):
    forecasts: Annotated[dict[str, str], operator.or_]  # all that a neighbour returns


class Plan(Leg):
    budget: int  # the child lacks it


class Pause(NamedTuple):
    changes: dict[str, Any]
    path: list[str]  # from the outermost node to the paused child's
    beside: list[str]  # these finish meanwhile, at each level; all but `wave` are subgraphs


CHANGES: list[dict[str, Any]] = [
    {"hotel": "The Igloo"},
    {"nights": 0, "guest": "Ada"},
    {"hotel": "", "guest": None, "extras": ["skis"]},
]
SHALLOW = mixes_of(Pause, changes=CHANGES, path=[["stay"]], beside=[[]])
DEEP = [
    Pause(CHANGES[0], ["stay"], ["advise", "warn"]),
    Pause(CHANGES[1], ["trip", "stay"], ["advise", "wave"]),
    Pause(CHANGES[2], ["trip", "leg", "leg", "leg", "stay"], []),
]


class Thread:
    """A graph that is paused. `ran` lists the steps that run from then on."""

    def __init__(self, pause: Pause) -> None:
        self.ran: list[str] = []
        graph = in_a_row(Stay, {"choose": self._choose, "approve": self._approve})
        self.saver = InMemorySaver()
        beside = {name: self._neighbour(name) for name in pause.beside}
        for level, name in reversed(list(enumerate(pause.path))):
            builder = StateGraph(Leg if level else Plan)
            for each, node in sorted({name: graph, **beside}.items()):
                builder.add_node(each, node).add_edge(START, each)
            graph = builder.compile(checkpointer=None if level else self.saver)
        about = f"a graph that is paused in `{'/'.join(pause.path)}/approve`"
        about += f", beside the finished {show(pause.beside)} at each level" if beside else ""
        self.graph, self.scene = graph, Scene(about=about)
        self.scene.run(graph, {"city": PEEKED["city"], "budget": 900})
        self.ran.clear()

    def _choose(self, state: Stay) -> dict[str, Any]:
        self.ran.append("choose")
        return {"hotel": f"Hotel {state['city']}", "nights": 2, "extras": ["sauna"]}

    def _approve(self, state: Stay) -> Booking:
        self.ran.append("approve")
        return {"booked": {**state, "answer": interrupt("Book it?")}}

    def _neighbour(self, name: str) -> Any:
        def work(state: Any) -> None:
            self.ran.append(name)

        if name == "wave":
            return work
        return in_a_row(Leg, {"work": work}, returns=["forecasts"])

    def call(self, function: Function, *more: Any, ran: str) -> Run:
        return self.scene.call(function, self.graph, self.scene.config, *more, ran=ran, why=[NO_SNAPSHOT])


def peeks(peek: Function, pause: Pause) -> None:
    thread = Thread(pause)
    run = thread.call(peek, ran="`peek(graph, config)`").attempted("peek")
    invoked = Cause("peek-ran", "`get_state` reads a thread without running it")
    run.require(not thread.ran, invoked, expected="nothing to run", saw=f"{arrows(thread.ran)} ran")
    run.expect_output(
        PEEKED,
        Cause("not-values", "return the snapshot's `.values`", when=not isinstance(run.output, dict)),
        Cause(
            "wrong-value",
            "return the paused child's values as they are, with no key added or left out",
            when="hotel" in run.result,
        ),
        Cause(
            "wrong-level",
            "these are not the paused child's values; go down through the task that has `interrupts`, "
            "for as long as it has a `state`",
        ),
    )


def amends(amend: Function, pause: Pause) -> None:
    thread = Thread(pause)
    saved = len(list(thread.saver.list(None)))
    run = thread.call(amend, dict(pause.changes), ran=f"`amend(graph, config, {pause.changes})`")
    if run.output is None and not thread.ran and len(list(thread.saver.list(None))) == saved:
        raise NotAttempted("`amend` does nothing yet")
    again = [name for name in thread.ran if name != "approve"]
    restarted = Cause(
        "child-restarted",
        "the update or the resume has the wrong config, or an input began a new turn. Update through "
        "the innermost snapshot's `.config`, but give `Command(resume='yes')` the thread's own `config`",
    )
    run.require(
        not again, restarted, expected="only `approve` to run", saw=f"{arrows(sorted(set(again)))} ran again"
    )
    state = thread.graph.get_state(thread.scene.config)
    unanswered = Cause(
        "not-resumed",
        "after the update, invoke the graph with `Command(resume='yes')` and the thread's `config`; "
        "an interrupt id from before the update no longer fits",
    )
    run.require(not state.next, unanswered, expected="the run to finish", saw="the thread is still paused")
    extras = PEEKED["extras"] + pause.changes.get("extras", [])
    run.expect_that(
        "what `approve` finds in its state, and its answer,",
        state.values.get("booked"),
        PEEKED | pause.changes | {"extras": extras, "answer": "yes"},
        Cause(
            "doubled",
            "an update goes through the reducers, so values that are written back are added "
            "again; write only `changes`",
            when=lambda miss: len(miss.seen["extras"]) > len(extras),
        ),
        Cause(
            "not-resumed", "resume with the string `'yes'`", when=lambda miss: miss.seen["answer"] != "yes"
        ),
        Cause(
            "edit-lost",
            "give all of `changes`, as it is, to `update_state` with the child's config and no "
            "`as_node`; then resume on the thread's own `config`",
        ),
    )
    run.expect_output(state.values, Cause("not-the-result", "return what `graph.invoke` returns"))


peek_and_edit.add("`peek` gives the values of a paused child.", peeks, gate=True, on=SHALLOW[0])
peek_and_edit.add("`amend` edits that child and resumes it, with no step repeated.", amends, given=SHALLOW)
peek_and_edit.add("`peek` finds a child further down, or beside finished nodes.", peeks, given=DEEP)
peek_and_edit.add("So does `amend`.", amends, given=DEEP)
