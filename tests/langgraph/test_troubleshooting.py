"""What lesson 10 says about LangGraph, tried on the lesson's own graphs and on its broken starters."""

import pytest
from langgraph.errors import GraphRecursionError

from autograder import audit, trace
from tests.exercises.workbench import lesson


@pytest.fixture
def the():
    course = lesson("troubleshooting")
    course.restart(course.cells)
    return course.module


def broken(id):
    course = lesson("troubleshooting")
    course.go_to(id)
    course.run(course.starter(id))
    return course.module


def test_a_parent_keeps_the_child_that_it_was_given(the):
    assert "best_title" in the.shelf.invoke({"topic": "honeybees"})
    assert the.tipster.invoke({"topic": "honeybees"})["tip"] == "Read anything"


def test_only_a_plain_key_in_brackets_raises(the, capsys):
    assert repr(trace(the.probe_run.root.graph, {}).error) == "KeyError('note')"
    assert capsys.readouterr().out.splitlines() == ['state.get("note") gives None', 'state["notes"] gives []']


def test_only_a_child_that_the_wrapper_names_is_found(the):
    assert [name for name, _ in the.guesswork.get_subgraphs()] == ["by_name"]
    assert len(trace(the.guesswork, {}).boundaries) == 3


def test_the_default_limit_is_about_ten_thousand_steps(the):
    assert the.one_turn.invoke({})["seen"] == 10_006


def test_a_child_obeys_the_limit_of_its_parent_and_leaves_no_result(the):
    assert isinstance(the.spun.error, GraphRecursionError) and the.spun.output is None
    assert len(the.spun.boundaries[0].steps) == 6


def test_differently_named_keys_are_lost_in_silence():
    briefer, asked = broken("nothing-arrives").briefer, {"question": "sourdough", "how_many": 2}
    result = briefer.invoke(asked)
    assert result["sources"] and result["digest"] == "No sources."
    assert set(audit(briefer, asked).codes) == {"missing-input"}


def test_a_result_is_dropped_by_the_first_state_that_lacks_it():
    the = broken("nothing-returns")
    assert the.press.invoke({"draft": the.DRAFT})["status"] == "published"
    assert [(f.code, f.path) for f in audit(the.press)] == [("dropped-output", "review/check_claims")]


def test_add_node_refuses_a_builder_even_one_that_has_been_compiled():
    with pytest.raises(TypeError, match="Expected a Runnable, callable or dict"):
        broken("not-compiled").build_service()


def test_xray_does_not_open_a_child_in_a_dict():
    nodes = broken("opaque-box").newsletter.get_graph(xray=True).nodes
    assert "gather:fetch_stories" in nodes and "lay_out" in nodes


def test_only_a_hopeless_question_runs_away():
    oracle, config = broken("never-stops").oracle, {"recursion_limit": 8}
    assert oracle.invoke({"question": "sourdough"}, config)["hits"]
    with pytest.raises(GraphRecursionError):
        oracle.invoke({"question": "black holes"}, config)


def test_an_audit_sees_only_the_branch_that_ran():
    front_desk = broken("hidden-key").front_desk
    assert not audit(front_desk, {"question": "sourdough", "librarian": "Imani"})
    assert list(audit(front_desk, {"question": "owls", "librarian": "Imani"}).codes) == ["missing-input"]


def test_removed_messages_survive_and_the_summary_lands_after_them():
    the = broken("undead-messages")
    *old, summary, _ = the.chatbot.invoke({"messages": the.CHAT})["messages"]
    assert [message.text for message in old] == [message.text for message in the.CHAT]
    assert summary.text.startswith("Earlier: ")
