"""The outline of what LangGraph's own `get_graph()` sees, with nothing added to it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from langchain_core.runnables.graph import Edge as StockEdge
from langchain_core.runnables.graph import Graph as Drawable
from langchain_core.runnables.graph import is_uuid
from langgraph.constants import END, START

from autograder.graphs.edges import Edge, merged
from autograder.graphs.outline import Node, Outline
from autograder.graphs.runs import Path
from autograder.relations import grouped


def stock_outline(drawable: Drawable) -> Outline:
    paths = _paths(drawable)
    members = grouped((path[:level], name) for path in paths.values() for level, name in enumerate(path))
    edges: dict[Path, list[Edge]] = defaultdict(list)
    for whole in drawable.edges:
        for box, edge in _pieces(whole, paths[whole.source], paths[whole.target]):
            members[box] += [edge.source, edge.target]
            edges[box].append(edge)

    def inside(box: Path) -> Outline:
        names = sorted(dict.fromkeys(members[box]), key=lambda name: name != START) or [START]
        nodes = (Node(name, inside((*box, name)) if (*box, name) in members else None) for name in names)
        return Outline(tuple(nodes), tuple(merged(edges[box])))

    return inside(())


def _paths(drawable: Drawable) -> dict[str, Path]:
    """A graph's ids are paths such as `team:search`. A LangChain chain's are random, and its names repeat."""
    paths, seen = {}, Counter[str]()
    for id, node in drawable.nodes.items():
        seen[node.name] += 1
        numbered = node.name if seen[node.name] == 1 else f"{node.name} {seen[node.name]}"
        paths[id] = (numbered,) if is_uuid(id) else tuple(id.split(":"))
    return paths


def _pieces(edge: StockEdge, source: Path, target: Path) -> Iterator[tuple[Path, Edge]]:
    """The edge cut at each boundary that it crosses, every piece with the box that it lies in."""
    differing = (level for level, (a, b) in enumerate(zip(source, target, strict=False)) if a != b)
    top = next(differing, min(len(source), len(target)) - 1)
    label = "" if edge.data is None else str(edge.data)
    yield source[:top], Edge(source[top], target[top], "routed" if edge.conditional else "fixed", label)
    for level in range(top + 1, len(source)):
        if source[level] != END:
            yield source[:level], Edge(source[level], END)
    for level in range(top + 1, len(target)):
        if target[level] != START:
            yield target[:level], Edge(START, target[level])
