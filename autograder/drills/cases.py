"""Play a case on a graph, and keep what came of it as plain data."""

from collections.abc import Callable, Sequence
from typing import Any
from uuid import uuid4

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from autograder.exams import Case, Outcome

ABSENT = "absent"


def new_thread() -> RunnableConfig:
    return {"configurable": {"thread_id": uuid4().hex}, "recursion_limit": 60}


def build(source: str) -> Any:
    """The graph of a generated program."""
    names: dict[str, Any] = {"__name__": __name__}
    exec(compile(source, "<program>", "exec"), names)
    return names["graph"]


def play(invoke: Callable[[Any, RunnableConfig], Any], case: Case, results: Sequence[str]) -> Outcome:
    """For each call: its `results`, or what it paused with, or the error that ended the case."""
    thread, replies, outcome = new_thread(), list(case.replies), Outcome()
    waiting: list[Any] = plain(case.inputs)
    while waiting:
        try:
            output = invoke(waiting.pop(0), thread) or {}
        except Exception as error:
            return [*outcome, {"raises": type(error).__name__}]
        if pauses := output.get("__interrupt__"):
            outcome.append({"pauses with": plain(pauses[0].value)})
            waiting[:0] = [Command(resume=replies.pop(0))] if replies else []
        else:
            outcome.append({key: plain(output.get(key, ABSENT)) for key in results})
    return outcome


def plain(value: Any) -> Any:
    """A copy that JSON can hold. A message is its text."""
    if isinstance(value, BaseMessage):
        return str(value.text)
    if isinstance(value, dict):
        return {str(key): plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return value if isinstance(value, str | int | float | None) else repr(value)


def told(outcome: Outcome) -> str:
    def call(result: dict[str, Any]) -> str:
        if ending := next((word for word in ("raises", "pauses with") if word in result), None):
            return f"it {ending} `{result[ending]}`"
        return ", ".join(
            f"no `{key}`" if value == ABSENT else f"`{key}` is `{value}`" for key, value in result.items()
        )

    return "; then ".join(map(call, outcome))
