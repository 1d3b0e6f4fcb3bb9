import asyncio
import operator
import pickle
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.func import entrypoint, task
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.pregel import Pregel
from langgraph.types import Command, RetryPolicy, Send, interrupt
from pydantic import BaseModel, ValidationError

from autograder import trace

THREAD = {"configurable": {"thread_id": "1"}}


class Outer(TypedDict, total=False):
    topic: str
    secret: str
    log: Annotated[list, operator.add]


class Inner(TypedDict, total=False):
    topic: str
    draft: str
    log: Annotated[list, operator.add]


def line(state, checkpointer=None, **nodes):
    builder = StateGraph(state).add_sequence(list(nodes.items()))
    return builder.add_edge(START, next(iter(nodes))).compile(checkpointer=checkpointer)


def note(state):
    return {"log": ["c"], "draft": "d"}


child = line(Inner, note=note)


def test_a_mounted_boundary_shows_all_four_sides():
    run = trace(line(Outer, sub=child), {"topic": "t", "secret": "s", "log": ["p"]})
    [boundary] = run.boundaries
    assert run.paths == ["sub", "sub/note"]
    assert boundary.mounted
    assert boundary.went_in == {"topic": "t", "log": ["p"]}
    assert boundary.dropped_in == ("secret",)
    assert boundary.came_back == {"topic": "t", "draft": "d", "log": ["p", "c"]}
    assert boundary.dropped_out == ("draft",)
    assert boundary.caller.changes["log"] == (["p"], ["p", "p", "c"])
    for fact in ["secret: the child does not take it", "draft: the parent has no place", "['p', 'p', 'c']"]:
        assert fact in repr(run)


def test_a_wrapper_shows_what_it_passed_and_read():
    children = {"hidden": child}

    def wrapper(state):
        result = children["hidden"].invoke({"subject": state["topic"]})
        return {"secret": result.get("text", result["draft"]), "typo": 1}

    run = trace(line(Outer, wrap=wrapper), {"topic": "t"})
    [boundary] = run.boundaries
    assert (boundary.graph, boundary.mounted) == (child, False)
    assert (boundary.dropped_in, boundary.dropped_out) == (("subject",), ("log",))
    assert list(boundary.reads.missed) == ["text"]
    assert boundary.caller.ignored == ("typo",)


@pytest.mark.parametrize("use", [lambda r: r, dict, lambda r: {**r}, lambda r: r | {}, lambda r: r.copy()])
def test_a_result_used_whole_drops_nothing(use):
    run = trace(line(Inner, wrap=lambda state: use(child.invoke(state))), {"topic": "t"})
    assert run.boundaries[0].dropped_out == ()
    assert run.output["draft"] == "d"


def test_a_loop_records_each_visit_and_the_edge_taken():
    builder = StateGraph(Outer).add_node("again", lambda state: {"log": [1]}).add_edge(START, "again")
    builder.add_conditional_edges("again", lambda state: "again" if len(state["log"]) < 3 else END)
    run = trace(builder.compile(), {})
    assert run.root.entry == ("again",)
    assert [step.goto for step in run.visits("again")] == [("again",), ("again",), ()]


def test_sends_keep_their_order_whichever_ends_first():
    def slow(state):
        time.sleep(0.02 if state["topic"] == "a" else 0)
        return {"log": [state["topic"]]}

    class Result(TypedDict):
        log: Annotated[list, operator.add]

    worker = StateGraph(Inner, output_schema=Result).add_node(slow).add_edge(START, "slow").compile()
    builder = StateGraph(Outer).add_node("work", worker).add_node("join", lambda state: None)
    builder.add_conditional_edges(START, lambda state: [Send("work", {"topic": t}) for t in "ab"])
    run = trace(builder.add_edge(["work"], "join").compile(), {})
    assert [boundary.went_in for boundary in run.boundaries] == [{"topic": "a"}, {"topic": "b"}]
    assert [step.goto for step in run.visits("work")] == [("join",), ("join",)]
    assert "‖ work" in repr(run)


def test_a_hand_off_delivers_only_its_own_update():
    def leave(state):
        return Command(graph=Command.PARENT, goto="next", update={"topic": "new"})

    builder = StateGraph(Outer).add_node("sub", line(Inner, note=note, leave=leave))
    run = trace(builder.add_node("next", lambda state: None).add_edge(START, "sub").compile(), {})
    assert [step.status for step in run.steps] == ["done", "done", "handed-off", "done"]
    assert (run.steps[0].goto, run.steps[0].wrote) == (("next",), {"topic": "new"})
    assert "hands over to 'next'" in repr(run)


def test_a_pause_and_its_resume():
    asking = line(Inner, note=note, ask=lambda state: {"topic": interrupt("ok?")})
    graph = line(Outer, InMemorySaver(), sub=asking)
    paused = trace(graph, {"topic": "t"}, THREAD)
    assert paused.root.status == "paused"
    assert paused.visits("sub", "ask")[0].interrupts == ("ok?",)
    assert paused.output["__interrupt__"][0].value == "ok?"
    resumed = trace(graph, Command(resume="yes"), THREAD)
    assert resumed.paths == ["sub", "sub/ask"]
    assert resumed.root.resumed and resumed.boundaries[0].resumed
    assert resumed.output["topic"] == "yes"
    assert "resumed with 'yes'" in repr(resumed)


def test_a_breakpoint_names_the_waiting_node():
    builder = StateGraph(Inner).add_sequence([note, ("send", note)]).add_edge(START, "note")
    run = trace(builder.compile(InMemorySaver(), interrupt_before=["send"]), {}, THREAD)
    assert (run.root.status, run.root.waiting) == ("paused", ("send",))


def test_a_failure_keeps_the_steps_before_it():
    run = trace(line(Outer, sub=line(Inner, note=note, boom=lambda state: state["nope"])), {})
    assert isinstance(run.error, KeyError)
    assert [step.status for step in run.steps] == ["failed", "done", "failed"]
    assert list(run.visits("sub", "boom")[0].reads.missed) == ["nope"]
    assert "boom  KeyError: 'nope'" in repr(run)


def test_a_failure_before_the_first_step_is_kept_as_it_is():
    class Strict(BaseModel):
        topic: str

    graph = line(Strict, InMemorySaver(), spoil=lambda state: {"topic": 7}, read=lambda state: None)
    assert isinstance(trace(graph, {"topic": "t"}, THREAD).error, ValidationError)
    assert isinstance(trace(graph, None, THREAD).error, ValidationError)


def test_a_collision_keeps_what_each_side_wrote():
    builder = StateGraph(Outer).add_node("a", child).add_node("b", child)
    run = trace(builder.add_edge(START, "a").add_edge(START, "b").compile(), {"topic": "t"})
    assert type(run.error).__name__ == "InvalidUpdateError"
    assert [step.wrote["topic"] for step in run.root.steps] == ["t", "t"]


async def test_async_nodes_are_traced_inside_a_running_loop():
    async def wait(state):
        await asyncio.sleep(0)
        return {"topic": "late"}

    inner = line(Inner, wait=wait)

    async def wrapper(state):
        return {"secret": (await inner.ainvoke({}))["topic"]}

    assert trace(line(Outer, sub=inner), {}).output["topic"] == "late"
    run = trace(line(Outer, wrap=wrapper), {})
    assert (run.paths, run.output["secret"]) == (["wrap", "wrap/wait"], "late")


def test_detached_and_threaded_children_are_still_nested():
    def wrapper(state, config):
        child.invoke({}, {"configurable": {"thread_id": "own"}})
        with ThreadPoolExecutor(1) as pool:
            pool.submit(child.invoke, {}, config).result()

    assert trace(line(Outer, wrap=wrapper), {}).paths == ["wrap", "wrap/note", "wrap/note"]


def test_a_retried_child_is_one_step_with_each_attempt():
    failures = [ConnectionError()]

    def flaky(state):
        if failures:
            raise failures.pop()

    policy = RetryPolicy(initial_interval=0, jitter=False)
    builder = StateGraph(Outer).add_node("sub", line(Inner, flaky=flaky), retry_policy=policy)
    run = trace(builder.add_edge(START, "sub").compile(), {})
    assert [boundary.status for boundary in run.boundaries] == ["failed", "done"]


def test_pydantic_and_dataclass_states_read_as_dicts():
    class Model(BaseModel):
        topic: str = ""

    @dataclass
    class Data:
        topic: str = ""

    inner = line(Data, shout=lambda state: Data(state.topic.upper()))
    run = trace(line(Model, sub=inner), Model(topic="t"))
    assert run.boundaries[0].went_in == {"topic": "t"}
    assert run.visits("sub", "shout")[0].wrote == {"topic": "T"}


def test_a_functional_entrypoint_can_be_traced():
    @task
    def double(number):
        return 2 * number

    @entrypoint()
    def flow(number):
        return double(number).result()

    run = trace(flow, 4)
    assert (run.output, run.paths) == (8, ["flow", "double"])
    assert "8" in repr(run)


def test_tracing_changes_neither_the_result_nor_what_is_saved():
    def build():
        saver = SqliteSaver(sqlite3.connect(":memory:", check_same_thread=False))
        return line(
            Outer,
            saver,
            keep=lambda state: {"log": [child.invoke(state), state]},
            send=lambda state: Command(goto=Send("last", state)),
            last=lambda state: None,
        )

    plain, traced = build(), build()
    expected = plain.invoke({"topic": "t"}, THREAD)
    output = trace(traced, {"topic": "t"}, THREAD).output
    assert output == expected == traced.get_state(THREAD).values
    assert [type(item) for item in pickle.loads(pickle.dumps(output))["log"]] == [dict, dict]


def test_later_edits_do_not_rewrite_the_record():
    def append(state):
        state["log"].append("edited")

    run = trace(line(Outer, append=append), {"log": ["p"]})
    assert run.steps[0].input["log"] == ["p"]


def test_the_hooks_are_undone():
    before = Pregel.stream
    trace(child, {})
    assert Pregel.stream is before


def test_a_builder_is_refused_by_name():
    with pytest.raises(TypeError, match=r"builder\.compile"):
        trace(StateGraph(Outer), {})


def test_long_runs_and_values_are_shortened_and_stay_text():
    builder = StateGraph(MessagesState).add_node("<i>", lambda state: {"messages": ["<script>" * 500]})
    graph = builder.add_edge(START, "<i>").add_edge("<i>", "<i>").compile()
    run = trace(graph, {"messages": []}, {"recursion_limit": 100})
    lines = repr(run).splitlines()
    assert len(lines) < 70 and max(map(len, lines)) < 220
    assert "<script>" not in run._repr_html_() and "<i>" not in run._repr_html_()


@pytest.mark.parametrize(
    "slip", [lambda state: state.question, lambda state: state + 1, lambda state: {state}]
)
def test_an_error_about_the_state_reads_as_in_a_plain_run(slip):
    graph = (
        StateGraph(TypedDict("Asked", {"question": str}))
        .add_node("slip", slip)
        .add_edge(START, "slip")
        .compile()
    )
    with pytest.raises((AttributeError, TypeError)) as plain:
        graph.invoke({"question": "q"})
    assert str(trace(graph, {"question": "q"}).error) == str(plain.value)


def test_the_table_shows_what_a_graph_without_a_schema_returns():
    @entrypoint()
    def double(number):
        return 2 * number

    assert ["double", "42"] in [row.split() for row in str(trace(double, 21)).splitlines()]


def test_the_table_does_not_blame_a_wrapper_for_langgraphs_own_look_ups():
    class Kept(TypedDict):
        kept: Annotated[dict, operator.or_]

    child = StateGraph(Kept).add_node("idle", lambda state: None).add_edge(START, "idle").compile()
    builder = StateGraph(Kept).add_node("call", lambda state: {"kept": child.invoke(state)})
    table = str(trace(builder.add_edge(START, "call").compile(), {"kept": {"a": 1}}))
    assert "← back" in table and "missing" not in table
