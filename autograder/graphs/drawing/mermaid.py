"""An outline as Mermaid text.

Ids are made up and names are escaped, so any name is plain text. Edges end at a subgraph's box, as they do
in the graph itself; that also lets Mermaid give each box a direction of its own.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from langgraph.constants import END, START

from autograder.graphs.drawing.labels import (
    edge_label,
    error_line,
    node_label,
    node_lines,
    private_aside,
    private_note,
)
from autograder.graphs.drawing.layout import FONT, NODE_GAP, PADDING, Layout, choose_layout, ranks
from autograder.graphs.drawing.loops import Bend, with_bends
from autograder.graphs.drawing.styles import CLASS_OF_MARK, CLASSES, line_style
from autograder.graphs.edges import Edge
from autograder.graphs.outline import Node, Outline
from autograder.graphs.runs import GraphRun

# Mermaid has no arrow that points against the flow. A double arrow with this style is one.
ONE_HEAD = ",marker-end:none"


def mermaid(outline: Outline) -> str:
    return Chart(outline).text


def _head(outline: Outline, layout: Layout) -> list[str]:
    spacing = {
        "nodeSpacing": NODE_GAP,
        "rankSpacing": layout.rank_gap,
        "padding": PADDING,
        "wrappingWidth": 1200,
        "minNodeWidth": 0,
        "diagramPadding": 6,
        "subGraphTitleMargin": {"top": 4, "bottom": 4},
    }
    font = {"fontSize": f"{FONT}px"}
    config = json.dumps({"look": "classic", "layout": "dagre", "themeVariables": font, "flowchart": spacing})
    title = [f"title: {json.dumps(error_line(outline.error), ensure_ascii=False)}"] if outline.error else []
    return ["---", *title, f"config: {config}", "---", f"flowchart {layout.direction(0)}"]


class Chart:
    """Writes the statements, and gathers the styles that Mermaid wants after them."""

    def __init__(self, outline: Outline) -> None:
        outline = with_bends(outline)
        self._layout = choose_layout(outline)
        self.ids: dict[GraphRun, dict[str, str]] = {}  # for each drawn run, its nodes' ids by name
        self._node_numbers, self._edge_numbers = count(), count()
        self._classes: dict[str, list[str]] = defaultdict(list)
        self._edge_styles: dict[str, list[str]] = defaultdict(list)
        body = _indented([*self._graph(outline, 0), *self._styles()])
        self.text = "\n".join([*_head(outline, self._layout), *body])

    def _graph(self, outline: Outline, level: int) -> Iterator[str]:
        ids = {node.name: self._new_id() for node in outline.nodes}
        self.ids |= dict.fromkeys(outline.runs, ids)
        turns = self._layout.turns and not level
        nodes = outline.nodes if outline.edges else outline.nodes[::-1]  # or the last comes out first
        if first_half := _first_half(outline) if turns and self._layout.direction(0) == "LR" else []:
            self._classes["unseen"].append("firstHalf")
            yield 'subgraph firstHalf[" "]'
            yield from _indented(self._nodes(first_half, ids, outline, level))
            yield "end"
        yield from self._nodes([node for node in nodes if node not in first_half], ids, outline, level)
        if note := private_note(outline.keys):
            yield self._node(self._new_id(), note, "private")
        returning = _returning(outline, turns)
        onward = [edge for edge in outline.edges if edge not in returning]
        onward.sort(key=lambda edge: edge.source == edge.target)  # an early self-loop flips a turned graph
        for edge in [*onward, *(edge for edge in reversed(outline.edges) if edge in returning)]:
            yield self._edge(edge, ids[edge.source], ids[edge.target], edge in returning)

    def _styles(self) -> Iterator[str]:
        for name, ids in self._classes.items():
            yield f"classDef {name} {CLASSES[name]}"
            yield f"class {','.join(ids)} {name}"
        for style, numbers in self._edge_styles.items():
            yield f"linkStyle {','.join(numbers)} {style}"

    def _nodes(self, nodes: list[Node], ids: dict[str, str], outline: Outline, level: int) -> Iterator[str]:
        for node in nodes:
            if node.child:
                yield from self._box(ids[node.name], node, node.child, level + 1)
            elif node.closed:
                yield self._closed_box(ids[node.name], node)
            else:
                yield self._node(ids[node.name], node_lines(node, outline.keys), _class(node, outline))

    def _new_id(self) -> str:
        return f"n{next(self._node_numbers)}"

    def _style_as_box(self, id: str, node: Node) -> None:
        self._classes[f"{CLASS_OF_MARK[node.mark]}Box"].append(id)
        if node.wrapped:
            self._classes["wrapped"].append(id)

    def _closed_box(self, id: str, node: Node) -> str:
        self._style_as_box(id, node)
        self._classes["closed"].append(id)
        name, kind = map(_escaped, node_lines(node, None))
        return f'{id}["<b>{name}</b><br>{kind}"]'

    def _box(self, id: str, node: Node, child: Outline, level: int) -> Iterator[str]:
        self._style_as_box(id, node)
        aside = private_aside(child.keys)
        heading = f"<b>{_escaped(node_label(node))}</b>{aside and ' · '}{_escaped(aside)}"
        yield f'subgraph {id}["{_spaced(heading)}"]'
        yield from _indented([f"direction {self._layout.direction(level)}", *self._graph(child, level)])
        yield "end"

    def _node(self, id: str, lines: list[str], style: str) -> str:
        self._classes[style].append(id)
        return f'{id}["{"<br>".join(map(_escaped, lines))}"]'

    def _edge(self, edge: Edge, source: str, target: str, returning: bool) -> str:
        arrow, style = "-->" if edge.kind == "fixed" else "-.->", line_style(edge)
        if returning:
            source, target, arrow, style = target, source, f"<{arrow}", style + ONE_HEAD
        self._edge_styles[style].append(str(next(self._edge_numbers)))
        label = f'|"{_spaced(_escaped(edge_label(edge)))}"|' if edge_label(edge) else ""
        return f"{source} {arrow}{label} {target}"


def _first_half(outline: Outline) -> list[Node]:
    """The nodes before the turn. Held together in an unseen frame, they tend to come out on top.

    A frame around subgraphs would take their own directions from them.
    """
    if any(node.child for node in outline.nodes):
        return []
    straight, turned = ranks(outline), ranks(outline, turns=True)
    return [node for node in outline.nodes if straight[node.name] == turned[node.name]]


def _returning(outline: Outline, turns: bool) -> set[Edge]:
    """The edges that must point against the flow: those after a turn, and loops among boxes.

    Mermaid finds loops by itself, but starts looking at a box, and so would put the last box first.
    """
    if not turns and not any(node.child for node in outline.nodes):
        return set()
    rank = ranks(outline, turns)
    return {edge for edge in outline.edges if rank[edge.target] < rank[edge.source]}


def _class(node: Node, outline: Outline) -> str:
    if isinstance(node, Bend) and not node.mark:
        return "bend"
    if node.name in (START, END) and node.mark != "unvisited":
        return "door" if outline.keys else "terminal"
    return CLASS_OF_MARK[node.mark]


def _escaped(text: str) -> str:
    """Mermaid reads `direction TB` as a statement even inside quotes, so that space is escaped too."""
    return re.sub(r"[^\w ,()×?]|(?<=direction) ", lambda found: f"#{ord(found[0])};", text)


def _spaced(label: str) -> str:
    return f"#160;{label}#160;"


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]
