"""What lesson 06 says about LangGraph, tried on the lesson's own graphs."""

import pytest
from langgraph.graph import START, StateGraph
from pydantic import ValidationError

from autograder import audit, check
from tests.exercises.workbench import lesson


@pytest.fixture(scope="module")
def the():
    course = lesson("contracts")
    course.restart(course.cells)
    return course.module


def test_an_unknown_input_key_is_dropped_and_only_a_run_shows_it(the):
    assert len(the.tipster.invoke({"subject": "honeybees"})["reading"]) == 3
    assert not audit(the.tipster)
    assert [finding.code for finding in audit(the.tipster, {"subject": "honeybees"})] == ["dropped-input"]


def test_clashing_types_compile_and_run(the):
    assert isinstance(the.tally.invoke({"topic": "sourdough"})["titles"], list)
    assert [finding.code for finding in audit(the.tally)] == ["type-mismatch"]


@pytest.mark.parametrize("words", ["few", 900])
def test_pydantic_state_refuses_a_bad_value(the, words):
    with pytest.raises(ValidationError):
        the.planner.invoke({"topic": "bees", "words": words})


def test_pydantic_state_never_sees_a_wrong_key(the):
    assert the.planner.invoke({"topic": "bees", "wrods": 20})["plan"] == "50 words"


def test_pydantic_state_does_not_check_the_last_write(the):
    assert the.sloppy_planner.invoke({"topic": "bees"})["plan"] == 42


def test_a_compiled_graph_knows_its_schemas(the):
    builder = the.lister.builder
    assert (builder.input_schema, builder.output_schema) == (the.ListInput, the.ListOutput)


def test_a_thread_keeps_what_a_run_does_not_reset(the):
    assert the.explainer.get_state(the.thread).values["facts"] == ["A fact on owls.", "A fact on bats."]


def test_the_worked_tests_pass_the_lessons_own_module_and_expose_each_fault_for_a_tenth(the):
    for test in the.digger_tests:
        test(the.build_digger)
    scores = [
        check("test-it-alone", the.digger_tests[:count], points=10).verdict.points for count in (1, 2, 3)
    ]
    assert scores == [5, 8, 10]


def test_tests_that_fail_a_sound_module_or_assert_nothing_earn_nothing(the):
    for tests in ([*the.digger_tests, lambda build: 1 / 0], [lambda build: build(lambda query: [])]):
        assert check("test-it-alone", tests).verdict.points == 0


def test_the_audit_finds_nothing_in_the_worked_answers(the):
    node = the.checked_call(the.TipState, the.lister, {"subject": "topic"}, {"titles": "reading"})
    tips = StateGraph(the.TipState).add_node("suggest", node).add_edge(START, "suggest").compile()
    assert not audit(tips, {"subject": "honeybees"})
    assert not audit(the.make_answerer(the.sourcer), {"question": "What is sourdough?"})
    assert not audit(the.portal, {"question": "sourdough", "options": {}})
    assert not audit(the.digger, {"topic": "unicorns"})


def test_the_audit_leads_to_the_renamed_field(the):
    names = dict(vars(the))
    exec(lesson("contracts").starter("renamed-field"), names)
    [finding] = audit(names["make_answerer"](the.sourcer), {"question": "What is sourdough?"})
    assert finding.code == "missing-output" and "references" in str(finding)
