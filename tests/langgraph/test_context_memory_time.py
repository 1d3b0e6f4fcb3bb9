"""What lesson 13 says about LangGraph, tried on the lesson's own graphs."""

import pytest
from langgraph.types import Command

from tests.exercises.workbench import lesson

ASKED = {"topic": "sleep"}
ANA = {"user_id": "ana"}
THREAD = {"configurable": {"thread_id": "test"}}
YES = Command(resume=True)


@pytest.fixture(scope="module")
def the():
    course = lesson("context_memory_time")
    course.restart(cell for cell in course.cells if not cell.id.startswith("check-"))
    return course.module


def test_context_reaches_mounted_and_wrapped_children_and_is_not_saved(the):
    for child in [the.greeter, the.call_greeter]:
        desk = the.parent_of(child, the.TopicState, context_schema=the.Reader).compile()
        assert desk.invoke(ASKED, context=ANA)["reply"] == "Hello ana"
    the.look_desk.invoke(ASKED, THREAD, context=ANA)
    assert the.look_desk.invoke(YES, THREAD)["reply"] == "None"


def test_a_store_is_shared_by_threads_and_searched_by_prefix_ten_at_a_time(the):
    assert the.recall_desk.invoke(ASKED, THREAD, context=ANA)["reply"] == "honeybees"
    assert len(the.big_shelf.search(("notes", "ana"))) == 10
    assert len(the.big_shelf.search(("notes",), limit=100)) == 24


def test_several_pauses_are_answered_by_id_and_the_others_wait(the):
    assert isinstance(the.one_answer.error, RuntimeError)
    state = the.basket.get_state(the.thread("basket"))
    assert state.values["decided"] == ["buy sleep"]
    assert [pause.value["topic"] for pause in state.interrupts] == ["honeybees", "sourdough"]


@pytest.mark.parametrize(("shop", "calls"), [("shop", ["node", "task", "node"]), ("flow_shop", ["task"])])
def test_a_task_is_not_repeated_on_resume(the, shop, calls):
    the.calls.clear()
    getattr(the, shop).invoke(ASKED, THREAD)
    assert getattr(the, shop).invoke(YES, THREAD)["reply"] == "bought"
    assert the.calls == calls


@pytest.mark.parametrize(
    ("mode", "calls", "last"),
    [(True, ["Answer"], "simple"), (None, ["outline", "Question", "Evidence", "Answer"], "formal")],
)
def test_only_a_child_with_its_own_memory_is_replayed_or_forked_inside(the, mode, calls, last):
    graph = the.finished_report(THREAD, mode)
    past = the.child_history(graph, THREAD)[1]
    graph.invoke(None, past.config)
    result = graph.invoke(None, graph.update_state(past.config, {"tone": "simple"}))
    assert (the.calls, result["sections"][-1]) == (calls * 2, f"Answer ({last})")


def test_a_paused_thread_knows_its_nodes_by_name(the):
    def resumed(*steps):
        return the.newsroom([the.draft, *steps, the.publish], the.paused_in_version_1(THREAD)).invoke(
            YES, THREAD
        )

    assert "outcome" not in resumed(("editor_review", the.approve))
    assert resumed(the.approve, the.add_label)["label"] == "SLEEP"
    assert set(resumed(the.add_label, the.approve)) == {"topic", "text", "approved", "outcome"}
    assert the.moved.compile(checkpointer=the.paused_in_version_1(THREAD)).invoke(YES, THREAD) == ASKED
