"""Values, names and counts as a verdict shows them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from langchain_core.messages import BaseMessage

from autograder.graphs.brief import brief

_WIDTH = 300
_FLEETING = re.compile(r" at 0x[0-9a-fA-F]+|(?<=fake-)[0-9a-f]{32}")  # addresses and ids, new in every run


def show(value: Any) -> str:
    """A value as code: whole if it fits, since what is wrong may be anywhere in it."""
    text = _whole(value, depth=0)
    text = text if len(text) <= _WIDTH else brief(value, _WIDTH)
    return f"`{_FLEETING.sub('', text).replace('`', chr(39))}`"


def _whole(value: Any, depth: int) -> str:
    if depth > 4:
        return "…"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_whole(value[key], depth + 1)}" for key in value) + "}"
    if type(value) in (list, tuple, set, frozenset) and value:
        items = [_whole(item, depth + 1) for item in value]
        if isinstance(value, list):
            return f"[{', '.join(items)}]"
        if isinstance(value, tuple):
            return f"({', '.join(items)}{',' * (len(items) == 1)})"
        return "{" + ", ".join(sorted(items)) + "}"  # a set's own order differs from run to run
    if hasattr(value, "get_graph") and not isinstance(value, type):
        return "<graph>"
    return brief(value, 80 if isinstance(value, BaseMessage) else _WIDTH + 1)


def names(keys: Iterable[Any]) -> str:
    """Keys or node names, with commas between them."""
    return ", ".join(f"`{key}`" for key in keys) or "nothing"


def arrows(steps: Iterable[Any]) -> str:
    shown = [f"`{name}`" for name in steps]
    return " → ".join(shown if len(shown) <= 12 else [*shown[:11], "…"]) or "no step"
