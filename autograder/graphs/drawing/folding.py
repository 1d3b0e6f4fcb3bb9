"""Closing subgraphs, on request or because there would be too many nodes to draw."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from autograder.graphs.outline import Outline

_MOST_UNASKED = 600  # nodes; with more, levels are closed until a picture can be drawn
_MOST_IN_A_PICTURE = 120
_MOST_ON_REQUEST = 2000


def fitted(whole: Outline, depth: int | None = None) -> Outline:
    """The outline with `depth` levels open or, by default, as many as can be drawn."""
    sizes = []
    for size in _sizes(whole):
        sizes.append(size)
        if size > _MOST_ON_REQUEST or len(sizes) - 1 == depth:
            break
    if depth is None:
        return whole if sizes[-1] <= _MOST_UNASKED else folded(whole, _deepest(sizes, _MOST_IN_A_PICTURE))
    if sizes[-1] > _MOST_ON_REQUEST and len(sizes) > 1:
        raise ValueError(
            f"With depth={depth} this diagram has more than {_MOST_ON_REQUEST:,} nodes. "
            f"Use depth={_deepest(sizes, _MOST_ON_REQUEST)} or less, or draw one of the subgraphs by itself."
        )
    return folded(whole, depth)


def folded(whole: Outline, depth: int) -> Outline:
    """The outline with subgraphs more than `depth` levels down closed."""
    nodes = (
        replace(node, child=folded(node.child, depth - 1) if depth else None, closed=not depth)
        if node.child
        else node
        for node in whole.nodes
    )
    return replace(whole, nodes=tuple(nodes))


def _deepest(sizes: list[int], most: int) -> int:
    return max((depth for depth, size in enumerate(sizes) if size <= most), default=0)


def _sizes(whole: Outline) -> Iterator[int]:
    """The number of nodes with no level open, with one, and so on. A shared outline is walked once a level."""
    level, uses, total = {id(whole): whole}, Counter([id(whole)]), 0
    while level:
        total += sum(len(one.nodes) * uses[key] for key, one in level.items())
        yield total
        inner = [(node.child, uses[key]) for key, one in level.items() for node in one.nodes if node.child]
        level, uses = {id(child): child for child, _ in inner}, Counter()
        for child, count in inner:
            uses[id(child)] += count
