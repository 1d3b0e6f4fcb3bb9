"""A graph's outline: its nodes, edges and subgraphs as plain data, read from its builder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from langgraph.constants import END, START
from langgraph.pregel import Pregel
from langgraph.types import Command

from autograder.graphs.interface import Graph, interface, mounted
from autograder.graphs.mentions import mentions, names_among

# An edge is always followed, or chosen at run time among declared targets, or a guess where none are declared.
EdgeKind = Literal["fixed", "routed", "possible"]
Mark = Literal["", "visited", "unvisited", "paused", "failed"]


@dataclass(frozen=True)
class Keys:
    """What crosses a subgraph's boundary, and what does not."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    private: tuple[str, ...]


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    kind: EdgeKind = "fixed"
    label: str = ""
    visits: int | None = None  # None unless a run is drawn


@dataclass(frozen=True)
class Node:
    name: str
    child: "Outline | None" = None
    wrapped: bool = False  # the child is invoked by the node's function, not mounted
    visits: int = 0
    mark: Mark = ""


@dataclass(frozen=True)
class Outline:
    """One graph. START and END are among its nodes when an edge touches them."""

    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    keys: Keys | None = None


def outline(graph: Graph, above: Sequence[Graph] = (), parent: Graph | None = None) -> Outline:
    """The outline of `graph`, which runs inside the graphs `above` and is mounted in `parent`."""
    nodes = [_node(graph, name, (*above, graph)) for name in graph.nodes if name != START]
    edges = _edges(graph, [node.name for node in nodes])
    return with_ends(nodes, edges, _keys(graph, parent) if above else None)


def with_ends(nodes: Sequence[Node], edges: Sequence[Edge], keys: Keys | None = None) -> Outline:
    ends = any(edge.target == END for edge in edges) or keys is not None
    return Outline((Node(START), *nodes, *[Node(END)] * ends), tuple(edges), keys)


def wrapper(name: str, children: Sequence[tuple[str, Outline]]) -> Node:
    """A node that invokes the named children. Several get a box each, inside the node's own."""
    if len(children) == 1:
        return Node(name, children[0][1], wrapped=True)
    names = [called for called, _ in children]
    boxes = tuple(
        Node(f"{called} {number}" if names.count(called) > 1 else called, child, wrapped=True)
        for number, (called, child) in enumerate(children, 1)
    )
    return Node(name, Outline(boxes, ()) if boxes else None, wrapped=bool(boxes))


def title(graph: Graph) -> str:
    return "child" if graph.name == "LangGraph" else graph.name


def folded(whole: Outline, depth: int) -> Outline:
    """The outline with subgraphs more than `depth` levels down shown as plain nodes."""
    nodes = (
        replace(node, child=folded(node.child, depth - 1) if node.child and depth else None)
        for node in whole.nodes
    )
    return replace(whole, nodes=tuple(nodes))


def wrapped_children(graph: Graph, name: str) -> list[Graph]:
    """The graphs that a node's function refers to now, or else those that LangGraph found on compiling."""
    node = graph.nodes[name]
    named = {id(value): value for value in mentions(node.bound) if isinstance(value, Pregel)}
    return list(named.values()) or [child for child in node.subgraphs if isinstance(child, Pregel)]


def _node(graph: Graph, name: str, above: Sequence[Graph]) -> Node:
    if child := mounted(graph, name):
        return Node(name, outline(child, above, graph))
    children = [child for child in wrapped_children(graph, name) if child not in above]
    return wrapper(name, [(title(child), outline(child, above)) for child in children])


def _keys(child: Graph, parent: Graph | None) -> Keys | None:
    own = interface(child)
    if not own.keys:
        return None
    outside = own.keys if parent is None else interface(parent).keys
    inputs = tuple(key for key in own.inputs if key in outside)
    outputs = tuple(key for key in own.outputs if key in outside)
    return Keys(inputs, outputs, tuple(key for key in own.keys if key not in inputs + outputs))


def _edges(graph: Graph, names: list[str]) -> list[Edge]:
    builder = getattr(graph, "builder", None)
    if builder is None:  # an @entrypoint
        return [edge for name in names for edge in (Edge(START, name), Edge(name, END))]
    edges = [edge for edge in _declared(builder) if edge.target in (*names, END)]
    edges += _guessed(builder, edges)
    sources, targets = {edge.source for edge in edges}, {edge.target for edge in edges}
    if targets.issuperset(names):  # otherwise a dead end may really lead to the nodes that nothing reaches
        edges += [Edge(name, END) for name in names if name not in sources]
    position = {name: number for number, name in enumerate([START, *names, END])}
    return _merged(sorted(edges, key=lambda edge: (position[edge.source], position[edge.target])))


def _declared(builder: Any) -> Iterator[Edge]:
    for source, target in builder.edges:
        yield Edge(source, target)
    for sources, target in builder.waiting_edges:
        yield from (Edge(source, target) for source in sources)
    for source, branches in builder.branches.items():
        for branch in branches.values():
            for answer, target in (branch.ends or {}).items():
                yield Edge(source, target, "routed", "" if answer == target else str(answer))
    for source, spec in builder.nodes.items():
        for target in spec.ends or ():
            label = spec.ends[target] if isinstance(spec.ends, dict) else ""
            yield Edge(source, target, "routed", "" if label in (None, target) else str(label))
        if spec.error_handler_node:
            yield Edge(source, spec.error_handler_node, "routed", "on error")


def _guessed(builder: Any, declared: list[Edge]) -> list[Edge]:
    """Where routers and commands that declare no targets may lead: the nodes they name, and unreached ones."""
    everywhere = [*builder.nodes, END]
    routers = [
        (source, names_among(mentions(branch.path)).intersection(everywhere))
        for source, branches in builder.branches.items()
        for branch in branches.values()
        if branch.ends is None
    ]
    commands = [
        (source, names_among(values).intersection(everywhere) - {source})
        for source, spec in builder.nodes.items()
        if not spec.ends and any(value is Command for values in [mentions(spec.runnable)] for value in values)
        for values in [mentions(spec.runnable)]
    ]
    reached = {edge.target for edge in declared}.union(*(named for _, named in routers + commands))
    unreached = set(builder.nodes) - reached
    guesses = commands + [
        (source, named | unreached if named else {*(unreached or everywhere), END})
        for source, named in routers
    ]
    return [Edge(source, target, "possible") for source, targets in guesses for target in targets]


def _merged(edges: list[Edge]) -> list[Edge]:
    """One edge for each pair of nodes: the first, which is the most certain, with every label."""
    merged: dict[tuple[str, str], Edge] = {}
    for edge in edges:
        first = merged.setdefault((edge.source, edge.target), edge)
        if first is not edge and first.kind == edge.kind == "routed":
            labels = dict.fromkeys(filter(None, (first.label, edge.label)))
            merged[edge.source, edge.target] = replace(first, label=" / ".join(labels))
    return list(merged.values())
