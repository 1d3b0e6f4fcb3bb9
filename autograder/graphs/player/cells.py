"""The table of a moment: a row for each key, and a column for each graph."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from typing import Any

from langchain_core.messages import BaseMessage

from autograder.graphs.brief import brief, changed_keys, repeats, same, shared_start
from autograder.graphs.player.columns import Column
from autograder.graphs.player.notes import WIDTH, said

_MOST_KEYS = 40
_MOST_ITEMS = 8
_SEARCHED = 200  # items at the start of a list, for repeats

Line = tuple[str, str]  # a text, and its CSS classes


def state_table(columns: Sequence[Column]) -> dict[str, Any]:
    keys = dict.fromkeys(
        key for one in columns for key in (*one.run.interface.keys, *one.state, *one.remarks)
    )
    remarked = {key for one in columns for key, remark in one.remarks.items() if remark.tone != "quiet"}
    shown = set(sorted(keys, key=lambda key: key not in remarked)[:_MOST_KEYS])
    return {
        "heads": [_head(column, len(columns) > 1) for column in columns],
        "rows": [[str(key), *(_cell(one, key) for one in columns)] for key in keys if key in shown],
        "more": len(keys) - len(shown),
    }


def _head(column: Column, among_others: bool) -> tuple[str, str]:
    run = column.run
    if run.caller is None:
        return "parent" if among_others else "state", column.aside
    kind = "mounted child" if run.mounted else "wrapped child"
    return " › ".join(run.path), ", ".join(filter(None, [kind, column.aside]))


def _cell(column: Column, key: str) -> dict[str, Any]:
    remark, own = column.remarks.get(key), column.run.interface.keys
    cell: dict[str, Any] = {"tone": remark.tone, "remark": remark.text} if remark else {}
    if key not in column.state:
        foreign = bool(own) and key not in own
        return cell | {"lines": [("no such key", "absent") if foreign else ("no value", "unset")]}
    value = column.state[key]
    before = value if column.before is None else column.before.get(key)
    return cell | {"lines": list(_lines(value, before))}


def _lines(value: Any, before: Any) -> Iterator[Line]:
    if isinstance(value, list) and value:
        earlier = before if isinstance(before, list) else []
        kept = shared_start(value, earlier)
        yield from _items(value, kept)
        grown = kept == len(earlier) and (isinstance(before, list) or before is None)
    elif isinstance(value, Mapping) and value:
        held = before if isinstance(before, Mapping) else {}
        fresh = set() if held is value else set(changed_keys(value, held))
        shown = {
            *islice((key for key in value if key in fresh), _MOST_ITEMS),
            *islice(value, _MOST_ITEMS // 2),
        }
        for key in filter(shown.__contains__, value) if len(value) > _MOST_ITEMS else value:
            yield (
                f"{key!r}: {brief(value[key], WIDTH, held.get(key))}",
                "item new" if key in fresh else "item",
            )
        if len(value) > max(len(shown), _MOST_ITEMS):
            yield f"… {len(value) - len(shown)} more", "unset"
        grown = before is None or (
            held is before and fresh.isdisjoint(held) and all(key in value for key in held)
        )
    else:
        grown = before is None or same(value, before)
        yield brief(value, WIDTH, None if grown else before), "" if same(value, before) else "new"
    if not grown:
        yield brief(before, WIDTH // 2, value), "was"


def _items(items: list[Any], kept: int) -> Iterator[Line]:
    """Of a long list: its ends, where the new items begin, and the first repeat."""
    repeated = repeats(items[:_SEARCHED])
    shown: Iterable[int] = range(len(items))
    if len(items) > _MOST_ITEMS:
        points = {0, min(kept, len(items) - 1), *next(iter(repeated.items()), ())}
        shown = sorted(points.union(range(len(items) - _MOST_ITEMS // 2, len(items))))
    for previous, at in pairwise([-1, *shown]):
        if at > previous + 1:
            yield f"… {at - previous - 1} more", "unset"
        yield _item(items[at]), "item" + " new" * (at >= kept) + " repeat" * (at in repeated)


def _item(item: Any) -> str:
    return f"{item.type}: {said(item)}" if isinstance(item, BaseMessage) else brief(item, WIDTH)
