"""An outline as Mermaid text."""

import re

from autograder.graphs.drawing.labels import edge_label, node_label, node_lines, private_lines
from autograder.graphs.outline import Outline


def mermaid(outline: Outline) -> str:
    return "\n".join(["flowchart TB", *_body(outline, "n")])


def _body(outline: Outline, prefix: str) -> list[str]:
    ids = {node.name: f"{prefix}_{number}" for number, node in enumerate(outline.nodes)}
    lines = []
    for node in outline.nodes:
        if node.child:
            lines += [f"subgraph {ids[node.name]}[{_quoted([node_label(node)])}]", "direction LR"]
            lines += [*_body(node.child, ids[node.name]), "end"]
        else:
            lines.append(f"{ids[node.name]}[{_quoted(node_lines(node, outline.keys))}]")
    if private := private_lines(outline.keys):
        lines.append(f"{prefix}_private[{_quoted(private)}]")
    for edge in outline.edges:
        label = f"|{_quoted([edge_label(edge)])}|" if edge_label(edge) else ""
        lines.append(
            f"{ids[edge.source]} {'-->' if edge.kind == 'fixed' else '-.->'}{label} {ids[edge.target]}"
        )
    return lines


def _quoted(lines: list[str]) -> str:
    return '"' + "<br>".join(re.sub(r"[^\w ,]", lambda m: f"#{ord(m[0])};", line) for line in lines) + '"'
