"""An edge from a node to itself, drawn as a trip to a label and back.

Mermaid's own self-loop crosses the node's other edges, and misses a subgraph's box altogether.
"""

from dataclasses import dataclass, replace

from autograder.graphs.outline import Node, Outline


@dataclass(frozen=True)
class Bend(Node):
    """The label at which a self-loop turns round."""

    label: str = ""


def with_bends(outline: Outline) -> Outline:
    nodes = [replace(node, child=with_bends(node.child)) if node.child else node for node in outline.nodes]
    edges = []
    for edge in outline.edges:
        if edge.source != edge.target:
            edges.append(edge)
            continue
        name = f"{edge.source}:again"  # LangGraph allows no colon in a node's name
        nodes.append(Bend(name, label=edge.label or "again", mark="unvisited" if edge.visits == 0 else ""))
        bare = replace(edge, label="", visits=edge.visits and 1)  # the node has the count
        edges += [replace(bare, target=name), replace(bare, source=name)]
    return replace(outline, nodes=tuple(nodes), edges=tuple(edges))
