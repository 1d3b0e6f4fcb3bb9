"""What lesson 03 says about LangGraph, tried on the lesson's own graphs."""

import pytest
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Overwrite

from autograder import audit
from tests.exercises.workbench import lesson


@pytest.fixture
def the():
    course = lesson("state_mapping")
    course.restart(course.cells)
    return course.module


def alone(state, node):
    return StateGraph(state).add_node("only", node).add_edge(START, "only").compile()


def test_a_child_with_no_shared_key_runs_and_changes_nothing(the):
    assert the.mismatched.invoke({"article": "Ice. Snow."}) == {"article": "Ice. Snow."}


def test_a_child_echoes_a_key_that_it_never_wrote(the):
    [update] = the.librarian.stream({"shelf": "ice", "passage": "Ice. Snow."}, stream_mode="updates")
    assert update == {"skim": {"passage": "Ice. Snow.", "gist": "Ice"}}


def test_a_write_to_a_key_that_only_the_parent_has_is_dropped_in_the_child(the):
    assert the.editor.invoke(the.COMMISSION)["audience"] == "children"


def test_langgraph_sees_a_wrapped_child(the):
    assert "skim:split" in the.reader.get_graph(xray=True).nodes


def test_a_wrapper_that_returns_the_whole_result_overwrites_a_namesake(the):
    assert the.lazy_desk.invoke({"questions": ["Ice?"], "status": "open"})["status"] == "finished"


def test_only_a_narrow_child_spares_the_parents_namesake(the):
    state = {"passage": "Ice. Snow", "sentences": ["mine"]}
    assert the.scrapbook_with(the.skimmer).invoke(state)["sentences"] == ["Ice", "Snow"]
    assert the.scrapbook_with(the.narrow_skimmer).invoke(state)["sentences"] == ["mine"]


def test_the_parents_notes_enter_a_wide_child(the):
    assert the.newsroom_with(the.wide_checker).invoke(the.STORY)["verdict"] == "supported"
    assert the.newsroom_with(the.fact_checker).invoke(the.STORY)["verdict"] == "unsupported"


def test_add_on_both_sides_doubles_even_a_key_that_the_child_leaves_alone(the):
    result = the.office.invoke(the.FORM)
    assert (result["trail"], result["cost"]) == (["asked", "asked", "stamped"], 10)


def test_add_messages_absorbs_the_echo():
    child = alone(MessagesState, lambda state: {"messages": ["there"]})
    messages = alone(MessagesState, child).invoke({"messages": ["hi"]})["messages"]
    assert [message.text for message in messages] == ["hi", "there"]


def test_an_input_schema_or_an_overwrite_stops_the_doubling(the):
    overwriting = alone(
        the.TrailState, lambda state: {"trail": Overwrite(the.stamper.invoke(state)["trail"])}
    )
    for graph in (the.tidy_office, overwriting):
        assert graph.invoke(the.FORM) == {**the.FORM, "trail": ["asked", "stamped"]}


def test_the_audit_finds_the_doubling_and_nothing_in_the_sound_graphs(the):
    assert {finding.code for finding in audit(the.office)} == {"doubled-values"}
    for graph, state in [
        (the.librarian, {"passage": the.ARTICLE}),
        (the.reader, {"article": the.ARTICLE}),
        (the.intake, {"raw_data": "<p>Ice</p>"}),
        (the.help_desk, {"questions": ["What is sourdough?"], "hurried": True}),
        (the.scrapbook_with(the.narrow_skimmer), the.scraps),
        (the.newsroom_with(the.fact_checker), the.STORY),
        (the.tidy_office, the.FORM),
        (the.logbook, {"topic": "sourdough", "log": ["start"]}),
    ]:
        assert not audit(graph, state)


def test_a_graph_drops_unknown_keys_from_its_input_and_from_an_update(the):
    assert the.painter.invoke({"article": "Ice.", "colour": "blue"}).keys() == {"article", "summary"}


def test_the_trace_of_the_logbooks_starter_shows_the_repeated_entry():
    course = lesson("state_mapping")
    course.go_to("doubled-list")
    course.run(course.starter("doubled-list"))
    assert "['start', 'start'," in str(course.run('trace(logbook, {"topic": "sourdough"})'))
