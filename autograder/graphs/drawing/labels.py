"""The words on a diagram, the same in every format."""

import textwrap

from langgraph.constants import END, START

from autograder.graphs.drawing.loops import Bend
from autograder.graphs.edges import Edge
from autograder.graphs.outline import Keys, Mark, Node

_LONGEST_NAME = 80
_LONGEST_ASIDE = 56
_NARROWEST_DOOR = 16
REMARKS: dict[Mark, str] = {  # the worst first
    "failed": "failed",
    "paused": "paused",
    "stopped": "stopped here",
    "handed-off": "handed off",
    "resumed": "resumed",
    "cached": "cached",
}


def plain_name(name: str) -> str:
    """The name on one line, with what cannot be seen spelt out as Python would."""
    if name in (START, END):
        return name.strip("_").upper()
    text = _printable(name).replace("ﬂ°", r"\ufb02°").replace("¶ß", r"\xb6ß")  # Mermaid's own placeholders
    text = text if text.strip() else repr(text)
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 3] + "..."


def error_line(error: str) -> str:
    """Mermaid would take what stands between angle brackets for markup, and leave it out."""
    return "The run raised " + _printable(error).replace("<", "\u2039").replace(">", "\u203a")


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def node_label(node: Node, times: str = "×") -> str:
    remarks = ["wrapped" if node.child and node.wrapped else "", REMARKS.get(node.mark, "")]
    words = [plain_name(node.name), f"{times}{node.visits}" if node.visits > 1 else ""]
    if any(remarks):
        words.append(f"({', '.join(filter(None, remarks))})")
    return " ".join(filter(None, words))


def edge_label(edge: Edge, times: str = "×") -> str:
    words = [plain_name(edge.label)] if edge.label else []
    if edge.kind == "possible" and not edge.visits:
        words.append("?")
    counted = edge.kind != "fixed" and edge.source != edge.target  # for the others, the node's count says it
    if counted and edge.visits and edge.visits > 1:
        words.append(f"{times}{edge.visits}")
    return " ".join(words)


def key_list(heading: str, keys: tuple[str, ...]) -> str:
    return f"{heading}: {', '.join(map(plain_name, keys)) or '(nothing)'}"


def node_lines(node: Node, keys: Keys | None) -> list[str]:
    """A subgraph's START and END are its doors: they list the keys that pass through them."""
    if isinstance(node, Bend):
        return [plain_name(node.label)]
    if node.closed:
        return [node_label(node), "subgraph"]
    if keys and node.name == START:
        return _wrapped(key_list("in", keys.inputs))
    if keys and node.name == END:
        return _wrapped(key_list("out", keys.outputs))
    return [node_label(node)]


def private_aside(keys: Keys | None) -> str:
    """The private keys, if they are few enough to stand beside the box's name."""
    listed = key_list("private", keys.private) if keys and keys.private else ""
    return listed if len(listed) <= _LONGEST_ASIDE else ""


def private_note(keys: Keys | None) -> list[str]:
    """The private keys, if they are so many that they need a note inside the box."""
    return (
        _wrapped(key_list("private", keys.private))
        if keys and keys.private and not private_aside(keys)
        else []
    )


def _wrapped(listed: str) -> list[str]:
    """Lines that make a block about four times as wide as high, the heading beside the first key."""
    columns = max(_NARROWEST_DOOR, round(2.5 * len(listed) ** 0.5))
    lines = textwrap.wrap(
        listed.replace(" ", "\0", 1), columns, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace("\0", " ") for line in lines]
