"""Copies of a run's values, safe from later edits, that take memory only for what changed."""

import dataclasses
from collections.abc import Callable
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar, overload

from langchain_core.messages import BaseMessage
from langgraph.types import Command
from pydantic import BaseModel

from autograder.graphs.brief import same

T = TypeVar("T")

_LONG = 64  # items; shorter containers are copied with those inside them, longer ones one level deep
_LONG_TEXT = 2000
_DEPTH = 4
_REMEMBERED = 4  # values for each key: a parent, its child and their writes take turns
_MUTABLE = frozenset({list, dict, set})
_CONTAINERS = _MUTABLE | {tuple}


class Deferred:
    """A recorded value that is put together each time it is asked for."""

    __slots__ = ("arguments", "build")

    def __init__(self, build: Callable[..., Any], *arguments: Any) -> None:
        self.build, self.arguments = build, arguments


def restored(kept: Any) -> Any:
    return kept.build(*kept.arguments) if type(kept) is Deferred else kept


class Recorded(Generic[T]):
    """A dataclass field that may be set to a `Deferred`, and reads as the value itself."""

    def __init__(self, default: Callable[[], Any] = lambda: None) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, record: None, owner: type) -> Deferred: ...
    @overload
    def __get__(self, record: object, owner: type) -> T: ...
    def __get__(self, record: object, owner: type) -> Any:
        return Deferred(self._default) if record is None else restored(record.__dict__[self._name])

    def __set__(self, record: object, value: T | Deferred) -> None:
        record.__dict__[self._name] = value


def packed(kept: dict[Any, Any]) -> Any:
    """A dict of kept values, as one kept value."""
    return Deferred(_unpacked, kept) if Deferred in map(type, kept.values()) else kept


def _unpacked(kept: dict[Any, Any]) -> dict[Any, Any]:
    return {key: restored(value) for key, value in kept.items()}


class _Growing:
    """The longest form that a value has had. Each earlier form is a start of it."""

    __slots__ = ("longest",)

    def __init__(self, longest: Any) -> None:
        self.longest = longest

    def start(self, length: int) -> Any:
        return _start(self.longest, length)

    def takes(self, value: Any) -> bool:
        """Whether either begins with the other. If so, this now stands for both."""
        longest = self.longest
        if type(value) is not type(longest) or (type(value) is set and len(value) != len(longest)):
            return False
        length = min(len(value), len(longest))
        if not same(_start(value, length), _start(longest, length)):
            return False
        if type(value) is dict and not same(list(islice(value, length)), list(islice(longest, length))):
            return False
        if len(value) > length:
            self.longest = value
        return True


class _Seen(NamedTuple):
    live: Any
    kept: Any
    length: int
    growing: _Growing | None


class Snapshots:
    """Keeps the values of one recording. A value that has not changed is kept as the very same object."""

    def __init__(self) -> None:
        self._recent: dict[Any, tuple[_Seen, ...]] = {}

    def value(self, key: Any, live: Any, suspect: bool = False) -> Any:
        """A long value that is still the same object, and as long, is compared only if it is `suspect`."""
        kind = type(live)
        if kind not in _CONTAINERS and (kind is not str or len(live) < _LONG_TEXT):
            return live
        recent = self._recent.get(key, ())
        for seen in recent:
            if seen.live is live:
                trusted = seen.growing and not suspect
                if seen.length == len(live) and (trusted or same(restored(seen.kept), live)):
                    return seen.kept
                recent = tuple(other for other in recent if other is not seen)
                earlier = (seen, *recent)
                break
        else:
            earlier = recent
        if len(live) <= _LONG:
            fresh = _Seen(live, _copied(live, _DEPTH), len(live), None)
        else:
            copy = live.copy() if kind in _MUTABLE else live
            growing = next(
                (s.growing for s in earlier if s.growing and s.growing.takes(copy)), _Growing(copy)
            )
            fresh = _Seen(live, Deferred(_Growing.start, growing, len(copy)), len(copy), growing)
        self._recent[key] = (fresh, *recent[: _REMEMBERED - 1])
        return fresh.kept

    def state(self, state: Any) -> Any:
        """Any kind of state as a dict, also as the update of a `Command`. Other values stay what they are."""
        if isinstance(state, dict):
            pairs: Any = list(dict.items(state))
        elif isinstance(state, Command):
            bare, update = dataclasses.replace(state, update=None), self.state(state.update)
            return Deferred(lambda: dataclasses.replace(bare, update=restored(update)))
        elif isinstance(state, BaseMessage | type):
            return state
        elif isinstance(state, BaseModel):
            pairs = state
        elif dataclasses.is_dataclass(state):
            pairs = [(key.name, getattr(state, key.name, None)) for key in dataclasses.fields(state)]
        else:
            return self.value(None, state)
        return packed({key: self.value(key, value) for key, value in pairs})


def _start(value: Any, length: int) -> Any:
    if len(value) == length:
        return value
    return dict(islice(value.items(), length)) if type(value) is dict else value[:length]


def _copied(value: Any, depth: int) -> Any:
    """Each container is copied before it is walked, since a parallel step may be editing it."""
    kind = type(value)
    if kind not in _CONTAINERS or not depth or len(value) > _LONG:
        return value
    copy = value if kind is tuple else value.copy()
    if kind is set or _CONTAINERS.isdisjoint(map(type, copy.values() if isinstance(copy, dict) else copy)):
        return copy
    if isinstance(copy, dict):
        return {key: _copied(item, depth - 1) for key, item in copy.items()}
    return kind(_copied(item, depth - 1) for item in copy)
