"""The rules that OpenAI sets for the order of messages."""

from collections.abc import Sequence

from langchain_core.exceptions import ModelInvalidRequestError
from langchain_core.messages import AIMessage, BaseMessage, RemoveMessage, ToolMessage


class InvalidHistoryError(ModelInvalidRequestError, ValueError):
    """The messages are ones that OpenAI answers with HTTP 400."""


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
    return InvalidHistoryError(f"The fake model refuses these messages, as OpenAI would, because {why}.")
