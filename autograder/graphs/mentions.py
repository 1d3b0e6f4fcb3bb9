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
    return mentioned_by(function_of(runnable))


def mentioned_by(function: FunctionType | None) -> list[object]:
    if function is None:
        return []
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
    steps = instructions(function.__code__) if (function := function_of(runnable)) else ()
    return {step.argval for step in steps if step.opname == "LOAD_ATTR"}


def function_of(runnable: Any) -> FunctionType | None:
    return unwrapped(getattr(runnable, "func", None) or getattr(runnable, "afunc", None))


def unwrapped(function: Any) -> FunctionType | None:
    """The plain function behind a method or a decorator."""
    function = inspect.unwrap(getattr(function, "__func__", function))
    return function if inspect.isfunction(function) else None


def instructions(code: CodeType) -> list[dis.Instruction]:
    """Also those of the functions and comprehensions inside it."""
    return [step for inner in with_inner(code) for step in dis.get_instructions(inner)]


def with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_inner(constant)


@lru_cache(maxsize=1024)
def _global_names(code: CodeType) -> list[str]:
    return [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
