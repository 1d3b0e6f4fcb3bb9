"""The words on a diagram, the same in every format."""

import textwrap

from langgraph.constants import END, START

from autograder.graphs.outline import Edge, Keys, Node

_LONGEST_NAME = 60
_KEY_COLUMNS = 22


def printable(name: str) -> str:
    """The name on one line, with what cannot be seen spelt out as Python would."""
    text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in name)
    text = text if text.strip() else repr(text)
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


def node_label(node: Node) -> str:
    words = [{START: "START", END: "END"}.get(node.name) or printable(node.name)]
    if node.child and node.wrapped:
        words.append("(wrapped)")
    if node.visits > 1 and node.name not in (START, END):
        words.append(f"×{node.visits}")
    if node.mark in ("paused", "failed"):
        words.append(f"· {node.mark}")
    return " ".join(words)


def edge_label(edge: Edge) -> str:
    words = [printable(edge.label)] if edge.label else []
    if edge.kind == "possible" and not edge.visits:
        words.append("?")
    if edge.visits and edge.visits > 1 and edge.kind != "fixed":
        words.append(f"×{edge.visits}")
    return " ".join(words)


def key_lines(heading: str, keys: tuple[str, ...], columns: int = _KEY_COLUMNS) -> list[str]:
    listed = ", ".join(map(printable, keys)) or "nothing"
    lines = textwrap.wrap(f"{heading}:\0{listed}", columns, break_long_words=False, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]


def node_lines(node: Node, keys: Keys | None) -> list[str]:
    """A subgraph's START and END are its doors: they list the keys that pass through them."""
    if keys and node.name == START:
        return key_lines("in", keys.inputs)
    if keys and node.name == END:
        return key_lines("out", keys.outputs)
    return [node_label(node)]


def private_lines(keys: Keys | None) -> list[str]:
    return key_lines("private", keys.private) if keys and keys.private else []
