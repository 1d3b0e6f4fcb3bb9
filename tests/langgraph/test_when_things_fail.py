"""What lesson 12 says about LangGraph, tried on the lesson's own graphs."""

import asyncio
import threading

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import NodeTimeoutError
from langgraph.types import RetryPolicy

from autograder import trace
from tests.exercises.workbench import lesson

ASKED = {"topic": "sourdough"}
SEARCH = "search sourdough"


@pytest.fixture(scope="module")
def the():
    course = lesson("when_things_fail")
    course.restart(cell for cell in course.cells if not cell.id.startswith("check-"))
    return course.module


def work(the, graph, failures, runs=1):
    the.simulate(sourdough=failures)
    for _ in range(runs):
        trace(graph, ASKED)
    return the.calls


def test_a_retry_repeats_its_whole_node_and_nested_policies_multiply(the):
    assert work(the, the.desk_with(the.researcher, retry_policy=the.three_tries), 2) == ["plan", SEARCH] * 3
    assert work(the, the.desk_with(the.careful_researcher), 2) == ["plan", *[SEARCH] * 3]
    assert (
        work(the, the.desk_with(the.careful_researcher, retry_policy=the.three_tries), 99).count(SEARCH) == 9
    )


def test_the_default_policy_skips_timeouts_and_common_bugs():
    errors = [ConnectionError, TimeoutError, KeyError, ValueError, Exception]
    assert [kind for kind in errors if RetryPolicy().retry_on(kind())] == [ConnectionError, Exception]


def test_a_timeout_stops_an_async_child_and_is_refused_on_a_function(the):
    with pytest.raises(NodeTimeoutError):
        asyncio.run(the.desk_with(the.slow_researcher, timeout=0.01).ainvoke(ASKED))
    with pytest.raises(ValueError, match="only supported for async"):
        the.desk_with(the.search, timeout=1)


def test_a_childs_ordinary_function_runs_on_after_the_timeout(the):
    timed_out, finished = threading.Event(), []
    child = the.StateGraph(the.ResearchState).add_edge(the.START, "block")
    child.add_node("block", lambda state: finished.append(timed_out.wait(60)))

    async def ask():
        with pytest.raises(NodeTimeoutError):
            await the.desk_with(child.compile(), timeout=1).ainvoke(ASKED)
        timed_out.set()

    asyncio.run(ask())  # it waits for the function's thread
    assert finished == [True]


def test_a_handler_runs_after_the_retries_and_continues_only_with_a_goto(the):
    the.simulate(sourdough=99)
    desk = the.desk_with(the.researcher, retry_policy=the.three_tries, error_handler=the.use_no_notes)
    assert desk.invoke(ASKED) == ASKED | {"notes": []}
    assert the.calls.count(SEARCH) == 3
    run = trace(the.desk_with(the.researcher, error_handler=the.continue_without_notes), ASKED)
    assert run.output["reply"].startswith("Sorry")
    assert "__error_handler__research" in str(run) and "‖" not in str(run)


@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
def test_after_one_parallel_failure_only_the_failed_step_is_repeated(the, durability):
    survey = the.survey_with(the.researcher, InMemorySaver())
    the.simulate(sourdough=1)
    with pytest.raises(ConnectionError):
        survey.invoke(the.THREE_TOPICS, the.survey_thread, durability=durability)
    survey.invoke(None, the.survey_thread, durability=durability)
    assert sorted(the.calls) == [*["plan"] * 3, "search honeybees", "search sleep", SEARCH, SEARCH]


def test_max_concurrency_counts_in_each_graph(the):
    assert the.busiest == {None: 6, 2: 4, 1: 1}


def test_a_join_needs_a_list_or_defer(the):
    joins = [the.uneven, the.listed, the.deferred]
    assert [len(builder.compile().invoke(ASKED)["briefs"]) for builder in joins] == [2, 1, 1]


def test_a_cache_serves_only_its_own_graph_and_keeps_a_childs_echo(the):
    the.cached_desk.clear_cache()
    assert work(the, the.cached_desk, 0, runs=2).count(SEARCH) == 1
    assert work(the, the.inner_desk, 0, runs=2).count(SEARCH) == 2
    assert the.wide_desk.invoke({"topic": "Sleep"})["topic"] == "SLEEP"


def test_a_child_takes_its_parents_durability(the):
    assert the.saved_so_far == {"sync": 5, "exit": 0}
