"""Relations between things: as a table to look them up in, and followed from one thing to the next."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


def grouped(pairs: Iterable[tuple[K, V]]) -> defaultdict[K, list[V]]:
    """The values for each key, in the order given. Any other key has none."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def reachable(starts: Iterable[K], onward: Callable[[K], Iterable[K]]) -> Iterator[K]:
    """The starts and all that they lead to, each once, the nearest first."""
    queue = list(seen := dict.fromkeys(starts))
    for current in queue:
        yield current
        new = dict.fromkeys(one for one in onward(current) if one not in seen)
        seen |= new
        queue += new
