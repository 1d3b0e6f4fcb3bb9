"""What lesson 08 says about LangGraph, tried on the lesson's own graphs."""

import subprocess
import sys

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from autograder import audit, trace
from tests.exercises.workbench import lesson

YES = Command(resume="yes")
CARRIED_ON = ["write_note", "write_note/review"]
STARTED_OVER = ["write_note", "write_note/write_draft", "write_note/review"]


@pytest.fixture(scope="module")
def the():
    course = lesson("persistence")
    course.restart(course.cells)
    return course.module


def paused(the, child):
    desk = the.desk_with(child, InMemorySaver())
    assert "__interrupt__" in desk.invoke(the.request, the.thread)
    return desk


def test_a_childs_own_saver_is_ignored_even_if_the_parent_has_none(the):
    assert "__interrupt__" in the.unsaved_desk.invoke(the.request, the.thread)
    assert not list(the.childs_saver.list(None))
    with pytest.raises(RuntimeError, match="without checkpointer"):
        the.unsaved_desk.invoke(YES, the.thread)
    assert [finding.code for finding in audit(the.unsaved_desk)] == ["ignored-checkpointer"]
    assert not audit(the.desk)


@pytest.mark.parametrize(
    ("mode", "steps"),
    [(None, CARRIED_ON), (InMemorySaver(), CARRIED_ON), (True, CARRIED_ON), (False, STARTED_OVER)],
)
def test_where_each_mode_resumes(the, mode, steps):
    assert trace(paused(the, the.note_builder.compile(checkpointer=mode)), YES, the.thread).paths == steps


@pytest.mark.parametrize(("mode", "last", "spaces"), [(None, 1, 3), (True, 3, 1), (False, 1, 0)])
def test_what_each_mode_remembers(the, mode, last, spaces):
    desk = the.desk_with(the.visit_builder.compile(checkpointer=mode), InMemorySaver())
    assert [desk.invoke(the.request, the.thread)["note"] for _ in range(3)][-1] == f"visit {last}"
    used = {saved.config["configurable"]["checkpoint_ns"] for saved in desk.checkpointer.list(the.thread)}
    assert len(used - {""}) == spaces


def test_the_paused_node_and_its_wrapper_run_again(the, capsys):
    paused(the, the.call_aloud).invoke(YES, the.thread)
    assert [line.split(":")[0].strip() for line in capsys.readouterr().out.splitlines()] == [
        "wrapper",
        "node",
    ] * 2


def test_except_exception_swallows_the_pause(the):
    result = the.desk_with(the.call_carefully, InMemorySaver()).invoke(the.request, the.thread)
    assert result["note"] == "Failed with GraphInterrupt." and "__interrupt__" not in result


def test_a_paused_child_is_read_and_edited_through_its_own_snapshot(the):
    desk = paused(the, the.note_writer)
    outer = desk.get_state(the.thread, subgraphs=True)
    assert "draft" not in outer.values and "draft" in outer.tasks[0].state.values
    desk.update_state(outer.tasks[0].state.config, {"draft": "Edited."})
    run = trace(desk, YES, the.thread)
    assert (run.paths, run.output["note"]) == (CARRIED_ON, "Edited.")


def test_updating_the_parent_restarts_the_child_and_spends_the_answer(the):
    desk = paused(the, the.note_writer)
    desk.update_state(the.thread, {"draft": "Edited."})
    run = trace(desk, YES, the.thread)
    assert run.paths == STARTED_OVER and run.output["note"].startswith("(fake model)")


def test_a_rebuilt_graph_resumes_inside_its_child_from_sqlite(the):
    assert the.resumed.paths == CARRIED_ON


def test_after_a_crash_none_carries_on_and_an_input_starts_again(the):
    assert trace(the.crashed_desk(), None, the.thread).paths == ["write_note", "write_note/publish"]
    assert trace(the.crashed_desk(), the.request, the.thread).paths[0] == "tidy"


def test_an_edit_gives_the_pause_a_new_id(the):
    desk = paused(the, the.note_writer)
    inner = desk.get_state(the.thread, subgraphs=True).tasks[0].state
    desk.update_state(inner.config, {"draft": "Edited."})
    old = inner.interrupts[0].id
    assert desk.invoke(Command(resume={old: "yes"}), the.thread)["__interrupt__"][0].id != old


def test_only_the_task_of_a_subgraph_has_a_state_at_any_depth(the):
    desk = paused(the, the.desk_with(the.note_writer))
    inner = desk.get_state(the.thread, subgraphs=True).tasks[0].state.tasks[0].state
    assert "draft" in inner.values
    assert (inner.tasks[0].name, inner.tasks[0].state) == ("review", None)


def restart_cells():
    """The three cells of "A real restart"."""
    return [cell.source for cell in lesson("persistence").cells if cell.source.startswith("# Cell ")]


def test_a_new_process_resumes_the_order_and_leaves_no_file(tmp_path):
    def process(*cells):
        command = [sys.executable, "-c", "\n".join(cells)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    graph, pause, resume = restart_cells()
    assert process(graph, pause, pause).count("prepare_order runs") == 1
    after_restart, twice, *run_all = process(graph, resume, resume, pause, resume).splitlines()
    assert after_restart.startswith("Prepared in process") and twice.startswith("No order is waiting")
    assert run_all[0] == "prepare_order runs" and "with no restart" in run_all[-1]
    assert not list(tmp_path.iterdir())
