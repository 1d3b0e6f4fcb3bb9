"""Values and errors, shortened to fit on a line."""

from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, RemoveMessage

_ITEMS = 4


def brief(value: Any, width: int = 80) -> str:
    """Like `repr`, at most `width` characters. A long list shows its ends and its length."""
    return _cut(_show(value, width, depth=0), width)


def brief_error(error: BaseException, width: int = 200) -> str:
    first_lines = " ".join(str(error).split("\nFor troubleshooting")[0].split())
    return _cut(f"{type(error).__name__}: {first_lines}".removesuffix(": "), width)


def _show(value: Any, width: int, depth: int) -> str:
    if depth > 3 and isinstance(value, list | Mapping):
        return "…"
    if isinstance(value, str):
        return repr(_cut(value, width - 2))
    if isinstance(value, BaseMessage):
        return _message(value, width)
    if isinstance(value, list):
        shown = value if len(value) <= _ITEMS else [value[0], ..., *value[-2:]]
        length = "" if shown is value else f" ({len(value)} items)"
        room = _share(width - len(length), len(shown))
        return f"[{', '.join('…' if v is ... else _show(v, room, depth + 1) for v in shown)}]{length}"
    if isinstance(value, Mapping):
        pairs = list(value.items())[: 2 * _ITEMS]
        room = _share(width, len(pairs))
        more = ", …" if len(pairs) < len(value) else ""
        return "{" + ", ".join(f"{key!r}: {_show(v, room, depth + 1)}" for key, v in pairs) + more + "}"
    try:
        return _cut(" ".join(repr(value).split()), width)
    except Exception:
        return f"<{type(value).__name__}>"


def _message(message: BaseMessage, width: int) -> str:
    if isinstance(message, RemoveMessage):
        return _cut(f"remove {message.id}", width)
    if isinstance(message, AIMessage) and message.tool_calls:
        return _cut("ai calls " + ", ".join(call["name"] for call in message.tool_calls), width)
    return f"{message.type} {_cut(message.text, width - len(message.type) - 3)!r}"


def _share(width: int, parts: int) -> int:
    return max(width // max(parts, 1) - 2, 18)


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: max(width, 2) - 1] + "…"
