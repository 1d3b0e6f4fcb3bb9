"""A graph's edges: those that its builder declares, and honest guesses where it declares none."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from langgraph.constants import END, START
from langgraph.types import Send

from autograder.graphs.interface import Graph, branches, builder_of, mounted, tools_of
from autograder.graphs.mentions import mentions, words

# Always followed; chosen at run time among declared targets; or a guess, where no targets are declared.
EdgeKind = Literal["fixed", "routed", "possible"]


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    kind: EdgeKind = "fixed"
    label: str = ""
    visits: int | None = None  # None unless a run is drawn


def edges_of(graph: Graph) -> list[Edge]:
    """At most one edge for each pair of nodes, in the order in which the nodes were added."""
    names = [name for name in graph.nodes if name != START]
    if (builder := builder_of(graph)) is None:  # an @entrypoint
        return [edge for name in names for edge in (Edge(START, name), Edge(name, END))]
    position = {name: number for number, name in enumerate([START, *names, END])}
    edges = [
        edge for edge in _declared(graph, builder) if edge.source in position and edge.target in position
    ]
    edges += _guessed(graph, builder, edges)
    edges += _dead_ends(builder, edges)
    return merged(sorted(edges, key=lambda edge: (position[edge.source], position[edge.target])))


def merged(edges: list[Edge]) -> list[Edge]:
    """One edge for each pair of nodes: the first, which is the most certain, with every label."""
    by_ends: dict[tuple[str, str], Edge] = {}
    for edge in edges:
        first = by_ends.setdefault((edge.source, edge.target), edge)
        if first.label != edge.label and first.kind == edge.kind == "routed":
            both = f"{first.label or edge.target} / {edge.label or edge.target}"
            by_ends[edge.source, edge.target] = replace(first, label=both)
    return list(by_ends.values())


def sent_words(graph: Graph, target: str, edges: list[Edge]) -> set[str]:
    """The strings in the code that reaches `target` by `Send`, which include the payload's keys."""
    sources = [edge.source for edge in edges if edge.target == target and edge.kind != "fixed"]
    choosers = [branch.path for source, branch in branches(graph) if source in sources]
    choosers += [builder_of(graph).nodes[source].runnable for source in sources if source != START]
    senders = [words(chooser) for chooser in choosers if any(value is Send for value in mentions(chooser))]
    return {word for said in senders if target in said for word in said}


def _declared(graph: Graph, builder: Any) -> Iterator[Edge]:
    for source, target in builder.edges:
        yield Edge(source, target)
    for sources, target in builder.waiting_edges:
        yield from (Edge(source, target) for source in sources)
    for source, branch in branches(graph):
        for answer, target in (branch.ends or {}).items():
            yield Edge(source, target, "routed", "" if answer == target else str(answer))
    for source, spec in builder.nodes.items():
        for target in spec.ends or ():
            label = spec.ends[target] if isinstance(spec.ends, dict) else None
            yield Edge(source, target, "routed", "" if label in (None, target) else str(label))
        if spec.error_handler_node:
            yield Edge(source, spec.error_handler_node, "routed", "on error")


def _guessed(graph: Graph, builder: Any, declared: list[Edge]) -> list[Edge]:
    """A chooser may lead to the nodes that it names and to unreached ones; with neither clue, anywhere."""
    everywhere = {*builder.nodes, END}
    choosers = [(source, said & everywhere) for source, said in _undeclared_choosers(graph, builder)]
    reached = {edge.target for edge in declared}.union(*(named for _, named in choosers))
    unreached = set(builder.nodes) - reached
    return [
        Edge(source, target, "possible")
        for source, named in choosers
        for target in (named | unreached if named else (unreached or everywhere - {source}) | {END})
    ]


def _undeclared_choosers(graph: Graph, builder: Any) -> Iterator[tuple[str, set[str]]]:
    """Each router, command and hand-off that declares no targets: its node, and the strings in its code."""
    yield from ((source, words(branch.path)) for source, branch in branches(graph) if branch.ends is None)
    for source, spec in builder.nodes.items():
        if spec.ends:
            continue
        if child := mounted(graph, source):
            if named := _hand_offs(child):
                yield source, named
        elif "goto" in (said := words(spec.runnable)) and not _hands_off(said):
            yield source, said


def _hand_offs(child: Graph) -> set[str]:
    """The strings in those of the child's nodes and tools that send a command to its parent."""
    parts = [node.bound for node in child.nodes.values()]
    parts += [tool for part in parts for tool in tools_of(part)]
    return {word for said in map(words, parts) if _hands_off(said) for word in said}


def _hands_off(said: set[str]) -> bool:
    return said >= {"goto", "graph"}  # the keywords of `Command(goto=..., graph=Command.PARENT)`


def _dead_ends(builder: Any, edges: list[Edge]) -> list[Edge]:
    """A node with no way on ends the run. That is unsure if it hands off, or if some node has no way in."""
    sources = {edge.source for edge in edges if edge.label != "on error"}
    all_reached = {edge.target for edge in edges}.issuperset(builder.nodes)
    return [
        Edge(name, END, "fixed" if all_reached and not _hands_off(words(spec.runnable)) else "possible")
        for name, spec in builder.nodes.items()
        if name not in sources
    ]
