"""An edge from a subgraph to itself, drawn as a trip to a label and back.

Mermaid's own self-loop misses a box, and runs over whatever stands next to it.
"""

from dataclasses import dataclass, replace

from autograder.graphs.outline import Node, Outline


@dataclass(frozen=True)
class Bend(Node):
    """The label at which a self-loop turns round."""

    label: str = ""


def with_bends(outline: Outline) -> Outline:
    nodes = [replace(node, child=with_bends(node.child)) if node.child else node for node in outline.nodes]
    boxes = {node.name for node in nodes if node.child}
    edges = []
    for edge in outline.edges:
        if edge.source != edge.target or edge.source not in boxes:
            edges.append(edge)
            continue
        name = f"{edge.source}:again"  # LangGraph allows no colon in a node's name
        nodes.append(Bend(name, label=edge.label or "again", mark="unvisited" if edge.visits == 0 else ""))
        bare = replace(edge, label="", visits=edge.visits and 1)  # the box has the count
        edges += [replace(bare, target=name), replace(bare, source=name)]
    return replace(outline, nodes=tuple(nodes), edges=tuple(edges))
