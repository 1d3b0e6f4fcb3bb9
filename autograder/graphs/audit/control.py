"""Faults in how a child is saved, and in how it ends."""

from collections.abc import Iterable, Iterator
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.base import BaseCheckpointSaver

from autograder.graphs.audit.findings import Finding, guessing, ticked
from autograder.graphs.audit.sites import Crossing, Mount, Visit


def ignored_checkpointer(at: Mount | Crossing, outermost: object) -> Iterator[Finding]:
    """`outermost` is the audited graph's saver. A child that was given that same one does get to use it."""
    saver = at.child.graph.checkpointer
    if (
        not isinstance(saver, BaseCheckpointSaver)
        or saver is outermost
        or saver is at.parent.graph.checkpointer
    ):
        return
    if isinstance(at, Mount) or at.run.nested:
        yield at.finding(
            "ignored-checkpointer",
            f"The child was compiled with its own `{type(saver).__name__}`, which is never used: "
            "a child saves through the outermost graph's checkpointer, or not at all.",
            "Give the saver to the outermost graph. Compile the child without one, "
            "or with `checkpointer=True` if it should remember from one call to the next.",
        )


def unknown_goto(at: Visit) -> Iterator[Finding]:
    names = [name for name in dict.fromkeys(at.step.goto) if name not in at.parent.graph.nodes]
    if not names or not at.parent.nodes:
        return
    nodes = list(at.parent.nodes)
    if any(run.status == "handed-off" for run in at.step.children):
        cause = f"The child hands off to {ticked(names)}, which is no node of the parent"
    else:
        cause = f"This node leads to {ticked(names)}, which is no node of its graph"
    if at.above and set(names) <= at.above.parent.nodes.keys():
        fix = (
            "That node is one level up. Only a node of this graph can go there, with `graph=Command.PARENT`."
        )
    else:
        fix = guessing(names, nodes, f"Name one of {ticked(nodes)}.")
    yield at.finding("unknown-goto", f"{cause}, so nothing runs in its place.", fix)


def unanswered_tool_call(at: Crossing, paused: bool) -> Iterator[Finding]:
    """While the outermost graph is `paused`, it may yet answer a call that a child left to it."""
    run = at.run
    if run.status not in ("done", "handed-off"):
        return
    # A child that hands off never sees the reply that its command carries.
    calls = _pending((run.state if run.status == "done" else at.step.wrote).values())
    if not calls:
        return
    further_in = [value for step in run.steps for inner in step.children for value in inner.state.values()]
    others = _pending([*run.went_in.values(), *further_in])
    runs_tools = any(hasattr(spec.runnable, "tools_by_name") for spec in at.child.nodes.values()) or bool(
        _answered(run.state.values()) - _answered(run.went_in.values())
    )
    # Without tools of its own, a call that stays in the child is only a way to get structured output.
    owed = calls if runs_tools else () if paused else _pending(at.step.wrote.values())
    names = [
        name
        for call, name in calls.items()
        if call in owed and call not in others and not _answered_later(at, call)
    ]
    if names:
        yield at.finding(
            "unanswered-tool-call",
            f"The child ends on a call to {ticked(dict.fromkeys(names))} that no tool message answers. "
            "A model provider refuses such a history.",
            "Run the tools before the child ends: test a loop's cap after the tool node, not before it."
            if run.status == "done"
            else "Put a `ToolMessage` for every call in the hand-off's `update`.",
        )


def _answered_later(at: Visit, call: str) -> bool:
    visit: Visit | None = at
    while visit:
        for step in (visit.step, *visit.later):
            values = [change.after for change in step.changes.values()]
            values += [value for run in step.children for value in run.state.values()]
            if any(call in _answered([value]) and call not in _pending([value]) for value in values):
                return True
        visit = visit.above
    return False


def _messages(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        yield from value if isinstance(value, list) else [value]


def _pending(values: Iterable[Any]) -> dict[str, str]:
    """The tool's name for the id of each call that no later message answers."""
    calls: dict[Any, str] = {}
    for message in _messages(values):
        if isinstance(message, AIMessage):
            calls.update((call["id"], call["name"]) for call in message.tool_calls)
        elif calls:
            calls.pop(_answers(message), None)
    return calls


def _answered(values: Iterable[Any]) -> set[str]:
    return set(filter(None, map(_answers, _messages(values))))


def _answers(message: Any) -> str | None:
    if isinstance(message, dict):
        return dict.get(message, "tool_call_id")
    return message.tool_call_id if isinstance(message, ToolMessage) else None
