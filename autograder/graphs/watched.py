"""A dict that notes which keys are looked up in it, since LangGraph does not say."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass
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


class Watched(dict[Any, Any]):
    """Compares, prints, copies and pickles as the plain dict that it was made from."""

    __slots__ = ("_reads",)

    def __init__(self, values: Any = (), reads: Reads | None = None) -> None:
        super().__init__(values)
        self._reads = reads or Reads()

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
