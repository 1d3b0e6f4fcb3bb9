"""What docs/reference.md says about LangGraph, beyond the audit's findings and lesson 10."""

import asyncio
import operator
from typing import Annotated, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph, add_messages
from langgraph.types import Command, interrupt

from autograder import audit

THREAD = {"configurable": {"thread_id": "1"}}
ADDED = Annotated[list, operator.add]
MERGED = Annotated[list, add_messages]


class Outer(TypedDict):
    result: int


class Inner(Outer):
    entries: int


def chain(state, *steps, checkpointer=None, **schemas):
    builder = StateGraph(state, **schemas).add_sequence([(f"n{n}", step) for n, step in enumerate(steps)])
    return builder.add_edge(START, "n0").compile(checkpointer=checkpointer)


def count(state):
    entries = state.get("entries", 0) + 1
    return {"entries": entries, "result": entries}


def pause(state):
    return {"result": interrupt("How many?")}


@pytest.mark.parametrize(
    ("ours", "theirs", "enters", "writes", "expected"),
    [
        (list, list, True, True, "c"),
        (list, ADDED, True, True, "pc"),
        (ADDED, ADDED, False, True, "pc"),
        (MERGED, MERGED, True, True, "pc"),
        (ADDED, list, True, True, "pc"),
        (ADDED, list, True, False, "pp"),
        (ADDED, ADDED, True, True, "ppc"),
    ],
)
def test_reducers(ours, theirs, enters, writes, expected):
    child = chain(
        TypedDict("Child", {"log": theirs}),
        lambda state: {"log": ["c"]} if writes else {},
        input_schema=None if enters else Outer,
    )
    log = chain(TypedDict("Parent", {"log": ours}), child).invoke({"log": ["p"]})["log"]
    assert "".join(getattr(item, "text", item) for item in log) == expected


@pytest.mark.parametrize(
    ("mode", "parent_saves", "second"), [(None, True, 1), (True, True, 2), (False, True, 1), (True, False, 1)]
)
def test_private_keys_on_the_next_entry(mode, parent_saves, second):
    saver = InMemorySaver() if parent_saves else None
    parent = chain(Outer, chain(Inner, count, checkpointer=mode), checkpointer=saver)
    assert [parent.invoke({}, THREAD)["result"] for _ in range(2)] == [1, second]


@pytest.mark.parametrize(("mode", "saved"), [(None, True), (True, True), (False, False)])
def test_a_paused_child(mode, saved):
    starts = []
    child = chain(Inner, starts.append, pause, checkpointer=mode)
    parent = chain(Outer, child, checkpointer=InMemorySaver())
    parent.invoke({"result": 0}, THREAD)
    assert (parent.get_state(THREAD, subgraphs=True).tasks[0].state is not None) == saved
    assert ("n0:n1" in parent.get_graph(xray=True).nodes) == saved
    assert parent.invoke(Command(resume=7), THREAD) == {"result": 7}
    assert len(starts) == (1 if saved else 2)


def test_only_a_child_with_a_memory_cannot_run_alone():
    assert chain(Inner, count, checkpointer=False).invoke({})["result"] == 1
    with pytest.raises(RuntimeError):
        chain(Inner, count, checkpointer=True).invoke({}, THREAD)


def test_a_mounted_child_never_uses_its_own_saver():
    own = InMemorySaver()
    for saver in (None, InMemorySaver()):
        chain(Outer, chain(Inner, count, checkpointer=own), checkpointer=saver).invoke({}, THREAD)
    assert not list(own.list(None))


def test_a_hand_off_delivers_only_its_update():
    child = chain(Inner, count, lambda state: Command(graph=Command.PARENT, goto="n1"))
    parent = chain(Outer, child, lambda state: None)
    assert parent.invoke({"result": 0}) == {"result": 0}
    assert list(audit(parent, {"result": 0}).codes) == ["dropped-output"]


def test_a_stream_has_the_steps_of_a_child_only_on_request():
    parent = chain(Outer, chain(Inner, count, count))
    assert len(list(parent.stream({}, stream_mode="updates"))) == 1
    assert len(list(parent.stream({}, stream_mode="updates", subgraphs=True))) == 3


def test_a_resume_repeats_the_paused_node_and_its_wrapper():
    effects = []
    child = chain(Inner, lambda state: effects.append("node") or pause(state))
    parent = chain(
        Outer, lambda state: effects.append("wrapper") or child.invoke(state), checkpointer=InMemorySaver()
    )
    parent.invoke({"result": 0}, THREAD)
    parent.invoke(Command(resume=7), THREAD)
    assert effects == ["wrapper", "node"] * 2


def test_a_broad_except_swallows_a_pause():
    def careless(state):
        try:
            return chain(Inner, pause).invoke(state)
        except Exception:
            return {"result": -1}

    assert chain(Outer, careless, checkpointer=InMemorySaver()).invoke({"result": 0}, THREAD) == {
        "result": -1
    }


def test_an_async_node_needs_ainvoke_all_the_way_up():
    async def work(state):
        return {"result": 1}

    child = chain(Inner, work)
    assert asyncio.run(chain(Outer, child).ainvoke({})) == {"result": 1}
    with pytest.raises(TypeError, match="No synchronous function"):
        chain(Outer, child).invoke({})
    with pytest.raises(TypeError, match="No synchronous function"):
        asyncio.run(chain(Outer, lambda state: child.invoke(state)).ainvoke({}))
