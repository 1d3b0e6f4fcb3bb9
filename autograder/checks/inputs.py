"""Generated inputs, for a criterion's `given`: short lists of plain data, the same on every machine."""

import dataclasses
import itertools
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


def lists_of(items: Iterable[T], *, least: int = 0, most: int | None = None) -> list[list[T]]:
    """Lists with none, one and many of the items; with a repeat, near and far; and in both orders.

    There are six at most, however many items there are. The longest has `most`: by default, each item and a repeat.
    """
    pool = list(items)
    most = len(pool) + 1 if most is None else most
    shapes = [[], [0], [1, 1], [2, 0], [0, 1, 0], [n + 1 for n in range(most)]]
    filled = (shape + list(range(2, 2 + least - len(shape))) for shape in shapes if len(shape) <= most)
    return smallest_first([pool[n % len(pool)] for n in shape] for shape in filled)


def texts_of(
    pieces: Iterable[str], joined_by: str = " ", *, least: int = 0, most: int | None = None
) -> list[str]:
    """`lists_of` the pieces, each joined into one text."""
    return smallest_first(joined_by.join(some) for some in lists_of(pieces, least=least, most=most))


def spellings(text: str) -> list[str]:
    """The text as it is, in other cases, and with white space around it."""
    return smallest_first([text, text.lower(), text.upper(), text.title(), f" {text}\n"])


def around(threshold: float, step: float = 1) -> list[Any]:
    """Just below a threshold, on it, and just above."""
    return [round(threshold + n * step, 9) for n in (-1, 0, 1)]


def mixes_of(kind: Callable[..., T], /, **fields: Iterable[Any]) -> list[T]:
    """`kind(field=value, ...)` just often enough to use each value: as many as the longest field has."""
    values = {name: list(each) for name, each in fields.items()}
    count = max(map(len, values.values()))
    return smallest_first(
        kind(**{name: each[n % len(each)] for name, each in values.items()}) for n in range(count)
    )


def every_mix_of(kind: Callable[..., T], /, **fields: Iterable[Any]) -> list[T]:
    """`kind(field=value, ...)` for every combination of the values."""
    mixes = itertools.product(*fields.values())
    return smallest_first(kind(**dict(zip(fields, mix, strict=True))) for mix in mixes)


class Dice:
    """Choices from a seed. They rest on `random.random` alone, whose numbers Python promises never to change."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed).random

    def number(self, least: int, most: int) -> int:
        return least + int(self._random() * (most - least + 1))

    def one_of(self, items: Sequence[T]) -> T:
        return items[self.number(0, len(items) - 1)]

    def some_of(self, items: Sequence[T], count: int) -> list[T]:
        """Different items, in any order."""
        return sorted(items, key=lambda item: self._random())[:count]


def drawn(make: Callable[[Dice, int], T], sizes: Iterable[int]) -> list[T]:
    """`make(dice, size)` for each of the sizes, for inputs with more structure than a list."""
    return smallest_first(make(Dice(seed), size) for seed, size in enumerate(sizes))


def smallest_first(inputs: Iterable[T]) -> list[T]:
    """Each input once: those with fewer parts first, and among them those with shorter texts and smaller numbers."""
    return sorted({repr(each): each for each in inputs}.values(), key=_size)


def _size(value: Any) -> tuple[int, float]:
    if isinstance(value, str):
        return 1, len(value)
    if isinstance(value, int | float):
        return 1, abs(value)
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping):
        value = list(value.values())
    sizes = list(map(_size, value)) if isinstance(value, list | tuple | set | frozenset) else []
    return 1 + sum(parts for parts, _ in sizes), sum(weight for _, weight in sizes)
