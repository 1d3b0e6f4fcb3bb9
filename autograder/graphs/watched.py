"""A dict that notes which keys are looked up in it, since LangGraph does not say."""

from dataclasses import dataclass, field
from functools import wraps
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


def _reads_one_key(method: Any) -> Any:
    """Any arguments are passed on, so that a wrong call fails in the dict's own words."""

    @wraps(method)
    def noted(watched: "Watched", /, *args: Any, **keywords: Any) -> Any:
        if args and dict.__contains__(watched, args[0]):
            watched._reads.found.add(args[0])
        elif args:
            watched._reads.missed[args[0]] = None
        return method(watched, *args, **keywords)

    return noted


def _reads_everything(method: Any) -> Any:
    @wraps(method)
    def noted(watched: "Watched", /, *args: Any, **keywords: Any) -> Any:
        watched._reads.everything = True
        return method(watched, *args, **keywords)

    return noted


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

    __getitem__ = _reads_one_key(dict.__getitem__)
    __contains__ = _reads_one_key(dict.__contains__)
    get = _reads_one_key(dict.get)
    pop = _reads_one_key(dict.pop)

    __iter__ = _reads_everything(dict.__iter__)  # this also routes `dict(d)` and `{**d}` through brackets
    keys = _reads_everything(dict.keys)
    items = _reads_everything(dict.items)
    values = _reads_everything(dict.values)
    __repr__ = _reads_everything(dict.__repr__)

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
