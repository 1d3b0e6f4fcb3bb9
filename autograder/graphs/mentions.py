"""What a node's or a router's code mentions: the only clue to what its graph does not declare."""

import dis
import inspect
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType
from typing import Any


def mentions(runnable: Any) -> list[object]:
    """The constants, globals and closure values that the function behind `runnable` refers to."""
    function = inspect.unwrap(getattr(runnable, "func", None) or getattr(runnable, "afunc", None) or runnable)
    function = getattr(function, "__func__", function)
    if not inspect.isfunction(function):
        return []
    found = list(_in_code(function.__code__, function.__globals__))
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            found.append(cell.cell_contents)
    return found


def names_among(values: list[object]) -> set[str]:
    """The strings in `values`, and in the small tables that routers look their answer up in."""
    names = set()
    for value in values:
        items = value.values() if isinstance(value, dict) else value
        if isinstance(value, str):
            names.add(value)
        elif isinstance(value, dict | list | tuple | set | frozenset):
            names.update(item for item in items if isinstance(item, str))  # type: ignore[attr-defined]
    return names


def _in_code(code: CodeType, namespace: dict[str, object]) -> Iterator[object]:
    for instruction in dis.get_instructions(code):
        if isinstance(instruction.argval, CodeType):
            yield from _in_code(instruction.argval, namespace)
        elif instruction.opcode in dis.hasconst:
            yield instruction.argval
        elif instruction.opname == "LOAD_GLOBAL" and instruction.argval in namespace:
            yield namespace[instruction.argval]
