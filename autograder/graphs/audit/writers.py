"""The keys that a node's code could write, also on paths that a run did not take."""

import dis
from functools import lru_cache
from types import CodeType
from typing import Any

from autograder.graphs.interface import Graph, interface, mounted
from autograder.graphs.mentions import function_of, words


def settable_by(runnable: Any) -> set[str]:
    """The strings in its code, but for those that it only ever looks up."""
    function = function_of(runnable)
    return words(runnable) - _only_looked_up(function.__code__) if function else set()


def settable_in(graph: Graph) -> set[str]:
    """The output keys that a node at any depth could write."""
    found: set[str] = set()
    seen, ahead = {graph}, [graph]
    while ahead:
        for name, node in (current := ahead.pop()).nodes.items():
            if (child := mounted(current, name)) is None:
                found |= settable_by(node.bound)
            elif child not in seen:
                seen.add(child)
                ahead.append(child)
    return found.intersection(interface(graph).outputs)


@lru_cache(maxsize=1024)
def _only_looked_up(code: CodeType) -> set[str]:
    """The constants that appear as `x["key"]` or `x.get("key")`, and in no other way."""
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
    return looked_up - used
