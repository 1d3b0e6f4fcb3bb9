import logging
import sys
import warnings
from collections.abc import Callable
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph

from autograder import chat_model
from autograder.checks import Exercise, Graph, NotYet, Question, Scene, quiz
from autograder.checks.judge import judge
from autograder.notebook import card


class State(TypedDict):
    n: int


def graph_of(node, loop=False):
    builder = StateGraph(State).add_node("work", node).add_edge(START, "work")
    return (builder.add_edge("work", "work") if loop else builder).compile()


doubling = Exercise("doubling", {"graph": Graph}, hints=[], why="")


@doubling.scenario
def on_three(graph):
    return Scene().run(graph, {"n": 3})


@doubling.criterion()
def one_step(on_three):
    """One step runs."""
    on_three.require_steps("work")


@doubling.criterion(points=2)
def doubles(on_three):
    """It doubles."""
    if (n := on_three.value("n", int)) != 6:
        raise NotYet("not-doubled", run=on_three, expected="6", saw=f"`{n}`", likely="<b>arithmetic</b>")


def statuses(verdict):
    return [outcome.status for outcome in verdict.criteria]


@pytest.mark.parametrize(("points", "earned"), [(None, 1), (6, 2), (10, 3.33), (0, 0)])
def test_the_points_are_the_share_passed(points, earned):
    assert judge(doubling, [graph_of(lambda state: {"n": 4})], points).verdict.points == earned


def test_a_scenario_runs_once_for_all_its_criteria():
    seen = []
    judge(doubling, [graph_of(lambda state: seen.append(state["n"]))])
    assert seen == [3]


def test_an_exception_is_reported_once_with_the_learners_frames_alone():
    def careless(state):
        return {"n": state["m"]}

    judgement = judge(doubling, [graph_of(careless)])
    verdict = judgement.verdict
    assert statuses(verdict) == ["failed", "blocked"]
    [frame] = verdict.criteria[0].frames.splitlines()
    assert frame.startswith("in careless") and frame.endswith('return {"n": state["m"]}')
    assert "`work` received only `n`" in verdict.criteria[0].likely
    assert judgement.trace.paths == ["work"] and judgement.step.name == "work"


def test_runaways_are_verdicts():
    endless = graph_of(lambda state: None, loop=True)

    def chatter(state):
        while True:
            chat_model().invoke("again")

    own_limit = graph_of(lambda state: endless.invoke(state, {"recursion_limit": 10**9}))
    for graph in (endless, own_limit, graph_of(chatter)):
        assert judge(doubling, [graph]).verdict.criteria[0].code == "runaway"


def test_warnings_cost_nothing_and_stay_off_stderr(capsys):
    logger = logging.Logger("noisy")
    logger.addHandler(logging.StreamHandler(sys.stderr))

    def noisy(state):
        warnings.warn("old", stacklevel=1)
        logger.error("logged")
        print("printed", file=sys.stderr)
        return {"n": 2 * state["n"]}

    with warnings.catch_warnings(action="error"):
        assert judge(doubling, [graph_of(noisy)]).verdict.status == "passed"
    assert capsys.readouterr().err == ""


def test_a_fault_in_a_criterion_is_ours():
    exercise = Exercise("broken", {"function": Callable}, hints=[], why="")

    @exercise.criterion()
    def divides(function):
        """It divides."""
        return 1 / 0

    verdict = judge(exercise, [len]).verdict
    assert verdict.status == "error"
    assert "Our fault" in card.as_text(verdict)


def test_a_criterion_that_asks_for_an_unknown_name_is_refused_at_once():
    with pytest.raises(TypeError, match="'grpah'"):
        doubling.criterion()(lambda grpah: None)


@pytest.mark.parametrize(("answer", "code"), [(StateGraph(State), "not-compiled"), ({"n": 6}, "wrong-type")])
def test_an_answer_of_another_kind_is_named(answer, code):
    assert judge(doubling, [answer]).verdict.criteria[0].code == code


@pytest.mark.parametrize(
    ("cell", "status"),
    [
        ("graph = ...\nbuilder.add_node(work).compile()", "failed"),
        ("child = builder.compile()\ngraph = ...  # builder.compile()", "not-attempted"),
        ("%time graph = ...", "not-attempted"),
    ],
)
def test_a_graph_that_was_compiled_and_not_kept_is_an_attempt(cell, status):
    verdict = judge(doubling, [...], None, cell).verdict
    assert (verdict.status, verdict.points) == (status, 0)
    assert ("`graph = builder.compile()`" in verdict.criteria[0].likely) == (status == "failed")


def test_the_card_keeps_text_as_text():
    html = card.as_html(judge(doubling, [graph_of(lambda state: {"n": 4})]).verdict)
    assert "&lt;b&gt;arithmetic" in html and "<code>4</code>" in html


def test_a_quiz_marks_each_question():
    questions = {key: Question(key, "yes", {"no": "think again"}) for key in "abcd"}
    verdict = judge(quiz("q", questions, [], ""), [{"a": " Yes", "b": "no", "c": "yse", "d": ...}]).verdict
    assert statuses(verdict) == ["passed", "failed", "failed", "not-attempted"]
    assert [outcome.code for outcome in verdict.criteria[1:3]] == ["wrong-choice:b-no", "not-a-choice"]
