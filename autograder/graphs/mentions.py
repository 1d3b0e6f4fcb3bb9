"""What a node's or a router's code mentions: the only clue to what its graph does not declare."""

import dis
import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any


def mentions(runnable: Any) -> list[object]:
    """The constants, globals and closure values that the function behind `runnable` refers to."""
    found = function_of(runnable)
    return mentioned_by(found) if found else []


def mentioned_by(function: FunctionType) -> list[object]:
    found: list[object] = []
    for code in with_inner(function.__code__):
        found += code.co_consts
        found += [function.__globals__.get(name) for name in _global_names(code)]
    return found + enclosed_by(function)


def enclosed_by(function: FunctionType) -> list[object]:
    found = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            found.append(cell.cell_contents)
    return found


def words(runnable: Any) -> set[str]:
    """The strings that it mentions, also as keyword names and in tables that it may look an answer up in."""
    found = set()
    for value in mentions(runnable):
        table = tuple(value.values()) if isinstance(value, dict) else value
        items = table if isinstance(table, list | tuple | set | frozenset) else [table]
        found |= {item for item in items if isinstance(item, str)}
    return found


def attributes(runnable: Any) -> set[str]:
    """The names that it reads after a dot, as it does the keys of a Pydantic or dataclass state."""
    codes = with_inner(function.__code__) if (function := function_of(runnable)) else ()
    return {
        step.argval for code in codes for step in dis.get_instructions(code) if step.opname == "LOAD_ATTR"
    }


def function_of(runnable: Any) -> FunctionType | None:
    function = getattr(runnable, "func", None) or getattr(runnable, "afunc", None)
    function = inspect.unwrap(getattr(function, "__func__", function))  # type: ignore[arg-type]
    return function if inspect.isfunction(function) else None


def with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_inner(constant)


@lru_cache(maxsize=1024)
def _global_names(code: CodeType) -> list[str]:
    return [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
