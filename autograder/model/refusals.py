"""The requests that OpenAI refuses: messages out of order, and names and options that it does not take."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.exceptions import ModelInvalidRequestError
from langchain_core.messages import AIMessage, BaseMessage, RemoveMessage, ToolMessage

from autograder.model.request import Request, tool_calls_in
from autograder.model.wire import chosen_tool

MAX_TOOLS = 128
_CHOICE_MODES = ("auto", "none", "any", "required", "allowed_tools")


class InvalidHistoryError(ModelInvalidRequestError, ValueError):
    """The request is one that OpenAI answers with HTTP 400."""


def check_request(request: Request, options: Mapping[str, Any]) -> None:
    """`options` are those that the request was read from."""
    check_history(request.messages)
    for name in (*request.tools, *(call["name"] for call in tool_calls_in(request.messages))):
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            raise _refusal(f"a tool's name may have up to 64 letters, digits, _ and -, unlike {name!r}")
    for message in request.messages:
        if message.type != "tool" and re.search(r"[\s<>|/\\]", message.name or ""):
            raise _refusal(f"a message's name may have no space and none of <>|/\\, unlike {message.name!r}")
    if len(request.offered) > MAX_TOOLS:
        raise _refusal(f"it offers {len(request.offered)} tools, and {MAX_TOOLS} is the most")
    choice = chosen_tool(options)
    if choice not in (None, *_CHOICE_MODES, request.schema_tool, *request.tools):
        raise _refusal(f"`tool_choice` names {choice!r}, which is not among the tools")
    if options.get("response_format") == {"type": "json_object"} and not request.mentions("json"):
        raise _refusal('JSON mode needs the word "JSON" in a message')


def check_history(messages: Sequence[BaseMessage]) -> None:
    """Raise unless each tool call has one answer, right after it, and each answer has a call."""
    if not messages:
        raise _refusal("the list of messages is empty")
    waiting: dict[str | None, str | None] = {}
    answered: set[str] = set()
    for index, message in enumerate(messages):
        if isinstance(message, RemoveMessage):
            raise _refusal(f"messages[{index}] is a RemoveMessage, which only `add_messages` understands")
        if isinstance(message, ToolMessage):
            if message.tool_call_id in answered:
                raise _refusal(f"messages[{index}] is a second tool message for the same tool call")
            if message.tool_call_id not in waiting:
                raise _refusal(
                    f"messages[{index}] is an orphan tool message: "
                    "it does not follow the AI message that made its tool call"
                )
            del waiting[message.tool_call_id]
            answered.add(message.tool_call_id)
            continue
        if waiting:
            break
        answered.clear()
        if isinstance(message, AIMessage):
            waiting = {call["id"]: call["name"] for call in message.tool_calls}
            waiting |= {call["id"]: call["name"] for call in message.invalid_tool_calls}
    if waiting:
        raise _refusal(
            f"the tool call to {next(iter(waiting.values()))} is unanswered: "
            "a tool message for each call must come right after the AI message that made it"
        )


def _refusal(why: str) -> InvalidHistoryError:
    return InvalidHistoryError(f"The fake model refuses this request, as OpenAI would, because {why}.")
