"""A graph's outline: its nodes, edges and subgraphs as plain data, read from its builder."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from langgraph.constants import END, START
from langgraph.pregel import Pregel

from autograder.graphs.edges import Edge, edges_of, sent_words
from autograder.graphs.interface import Graph, interface, mounted
from autograder.graphs.mentions import mentions
from autograder.graphs.runs import GraphRun

Mark = Literal["", "visited", "unvisited", "resumed", "cached", "handed-off", "stopped", "paused", "failed"]


@dataclass(frozen=True)
class Keys:
    """What crosses a subgraph's boundary, and what does not."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    private: tuple[str, ...]

    @classmethod
    def among(cls, keys: Sequence[str], inputs: Collection[str], outputs: Collection[str]) -> "Keys":
        return cls(
            tuple(key for key in keys if key in inputs),
            tuple(key for key in keys if key in outputs),
            tuple(key for key in keys if key not in inputs and key not in outputs),
        )


@dataclass(frozen=True)
class Node:
    name: str
    child: "Outline | None" = None
    wrapped: bool = False  # the child is invoked by the node's function, not mounted
    visits: int = 0
    mark: Mark = ""
    closed: bool = False  # it has a child, which is not drawn


@dataclass(frozen=True)
class Outline:
    """One graph. START and END are among its nodes when an edge touches them."""

    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    keys: Keys | None = None
    runs: tuple[GraphRun, ...] = field(default=(), compare=False)  # those that are drawn on it
    error: str = ""  # what ended the drawn run


def outline(graph: Graph, above: Sequence[Graph] = ()) -> Outline:
    """The outline of `graph`. If it runs inside the graphs `above`, it has the keys of a wrapped child."""
    return _outline(graph, above, {})


def _outline(graph: Graph, above: Sequence[Graph], known: dict[Graph, Outline]) -> Outline:
    """A child that is used in many places is read once, and its outline shared."""
    if graph in known:
        return known[graph]
    edges = edges_of(graph)
    nodes = [_node(graph, name, edges, (*above, graph), known) for name in graph.nodes if name != START]
    own = interface(graph)
    keys = Keys.among(own.keys, own.inputs, own.outputs) if above and own.keys else None
    if keys or any(edge.target == END for edge in edges):
        nodes.append(Node(END))
    known[graph] = Outline((Node(START), *nodes), tuple(edges), keys)
    return known[graph]


def wrapper(name: str, children: Sequence[Node]) -> Node:
    """A node whose function invokes `children`. Several get a box each, inside the node's own."""
    if len(children) < 2:
        return Node(name, children[0].child, wrapped=True) if children else Node(name)
    names = [child.name for child in children]
    boxes = (
        replace(child, name=f"{child.name} {number}" if names.count(child.name) > 1 else child.name)
        for number, child in enumerate(children, 1)
    )
    return Node(name, Outline(tuple(boxes), ()), wrapped=True)


def title(graph: Graph) -> str:
    return "child" if graph.name == "LangGraph" else graph.get_name()


def _wrapped_children(graph: Graph, name: str) -> list[Graph]:
    """The graphs that a node's function refers to now, or else those that LangGraph found on compiling."""
    node = graph.nodes[name]
    named = {id(value): value for value in mentions(node.bound) if isinstance(value, Pregel)}
    return list(named.values()) or [child for child in node.subgraphs if isinstance(child, Pregel)]


def _node(
    graph: Graph, name: str, edges: list[Edge], above: Sequence[Graph], known: dict[Graph, Outline]
) -> Node:
    if child := mounted(graph, name):
        keys = _mounted_keys(child, graph, sent_words(graph, name, edges))
        return Node(name, replace(_outline(child, above, known), keys=keys))
    children = [child for child in _wrapped_children(graph, name) if child not in above]
    return wrapper(name, [Node(title(child), _outline(child, above, known)) for child in children])


def _mounted_keys(child: Graph, parent: Graph, sent: set[str]) -> Keys | None:
    """Only keys that the parent has can cross, except that a `Send` brings keys of its own instead."""
    own, outside = interface(child), set(interface(parent).keys)
    inputs = sent.intersection(own.inputs) or (own.inputs if sent else outside.intersection(own.inputs))
    return Keys.among(own.keys, inputs, outside.intersection(own.outputs)) if own.keys else None
