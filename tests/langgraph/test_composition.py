"""What lesson 04 says about LangGraph, tried on the lesson's own graphs."""

import operator
from threading import Event
from typing import Annotated, TypedDict

import pytest
from langgraph.errors import InvalidUpdateError
from langgraph.graph import START, StateGraph
from langgraph.types import Send

from autograder import audit, trace
from autograder.model import InvalidHistoryError
from tests.exercises.workbench import lesson


@pytest.fixture(scope="module")
def names():
    course = lesson("composition")
    course.restart(cell for cell in course.cells if "check-" not in cell.id)
    return dict(course.names)


def test_a_call_left_unanswered_in_a_child_fails_in_the_parent(names):
    run = trace(names["hasty"], {"messages": ["Cool roofs?"]})
    assert isinstance(run.error, InvalidHistoryError)
    assert [step.status for step in run.root.steps] == ["done", "failed"]


def test_a_child_starts_afresh_on_each_entry(names):
    run = trace(names["hoarder"], {"question": "How does tidal power work?"})
    assert [(len(v.state["sources"]), v.state["visits"]) for v in run.boundaries] == [(1, 1), (2, 1), (3, 1)]


def test_parallel_children_collide_on_a_key_that_they_only_read(names):
    with pytest.raises(InvalidUpdateError, match=r"topic.*Annotated"):
        names["build_shelf"](names["ShelfState"]).invoke({"topic": "sourdough"})


def test_keeping_the_last_write_loses_a_result(names):
    run = trace(names["build_shelf"](names["QuietShelfState"]), {"topic": "sourdough"})
    assert run.visits("count")[0].wrote["hits"] == 3
    assert run.output["hits"] == 0


def test_send_gives_only_its_payload_and_an_empty_list_skips_the_join(names):
    run = trace(names["pile"], {"topics": ["naps"]})
    assert run.boundaries[0].input == {"question": "naps"}
    assert "total" not in names["pile"].invoke({"topics": []})


def test_results_come_in_send_order_whichever_finishes_first():
    class State(TypedDict):
        done: Annotated[list, operator.add]

    second_finished = Event()

    def work(name):
        if name == "first":
            assert second_finished.wait(10)
        second_finished.set()
        return {"done": [name]}

    builder = StateGraph(State).add_node(work)
    builder.add_conditional_edges(START, lambda state: [Send("work", "first"), Send("work", "second")])
    assert builder.compile().invoke({"done": []}) == {"done": ["first", "second"]}


@pytest.mark.parametrize(
    ("graph", "given"),
    [
        *(
            (name, {"question": "What does tidal power cost?"})
            for name in ("pipeline", "hoarder", "careful", "survey")
        ),
        ("briefing", {"question": "Do naps help?", "sources": ["[sleep-4]"]}),
        ("investigator", {"messages": ["Do naps help?"]}),
        ("debate", {"proposal": "Build a tidal barrage."}),
        ("pile", {"topics": ["sourdough", "honeybees"]}),
    ],
)
def test_the_sound_graphs_get_no_finding(names, graph, given):
    assert not audit(names[graph])
    assert not audit(names[graph], given)


def test_the_fake_argues_each_side_of_the_debate(names):
    result = names["debate"].invoke({"proposal": "Build a tidal barrage."})
    assert "In favour" in result["pros"] and "Against" in result["cons"]
