"""Tool calls that a child leaves without an answer."""

from collections.abc import Iterable, Iterator
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage

from autograder.graphs.audit.findings import Finding
from autograder.graphs.audit.sites import Crossing, Visit
from autograder.model.request import tool_calls_in
from autograder.prose import quoted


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
    # A call that stays in the child harms no history: it is a way to finish, or to get structured output.
    leaves = {} if paused else _pending(at.step.wrote.values())
    owed = {*leaves, *(calls if at.child.remembers else ()), *_cut_off(at)}
    names = [
        name
        for call, name in calls.items()
        if call in owed and call not in others and not _answered_later(at, call)
    ]
    if names:
        yield at.finding(
            "unanswered-tool-call",
            f"The child ends on a call to {quoted(dict.fromkeys(names))} that no tool message answers. "
            "A model provider refuses such a history.",
            "Run the tools before the child ends: test a loop's cap after the tool node, not before it. "
            "If the call only says that the child is done, answer it with a `ToolMessage`."
            if run.status == "done"
            else "Put a `ToolMessage` for every call in the hand-off's `update`.",
        )


def _cut_off(at: Crossing) -> list[str]:
    """The calls in a result that the caller takes, to a tool that the child did run before."""
    run = at.run
    answered = _answered(run.state.values()) - _answered(run.went_in.values())
    ran = {call["name"] for call in tool_calls_in(_messages(run.state.values())) if call["id"] in answered}
    taken = [value for key, value in run.came_back.items() if key not in run.dropped_out]
    return [call for call, name in _pending(taken).items() if name in ran]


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
