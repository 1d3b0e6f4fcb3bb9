"""A dict that notes which keys are looked up in it, since LangGraph does not say."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import is_
from typing import Any

from langgraph.types import Command, Send


@dataclass(slots=True)
class Reads:
    found: set[Any] = field(default_factory=set)
    missed: dict[Any, None] = field(default_factory=dict)  # an ordered set: by brackets, `get`, `pop` or `in`
    everything: bool = False  # it was copied, iterated or passed on whole

    @property
    def routine(self) -> tuple[str, ...]:
        """Look-ups that may well miss: the test for a pause, and LangGraph's on a dict bound for a reducer."""
        return ("__interrupt__", "type", "__overwrite__") if self.everything else ("__interrupt__",)

    def copy(self) -> "Reads":
        return Reads(set(self.found), dict(self.missed), self.everything)


class _EqualToDict(type):
    """Libraries look a value's class up in tables. This makes them find what they hold for `dict`."""

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is dict

    def __hash__(cls) -> int:
        return hash(dict)


class Watched(dict[Any, Any], metaclass=_EqualToDict):
    """Compares, prints, copies and pickles as the plain dict that it was made from."""

    __slots__ = ("_first", "_original", "_reads")

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return dict

    def __init__(self, values: Any = (), reads: Reads | None = None) -> None:
        super().__init__(values)
        self._reads = reads or Reads()
        self._original = values if type(values) is dict else {}
        self._first = self._original.copy()

    def _note(self, key: Any) -> None:
        if super().__contains__(key):
            self._reads.found.add(key)
        else:
            self._reads.missed[key] = None

    def __getitem__(self, key: Any) -> Any:
        self._note(key)
        return super().__getitem__(key)

    def __contains__(self, key: Any) -> bool:
        self._note(key)
        return super().__contains__(key)

    def get(self, key: Any, default: Any = None, /) -> Any:
        self._note(key)
        return super().get(key, default)

    def pop(self, key: Any, /, *default: Any) -> Any:
        self._note(key)
        return super().pop(key, *default)

    def __iter__(self) -> Iterator[Any]:  # overriding it also routes `dict(d)` and `{**d}` through brackets
        self._reads.everything = True
        return super().__iter__()

    def keys(self) -> Any:
        self._reads.everything = True
        return super().keys()

    def items(self) -> Any:
        self._reads.everything = True
        return super().items()

    def values(self) -> Any:
        self._reads.everything = True
        return super().values()

    def __repr__(self) -> str:
        self._reads.everything = True
        return super().__repr__()

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (list(self.items()),)


# Python and Pydantic name a value's class in their errors, and the node's author knows it as a dict.
Watched.__name__ = Watched.__qualname__ = dict.__name__
Watched.__module__ = dict.__module__


def written_back(watched: Watched) -> dict[Any, Any]:
    """The dict that it stands in for, with the edits made to it."""
    now, first, original = dict(dict.items(watched)), watched._first, watched._original
    for key in first.keys() - now.keys():
        original.pop(key, None)
    original.update({key: value for key, value in now.items() if first.get(key, first) is not value})
    watched._first = now
    return original


def taken_whole(value: Any) -> Any:
    """For a watched dict, the plain one that it stands in for."""
    if type(value) is not Watched:
        return value
    value._reads.everything = True
    return written_back(value)


def unwatched(value: Any, seen: dict[int, Any]) -> Any:
    """`value` with a plain dict for each watched one in it. Lists, dicts and `Send`s are mended in place."""
    if type(value) is Watched:
        value = taken_whole(value)
    if type(value) is tuple:
        items = [unwatched(item, seen) for item in value]
        return value if all(map(is_, items, value)) else tuple(items)
    if id(value) in seen or type(value) not in (list, dict, Send, Command):
        return value
    seen[id(value)] = value  # held, so that no other object gets its id
    if isinstance(value, Send):
        value.arg = unwatched(value.arg, seen)
    elif isinstance(value, Command):
        unwatched([value.goto, value.update], seen)
    else:
        for key, item in list(value.items() if isinstance(value, dict) else enumerate(value)):
            if (plain := unwatched(item, seen)) is not item:
                value[key] = plain
    return value
