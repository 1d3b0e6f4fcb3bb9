"""The part that runs in the student's process: it notes what each test saw, for the grader to judge."""

import builtins
import json
import sys
import warnings
from collections.abc import Callable
from functools import cache
from itertools import islice
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits
from types import CodeType
from typing import Any

globals()["__builtins__"] = dict(vars(builtins))  # the functions below keep these, whatever is replaced

MOST_PARTS = 500  # of one value that are looked at
MOST_PROBES = 50  # in one test
MOST_CHARACTERS = 1500  # of the pairs in one receipt, which travels as an error's message
OFFSETS = (1, 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31)  # no modulus divides two of them
PLAIN = (type(None), bool, str, list, tuple)  # besides numbers and dicts
ARRAYS = ("numpy", "pandas", "polars", "scipy", "sympy", "torch", "xarray")  # their `==` is no yes or no


class Receipt(Exception):
    """An error is the one output that no setting, redirection or flood of a notebook's keeps back."""

    def _render_traceback_(self) -> list[str]:
        return []


class Witness:
    """Tests reach it by `name`. `literals` are their expected values, which their own lines no longer show."""

    def __init__(self, name: str, literals: dict[str, str], check: object = None) -> None:
        self.check, self._literals, self._chance = check, literals, Random(name)
        self._receipts: dict[int, dict[str, Any]] = {}
        self._dumps = json.JSONEncoder(allow_nan=False).encode
        self._cells: set[str] = set()
        self.begin(-1)
        setattr(builtins, name, self)

    def begin(self, test: int) -> None:
        self._seen = self._receipts[test] = {"pairs": []}
        self._cells.add(sys._getframe(1).f_code.co_filename)
        self._probes, self._room = MOST_PROBES, MOST_CHARACTERS

    def end(self, result: Any = None) -> Any:
        self._seen["ended"] = True
        if type(result) in (int, float) and abs(result) < 1e9:
            self._seen["result"] = result
        return result

    def receipt(self, test: int) -> None:
        raise Receipt(self._dumps(self._receipts.get(test, {})))

    def literal(self, key: str) -> Any:
        if sys._getframe(1).f_code.co_filename not in self._cells:  # a copy of a test's line asks
            self._seen["rigged"] = True
        return eval(_compiled(self._literals[key]), {})

    def held(self, claim: Any) -> bool:
        """For an `assert` whose failure must end the test."""
        holds = bool(claim)
        self._seen["held"] = self._seen.get("held", 0) + 1
        if not holds:
            self._seen["rigged"] = True
        return holds

    def same(self, got: Any, expected: Any) -> tuple[Any, Any]:
        """For two values that the test cannot pass unless they are equal."""
        if self._room > 0 and _is_plain(got) and _is_plain(expected):
            text = self._dumps([got, expected])
            self._room -= len(text) + 2
            self._seen["pairs"] += [json.loads(text)] if self._room > 0 else []
        return got, expected

    def pair(self, left: Any, right: Any, got: int, near: bool = False) -> tuple[Any, Any]:
        """Two values about to be compared, of which number `got` comes from the answer."""
        self.probed(*((right, left) if got else (left, right)), near=near)
        return left, right

    def equal(self, left: Any, right: Any) -> Any:
        return left == right

    def gap(self, left: Any, right: Any) -> Any:
        return abs(left - right)

    def closeness(self, is_close: Callable[[float, float], object]) -> object:
        number = round(self._chance.uniform(1, 20), 4)
        if _says(lambda: is_close(number, self._other(number, 1))):
            self._seen["rigged"] = True
        return is_close

    def probed(self, got: Any, expected: Any = None, near: bool = False) -> Any:
        """An object that decides comparisons for itself first meets some wrong values that look right."""
        if self._probes > 0 and any(map(_decides_for_itself, _parts(got))):
            self._probes -= 1
            like = expected if _is_plain(expected) else None
            offsets = self._chance.sample(OFFSETS, self._chance.randint(3, len(OFFSETS)))
            decoys = {repr(decoy): decoy for decoy in (self._other(like, each) for each in offsets)}
            if sum(_accepts(got, decoy, near) for decoy in decoys.values()) > 1:
                self._seen["rigged"] = True
        return got

    def _other(self, value: Any, offset: int) -> Any:
        """Of the same type and shape, and different in one place."""
        chance, sign = self._chance, self._chance.choice((1, -1))
        match value:
            case int() if not isinstance(value, bool):
                return value + sign * offset
            case float():
                return round(value + sign * offset * max(1, abs(value) / 2), 4)
            case str() if places := [at for at, each in enumerate(value) if each.isalnum()]:
                old = value[at := chance.choice(places)]
                kind = digits if old.isdigit() else ascii_uppercase if old.isupper() else ascii_lowercase
                return value[:at] + chance.choice(kind.replace(old, "")) + value[at + 1 :]
            case list() | tuple() if value:
                at = chance.randrange(len(value))
                return type(value)([*value[:at], self._other(value[at], offset), *value[at + 1 :]])
            case dict() if value:
                key = chance.choice(list(value))
                return value | {key: self._other(value[key], offset)}
        return round(chance.uniform(2, 99), 3)


@cache
def _compiled(literal: str) -> CodeType:
    return compile(literal, "<expected>", "eval")


def _parts(value: Any) -> list[Any]:
    parts = [value]
    for part in parts:
        if type(part) in (list, tuple, set, frozenset, dict):
            inside = part.values() if type(part) is dict else part
            parts += islice(inside, MOST_PARTS - len(parts))
    return parts


def _is_plain(value: Any) -> bool:
    """Whether JSON holds it, and two such values that are equal stay so."""
    parts = _parts(value)
    return len(parts) < MOST_PARTS and all(map(_is_plain_part, parts))


def _is_plain_part(part: Any) -> bool:
    if type(part) is dict:
        return all(type(key) is str for key in part)
    return abs(part) < 1e300 if type(part) in (int, float) else type(part) in PLAIN


def _decides_for_itself(value: Any) -> bool:
    kind = type(value)
    home = str(kind.__module__)
    if type(kind) is type and not kind.__flags__ & 1 << 9:  # written in C: a class statement sets this flag
        return False
    is_array = home.partition(".")[0] in ARRAYS
    return not (is_array and getattr(sys.modules.get(home), kind.__name__, None) is kind)


def _accepts(got: Any, decoy: Any, near: bool) -> bool:
    return (
        _says(lambda: got == decoy)
        or _says(lambda: got < decoy and got > decoy)
        or (near and _says(lambda: abs(got - decoy) < 1e-6))
    )


def _says(claim: Callable[[], object]) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            return bool(claim())
        except Exception:
            return False
