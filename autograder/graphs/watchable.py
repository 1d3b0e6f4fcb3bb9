"""Which nodes may be handed a `Watched` dict: those that use nothing that could tell it from a plain one."""

import sys
from collections.abc import Iterable
from functools import cache, lru_cache, partial
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, Literal

from langgraph.pregel import Pregel

from autograder.graphs.mentions import instructions, mentioned_by

# These treat every kind of dict alike. Of the standard library, only the few below do not.
_KNOWN = {"autograder", "langchain", "langchain_core", "langchain_openai", "langgraph", "pydantic"}
_EXACTING = {"marshal", "pickle", "_pickle", "pprint"}
_DATA = frozenset({str, int, float, bool, bytes, type(None), CodeType})
_LARGEST_TABLE = 32  # a longer list or dict is taken for data, not for a table of functions
_HOLDERS = (
    "func",
    "afunc",
    "coroutine",
    "bound",
    "steps",
    "tools_by_name",
)  # of code, in LangChain's objects


def watchable(node: Any) -> bool:
    """Follows what the node's code mentions, through its author's own functions, classes and objects."""
    waiting, seen = [node], {}
    while waiting:
        part = waiting.pop()
        if type(part) in _DATA or id(part) in seen:
            continue
        seen[id(part)] = part
        inside = _inside(part)
        if inside is None:
            return False
        waiting += inside
    return True


def _inside(part: Any) -> Iterable[Any] | None:
    """What else `part` may run, or None if it could tell. Only its real class is asked: it may be a proxy."""
    kind = type(part)
    if kind in (list, tuple, dict):
        return () if len(part) > _LARGEST_TABLE else list(part.values() if kind is dict else part)
    if kind is MethodType:
        return part.__func__, part.__self__
    if kind is partial:
        return part.func, part.args, part.keywords
    if kind in (staticmethod, classmethod):
        return (part.__func__,)
    if issubclass(kind, Pregel):  # a child's nodes are judged when they run
        return ()
    named = kind in (FunctionType, BuiltinFunctionType) or issubclass(kind, type)
    origin = _origin(part.__name__ if kind is ModuleType else (part if named else kind).__module__)
    if origin == "unknown":
        return None
    if origin == "known":
        held = {} if named or kind is ModuleType else _attributes(part)
        return [held[name] for name in _HOLDERS if name in held]
    if kind is FunctionType:
        return None if _may_tell(part.__code__) else [*mentioned_by(part), part.__defaults__]
    return [*_attributes(part).values(), *(part.__bases__ if issubclass(kind, type) else [kind])]


def _attributes(part: Any) -> Any:
    try:
        return object.__getattribute__(part, "__dict__").copy()
    except AttributeError:
        return {}


@cache
def _origin(module: str | None) -> Literal["own", "known", "unknown"]:
    package = (module or "").partition(".")[0]
    if package in _EXACTING:
        return "unknown"
    if package in _KNOWN or package in sys.stdlib_module_names:
        return "known"
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return (
        "unknown" if package != "__main__" and ("site-packages" in file or "dist-packages" in file) else "own"
    )


@lru_cache(maxsize=1024)
def _may_tell(code: CodeType) -> bool:
    """Whether it imports something as it runs that could tell, or has the makings of `type(x) is dict`."""
    steps = instructions(code)
    if any(step.opname == "IMPORT_NAME" and _origin(step.argval) != "known" for step in steps):
        return True
    names_type = any(step.opname == "LOAD_GLOBAL" and step.argval == "type" for step in steps)
    return names_type and any(step.opname == "IS_OP" for step in steps)
