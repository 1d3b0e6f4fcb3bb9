"""What the code of a graph's nodes could do, also on paths that a run did not take."""

import dis
import inspect
import sysconfig
from collections.abc import Iterable
from functools import lru_cache, partial
from types import CodeType, FunctionType
from typing import Any

from langgraph.types import Command

from autograder.graphs.interface import Graph, branches, interface, mounted, tools_of
from autograder.graphs.mentions import (
    function_of,
    instructions,
    mentioned_by,
    unwrapped,
    with_inner,
    words,
)
from autograder.relations import reachable

_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


def settable_by(runnable: Any) -> set[str]:
    """The strings in its code, but for those that it only ever looks up."""
    if not (function := function_of(runnable)):
        return set()
    looked_up, used = _constants(function.__code__)
    return words(runnable) - (looked_up - used)


def settable_in(graph: Graph) -> set[str]:
    """The output keys that a node at any depth could write."""
    found = {
        key
        for inner in with_mounted(graph)
        for node in inner.nodes.values()
        for key in settable_by(node.bound)
    }
    return found.intersection(interface(graph).outputs)


def with_mounted(graph: Graph) -> list[Graph]:
    """The graph and those mounted in it at any depth, each once, the outer ones first."""
    return list(reachable([graph], lambda outer: filter(None, map(partial(mounted, outer), outer.nodes))))


def functions_in(graph: Graph) -> list[FunctionType]:
    """The functions behind the graph's own nodes and routers."""
    routers = [branch.path for _, branch in branches(graph)]
    return functions_behind([*(node.bound for node in graph.nodes.values()), *routers])


def functions_behind(runnables: Iterable[Any]) -> list[FunctionType]:
    """Their functions and those of their tools, and then the author's helpers that these name."""
    parts = [part for each in runnables for part in (each, *tools_of(each))]
    return list(reachable(filter(None, map(_function, parts)), _helpers))


def _helpers(function: FunctionType) -> list[FunctionType]:
    named = mentioned_by(unwrapped(function)) if is_authors(function.__code__.co_filename) else ()
    return [one for one in named if type(one) is FunctionType and is_authors(one.__code__.co_filename)]


def is_authors(file: str) -> bool:
    """Whether the file is the graph's author's, and not part of Python or of an installed package."""
    return not file.startswith(_INSTALLED)


def hands_off(function: FunctionType) -> bool:
    """Whether it names `Command.PARENT`, or a command that was built with it."""
    return any("PARENT" in code.co_names for code in with_inner(function.__code__)) or any(
        value is Command.PARENT or (type(value) is Command and value.graph)
        for value in mentioned_by(unwrapped(function))
    )


def looked_up_by(function: FunctionType) -> set[str]:
    """The names that it reads from something, as a key or as an attribute."""
    return {name for code in with_inner(function.__code__) for name in (*_constants(code)[0], *code.co_names)}


def lines_naming(function: FunctionType, names: Iterable[str]) -> list[int]:
    """The lines on which it has one of the names as a string or as an attribute."""
    wanted = set(names)
    return sorted(
        step.positions.lineno
        for step in instructions(function.__code__)
        if step.opname in ("LOAD_CONST", "LOAD_ATTR", "LOAD_METHOD")
        and step.positions
        and step.positions.lineno
        if wanted.intersection(step.argval if isinstance(step.argval, tuple) else [step.argval])
    )


def _function(part: Any) -> FunctionType | None:
    function: Any = next(
        filter(None, (getattr(part, name, None) for name in ("func", "afunc", "coroutine"))), None
    )
    while isinstance(function, partial):
        function = function.func
    if function is not None and not inspect.isroutine(function):
        function = function.__call__
    return unwrapped(function)


@lru_cache(maxsize=1024)
def _constants(code: CodeType) -> tuple[set[str], set[str]]:
    """The constants that appear as `x["key"]` or `x.get("key")`, and those that appear in another way."""
    steps = list(dis.get_instructions(code))
    looked_up: set[str] = set()
    used: set[str] = set()
    for before, step, after in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname != "LOAD_CONST":
            continue
        if before.argval == "get" or after.opname == "BINARY_SUBSCR" or after.argrepr == "[]":
            looked_up.add(step.argval)
        else:
            used.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    return looked_up, used
