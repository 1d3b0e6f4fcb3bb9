"""What there is to say about a moment, beside the states."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from langchain_core.messages import BaseMessage

from autograder.graphs.brief import brief, brief_error, cut
from autograder.graphs.runs import ChatCall, GraphRun, Step
from autograder.prose import counted

WIDTH = 600  # characters of one value
_MOST_LINES = 12
_MOST_MESSAGES = 5
_MOST_CALLS = 4


class Note(NamedTuple):
    tone: str  # "", "model", "crossed", "lost", "paused" or "failed"
    heading: str
    lines: Sequence[tuple[str, str]] = ()  # each a label and a text


def entered(run: GraphRun) -> Iterator[Note]:
    caller = run.caller
    if run.resumed:
        if caller and not run.mounted:
            yield Note("", f"The wrapper {caller.name} runs again from its first line.")
        yield Note("", f"{'The child' if caller else 'The graph'} goes on from its checkpoint.")
        return
    if caller and run.mounted and not caller.sent:
        yield Note("crossed", "Of the parent's state, the child takes", _keys(run.went_in))
    else:
        giver = "The input" if not caller else "The Send carries" if run.mounted else "The wrapper passes"
        yield Note("crossed", giver, _values(run.input))
    if run.dropped_in:
        yield Note("lost", "Dropped on the way in", _keys(run.dropped_in))


def ended(run: GraphRun) -> Iterator[Note]:
    if run.error:
        yield Note("failed", "The caller gets an error", [("", brief_error(run.error, WIDTH))])
    elif run.status == "paused":
        asked = [value for step in run.steps if step.status == "paused" for value in step.interrupts]
        lines = [("asks", brief(value, WIDTH)) for value in asked] + [
            ("before", name) for name in run.waiting
        ]
        yield Note("paused", "It waits to be resumed", lines[:_MOST_LINES])
    else:
        heading = "The child returns" if run.caller else "The caller gets"
        yield Note("crossed", heading, _keys(run.came_back) if run.interface.keys else _values(run.output))
        if run.dropped_out:
            yield Note("lost", "Dropped on the way out", _keys(run.dropped_out))


def ran(run: GraphRun, step: Step) -> Iterator[Note]:
    name = f"task {step.name}" if step.called_by else step.name
    if step.sent and not step.children:
        yield Note("crossed", f"{name} is sent", _values(step.input))
    if step.retries:
        attempts = [(f"attempt {at}", brief_error(error)) for at, error in enumerate(step.retries, 1)]
        yield Note("lost", f"{name} is retried", attempts[:_MOST_LINES])
    for call in step.model_calls[:_MOST_CALLS]:
        yield from _model(name, call)
    if (more := len(step.model_calls) - _MOST_CALLS) > 0:
        yield Note("model", f"{name} asks the model {counted(more, 'more time')}.")
    yield _result(run, step, name)
    if step.ignored:
        yield Note("lost", "Dropped, since this graph has no such key", _keys(step.ignored))


def onward(steps: Sequence[Step], noted: int) -> Iterator[Note]:
    if noted < len(steps):
        yield Note("", f"And {len(steps) - noted} more in parallel.")
    if steps[0].after is not None and (
        targets := dict.fromkeys(name for step in steps for name in step.goto)
    ):
        yield Note("", "Next: " + ", ".join(list(targets)[:_MOST_LINES]))


def _result(run: GraphRun, step: Step, name: str) -> Note:
    if step.error:
        return Note("failed", f"{name} raises", [("", brief_error(step.error, WIDTH))])
    if step.status == "paused":
        return Note("paused", f"{name} asks", [("", brief(value, WIDTH)) for value in step.interrupts])
    if step.status == "stopped":
        return Note("lost", f"{name} is stopped before its end.")
    if step.status == "handed-off":
        where = f"{name} hands over to {', '.join(step.destinations) or 'END'} in the parent"
        if step.overruled:
            return Note("lost", f"{where}, in vain: another hand-off came first.")
        update = step.returned.update
        return Note("crossed", f"{where}, with only", _values(update)) if update else Note("crossed", where)
    written = step.wrote if run.interface.keys and not step.called_by else step.returned
    return Note("", f"The cache holds, for {name}" if step.cached else f"{name} returns", _values(written))


def _model(name: str, call: ChatCall) -> Iterator[Note]:
    request = call.request
    lines = [(message.type, said(message)) for message in request[:1] + request[1:][1 - _MOST_MESSAGES :]]
    if (more := len(request) - len(lines)) > 0:
        lines.insert(1, ("…", f"{more} more"))
    yield Note(
        "model", f"{name} asks the model", lines + [("may call", ", ".join(call.tools))] * bool(call.tools)
    )
    if call.reply is not None:
        yield Note("model", "The model replies", [("", said(call.reply))])
    elif call.error:
        yield Note("failed", "The model raises", [("", brief_error(call.error, WIDTH))])


def said(message: BaseMessage) -> str:
    """Its words, and its tool calls with their arguments."""
    calls = [
        f"calls {call['name']}({brief(call['args'], WIDTH)})" for call in getattr(message, "tool_calls", ())
    ]
    return cut(" ".join(filter(None, [message.text, *calls])), WIDTH)


def _keys(keys: Any) -> list[tuple[str, str]]:
    return [("", ", ".join(map(str, keys)) or "nothing")]


def _values(values: Any) -> list[tuple[str, str]]:
    if not isinstance(values, Mapping) or not values:
        return [("", "nothing" if values is None or isinstance(values, Mapping) else brief(values, WIDTH))]
    keys = list(values)
    lines = [(str(key), brief(values[key], WIDTH // 2)) for key in keys[:_MOST_LINES]]
    return lines + [("and", ", ".join(map(str, keys[_MOST_LINES:100])))] * (len(keys) > _MOST_LINES)
