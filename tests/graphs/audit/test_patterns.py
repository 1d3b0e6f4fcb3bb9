"""The patterns that tutorials teach, written soundly, get no finding."""

import operator
from dataclasses import dataclass
from typing import Annotated, Literal, NotRequired

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import ToolRuntime, tool
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.managed import RemainingSteps
from langgraph.types import Command, Overwrite, interrupt
from pydantic import BaseModel

from autograder import FakeChatModel, audit, call_tool, trace, xray
from tests.graphs.audit.parts import (
    ASKED,
    QA,
    Log,
    Logged,
    Messages,
    answerer,
    fan_out,
    keys,
    line,
    logger,
    look_up,
    side_by_side,
    with_exit,
)

CHAT = {"messages": ["What is a graph?"]}
THREAD = {"configurable": {"thread_id": "1"}}
PATTERNS = []


def pattern(build):
    PATTERNS.append(build)
    return build


def agent(using=look_up, options=None, **args):
    def script(request):
        return "Done." if isinstance(request.last, ToolMessage) else call_tool(using.name, **args)

    return create_agent(FakeChatModel(script), [using], **(options or {}))


def looping(state, again, **nodes):
    first, *_, last = nodes
    builder = StateGraph(state).add_sequence(list(nodes.items())).add_edge(START, first)
    return builder.add_conditional_edges(last, again, {True: first, False: END}).compile()


@pattern
def private_key_feeds_a_shared_one():
    child = line(
        keys(text=str, suffix=str), a=lambda s: {"suffix": "!"}, b=lambda s: {"text": s["text"] + s["suffix"]}
    )
    return line(keys(text=str), hello=lambda s: {"text": "hi " + s["text"]}, sub=child), {"text": "x"}


@pattern
def three_levels_of_translation():
    inner = line(keys(c=str), add=lambda s: {"c": s["c"] + "!"})
    middle = line(keys(b=str), call=lambda s: {"b": inner.invoke({"c": s["b"]})["c"]})
    return line(keys(a=str), call=lambda s: {"a": middle.invoke({"b": s["a"]})["b"]}), {"a": "x"}


@pattern
def supervisor_of_agents():
    def boss(state) -> Command[Literal["finder", "writer", "__end__"]]:
        return Command(goto={1: "finder", 4: "writer"}.get(len(state["messages"]), END))

    builder = StateGraph(MessagesState).add_node(boss).add_edge(START, "boss")
    for name in ("finder", "writer"):
        builder.add_node(name, agent(word="w")).add_edge(name, "boss")
    return builder.compile(), CHAT


@pattern
def worker_reports_its_last_message():
    worker = agent(word="w")

    def call(state):
        said = worker.invoke(state)["messages"][-1].content
        return Command(goto="desk", update={"messages": [HumanMessage(said, name="worker")]})

    return with_exit(keys(messages=Messages, next=str), call), {**CHAT, "next": "worker"}


@pattern
def agent_as_a_tool():
    expert = agent(word="w")

    @tool
    def consult(question: str) -> str:
        """Ask the expert."""
        return expert.invoke({"messages": [question]})["messages"][-1].content

    return agent(consult, question="why?"), CHAT


@pattern
def hand_off_tool():
    @tool
    def transfer(runtime: ToolRuntime) -> Command:
        """Pass the customer on."""
        said = [*runtime.state["messages"], ToolMessage("Passed on.", tool_call_id=runtime.tool_call_id)]
        return Command(goto="desk", graph=Command.PARENT, update={"messages": said})

    return with_exit(MessagesState, agent(transfer), agent(word="w")), CHAT


@pattern
def hand_off_of_the_last_pair_only():
    @tool
    def transfer(runtime: ToolRuntime) -> Command:
        """Pass the customer on."""
        pair = [runtime.state["messages"][-1], ToolMessage("Passed on.", tool_call_id=runtime.tool_call_id)]
        return Command(goto="desk", graph=Command.PARENT, update={"messages": pair, "active": "desk"})

    front = agent(transfer)
    return with_exit(keys(messages=Messages, active=NotRequired[str]), lambda s: front.invoke(s)), CHAT


@pattern
def map_reduce():
    state = keys(subject=str, draft=str, jokes=Log)
    joker = line(
        state, gives=keys(jokes=Log), a=lambda s: {"draft": s["subject"]}, b=lambda s: {"jokes": [s["draft"]]}
    )
    return fan_out(
        keys(subjects=list, jokes=Log), joker, lambda s: [{"subject": x} for x in s["subjects"]]
    ), {"subjects": ["a", "b"]}


@pattern
def map_reduce_without_schemas():
    writer = line(keys(section=str, done=Log), write=lambda s: {"done": [s["section"]]})
    return fan_out(keys(plan=list, done=Log), writer, lambda s: [{"section": x} for x in s["plan"]]), {
        "plan": ["a", "b"]
    }


@pattern
def reflection_loop():
    child = looping(
        keys(question=str, answer=str, critique=str, rounds=int),
        lambda s: s["rounds"] < 3,
        write=lambda s: {"answer": s["question"] + s.get("critique", "")},
        reflect=lambda s: {"critique": "more", "rounds": s.get("rounds", 0) + 1},
    )
    return line(QA, refine=child), ASKED


@pattern
def parent_loop_around_a_child():
    return looping(
        keys(question=str, answer=str, n=int),
        lambda s: s["n"] < 2,
        sub=answerer,
        judge=lambda s: {"n": s.get("n", 0) + 1},
    ), ASKED


@pattern
def human_approval():
    child = line(
        keys(question=str, answer=str, ok=bool),
        ask=lambda s: {"ok": interrupt("ok?")},
        act=lambda s: {"answer": str(s["ok"])},
    )
    return line(QA, saver=InMemorySaver(), review=child), ASKED


@pattern
def agent_paused_before_its_tool():
    careful = agent(options={"middleware": [HumanInTheLoopMiddleware({"look_up": True})]}, word="w")
    return line(MessagesState, saver=InMemorySaver(), sub=careful), CHAT


@pattern
def memory_of_its_own():
    child = line(
        keys(question=str, answer=str, seen=Log),
        saver=True,
        note=lambda s: {"seen": [s["question"]]},
        say=lambda s: {"answer": str(s["seen"])},
    )
    return line(QA, saver=InMemorySaver(), sub=child), ASKED


@pattern
def agent_with_a_private_history():
    worker = agent(options={"checkpointer": True}, word="w")
    return line(
        QA,
        saver=InMemorySaver(),
        call=lambda s: {"answer": worker.invoke({"messages": [s["question"]]})["messages"][-1].text},
    ), ASKED


@pattern
def two_analyses_of_the_same_logs():
    def analysis(result):
        return line(
            keys(logs=list, scratch=str, seen=Log, **{result: str}),
            takes=keys(logs=list),
            gives=keys(seen=Log, **{result: str}),
            a=lambda s: {"scratch": s["logs"][0]},
            b=lambda s: {result: s["scratch"], "seen": [result]},
        )

    state = keys(logs=list, faults=str, summary=str, seen=Log)
    return side_by_side(state, one=analysis("faults"), two=analysis("summary")), {"logs": ["x"]}


@pattern
def parallel_agents():
    return side_by_side(MessagesState, one=agent(word="a"), two=agent(word="b")), CHAT


@pattern
def guard_that_only_checks():
    guard = line(keys(question=str), check=lambda s: None)
    return line(QA, guard=guard, sub=answerer), ASKED


@pattern
def wrapper_routes_on_the_result():
    grader = line(keys(text=str, good=bool), grade=lambda s: {"good": True})
    return with_exit(
        QA, lambda s: Command(goto="desk" if grader.invoke({"text": s["question"]})["good"] else END)
    ), ASKED


Rated = keys(answer=str, confidence=float)
rater = line(
    keys(question=str, answer=str, confidence=float),
    keys(question=str),
    Rated,
    think=lambda s: {"answer": "a", "confidence": 0.5},
)


@pattern
def wrapper_takes_one_of_two_outputs():
    return line(QA, call=lambda s: {"answer": rater.invoke(s)["answer"]}), ASKED


@pattern
def parent_takes_one_of_two_outputs():
    return line(QA, sub=rater), ASKED


@pattern
def spare_output_beside_an_optional_input():
    return line(keys(question=str, answer=str, budget=NotRequired[float]), sub=rater), ASKED


@pattern
def spare_output_beside_a_key_of_another_branch():
    return with_exit(keys(question=str, answer=str, refund=float), rater, lambda s: {"refund": 1.0}), ASKED


@pattern
def scratch_key_beside_an_input_that_was_left_out():
    child = line(
        keys(question=str, answer=str, draft=str),
        a=lambda s: {"draft": "d"},
        b=lambda s: {"answer": s["draft"]},
    )
    return line(
        keys(question=str, answer=str, tone=str), sub=child, sign=lambda s: {"answer": s.get("tone", "")}
    ), ASKED


@pattern
def scratch_key_named_like_a_parents_key():
    child = line(
        keys(question=str, answer=str, notes=str),
        keys(question=str),
        keys(answer=str),
        skim=lambda s: {"notes": "n"},
        say=lambda s: {"answer": s["notes"]},
    )
    return line(keys(question=str, answer=str, notes=str), sub=child), ASKED


@pattern
def overwrite_and_tail():
    return line(
        Logged,
        whole=lambda s: {"log": Overwrite(logger.invoke(s)["log"])},
        tail=lambda s: {"log": logger.invoke(s)["log"][len(s["log"]) :]},
    ), {"log": ["p"]}


@pattern
def child_clears_its_own_scratch_messages():
    child = line(
        MessagesState,
        think=lambda s: {"messages": [AIMessage("hm", id="t")]},
        say=lambda s: {"messages": [RemoveMessage(id="t"), AIMessage("So.")]},
    )
    return line(MessagesState, sub=child), CHAT


@pattern
def three_kinds_of_state():
    class Outer(BaseModel):
        question: str
        answer: str | None = None

    @dataclass
    class Inner:
        question: str
        answer: str = ""
        limit: int = 3

    async def think(state):
        return {"answer": state.question[: state.limit]}

    return line(Outer, mid=line(QA, sub=line(Inner, think=think))), ASKED


@pattern
def merged_dicts_and_remaining_steps():
    facts = Annotated[dict, operator.or_]
    child = line(keys(facts=facts, left=RemainingSteps), add=lambda s: {"facts": {"b": s["left"] > 2}})
    return line(keys(facts=facts), sub=child), {"facts": {"a": 1}}


@pattern
def functional_child():
    @entrypoint()
    def child(state):
        return {"answer": state["question"]}

    return line(QA, sub=child), ASKED


@pattern
def wrapper_streams_its_child():
    def call(state):
        return {"answer": list(answerer.stream(state, stream_mode="values"))[-1]["answer"]}

    return line(QA, call=call), ASKED


@pattern
def optional_output_with_a_default():
    child = line(keys(question=str, answer=str, error=NotRequired[str]), think=lambda s: {"answer": "a"})

    def call(state):
        result = child.invoke(state)
        return {"answer": result.get("error") or result["answer"]}

    return line(QA, call=call), ASKED


@pytest.mark.parametrize("build", PATTERNS)
def test_no_finding_on_a_run(build):
    found = audit(*build())
    assert not found, str(found)


@pytest.mark.parametrize("build", PATTERNS)
def test_no_finding_in_the_schemas(build):
    found = audit(build()[0])
    assert not found, str(found)


@pytest.mark.parametrize("build", PATTERNS)
def test_the_table_and_the_diagram_show_the_run(build):
    graph, input = build()
    run = trace(graph, input, THREAD)
    assert run.error is None
    assert all(step.name in repr(run) for step in run.steps)
    assert run.steps[0].name in xray(graph, run=run).svg
