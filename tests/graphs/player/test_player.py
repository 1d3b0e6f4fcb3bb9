import re

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, Send, interrupt

from autograder import FakeChatModel, mode, trace
from tests.graphs.test_trace import THREAD, Inner, Outer, child, line, note


def titles(player):
    return [frame["title"] for frame in player.data["frames"]]


def opened(player):
    return player.data["frames"][player.data["opening"]]


def row(frame, key):
    """Each graph's cell for the key, as its lines and its remark."""
    [cells] = [cells for name, *cells in frame["rows"] if name == key]
    return [([text for text, _ in cell["lines"]], cell.get("remark")) for cell in cells]


def test_a_boundary_is_told_as_in_out_and_merge():
    player = trace(line(Outer, sub=child), {"topic": "t", "secret": "s", "log": ["p"]}).play()
    _, into, inner, out, merge, _ = player.data["frames"]
    assert row(into, "secret") == [(["'s'"], None), (["no such key"], "dropped: the child does not take it")]
    assert row(inner, "log") == [(["'p'"], None), (["'p'", "'c'"], "reducer add: 1 held, 1 written → 2")]
    assert row(out, "topic")[1][1] == "← goes back, though unchanged"
    assert row(out, "draft")[1][1] == "dropped: the parent has no place for it"
    assert row(merge, "log")[0] == (["'p'", "'p'", "'c'"], "reducer add: 1 held, 2 written → 3")
    drawn = set(re.findall(r'data-id="(\w+)"', player.data["svg"]))
    for frame in player.data["frames"]:
        assert frame["nodes"] and {*frame["nodes"], *map("_".join, frame["edges"])} <= drawn


def test_parallel_children_stand_side_by_side_and_the_wanted_one_among_them():
    builder = StateGraph(Outer).add_node("work", lambda state: {"log": child.invoke(state)["log"]})
    builder.add_conditional_edges(START, lambda state: [Send("work", {"topic": n}) for n in range(9)])
    run = trace(builder.compile(), {})
    frame = opened(run.play(run.visits("work", "note")[7]))
    assert frame["title"] == "In parallel: `note` runs (3 of 9 shown)"
    assert [lines for lines, _ in row(frame, "topic")] == [["no value"], ["0"], ["1"], ["7"]]


def test_a_pause_and_its_resumption_are_one_story():
    graph = line(Outer, InMemorySaver(), sub=line(Inner, ask=lambda state: {"topic": interrupt("ok?")}))
    trace(graph, {}, THREAD)
    trace(graph, {}, {"configurable": {"thread_id": "another"}})
    assert titles(trace(graph, Command(resume="yes"), THREAD).play())[:7] == [
        "The run starts",
        "Into `sub`",
        "`ask` pauses",
        "The run is paused",
        "The run is resumed with `'yes'`",
        "Back into `sub`",
        "`ask` runs again, from its first line",
    ]
    assert trace(graph, {}, THREAD).earlier is None


def test_the_models_request_and_reply_are_shown():
    model = FakeChatModel("Because.")
    run = trace(line(Inner, ask=lambda state: {"draft": model.invoke("Why?").text}), {})
    request, reply, _ = opened(run.play("ask"))["notes"]
    assert (request.lines, reply.lines) == ([("human", "Why?")], [("", "Because.")])


def test_a_failure_is_shown_where_it_arose():
    run = trace(line(Outer, sub=line(Inner, note=note, boom=lambda state: 1 / 0)), {})
    assert opened(run.play("sub"))["title"] == "`boom` raises an error"
    assert "ZeroDivisionError" in str(opened(run.play(-1))["notes"])


def test_a_run_that_never_began_can_be_played():
    run = trace(line(Outer, InMemorySaver(), note=note), {})
    assert "thread_id" in str(opened(run.play(-1))["notes"]) and run.play()._repr_html_()


def test_a_long_run_stays_small_and_keeps_the_step_asked_for():
    builder = StateGraph(Inner).add_node("note", lambda state: {"log": [len(state["log"])]})
    graph = builder.add_edge(START, "note").add_edge("note", "note").compile()
    run = trace(graph, {}, {"recursion_limit": 600})
    player = run.play(run.steps[300])
    assert row(opened(player), "log")[0][0][-1] == "300"
    assert sum(1 + frame["skipped"] for frame in player.data["frames"]) == player.data["count"] == 602
    assert len(player._repr_html_()) < 70_000


def test_a_step_that_is_not_in_the_run_is_refused():
    run = trace(line(Outer, sub=child), {})
    with pytest.raises(ValueError, match="Its steps: sub, sub/note"):
        run.play("note")
    with pytest.raises(ValueError, match="position from 1"):
        run.play(0)


def test_nothing_is_worked_out_in_grading(monkeypatch):
    monkeypatch.setenv(mode.HEADLESS, "1")
    player = trace(child, {}).play()
    assert (player._repr_html_(), repr(player), player.around("picture")) == (None, "<Player>", "picture")
    assert "data" not in vars(player)


def test_what_a_hand_off_leaves_behind_is_called_lost():
    leaving = line(Inner, note=note, leave=lambda state: Command(graph=Command.PARENT, update={"draft": "x"}))
    frame = opened(trace(line(Inner, sub=leaving), {}).play("sub"))
    assert row(frame, "log")[1] == (["'c'"], "lost: a hand-off carries only its own update")
    assert row(frame, "draft") == [(["'x'"], "written"), (["'d'"], None)]
