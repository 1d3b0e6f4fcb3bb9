"""An outline as ASCII art: the graph, then each subgraph under a heading that says where it is."""

from collections.abc import Iterator

from langchain_core.runnables.graph import Edge as Line
from langchain_core.runnables.graph_ascii import draw_ascii

from autograder.graphs.drawing.labels import node_label
from autograder.graphs.outline import Outline


def text(outline: Outline) -> str:
    return "\n\n".join(_sections(outline))


def _sections(outline: Outline) -> Iterator[str]:
    lines = [Line(edge.source, edge.target) for edge in outline.edges if edge.source != edge.target]
    yield draw_ascii({node.name: node_label(node) for node in outline.nodes}, lines)
    for node in outline.nodes:
        if node.child:
            yield node_label(node)
            yield from _sections(node.child)
