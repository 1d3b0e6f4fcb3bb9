"""Answer some of several pauses by their ids."""

import operator
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Send, interrupt

from autograder.checks import LIST_SLIPS, Cause, Exercise, Graph, Run, Scene, show

answer_pauses = Exercise(
    "answer-pauses",
    takes={"answer_pauses": Callable},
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


class Decided(TypedDict):
    decided: Annotated[list[list[Any]], operator.add]


class Basket(Decided):
    topics: list[str]


def ask(state: Purchase) -> Decided:
    return {"decided": [[state["topic"], interrupt({"topic": state["topic"]})]]}


def send_topics(state: Basket) -> list[Send]:
    return [Send("purchase", {"topic": topic}) for topic in state["topics"]]


CHILD = StateGraph(Basket, input_schema=Purchase, output_schema=Decided).add_node(ask).add_edge(START, "ask")
BASKET = StateGraph(Basket).add_node("purchase", CHILD.compile())
BASKET.add_conditional_edges(START, send_topics, ["purchase"])


class Case(NamedTuple):
    topics: list[str]
    decisions: dict[str, bool]


class Answered(NamedTuple):
    run: Run
    decided: list[list[Any]]


CASES = [
    Case(["ice"], {"ice": False}),
    Case(["ice"], {"coral": True}),
    Case(["ice", "ice"], {"ice": True}),
    Case(["ice", "coral", "ice"], {}),
    Case(["ice", "coral"], {"coral": False, "fjords": True}),
]


@answer_pauses.scenario
def answered(answer_pauses: Callable[..., Any], case: Case) -> Answered:
    scene = Scene()
    graph: Graph = BASKET.compile(checkpointer=InMemorySaver())
    graph.invoke({"topics": case.topics}, scene.config)
    ran = f"`answer_pauses` with {show(case.decisions)}, on a thread with pauses for {show(case.topics)}"
    run = scene.call(answer_pauses, graph, scene.config, dict(case.decisions), ran=ran, may_fail=True)
    run.finished(
        Cause(
            "not-by-id",
            "with several pauses, `resume` must be a dict whose keys are the pauses' ids",
            when=lambda miss: "multiple pending interrupts" in str(miss.seen),
        ),
        Cause(
            "missing-key",
            lambda miss: f"{show(miss.seen.args[0])} has a pause but no decision, or a decision but no pause",
            when=lambda miss: (
                isinstance(miss.seen, KeyError) and miss.seen.args[0] in {*case.topics, *case.decisions}
            ),
        ),
    )
    return Answered(run, graph.get_state(scene.config).values.get("decided", []))


def expect_decisions(answered: Answered, case: Case) -> None:
    answered.run.expect_that(
        "the topics with the answers that they received",
        answered.decided,
        [[topic, case.decisions[topic]] for topic in case.topics if topic in case.decisions],
        Cause(
            "not-by-id",
            "the keys of the `resume` dict are not the pauses' ids, so the whole dict is taken as one answer",
            when=lambda miss: any(isinstance(answer, dict) for _, answer in miss.seen),
        ),
        Cause(
            "answer-invented",
            "a pause with no decision gets a default answer; leave its id out of the dict",
            when=lambda miss: any(topic not in case.decisions for topic, _ in miss.seen),
        ),
        Cause(
            "repeats-dropped",
            "two pauses with one topic have two ids, and each needs its answer",
            when=lambda m: m.merged,
        ),
        Cause(
            "false-skipped",
            "`False` is a decision too; test whether the topic is `in` the dict",
            when=lambda miss: not miss.extra and all(answer is False for _, answer in miss.lacking),
        ),
        "each pause's id should get the decision for its own topic, and the graph must be resumed",
    )


@answer_pauses.criterion(gate=True)
def resumes_by_id(answer_pauses: Callable[..., Any]) -> None:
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
    waiting = list(case.topics)
    for topic, _ in answered.decided:
        waiting.remove(topic)
    order = Cause("wrong-order", "the list should be sorted", when=lambda miss: miss.reordered)
    likely = "return the topic of each pause that the thread has after the resume"
    answered.run.expect_output(sorted(waiting), order, *LIST_SLIPS, likely)
