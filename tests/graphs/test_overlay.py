import operator
from typing import Annotated, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import END, START
from langgraph.types import Command, Send, interrupt

from autograder import trace, xray
from tests.graphs.gallery import Research, chain, first_subgraph, idle, line, monolith, parallel, research

THREAD = {"configurable": {"thread_id": "1"}}


class Tally(TypedDict, total=False):
    findings: Annotated[list, operator.add]


def drawn(graph, input=None, config=None):
    diagram = xray(graph, run=trace(graph, input or {"question": "q"}, config))
    assert diagram.svg and diagram.text
    return diagram.outline


def nodes(outline, prefix=""):
    found = {}
    for node in outline.nodes:
        found[prefix + node.name] = node
        if node.child:
            found |= nodes(node.child, f"{prefix}{node.name}/")
    return found


def marked(outline, mark):
    return {path for path, node in nodes(outline).items() if node.mark == mark}


def taken(outline):
    return {(edge.source, edge.target): edge.visits for edge in outline.edges if edge.visits}


def test_branches_not_taken_are_dimmed():
    outline = drawn(monolith())
    assert marked(outline, "unvisited") == {"small_talk", "rewrite_query", "revise"}
    assert ("classify", "plan") in taken(outline)
    assert ("classify", "small_talk") not in taken(outline)


def test_a_loop_is_counted():
    builder = line(("try", lambda state: {"findings": [1]}), "judge", state=Tally, close=False)
    builder.add_conditional_edges(
        "judge", lambda state: len(state["findings"]) < 3, {True: "try", False: END}
    )
    graph = builder.compile()
    hops = {(START, "try"): 1, ("try", "judge"): 3, ("judge", "try"): 2, ("judge", END): 1}
    assert taken(drawn(graph)) == hops
    assert "try ×3" in xray(graph, run=trace(graph, {})).svg


def test_a_node_that_loops_to_itself_has_one_count():
    builder = line(("try", lambda state: {"findings": [1]}), state=Tally, close=False)
    graph = builder.add_conditional_edges(
        "try", lambda state: "try" if len(state["findings"]) < 3 else END
    ).compile()
    shown = xray(graph, run=trace(graph, {})).mermaid
    assert "try ×3" in shown and shown.count("×") == 1


def test_parallel_branches_are_not_joined_to_each_other():
    outline = drawn(parallel())
    assert set(taken(outline)) == {(edge.source, edge.target) for edge in xray(parallel()).outline.edges}
    assert nodes(outline)["merge"].visits == 1


def test_a_failure_is_marked_at_every_level():
    outline = drawn(chain(("sub", chain("a", ("b", lambda state: 1 / 0))), "after"))
    assert marked(outline, "failed") == {"sub", "sub/b"}
    assert marked(outline, "unvisited") == {f"sub/{END}", "after", END}


def test_a_runaway_graph_shows_where_it_was_stopped():
    graph = line("a", "b", close=False).add_edge("b", "a").compile()
    outline = drawn(graph, config={"recursion_limit": 5})
    assert marked(outline, "stopped") == {"a"}
    assert END not in nodes(outline)


def test_colliding_writes_mark_both_writers_and_reach_no_end():
    builder = line(("a", research())).add_node("b", research()).add_edge(START, "b")
    outline = drawn(builder.compile())
    assert marked(outline, "stopped") == {"a", "b"}
    assert END in marked(outline, "unvisited")


def test_a_pause_and_its_resume():
    child = chain("draft", ("approve", lambda state: {"answer": interrupt("ok?")}))
    graph = line("plan", ("review", child), "send").compile(checkpointer=InMemorySaver())
    assert marked(drawn(graph, config=THREAD), "paused") == {"review", "review/approve"}
    resumed = drawn(graph, Command(resume="yes"), THREAD)
    assert marked(resumed, "resumed") == {"review", "review/approve"}
    assert taken(resumed) == {("review", "send"): 1, ("send", END): 1}


def test_a_breakpoint_marks_the_node_that_waits():
    graph = line("a", "b").compile(checkpointer=InMemorySaver(), interrupt_before=["b"])
    assert marked(drawn(graph, config=THREAD), "paused") == {"b"}


def test_sends_are_counted_and_their_payload_goes_in():
    def payload():
        return {"question": "q"}

    def fan_out(state):
        return [Send("work", payload()) for _ in range(3)]

    builder = line("plan", state=Tally, close=False).add_node("work", research())
    outline = drawn(builder.add_conditional_edges("plan", lambda state: fan_out(state)).compile())
    assert taken(outline)["plan", "work"] == nodes(outline)["work/search"].visits == 3
    assert nodes(outline)["work"].child.keys.private == ("raw_results",)


def test_a_hand_off_leaves_the_box_and_not_by_its_door():
    child = chain(("decide", lambda state: Command(goto=state["question"], graph=Command.PARENT)))
    graph = line(("triage", child), close=False).add_node("billing", idle).add_node("tech", idle).compile()
    outline = drawn(graph, {"question": "billing"})
    assert set(taken(outline)) == {(START, "triage"), ("triage", "billing"), ("billing", END)}
    assert marked(outline, "handed-off") == {"triage/decide"}
    assert marked(outline, "unvisited") == {"tech", f"triage/{END}"}


def test_an_edge_that_nothing_foretold_is_added():
    def jump():
        return Command(goto="c")

    graph = line(("a", lambda state: jump()), "b", "c").compile()
    assert ("a", "c") not in {(edge.source, edge.target) for edge in xray(graph).outline.edges}
    assert taken(drawn(graph))["a", "c"] == 1


def test_a_child_that_only_the_run_reveals_gets_one_box():
    def build_and_run(state):
        return chain("x", state=Research).invoke(chain("x", state=Research).invoke(state))

    graph = chain(("wrap", build_and_run))
    assert "wrap/x" not in nodes(xray(graph).outline)
    assert nodes(drawn(graph))["wrap/x"].visits == 2


def test_a_child_can_be_drawn_with_its_part_of_the_parents_run():
    outline = xray(research(), run=trace(first_subgraph(), {"question": "q"})).outline
    assert marked(outline, "visited") == {START, "search", "process", END}


def test_a_run_of_another_graph_is_refused():
    with pytest.raises(ValueError, match="another graph"):
        xray(chain("a"), run=trace(chain("b"), {}))
    with pytest.raises(TypeError, match=r"result of trace\(graph, input\), not dict"):
        xray(chain("a"), run={"answer": "x"})


def test_a_run_from_before_a_rewiring_is_refused_at_any_depth():
    run = trace(chain(("sub", chain("a", "b", "c"))), {})
    assert "sub/b" in marked(xray(chain(("sub", chain("a", "b", "c"))), run=run).outline, "visited")
    for rewired in (chain(("sub", chain("a", "c", "b"))), chain("a", "c", "b"), chain("sub")):
        with pytest.raises(ValueError, match="rewired"):
            xray(rewired, run=run)


def test_no_arrow_taken_leads_to_a_node_that_never_ran():
    never_joined = (
        line("a", close=False).add_node("b", idle).add_node("join", idle).add_edge(["a", "b"], "join")
    )
    held_back = line("a", "b").compile(checkpointer=InMemorySaver(), interrupt_before=["b"])
    for outline in (
        drawn(never_joined.compile()),
        drawn(held_back, config=THREAD),
        drawn(chain("a", "b"), config={"recursion_limit": 1}),
    ):
        assert set(taken(outline)) == {(START, "a")}


def test_an_empty_fan_out_draws_no_edge_that_does_not_exist():
    builder = line("plan", close=False).add_node("work", idle)
    graph = builder.add_conditional_edges("plan", lambda state: [], ["work"]).compile()
    assert set(taken(drawn(graph))) == {(START, "plan")}


def test_the_way_to_an_error_handler_is_taken():
    builder = line("a", close=False).add_node("b", lambda state: 1 / 0, error_handler=idle).add_edge("a", "b")
    outline = drawn(builder.compile())
    assert [edge.visits for edge in outline.edges if edge.label == "on error"] == [1]


def test_tasks_are_drawn():
    @task
    def double(number):
        return 2 * number

    @entrypoint()
    def flow(number):
        return double(double(number).result()).result()

    assert taken(drawn(flow, 2)) == {(START, "flow"): 1, ("flow", "double (task)"): 2, ("flow", END): 1}


def test_the_runs_error_is_said_in_words():
    graph = chain(("a", lambda state: state['<b> "x": \\ %%{init}%% 🐝']))
    diagram = xray(graph, run=trace(graph, {}))
    for shown in (diagram.mermaid, diagram.svg, diagram.text):
        assert "The run raised KeyError" in shown and "🐝" in shown
    assert "<b>" not in diagram.svg


def test_a_nesting_too_large_to_draw_is_folded_or_refused():
    graph = chain("leaf")
    for _ in range(40):
        graph = chain(("left", graph), ("right", graph))
    diagram = xray(graph, run=trace(graph, {}, {"recursion_limit": 1}))
    assert len(nodes(diagram.outline)) <= 120 and "subgraph" in diagram.svg
    with pytest.raises(ValueError, match="Use depth=7 or less"):
        _ = xray(graph, depth=40).mermaid
