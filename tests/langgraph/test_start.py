"""What lesson 00 says about LangGraph, tried on the lesson's own graphs."""

import pytest

from autograder import audit, trace
from tests.exercises.workbench import is_demo, lesson


@pytest.fixture
def demos():
    course = lesson("start")
    course.restart(filter(is_demo, course.cells))
    return course.names


def test_an_update_leaves_the_other_keys_alone(demos):
    assert set(demos["asker"].invoke({"question": "Why do bees dance?"})) == {"question", "fact", "reply"}


def test_a_write_replaces_a_list_unless_it_has_a_reducer(demos):
    result = demos["reader"].invoke({"plain": ["sleep"], "reduced": ["sleep"]})
    assert result == {"plain": ["bees"], "reduced": ["sleep", "tides", "bees"]}


@pytest.mark.parametrize(("title", "drops"), [("Why cities are hotter than fields", 2), ("Bees dance", 1)])
def test_a_router_runs_after_its_node_and_sees_its_write(demos, title, drops):
    assert trace(demos["titler"], {"title": title}).paths == ["drop_word"] * drops + ["capitalise"]


def test_a_literal_names_the_routers_choices(demos):
    edges = demos["titler"].get_graph().edges
    assert {edge.target for edge in edges if edge.conditional} == {"drop_word", "capitalise"}


def test_a_listed_key_has_no_value_until_it_is_written(demos):
    with pytest.raises(KeyError, match="title"):
        demos["titler"].invoke({})


def test_a_sequence_ends_with_no_edge_and_keeps_only_returned_messages(demos):
    run = trace(demos["chat"], {"messages": ["Why are cities hotter?"]})
    assert run.paths == ["add_source", "answer"]
    assert [message.type for message in run.output["messages"]] == ["human", "human", "ai"]


def test_a_compiled_graph_keeps_the_function_that_it_was_built_with(demos):
    assert demos["sign"]({}) == {"reply": "the new version"}
    assert demos["signer"].invoke({"question": "?"})["reply"] == "the old version"


def test_the_lesson_neither_loads_a_key_nor_builds_a_real_model(monkeypatch):
    used = []
    monkeypatch.setattr("dotenv.load_dotenv", lambda: used.append("load_dotenv"))
    monkeypatch.setattr("langchain.chat_models.init_chat_model", used.append)
    course = lesson("start")
    course.restart(course.cells)
    assert course.names["init_chat_model"] == used.append
    assert used == []


def test_the_audit_finds_nothing_in_the_lessons_graphs():
    course = lesson("start")
    course.restart(course.cells)
    for name in ("asker", "reader", "counter", "titler", "retrier", "chat"):
        assert not audit(course.names[name]), name
