"""The part that runs in the student's process: it notes what each test saw, for the grader to judge."""

import builtins
import json
import operator
import sys
import warnings
from collections import deque
from collections.abc import Callable, Collection
from functools import cache
from hashlib import sha256
from importlib.machinery import ModuleSpec, PathFinder
from itertools import islice
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits
from types import CodeType
from typing import Any

from autograder.marking.forgery.watch import watch as watch  # so the runner loads both before it forks

globals()["__builtins__"] = dict(vars(builtins))  # the functions below keep these, whatever is replaced

MOST_PARTS = 500  # of one value that are looked at
MOST_PROBES = 50  # in one test
MOST_LOOKS = 100_000  # parts, in one test
MOST_CHARACTERS = 1500  # of the pairs in one receipt, which travels as an error's message
OFFSETS = (1, 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31)  # no modulus divides two of them
PLAIN = (type(None), bool, str, list, tuple)  # besides numbers and dicts
SIMPLE = frozenset({type(None), bool, int, float, complex, str, bytes})
HOLDERS = frozenset({list, tuple, set, frozenset, dict, deque})
ARRAYS = ("numpy", "pandas", "polars", "scipy", "sympy", "torch", "xarray")  # their `==` is no yes or no
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gap": lambda left, right: abs(left - right),
}


class Witness:
    """Tests reach it by `name`. `literals` are their expected values, which their own lines no longer show.

    `lenient` names the instructor's classes, which may equal what they please. `modules` holds, for each of the
    instructor's files with a helper, its digest and its witnessed source.
    """

    def __init__(
        self,
        name: str,
        literals: dict[str, str],
        lenient: Collection[str],
        modules: dict[str, tuple[str, str]],
        check: object = None,
    ) -> None:
        self.check, self._literals, self._chance = check, literals, Random(name)
        self._lenient, self._modules = lenient, modules
        self._receipts: dict[int, dict[str, Any]] = {}
        self._dumps = json.JSONEncoder(allow_nan=False).encode
        self.cells: set[str] = set()
        self.begin(-1)
        setattr(builtins, name, self)
        if modules:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def find_spec(self, name: str, path: Any = None, _: object = None) -> ModuleSpec | None:
        """For `import`, which gets the instructor's module with its helpers witnessed."""
        if name not in self._modules or not (spec := PathFinder.find_spec(name, path)):
            return None
        loader: Any = spec.loader
        digest, source = self._modules[name]
        if spec.origin and sha256(loader.get_data(spec.origin)).hexdigest() == digest:
            loader.get_code = lambda _: compile(source, str(spec.origin), "exec", dont_inherit=True)
        return spec

    def begin(self, test: int) -> None:
        self._seen = self._receipts[test] = {"pairs": []}
        self.cells.add(sys._getframe(1).f_code.co_filename)
        self._probes, self._room, self._looks = MOST_PROBES, MOST_CHARACTERS, MOST_LOOKS

    def end(self, result: Any = None) -> Any:
        self._seen["ended"] = True
        if type(result) in (int, float) and abs(result) < 1e9:
            self._seen["result"] = result
        return result

    def receipt(self, test: int) -> str:
        return self._dumps(self._receipts.get(test, {}))

    def literal(self, key: str) -> Any:
        if sys._getframe(1).f_code.co_filename not in self.cells:  # a copy of a test's line asks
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
        elif self._is_odd(got) or self._is_odd(expected):
            self._agrees(operator.eq, got, expected, True)
        return got, expected

    def pair(self, left: Any, right: Any, got: int | None, how: str = "eq") -> tuple[Any, Any]:
        """Two values about to be compared, of which number `got`, if that is known, comes from the answer."""
        if not _is_simple(left):
            self.probed(left, right, how, is_answer=got == 0)
        if not _is_simple(right):
            self.probed(right, left, how, is_answer=got == 1)
        return left, right

    def compare(self, how: str, left: Any, right: Any) -> Any:
        outcome = COMPARISONS[how](left, right)
        if not (_is_simple(left) and _is_simple(right)) and (self._is_odd(left) or self._is_odd(right)):
            self._agrees(COMPARISONS[how], left, right, outcome)
        return outcome

    def weigh(self, how: str, left: Any, right: Any) -> Any:
        """A comparison in a helper, which may make millions of plain ones."""
        if type(left) is type(right) and _is_simple(left):
            return COMPARISONS[how](left, right)
        return self.compare(how, *self.pair(left, right, None, how))

    def _agrees(self, compare: Callable[[Any, Any], Any], left: Any, right: Any, outcome: Any) -> None:
        """An object that can tell a probe from the test must say the same of the real value in both."""
        gist = repr if type(outcome) is float else bool
        is_clear = (_is_plain(left) or _is_plain(right)) and _says(lambda: [gist(outcome)])
        if is_clear and not _says(lambda: gist(compare(left, right)) == gist(outcome)):
            self._seen["rigged"] = True

    def _is_odd(self, value: Any, is_answer: bool = False) -> bool:
        if self._probes <= 0 or self._looks <= 0:
            return False
        parts = _parts(value)
        self._looks -= len(parts)
        return any(
            is_answer or type(p).__name__ not in self._lenient for p in filter(_decides_for_itself, parts)
        )

    def closeness(self, is_close: Callable[[float, float], object]) -> object:
        number = round(self._chance.uniform(1, 20), 4)
        if _says(lambda: is_close(number, self._other(number, 1))):
            self._seen["rigged"] = True
        return is_close

    def probed(self, got: Any, expected: Any = None, how: str = "eq", is_answer: bool = True) -> Any:
        """An object that decides comparisons for itself first meets some wrong values that look right."""
        if not _is_simple(got) and self._is_odd(got, is_answer):
            self._probes -= 1
            like = expected if _is_plain(expected) else None
            offsets = self._chance.sample(OFFSETS, self._chance.randint(3, len(OFFSETS)))
            decoys = {repr(decoy): decoy for decoy in (self._other(like, each) for each in offsets)}
            if (
                sum(
                    _accepts(got, decoy, "eq" if like is None and how == "ne" else how)
                    for decoy in decoys.values()
                )
                > 1
            ):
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


def _is_simple(value: Any) -> bool:
    return type(type(value)) is type and type(value) in SIMPLE  # a metaclass can pose as `int`


def _parts(value: Any) -> list[Any]:
    parts = [value]
    for part in parts:
        if type(type(part)) is type and type(part) in HOLDERS:
            inside = part.values() if type(part) is dict else part
            parts += islice(inside, MOST_PARTS - len(parts))
        elif type(part).__name__ == "ndarray" and getattr(part, "dtype", None) == "O":
            parts += islice(part.flat, MOST_PARTS - len(parts))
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
    if type(kind) is type and (kind in SIMPLE or kind in HOLDERS):
        return False
    home = str(kind.__module__)
    is_array = home.partition(".")[0] in ARRAYS
    return not (is_array and getattr(sys.modules.get(home), kind.__name__, None) is kind)


def _accepts(got: Any, decoy: Any, how: str) -> bool:
    return (
        _says(lambda: got == decoy)
        or _says(lambda: got < decoy and got > decoy)
        or (how == "ne" and _says(lambda: not got != decoy))  # noqa: SIM202
        or (how == "gap" and _says(lambda: abs(got - decoy) < 1e-6))
    )


def _says(claim: Callable[[], object]) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            return bool(claim())
        except Exception:
            return False
