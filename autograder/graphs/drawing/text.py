"""An outline as ASCII art: the graph, then each subgraph in a frame that says where it is."""

from collections.abc import Iterator

from langchain_core.runnables.graph import Edge as Line
from langchain_core.runnables.graph_ascii import draw_ascii

from autograder.graphs.drawing.labels import edge_label, key_list, node_label, plain_name
from autograder.graphs.drawing.layout import ranks
from autograder.graphs.edges import Edge
from autograder.graphs.outline import Node, Outline
from autograder.relations import grouped, reachable


def text(outline: Outline) -> str:
    return "\n".join([*_graph(outline, ()), *([f"The run raised {outline.error}"] if outline.error else [])])


def _graph(outline: Outline, path: tuple[str, ...]) -> Iterator[str]:
    if outline.edges or not path:
        yield from _art(outline)
    yield from _arrows(outline)
    for node in outline.nodes:
        if node.child:
            yield from _frame(node, node.child, path)


def _frame(node: Node, child: Outline, path: tuple[str, ...]) -> Iterator[str]:
    yield ""
    yield f"+-- {' > '.join([*path, _label(node)])}"
    if keys := child.keys:
        for heading, names in (("in", keys.inputs), ("out", keys.outputs), ("private", keys.private)):
            yield f"| {key_list(heading, names)}"
    yield from (f"| {line}".rstrip() for line in _graph(child, (*path, plain_name(node.name))))
    yield "+--"


def _art(outline: Outline) -> Iterator[str]:
    """Boxes and lines, flowing downwards. Grandalf lays out one connected part at a time."""
    rank = ranks(outline)
    labels = {
        node.name: f"[{_label(node)}]" if node.child or node.closed else _label(node)
        for node in outline.nodes
    }
    lines = {
        frozenset(ends): _downwards(edge, rank)
        for edge in reversed(outline.edges)
        if len(ends := {edge.source, edge.target}) == 2
    }
    for part in _parts(outline):
        inside = [line for line in reversed(lines.values()) if line.source in part]
        art = draw_ascii({name: label for name, label in labels.items() if name in part}, inside)
        yield from (line.rstrip() for line in art.splitlines())


def _downwards(edge: Edge, rank: dict[str, int]) -> Line:
    upper, lower = sorted((edge.source, edge.target), key=rank.__getitem__)
    return Line(upper, lower, conditional=edge.kind != "fixed")


def _arrows(outline: Outline) -> Iterator[str]:
    """The lines have no heads and no words, so the edges that need either are spelt out."""
    rank = ranks(outline)
    for edge in outline.edges:
        if edge.kind != "fixed" or rank[edge.target] <= rank[edge.source]:
            words = ", ".join(filter(None, [edge_label(edge, times="x"), "not taken" * (edge.visits == 0)]))
            arrow = "-->" if edge.kind == "fixed" else "..>"
            yield f"{plain_name(edge.source)} {arrow} {plain_name(edge.target)}{words and f'  ({words})'}"


def _parts(outline: Outline) -> Iterator[set[str]]:
    ends = [(edge.source, edge.target) for edge in outline.edges]
    neighbours = grouped([*ends, *((target, source) for source, target in ends)])
    placed: set[str] = set()
    for node in outline.nodes:
        if node.name not in placed:
            yield (part := set(reachable([node.name], neighbours.__getitem__)))
            placed |= part


def _label(node: Node) -> str:
    return node_label(node, times="x") + (" (not run)" if node.mark == "unvisited" else "")
