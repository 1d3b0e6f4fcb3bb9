"""Which way a diagram and its boxes should run, so that it fits a laptop's screen.

Mermaid places the nodes. This only estimates, in pixels, how large each arrangement would come out.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Literal

from autograder.graphs.drawing.labels import edge_label, node_label, node_lines, private_aside, private_note
from autograder.graphs.outline import Node, Outline
from autograder.relations import grouped

Direction = Literal["LR", "TB"]
Size = tuple[float, float]

FONT = 14
PADDING = 6
NODE_GAP = 22
_RANK_GAPS = (40, 34, 28, 22)
_NESTED_RANK_GAP = 25  # what Mermaid adds at each level
_SCREEN = (1000, 500)
# JupyterLab shrinks a wide diagram. Past this width its text is under 12 px, which is worse than scrolling.
_WIDEST = 1120
_LETTER, _LINE = 0.53 * FONT, 1.2 * FONT
_LONG = 7  # ranks


@dataclass(frozen=True)
class Layout:
    directions: tuple[Direction, ...]  # by level; the last holds for all boxes further in
    turns: bool = False  # the second half of a long graph runs back beside the first
    rank_gap: int = _RANK_GAPS[-1]

    def direction(self, level: int) -> Direction:
        return self.directions[min(level, len(self.directions) - 1)]


def choose_layout(outline: Outline) -> Layout:
    """The lowest arrangement that fits, without a turn if possible, or else the nearest; then the roomiest."""

    def misfit(layout: Layout) -> tuple[float, float, bool, float]:
        width, height = size(outline, layout)
        overflow = max(width / _SCREEN[0], height / _SCREEN[1], 1)
        return max(width, _WIDEST), overflow, layout.turns, height

    def roomy(layout: Layout) -> bool:
        width, height = size(outline, layout)
        return width <= 0.9 * _SCREEN[0] and height <= 0.95 * _SCREEN[1]

    ways: tuple[Direction, ...] = ("LR", "TB")
    turning = (False, True) if max(ranks(outline).values()) >= _LONG else (False,)
    levels = min(4, _levels(outline))
    best = min((Layout(way, turns) for turns in turning for way in product(ways, repeat=levels)), key=misfit)
    return next(filter(roomy, (replace(best, rank_gap=gap) for gap in _RANK_GAPS)), best)


def ranks(outline: Outline, turns: bool = False) -> dict[str, int]:
    """How far along each node lies: its longest path from the start, leaving loops out."""
    names = tuple(node.name for node in outline.nodes)
    rank = _ranks(names, tuple((edge.source, edge.target) for edge in outline.edges))
    last = max(rank.values())
    return {name: min(at, last - at + 1) if turns else at for name, at in rank.items()}


def size(outline: Outline, layout: Layout, level: int = 0) -> Size:
    flow = int(layout.direction(level) == "TB")  # the index, in a size, of the way that the graph runs
    rank = ranks(outline, layout.turns and not level)
    rows = grouped((rank[node.name], _node(node, outline, layout, level)) for node in outline.nodes)
    if note := private_note(outline.keys):
        rows[max(rows)].append(_padded(note))
    labels: dict[int, float] = defaultdict(float)
    for edge in outline.edges:
        if label := edge_label(edge):
            gap = (rank[edge.source] + rank[edge.target]) // 2
            labels[gap] = max(labels[gap], _text([f" {label} "])[flow] + PADDING * flow)
    gaps = (len(rows) + (0.5 if level else -1)) * (layout.rank_gap + level * _NESTED_RANK_GAP)
    length = sum(max(box[flow] for box in row) for row in rows.values()) + gaps + sum(labels.values())
    breadth = max(sum(box[1 - flow] + NODE_GAP for box in row) for row in rows.values()) + NODE_GAP * bool(
        level
    )
    if any(abs(rank[edge.source] - rank[edge.target]) > 1 for edge in outline.edges):
        breadth *= (
            1.3 if any(node.child for node in outline.nodes) else 1.1
        )  # an edge pushes what it passes aside
    return (breadth, length) if flow else (length, breadth)


def _node(node: Node, outline: Outline, layout: Layout, level: int) -> Size:
    if not node.child:
        return _padded(node_lines(node, outline.keys))
    width, height = size(node.child, layout, level + 1)
    heading, _ = _padded([f"{node_label(node)} {private_aside(node.child.keys)}"])
    return max(width, heading), height + 2 * PADDING


def _levels(outline: Outline) -> int:
    return 1 + max((_levels(node.child) for node in outline.nodes if node.child), default=0)


@lru_cache(maxsize=256)
def _ranks(names: tuple[str, ...], edges: tuple[tuple[str, str], ...]) -> dict[str, int]:
    onward = grouped(edges)
    rank = dict.fromkeys(_in_flow_order(names, onward), 0)
    done = set()
    for name in rank:
        done.add(name)
        for target in onward[name]:
            if target not in done:
                rank[target] = max(rank[target], rank[name] + 1)
    return rank


def _in_flow_order(names: tuple[str, ...], onward: dict[str, list[str]]) -> list[str]:
    """Reverse depth-first order, in which only the edges that close a loop point backwards."""
    finished, seen = [], set()
    path = [("", iter(names))]
    while path:
        name = next((name for name in path[-1][1] if name not in seen), None)
        if name is None:
            finished.append(path.pop()[0])
        else:
            seen.add(name)
            path.append((name, iter(onward[name])))
    return finished[-2::-1]


def _text(lines: list[str]) -> Size:
    return _LETTER * max(map(len, lines)), _LINE * len(lines)


def _padded(lines: list[str]) -> Size:
    width, height = _text(lines)
    return width + 4 * PADDING, height + 2 * PADDING
