"""Answer some of several pauses by their ids."""

from typing import Any, NamedTuple, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send, interrupt

from autograder.checks import (
    LIST_SLIPS,
    MERGED,
    REORDERED,
    Cause,
    Exercise,
    Function,
    Run,
    Scene,
    error_says,
    key_error,
    show,
)

answer_pauses = Exercise(
    "answer-pauses",
    takes={"answer_pauses": Function},
    hints=[
        "`graph.get_state(config).interrupts` has the waiting pauses. Each has an `id` and a `value`.",
        "Loop over the pauses, not over the decisions. Test with `in`, because `False` is a decision too.",
        "Build `{pause.id: decision}`, pass it as `Command(resume=...)`, and then read the pauses again.",
    ],
    why="Only the id identifies a pause: two pauses can have the same value, and their order can change. So the "
    "function goes through the pauses and looks up a decision for each. It reads the waiting pauses from the "
    "thread afterwards, so that it reports what really happened.",
)


class Purchase(TypedDict):
    topic: str


class Basket(TypedDict):
    topics: list[str]


TWICE, SECOND = "fjords", "maps"  # the child for the first topic pauses again, about the second


def basket(decided: list[list[Any]]) -> Any:
    """One child for each topic. Each answer that a pause receives is added to `decided`."""

    def ask(state: Purchase) -> None:
        decided.append([state["topic"], interrupt({"topic": state["topic"]})])

    child = StateGraph(Purchase).add_node(ask).add_node("again", lambda state: ask({"topic": SECOND}))
    child.add_edge(START, "ask")
    child.add_conditional_edges("ask", lambda state: "again" if state["topic"] == TWICE else END)
    buyer = child.compile()

    def purchase(state: Purchase) -> None:
        buyer.invoke(state)

    parent = StateGraph(Basket).add_node(purchase)
    parent.add_conditional_edges(
        START, lambda state: [Send("purchase", {"topic": topic}) for topic in state["topics"]]
    )
    return parent.compile(checkpointer=InMemorySaver())


class Case(NamedTuple):
    topics: list[str]
    decisions: dict[str, bool]


class Answered(NamedTuple):
    run: Run
    decided: list[list[Any]]
    waiting: list[str]


CASES = [
    Case(["ice"], {"ice": False}),
    Case(["ice"], {"Ice": True, "sea ice": True}),
    Case(["ice", "ice"], {"ice": True}),
    Case(["ice"], {}),
    Case(["ice", "Snow", "ice"], {"snow": True}),
    Case(["ice", "coral"], {"coral": False, "ice": True, "snow": True}),
    Case([TWICE, "ice"], {TWICE: True, SECOND: True}),
]


@answer_pauses.scenario
def answered(answer_pauses: Function, case: Case) -> Answered:
    decided: list[list[Any]] = []
    scene, graph = Scene(), basket(decided)
    graph.invoke({"topics": case.topics}, scene.config)
    ran = f"`answer_pauses` with {show(case.decisions)}, on a thread with pauses for {show(case.topics)}"
    if TWICE in case.topics:
        ran += f", where the child for `{TWICE}` then pauses again, about `{SECOND}`"
    run = scene.call(answer_pauses, graph, scene.config, dict(case.decisions), ran=ran, may_fail=True)
    run.finished(
        Cause(
            "not-by-id",
            "with several pauses, `resume` must be a dict whose keys are the pauses' ids",
            when=error_says("multiple pending interrupts"),
        ),
        Cause(
            "missing-key",
            lambda miss: f"{show(miss.seen.args[0])} has a pause but no decision, or a decision but no pause",
            when=key_error(*case.topics, *case.decisions),
        ),
    )
    waiting = sorted(pause.value["topic"] for pause in graph.get_state(scene.config).interrupts)
    return Answered(run, sorted(decided, key=str), waiting)


def expect_decisions(answered: Answered, case: Case) -> None:
    answered.run.expect_that(
        "the topics with the answers that they received",
        answered.decided,
        [[topic, case.decisions[topic]] for topic in sorted(case.topics) if topic in case.decisions],
        Cause(
            "answer-invented",
            "a pause that began after the resume was answered too; answer only those that waited at the start",
            when=lambda miss: any(topic == SECOND for topic, _ in miss.seen),
        ),
        Cause(
            "not-by-id",
            "the keys of the `resume` dict are not the pauses' ids, so the whole dict is taken as one answer",
            when=lambda miss: any(isinstance(answer, dict) for _, answer in miss.seen),
        ),
        Cause(
            "answer-invented",
            "a pause gets an answer although its exact topic is not in `decisions`; leave its id out of the dict",
            when=lambda miss: any(topic not in case.decisions for topic, _ in miss.seen),
        ),
        MERGED.because("two pauses with one topic have two ids, and each needs its answer"),
        Cause(
            "false-skipped",
            "`False` is a decision too; test whether the topic is `in` the dict",
            when=lambda miss: not miss.extra and all(answer is False for _, answer in miss.lacking),
        ),
        "each pause's id should get the decision for its own topic, and the graph must be resumed",
    )


@answer_pauses.criterion(gate=True)
def resumes_by_id(answer_pauses: Function) -> None:
    """Two pauses are both answered."""
    case = Case(["ice", "coral"], {"coral": True, "ice": True})
    result = answered(answer_pauses, case)
    result.run.attempted("answer_pauses")
    expect_decisions(result, case)


@answer_pauses.criterion(points=2, given=CASES)
def answers_only_those(answered: Answered, case: Case) -> None:
    """Each pause with a decision gets it, and the others get no answer."""
    expect_decisions(answered, case)


@answer_pauses.criterion(given=CASES)
def lists_the_rest(answered: Answered, case: Case) -> None:
    """It returns the sorted topics of the pauses that still wait."""
    order = REORDERED.because("the list should be in the order that plain `sorted` gives")
    likely = "read the pauses from the thread again after the resume, because a child can pause a second time"
    if SECOND not in answered.waiting:
        likely = "return the topic of each pause that the thread has after the resume"
    answered.run.expect_output(answered.waiting, order, *LIST_SLIPS, likely)
