"""What lesson 07 says about LangGraph, tried on the lesson's own graphs."""

import asyncio

import pytest

from autograder import audit, check
from tests.exercises.workbench import lesson


@pytest.fixture(scope="module")
def the():
    course = lesson("streaming")
    course.restart(course.cells)
    return course.module


def inside(graph, the, mode, **options):
    return list(graph.stream(the.question, stream_mode=mode, subgraphs=True, **options))


def test_a_child_is_one_chunk_of_whole_values_by_default(the):
    first, second = the.assistant.stream(the.question, stream_mode="updates")
    assert list(first["research"]) == ["topic", "notes"] and list(second) == ["write"]


def test_a_private_key_shows_in_the_stream(the):
    assert "hits" in inside(the.assistant, the, "updates")[0][1]["look_up"]
    assert "hits" not in the.assistant.invoke(the.question)


def test_task_ids_change_and_paths_do_not(the):
    assert inside(the.assistant, the, "updates")[0][0] != inside(the.assistant, the, "updates")[0][0]
    assert the.who_spoke(the.assistant, the.question) == [
        (("research",), "look_up"),
        (("research", "digest"), "write"),
        (("research",), "digest"),
        ((), "research"),
        ((), "write"),
    ]


def test_a_second_call_adds_a_counter(the):
    first, second, parent = (namespace for namespace, _ in inside(the.thorough, the, "updates"))
    assert (len(first), second, parent) == (1, (*first, "1"), ())


def test_tokens_stop_at_the_boundary_and_names_repeat(the):
    result = the.assistant.invoke(the.question)
    outer = the.assistant.stream(the.question, stream_mode="messages")
    assert "".join(token.text for token, _ in outer) == result["answer"]
    every = [chunk for _, chunk in inside(the.assistant, the, "messages")]
    assert {metadata["langgraph_node"] for _, metadata in every} == {"write"}
    assert "".join(token.text for token, _ in every) == result["notes"] + result["answer"]


def test_an_async_node_in_a_child_needs_an_async_run(the):
    with pytest.raises(TypeError, match="No synchronous function"):
        list(the.served.stream(the.question))
    assert asyncio.run(the.served.ainvoke(the.question))["notes"]


def test_custom_events_need_subgraphs_and_an_attached_child(the):
    assert not list(the.listener.stream(the.question, stream_mode="custom"))
    assert [event for _, event in inside(the.listener, the, "custom")] == ["Searching for sourdough"]
    assert not inside(the.own_parent, the, "custom")


@pytest.mark.parametrize("mode", ["custom", ["custom", "values"]])
def test_v2_items_have_one_shape(the, mode):
    items = inside(the.listener, the, mode, version="v2")
    assert items and all({"type", "ns", "data"} <= item.keys() for item in items)


def test_the_async_check_works_inside_a_running_loop(the):
    async def cell():
        return check("inner-tokens", the.tokens_from)

    assert asyncio.run(cell())


def test_the_sound_demos_have_no_finding(the):
    for graph in (the.assistant, the.thorough, the.served):
        assert not audit(graph, the.question)
