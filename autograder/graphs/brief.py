"""Values and errors, shortened to fit on a line. What is repeated, or what differs, is the last to go."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, RemoveMessage

_MOST_ITEMS = 12
_MOST_KEYS = 8
_NARROWEST_ITEM = 18
_SEARCHED = 2000  # how far into a list repeats are looked for


def brief(value: Any, width: int = 80, beside: Any = None) -> str:
    """Like `repr`, in at most `width` characters.

    A list that does not fit gives its length, and keeps its ends and a repeated item.
    With `beside`, the place where the two values first differ is kept as well.
    """
    return cut(_show(value, width, beside, depth=0), width)


def brief_error(error: BaseException, width: int = 200) -> str:
    first_lines = " ".join(str(error).split("\nFor troubleshooting")[0].split())
    return cut(f"{type(error).__name__}: {first_lines}".removesuffix(": "), width)


def listed(items: Iterable[Any], most: int, between: str = ", ") -> str:
    """The first few, and an ellipsis if there are more."""
    first = list(map(str, islice(items, most + 1)))
    return between.join(first[:most] + ["…"] * (len(first) > most))


def same(one: Any, other: Any) -> bool:
    """Equality of users' values, which may refuse to be compared."""
    try:
        return one is other or bool(one == other)
    except Exception:
        return False


def changed_keys(pairs: Mapping[Any, Any], before: Mapping[Any, Any]) -> Iterator[Any]:
    """The keys that are new, or that have another value than `before`."""
    return (key for key in pairs if key not in before or not same(pairs[key], before[key]))


def repeats(items: Sequence[Any]) -> dict[int, int]:
    """For each item that repeats an earlier one, its position and that of the first."""
    first: dict[Hashable, int] = {}
    found = ((at, first.setdefault(_content(item), at)) for at, item in enumerate(items[:_SEARCHED]))
    return {at: earlier for at, earlier in found if earlier != at}


def shared_start(items: Sequence[Any], others: Sequence[Any]) -> int:
    """How many items the two begin with alike."""
    shorter = min(len(items), len(others))
    if items is others or same(items[:shorter], others[:shorter]):
        return shorter
    return next((at for at in range(shorter) if not same(items[at], others[at])), shorter)


def _content(item: Any) -> Hashable:
    if isinstance(item, BaseMessage):
        return (
            item.type,
            item.text,
            repr(getattr(item, "tool_calls", None) or getattr(item, "tool_call_id", "")),
        )
    return type(item).__name__, item if isinstance(item, str) else _repr(item)


def _show(value: Any, width: int, beside: Any, depth: int) -> str:
    if depth > 3 and isinstance(value, list | Mapping):
        return "…"
    if isinstance(value, str):
        return _quoted(value, width, beside)
    if isinstance(value, BaseMessage):
        return _message(value, width, beside)
    if isinstance(value, list):
        return _list(value, width, beside if isinstance(beside, list) else None, depth)
    if isinstance(value, Mapping):
        return _mapping(value, width, beside if isinstance(beside, Mapping) else None, depth)
    return cut(" ".join(_repr(value).split()), width)


def _list(items: list[Any], width: int, beside: list[Any] | None, depth: int) -> str:
    if not items:
        return "[]"
    last, repeated = len(items) - 1, repeats(items) if depth < 2 else {}
    differs = shared_start(items, beside) if beside is not None else len(items)
    points = [differs] if differs <= last else []
    points += next(iter(repeated.items()), ())
    others = range(1, last) if len(items) <= _MOST_ITEMS else [last - 1]
    wanted = list(dict.fromkeys([*points, last, 0, *reversed(others)]))
    counted = f" ({len(items)} items{f', {len(repeated)} repeated' if repeated else ''})"

    def line(kept: list[int], room: int) -> str:
        parts = []
        for previous, at in pairwise([-1, *sorted(kept)]):
            rival = (
                beside[at] if beside and at == differs < len(beside) else _lookalike(items, at, kept, room)
            )
            parts += ["…"] * (at > previous + 1) + [_show(items[at], room, rival, depth + 1)]
        parts += ["…"] * (last not in kept)
        return f"[{', '.join(parts)}]{counted if len(kept) < len(items) else ''}"

    if len(wanted) == len(items) and len(whole := line(wanted, width)) <= width:
        return whole
    for count in range(min(len(wanted), max(width // _NARROWEST_ITEM, len(points), 1) + 1), 0, -1):
        kept = sorted(wanted[:count])
        gaps = sum(after > before + 1 for before, after in pairwise([-1, *kept, len(items)]))
        spare = width - 2 * count - 3 * gaps - len(counted) * bool(gaps)
        narrowest = _NARROWEST_ITEM if count > len(points) else 8
        if len(shown := line(kept, max(spare // count, narrowest))) <= width:
            break
    return shown


def _lookalike(items: list[Any], at: int, kept: Iterable[int], room: int) -> Any:
    """Another shown text from which this one could not be told if only their starts were shown."""
    text = items[at]
    if not isinstance(text, str) or len(text) <= room - 2:
        return None
    others = (items[other] for other in kept if isinstance(items[other], str))
    return next((other for other in others if other != text and other.startswith(text[: room - 3])), None)


def _mapping(pairs: Mapping[Any, Any], width: int, beside: Mapping[Any, Any] | None, depth: int) -> str:
    def line(keys: list[Any], room: int) -> str:
        shown = [f"{key!r}: {_show(pairs[key], room, (beside or {}).get(key), depth + 1)}" for key in keys]
        return "{" + ", ".join(shown + ["…"] * (len(keys) < len(pairs))) + "}"

    keys = list(islice(pairs, _MOST_KEYS))
    if len(keys) == len(pairs) and len(whole := line(keys, width)) <= width:
        return whole
    if beside is not None and (first := list(islice(changed_keys(pairs, beside), 1))):
        keys = list(dict.fromkeys(first + keys))[:_MOST_KEYS]
        return line(keys, max(width // min(len(keys), 2) - len(repr(keys[0])) - 6, _NARROWEST_ITEM))
    return line(keys, max(width // max(len(keys), 1) - 2, _NARROWEST_ITEM))


def _message(message: BaseMessage, width: int, beside: Any) -> str:
    if isinstance(message, RemoveMessage):
        return cut(f"remove {message.id}", width)
    if isinstance(message, AIMessage) and message.tool_calls:
        return cut("ai calls " + ", ".join(call["name"] for call in message.tool_calls), width)
    rival = beside.text if isinstance(beside, BaseMessage) else None
    return f"{message.type} {_quoted(message.text, width - len(message.type) - 1, rival)}"


def _quoted(text: str, width: int, beside: Any) -> str:
    room = max(width - 2, 4)
    if len(text) > room and isinstance(beside, str) and text != beside:
        alike = shared_start(text, beside)
        if alike > room * 2 // 3:
            head = room // 4
            text = text[:head] + "…" + text[max(head, min(alike - head, len(text) - room + head + 1)) :]
    return repr(cut(text, room))


def _repr(value: Any) -> str:
    try:
        return repr(value)
    except Exception:
        return f"<{type(value).__name__}>"


def cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: max(width, 2) - 1] + "…"
