"""Comparing users' values and trying their reducers, either of which may raise anything."""

from collections.abc import Callable, Sized
from copy import copy
from typing import Any

from autograder.graphs.brief import same

Reducer = Callable[[Any, Any], Any]


def empty(value: Any) -> bool:
    return value is None or (isinstance(value, str | int | float | list | tuple | set | dict) and not value)


def starts_with(value: Any, start: Any) -> bool:
    return (
        isinstance(value, list | tuple | str)
        and type(start) is type(value)
        and same(value[: len(start)], start)
    )


def reduced(reducer: Reducer, held: Any, written: Any) -> Any:
    """What the reducer makes of copies of the two; `held` if it refuses them."""
    try:
        return reducer(_copy(held), _copy(written))
    except Exception:
        return held


def doubles(reducer: Reducer, value: Any) -> bool:
    """Whether writing back the very value that a key holds changes it."""
    if isinstance(value, list | tuple):  # copies of objects need not be equal, so only lengths are compared
        result = reduced(reducer, value, value)
        return isinstance(result, Sized) and len(result) > len(value)
    return isinstance(value, str | int | float | dict) and not same(reduced(reducer, value, value), value)


def _copy(value: Any) -> Any:
    """New containers, since a reducer may edit them, around the same objects, which may be costly or locked."""
    if isinstance(value, dict):
        copied = copy(value)
        copied.update(
            {key: _copy(inner) for key, inner in value.items() if isinstance(inner, list | dict | set)}
        )
        return copied
    return copy(value) if isinstance(value, list | set) else value
