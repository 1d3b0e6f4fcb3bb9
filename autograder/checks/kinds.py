"""Whether an answer, or what a factory returned, is the kind of thing that was asked for."""

import ast
from collections.abc import Callable
from contextlib import suppress
from typing import Any, get_origin

from langgraph.graph import StateGraph
from langgraph.pregel import Pregel

from autograder.checks.objections import NotAttempted, NotYet
from autograder.checks.record import Record
from autograder.graphs.brief import brief
from autograder.graphs.interface import Graph

Function = Callable[..., Any]
NO_BRACKETS = "the brackets are missing: `.compile` names the method, and `.compile()` calls it"


def answer_of_kind(name: str, answer: Any, kind: Any, cell: str = "") -> Any:
    look = Record(f"a look at `{name}`")
    if answer is ... or answer is None:
        unset = f"`{name}` is still `{'...' if answer is ... else None}`"
        if kind is Graph and _discards_a_graph(cell):
            raise thrown_away(look, unset, f"{name} = builder.compile()")
        raise NotAttempted(f"{unset}; it should be what `.compile()` returns" if kind is Graph else unset)
    if kind is Graph:
        return compiled_graph(answer, look, f"`{name}` is")
    kind = get_origin(kind) or kind
    if isinstance(answer, kind):
        return answer
    raise _wrong_type(
        answer, look, f"`{name}` is", "a function" if kind is Callable else f"a `{kind.__name__}`"
    )


def _discards_a_graph(cell: str) -> bool:
    with suppress(SyntaxError, ValueError):
        for statement in ast.parse(cell).body:
            match statement:
                case ast.Expr(ast.Call(ast.Attribute(attr="compile"))):
                    return True
    return False


def thrown_away(run: Record, saw: str, repair: str) -> NotYet:
    likely = f"`.compile()` returns a new graph, which is lost unless you keep it: `{repair}`"
    return NotYet("not-compiled", run=run, expected="a compiled graph", saw=saw, likely=likely)


def compiled_graph(value: Any, run: Record, it_is: str) -> Graph:
    """`value`, if it is a compiled graph. `it_is` begins the sentence that says what it is instead."""
    if isinstance(value, Pregel):
        return value
    if isinstance(value, StateGraph):
        saw = "a `StateGraph`: a builder, which cannot run"
        likely = "`.compile()` is missing, or its result was not kept: it returns a new object"
    elif isinstance(getattr(value, "__self__", None), StateGraph):
        saw = f"the builder's method `{value.__name__}` itself"
        likely = NO_BRACKETS
    else:
        raise _wrong_type(value, run, it_is, "a compiled graph")
    raise NotYet("not-compiled", run=run, expected="a compiled graph", saw=f"{it_is} {saw}", likely=likely)


def _wrong_type(value: Any, run: Record, it_is: str, wanted: str) -> NotYet:
    saw = f"{it_is} a `{type(value).__name__}`: `{brief(value, 60)}`"
    likely = f"something else took its place, such as the result of calling {wanted}"
    return NotYet("wrong-type", run=run, expected=wanted, saw=saw, likely=likely)
