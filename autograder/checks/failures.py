"""Explain an exception that a learner's code raised."""

import sysconfig
import traceback
from collections import Counter
from pathlib import Path

from langgraph.errors import GraphRecursionError, InvalidUpdateError, ParentCommand
from pydantic import ValidationError

import autograder
from autograder.checks.exercise import NotYet
from autograder.checks.run import Run, names
from autograder.graphs.brief import brief_error
from autograder.graphs.trace import Step
from autograder.model import InvalidHistoryError

_LIBRARIES = (
    "<frozen",
    str(Path(autograder.__file__).parent),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
)


def diagnose(run: Run, error: Exception) -> NotYet:
    """The objection to a run that raised, for where an exercise has nothing more particular to say."""
    steps = run.traces[-1].steps if run.traces else []
    failed = next((step for step in reversed(steps) if step.error is error), None)
    code, likely = _cause(error, failed, steps)
    where = f"`{'/'.join(failed.path)}` raised" if failed else "it raised"
    saw = (
        "it was still running when the check stopped it" if code == "runaway" else f"{where} `{_text(error)}`"
    )
    return NotYet(code, run=run, expected="the run to finish", saw=saw, likely=likely)


def _text(error: Exception) -> str:
    return brief_error(error, 240).replace("`", "'")


def _cause(error: Exception, failed: Step | None, steps: list[Step]) -> tuple[str, str]:
    text = str(error)
    match error:
        case GraphRecursionError():
            busiest = Counter(step.name for step in steps).most_common(1)
            loop = f"the loop through `{busiest[0][0]}`" if busiest else "a loop"
            return "runaway", f"{loop} has no way out, or what it tests never changes"
        case InvalidHistoryError():
            return "invalid-history", "each tool call needs its tool message before the model is called again"
        case InvalidUpdateError() if "Expected dict" in text:
            return "not-an-update", "a node returns a dict of the keys that it changes, not a bare value"
        case InvalidUpdateError():
            return (
                "parallel-write",
                "two nodes in one step wrote a key with no reducer; a subgraph writes every key that it returns",
            )
        case ParentCommand():
            return "no-parent", "`Command.PARENT` was used in a graph that is not inside another"
        case ValidationError():
            return "invalid-state", "a required field is missing, or a value has the wrong type"
        case KeyError() if failed and error.args:
            if any(child.reads and error.args[0] in child.reads.missed for child in failed.children):
                return "missing-key", f"the subgraph does not return `{error.args[0]}`"
            if error.args[0] in failed.reads.missed:
                around = [s for s in steps if s.path[:-1] == failed.path[: len(s.path) - 1]]
                if writer := next((step for step in around if error.args[0] in step.ignored), None):
                    return "missing-key", (
                        f"`{writer.name}` returned `{error.args[0]}`, but the state of the graph around it does "
                        "not list that key, so it was dropped"
                    )
                return "missing-key", (
                    f"`{failed.name}` received only {names(failed.input)}. A key is there once the input or an "
                    "earlier step has written it, and only if the node's schema lists it"
                )
        case TypeError() if "concatenate list" in text and not learner_frames(error):
            return "not-a-list", "a reducer adds each write to a list, so even one item needs its `[...]`"
        case ValueError() if "Invalid input type" in text:
            return "not-a-prompt", "a model takes a string or a list of messages, such as `state['messages']`"
        case NameError():
            return "undefined-name", "a typing slip, or the cell that defines the name has not been run"
        case TypeError() if "No synchronous function" in text:
            return (
                "sync-call",
                "a graph with an async node needs `await graph.ainvoke(...)`, or `async for` over `graph.astream(...)`",
            )
    if learner_frames(error):
        return "raised", "a fault in the line shown below"
    return "raised", "LangGraph could not use what a node or a router returned"


def learner_frames(error: BaseException) -> str:
    """The last few lines of the traceback that the learner wrote. A runaway's would be arbitrary."""
    if isinstance(error, GraphRecursionError):
        return ""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(_LIBRARIES)]
    return "\n".join(f"in {frame.name}, line {frame.lineno}: {frame.line}" for frame in frames[-3:])
