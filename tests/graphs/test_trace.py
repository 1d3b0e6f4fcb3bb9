import asyncio
import operator
import pickle
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated, TypedDict

import pytest
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.errors import GraphRecursionError
from langgraph.func import entrypoint, task
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.managed import RemainingSteps
from langgraph.pregel import Pregel
from langgraph.types import CachePolicy, Command, RetryPolicy, Send, interrupt
from pydantic import BaseModel, ValidationError

from autograder import FakeChatModel, trace
from autograder.graphs.recorder import current_path, following

THREAD = {"configurable": {"thread_id": "1"}}


class Outer(TypedDict, total=False):
    topic: str
    secret: str
    log: Annotated[list, operator.add]


class Inner(TypedDict, total=False):
    topic: str
    draft: str
    log: Annotated[list, operator.add]


class Held(TypedDict, total=False):
    items: list
    data: dict
    weights: object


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


def test_a_cached_step_is_shown_with_its_writes():
    builder = StateGraph(Inner).add_node(note, cache_policy=CachePolicy()).add_edge(START, "note")
    graph = builder.add_node("next", note).add_edge("note", "next").compile(cache=InMemoryCache())
    assert not trace(graph, {}).steps[0].cached
    run = trace(graph, {})
    assert [(step.name, step.cached, step.goto) for step in run.steps] == [
        ("note", True, ("next",)),
        ("next", False, ()),
    ]
    assert run.steps[0].changes["log"] == ([], ["c"])
    assert "note (cached)" in repr(run)


def test_tasks_stand_under_their_caller_also_when_cached():
    @task(cache_policy=CachePolicy())
    def double(number):
        return 2 * number

    @entrypoint(cache=InMemoryCache())
    def flow(number):
        return double(number).result() + double(number + 1).result()

    trace(flow, 1)
    run = trace(flow, 2)
    assert [(step.called_by, step.cached, step.returned) for step in run.steps[1:]] == [
        (run.steps[0], True, 4),
        (run.steps[0], False, 6),
    ]
    assert "  task double" in repr(run) and "‖" not in repr(run)


@pytest.mark.parametrize(("failures", "status"), [(2, "done"), (3, "failed")])
def test_each_failed_attempt_is_shown_once(failures, status):
    errors = [ConnectionError(number) for number in range(failures, 0, -1)]

    def flaky(state):
        if errors:
            raise errors.pop()

    builder = StateGraph(Inner).add_node(flaky, retry_policy=RetryPolicy(initial_interval=0, jitter=False))
    run = trace(builder.add_edge(START, "flaky").compile(), {})
    assert ([error.args[0] for error in run.steps[0].retries], run.steps[0].status) == ([1, 2], status)
    assert "attempt 2 raised ConnectionError: 2" in repr(run)


@pytest.mark.parametrize("length", [1, 500])
@pytest.mark.parametrize("returns", [lambda state: state, lambda state: None])
@pytest.mark.parametrize(
    "edit", [lambda items: items.append("new"), lambda items: items.__setitem__(-1, "new")]
)
def test_a_list_that_a_child_edits_in_place_is_not_called_unchanged(edit, returns, length):
    graph = line(Held, sub=line(Held, edit=lambda state: edit(state["items"]) or returns(state)))
    run = trace(graph, {"items": list(range(length))})
    for step in run.steps:
        assert step.edited["items"] == (list(range(length)), run.output["items"])
    assert "changed in place" in repr(run) and "unchanged" not in repr(run)


def test_an_edit_inside_a_value_does_not_rewrite_earlier_steps():
    graph = line(Held, idle=lambda state: None, edit=lambda state: state["data"]["tags"].append("new"))
    run = trace(graph, {"data": {"tags": []}})
    assert [step.after["data"] for step in run.steps] == [{"tags": []}, {"tags": ["new"]}]


def test_a_value_that_refuses_comparison_is_printed():
    class Tensor:
        def __eq__(self, other):
            raise RuntimeError("ambiguous")

    graph = line(Held, sub=line(Held, step=lambda state: {"weights": [Tensor()]}))
    run = trace(graph, {"weights": [Tensor()]})
    assert "parent now" in repr(run) and run.play().data["count"] == 6


def test_a_models_request_and_reply_are_kept_however_it_is_called():
    model = FakeChatModel(lambda request: request.text.upper())
    run = trace(line(Inner, ask=lambda state: model.invoke("a") and list(model.stream("b")) and None), {})
    calls = run.steps[0].model_calls
    assert [(call.request[0].text, call.reply.text) for call in calls] == [("a", "A"), ("b", "B")]


def test_a_providers_failure_is_raised():
    def refused(state):
        error = ConnectionError()
        error._provider_failure = True
        raise error

    with pytest.raises(ConnectionError):
        trace(line(Inner, ask=refused), {})


def test_of_two_parallel_hand_offs_the_table_names_the_one_in_vain():
    inner, outer = StateGraph(Inner), StateGraph(Outer)
    for name in "ab":
        inner.add_node(name, lambda state, name=name: Command(graph=Command.PARENT, goto=Send(name, {})))
        inner.add_edge(START, name)
        outer.add_node(name, lambda state: None)
    run = trace(outer.add_node("sub", inner.compile()).add_edge(START, "sub").compile(), {})
    obeyed = [step for step in run.steps if step.status == "handed-off" and not step.overruled]
    assert [step.destinations for step in obeyed] == [(run.paths[-1],)]
    assert repr(run).count("in vain") == repr(run).count("hands over") - 1


def test_a_pause_that_its_node_catches_is_noted():
    def careful(state):
        try:
            interrupt("ok?")
        except Exception:
            return {}

    [step] = trace(line(Inner, InMemorySaver(), careful=careful), {}, THREAD).steps
    assert (step.status, step.interrupts) == ("done", ("ok?",))


def test_a_managed_key_is_not_reported_as_dropped():
    class Limited(Inner):
        remaining_steps: RemainingSteps

    assert "remaining_steps" not in repr(trace(line(Limited, sub=child), {}))


def test_a_bare_dict_is_recorded_as_a_state():
    run = trace(line(dict, put=lambda state: {**state, "b": 2}), {"a": 1})
    assert run.root.state == run.steps[0].wrote == {"a": 1, "b": 2}


def test_a_long_table_keeps_a_loss_from_its_middle():
    nodes = {f"n{number}": note for number in range(100)} | {"n50": lambda state: {"typo": 1}}
    assert "typo: not in this graph's state" in repr(trace(line(Inner, **nodes), {}))


def test_following_knows_the_path_and_counts_steps_but_keeps_nothing():
    graph = line(Outer, sub=line(Inner, where=lambda state: {"topic": current_path()}))
    with following(3) as followed:
        assert graph.invoke({})["topic"] == ("sub", "where")
        with pytest.raises(GraphRecursionError):
            graph.invoke({})
    assert followed.runs == []
