"""Explain an exception that a learner's code raised."""

import sysconfig
import traceback
from collections import Counter
from pathlib import Path
from typing import Any

from langgraph.errors import GraphRecursionError, InvalidUpdateError, ParentCommand
from langgraph.graph import StateGraph
from pydantic import ValidationError

import autograder
from autograder.checks.causes import Cause, Miss, Why, objection
from autograder.checks.kinds import NO_BRACKETS
from autograder.checks.objections import NotYet
from autograder.checks.record import Record, alike, misspelt
from autograder.checks.wording import names
from autograder.graphs.brief import brief_error
from autograder.graphs.runs import Step
from autograder.model import InvalidHistoryError

_LIBRARIES = (
    "<frozen",
    str(Path(autograder.__file__).parent),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
)


def diagnose(run: Record, error: Exception, *why: Why) -> NotYet:
    """The objection to a run that raised. An exercise's own causes come before the common ones."""
    steps = run.recorded[-1].steps if run.recorded else []
    failed = next((step for step in reversed(steps) if step.error is error), None)
    saw = (
        f"`{'/'.join(failed.path)}` raised {shown_error(error)}"
        if failed
        else f"it raised {shown_error(error)}"
    )
    if isinstance(error, GraphRecursionError):
        saw = "it was still running when the check stopped it"
    common = _common_cause(run, error, failed, steps)
    return objection(Miss(run, error), why, common, expected="the run to finish", saw=saw, step=failed)


def shown_error(error: BaseException) -> str:
    return f"`{brief_error(error, 240).replace('`', chr(39))}`"


def builder_mistake(error: BaseException) -> str:
    """What to tell someone who used a builder as a graph; empty for any other error."""
    text = str(error)
    if isinstance(error, AttributeError) and isinstance(error.obj, StateGraph):
        if str(error.name).removeprefix("a") in ("invoke", "stream", "batch", "get_graph", "get_state"):
            return f"a builder cannot run; call `.{error.name}` on the graph that its `.compile()` returns"
    elif isinstance(error, TypeError) and "Expected a Runnable" in text and "StateGraph" in text:
        return "`add_node` was given a builder; give it the graph that the builder's `.compile()` returns"
    elif isinstance(error, AttributeError) and getattr(error.obj, "__func__", None) is StateGraph.compile:
        return NO_BRACKETS
    return ""


def _common_cause(run: Record, error: Exception, failed: Step | None, steps: list[Step]) -> Cause:
    text = str(error)
    if mistake := builder_mistake(error):
        return Cause("not-compiled", mistake)
    match error:
        case GraphRecursionError():
            busiest = Counter(step.name for step in steps).most_common(1)
            loop = f"the loop through `{busiest[0][0]}`" if busiest else "a loop"
            return Cause("runaway", f"{loop} has no way out, or what it tests never changes")
        case InvalidHistoryError():
            return Cause(
                "invalid-history", "each tool call needs its tool message before the model is called again"
            )
        case InvalidUpdateError() if "Expected dict" in text:
            return Cause(
                "not-an-update", "a node returns a dict of the keys that it changes, not a bare value"
            )
        case InvalidUpdateError():
            return Cause(
                "parallel-write",
                "two nodes in one step wrote a key with no reducer; a subgraph writes every key that it returns",
            )
        case ParentCommand():
            return Cause("no-parent", "`Command.PARENT` was used in a graph that is not inside another")
        case ValidationError():
            return Cause("invalid-state", "a required field is missing, or a value has the wrong type")
        case KeyError() if error.args and (why := _why_absent(error.args[0], run, failed, steps)):
            return Cause("missing-key", why)
        case TypeError() if "concatenate list" in text and not learner_frames(error):
            return Cause(
                "not-a-list", "a reducer adds each write to a list, so even one item needs its `[...]`"
            )
        case ValueError() if "Invalid input type" in text:
            return Cause(
                "not-a-prompt", "a model takes a string or a list of messages, such as `state['messages']`"
            )
        case NameError():
            return Cause(
                "undefined-name", "a typing slip, or the cell that defines the name has not been run"
            )
        case TypeError() if "No synchronous function" in text:
            return Cause(
                "sync-call",
                "a graph with an async node needs `await graph.ainvoke(...)`, or `async for` over `graph.astream(...)`",
            )
    if frames := _own_frames(error):
        line = f": `{frames[-1].line.replace('`', chr(39))}`" if frames[-1].line else ""
        return Cause("raised", f"a fault in `{frames[-1].name}`, line {frames[-1].lineno}{line}")
    return Cause("raised", "LangGraph could not use what a node or a router returned")


def _why_absent(key: Any, run: Record, failed: Step | None, steps: list[Step]) -> str:
    """Why a look-up of `key` failed; empty if it was in no dict that the check knows of."""
    if failed is None:
        given = [name for argument in run.arguments if isinstance(argument, dict) for name in argument]
        slip = "" if key in given else alike(key, given)
        return slip and f"the argument has no key `{key}`. Did you mean `{slip}`?"
    for child in failed.children:
        if child.reads and key in child.reads.missed:
            slip = alike(key, child.came_back)
            advice = f". Did you mean `{slip}`?" if slip else f", only {names(child.came_back)}"
            return f"the subgraph does not return `{key}`{advice}"
    if key not in failed.reads.missed:
        return ""
    around = [step for step in steps if step.path[:-1] == failed.path[: len(step.path) - 1]]
    if writer := next((step for step in around if key in step.ignored), None):
        return (
            f"`{writer.name}` returned `{key}`, but the state of the graph around it does not list that key, "
            "so it was dropped"
        )
    for step in around:
        if slip := alike(key, step.ignored):
            return misspelt(step, slip, key)
    slip = alike(key, failed.input)
    received = f"only {names(failed.input)}" if failed.input else "no keys"
    return (
        f"`{failed.name}` received {received}. {f'Did you mean `{slip}`? ' if slip else ''}A key is "
        "there once the input or an earlier step has written it, and only if the node's schema lists it"
    )


def _own_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """A runaway's would be arbitrary."""
    frames = [] if isinstance(error, GraphRecursionError) else traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)]


def learner_frames(error: BaseException) -> str:
    """The last few lines of the traceback that the learner wrote."""
    return "\n".join(
        f"in {frame.name}, line {frame.lineno}: {frame.line}" for frame in _own_frames(error)[-3:]
    )
