import operator
from typing import Annotated, Literal, TypedDict

import pytest
from langchain_core.tools import tool
from langgraph.func import entrypoint
from langgraph.graph import END, START, MessagesState
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Send

from autograder.graphs.outline import Keys, outline
from tests.graphs.gallery import LESSON_SHAPES, Research, chain, first_subgraph, idle, line, research


def ways_from(graph, source):
    return {edge.target: edge.kind for edge in outline(graph).edges if edge.source == source}


def node(graph, name):
    return next(node for node in outline(graph).nodes if node.name == name)


def fork(router, *path_map):
    builder = line("check", close=False).add_node("good", idle).add_node("bad", idle)
    return builder.add_conditional_edges("check", router, *path_map).compile()


@pytest.mark.parametrize("shape", LESSON_SHAPES)
def test_declared_edges_are_the_ones_langgraph_finds(shape):
    graph = shape()
    theirs = {(edge.source, edge.target, edge.conditional) for edge in graph.get_graph().edges}
    assert {(edge.source, edge.target, edge.kind == "routed") for edge in outline(graph).edges} == theirs


def test_answers_that_share_a_target_share_an_edge():
    graph = fork(idle, {"yes": "good", "maybe": "good", "bad": "bad"})
    labels = {edge.target: edge.label for edge in outline(graph).edges if edge.source == "check"}
    assert labels == {"good": "yes / maybe", "bad": ""}


def test_a_join_has_an_edge_from_each_node_it_waits_for():
    builder = line("a", close=False).add_node("b", idle).add_node("join", idle).add_edge(START, "b")
    graph = builder.add_edge(["a", "b"], "join").compile()
    assert ways_from(graph, "a") == ways_from(graph, "b") == {"join": "fixed"}
    assert ways_from(graph, "join") == {END: "fixed"}


ROUTES = {"y": "good", "n": "bad"}


@pytest.mark.parametrize(
    ("router", "targets"),
    [
        (lambda state: "good" if state else "bad", {"good", "bad"}),
        (lambda state: "good", {"good", "bad"}),
        (lambda state: ROUTES[state["answer"]], {"good", "bad"}),
        (lambda state: "check" if state else END, {"check", "good", "bad", END}),
        (lambda state: state["answer"], {"good", "bad", END}),
    ],
)
def test_a_bare_router_keeps_its_targets_as_possibilities(router, targets):
    assert ways_from(fork(router), "check") == dict.fromkeys(targets, "possible")


def test_commands_are_routed_when_declared_and_possible_when_not():
    def declared(state) -> Command[Literal["b"]]:
        return Command(goto="b")

    for action, kind in [(declared, "routed"), (lambda state: Command(goto="b"), "possible")]:
        assert ways_from(line(("a", action), close=False).add_node("b", idle).compile(), "a") == {"b": kind}


def test_a_hand_off_is_a_possible_edge_from_the_box():
    @tool
    def transfer() -> Command:
        """Hand over."""
        return Command(goto="billing", graph=Command.PARENT)

    for action in [ToolNode([transfer]), lambda state: Command(goto="billing", graph=Command.PARENT)]:
        child = chain(("decide", action), state=MessagesState)
        parent = line(("triage", child), close=False).add_node("billing", idle).compile()
        assert ways_from(parent, "triage") == {"billing": "possible"}


def test_a_key_that_the_parent_lacks_stays_inside_a_mounted_child():
    shared = ("question", "findings")
    assert node(first_subgraph(), "research").child.keys == Keys(shared, shared, ("raw_results",))


class Question(TypedDict):
    question: str


class Findings(TypedDict):
    findings: Annotated[list, operator.add]


def test_schemas_narrow_what_crosses():
    class Inside(Question, Findings):
        answer: str

    child = chain("search", state=Inside, input_schema=Question, output_schema=Findings)
    for action in [child, lambda state: child.invoke(state)]:
        assert node(chain(("sub", action)), "sub").child.keys == Keys(
            ("question",), ("findings",), ("answer",)
        )


def test_a_send_brings_its_own_keys():
    builder = line("plan", state=Findings, close=False).add_node("work", research())
    builder.add_conditional_edges("plan", lambda state: [Send("work", {"question": "q"})], ["work"])
    assert node(builder.compile(), "work").child.keys == Keys(("question",), ("findings",), ("raw_results",))


def test_wrapped_children_are_told_from_mounted_ones():
    child, other = research(), chain("x")
    graph = chain(
        ("mounted", line("a", state=Research).compile(checkpointer=False).with_retry()),
        ("one", lambda state: child.invoke(state)),
        ("two", lambda state: other.invoke(child.invoke(state))),
    )
    assert node(graph, "mounted").child and not node(graph, "mounted").wrapped
    assert node(graph, "one").child and node(graph, "one").wrapped
    assert [box.name for box in node(graph, "two").child.nodes] == ["child 1", "child 2"]


def test_a_wrapper_shows_the_child_that_it_would_run_now():
    child = chain("old")
    graph = chain(("wrap", lambda state: child.invoke(state)))
    child = chain("new")
    assert [inner.name for inner in node(graph, "wrap").child.nodes] == [START, "new", END]


def test_a_graph_that_calls_itself_is_not_opened_for_ever():
    graph = chain(("again", lambda state: graph.invoke(state)))
    assert node(graph, "again").child is None


def test_an_entrypoint_is_a_box_without_keys():
    @entrypoint()
    def work(state):
        return state

    box = node(chain(("sub", work)), "sub").child
    assert ([inner.name for inner in box.nodes], box.keys) == ([START, "work", END], None)
