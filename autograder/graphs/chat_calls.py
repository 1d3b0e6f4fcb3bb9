"""Notes each request to a chat model, and its reply, on the step that made it."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.outputs import LLMResult

from autograder.graphs.place import Place
from autograder.graphs.runs import ChatCall


class _Listener(BaseCallbackHandler):
    run_inline = True

    def __init__(self, call: ChatCall) -> None:
        self._call = call

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        replies = (getattr(reply, "message", None) for replies in response.generations for reply in replies)
        self._call.reply = next(replies, None)

    def on_llm_error(self, error: BaseException, **_: Any) -> None:
        self._call.error = error


def listen(
    place: Place | None,
    managers: Sequence[Any],
    requests: Sequence[list[BaseMessage]],
    details: Mapping[str, Any],
) -> None:
    """`managers` are LangChain's callback managers for the `requests` that a model is starting on."""
    if place is None or place.step is None or not place.recording.keeps:
        return
    tools = tuple(map(_tool_name, (details.get("invocation_params") or {}).get("tools") or ()))
    for manager, request in zip(managers, requests, strict=False):
        call = ChatCall(place.recording.snapshots.value(place.step.path, request), tools)
        place.step.model_calls.append(call)
        manager.handlers = [*manager.handlers, _Listener(call)]


def _tool_name(tool: Any) -> str:
    if not isinstance(tool, Mapping):
        return str(getattr(tool, "name", None) or getattr(tool, "__name__", "?"))
    return _tool_name(tool["function"]) if "function" in tool else str(tool.get("name") or tool.get("type"))
