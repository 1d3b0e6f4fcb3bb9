"""What lesson 05 says about LangGraph, tried on the lesson's own graphs."""

import pytest

from autograder import audit, trace
from autograder.exercises.lesson05_reuse.fold_back import EDGES, PLAIN
from tests.exercises.workbench import is_display_only, lesson

QUESTION = {"question": "How do honeybees survive winter?"}


@pytest.fixture(scope="module")
def names():
    course = lesson("reuse")
    course.restart(cell for cell in course.cells if not is_display_only(cell) and "check-" not in cell.id)
    return dict(course.names)


def test_one_compiled_child_carries_nothing_from_parent_to_parent(names):
    first = trace(names["lookup"], QUESTION)
    second = trace(names["newsletter"], {"stories": ["Tides turn turbines"]})
    assert first.boundaries[0].graph is second.boundaries[0].graph
    assert first.boundaries[0].state["words"]
    assert second.visits("shorten", "to_words")[0].input == {"text": "Tides turn turbines", "limit": 2}


def test_a_mounted_child_overwrites_a_key_that_only_shares_its_name(names):
    book = {"title": "Bees", "text": "It began in May.", "limit": 2, "summary": "A diary."}
    assert names["catalogue"].invoke(book)["summary"] == "It began"


def test_working_keys_come_out_of_a_child_without_an_output_schema(names):
    assert names["make_tally"](names["quick_finder"]).invoke(QUESTION)["total"] > 0
    assert names["make_tally"](names["tidy_finder"]).invoke(QUESTION)["total"] == 0
    assert "missing-output" in audit(names["make_tally"](names["tidy_finder"]), QUESTION).codes
    assert names["tidy_finder"].invoke(QUESTION)["question"] == "honeybees survive winter"


@pytest.mark.parametrize("case", PLAIN + EDGES)
def test_fold_back_expects_what_the_nested_graph_does(names, case):
    result = names["nested_cards"].invoke({"title": case.title, "text": case.text})
    assert (result["title"], result["text"], result["card"]) == (
        case.title,
        case.text,
        f"{case.heading}\n{case.text}",
    )


def test_the_sound_graphs_get_no_finding(names):
    sound = [
        (names["lookup"], QUESTION),
        (names["newsletter"], {"stories": ["Tides turn turbines"]}),
        (names["research_agent"], QUESTION),
        (names["feedback_agent"], {"comments": "Slow search\nGreat search"}),
        (names["helpdesk"], {"subject": "Map", "comments": [], "channel": "sms", "summary": "Open."}),
        (names["make_assistant"](names["quick_finder"]), QUESTION),
        (names["make_assistant"](names["tidy_finder"]), QUESTION),
        (names["nested_cards"], {"title": "Bees", "text": "They waggle."}),
    ]
    for graph, given in sound:
        assert not audit(graph)
        assert not audit(graph, given)
