"""What a script is given, and what it may answer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolCall, ToolMessage
from pydantic import BaseModel

Json: TypeAlias = dict[str, Any]


class ScriptError(ValueError):
    """A script has no reply to a request, or one that no model could give."""


@dataclass(frozen=True)
class Tool:
    """A tool as a model sees it."""

    name: str
    description: str
    parameters: Json


@dataclass(frozen=True)
class Request:
    """One call of a chat model."""

    messages: list[BaseMessage]
    offered: Sequence[Tool] = ()
    schema: Json | None = None
    """The JSON schema of the structured output that is asked for."""
    must_call: bool = field(default=False, repr=False)
    """Whether `tool_choice` rules out a reply in words."""
    schema_tool: str | None = field(default=None, repr=False)
    """The tool that stands for the schema, where structured output is asked for as a tool call."""

    @cached_property
    def text(self) -> str:
        """The text of all the messages."""
        return "\n".join(message.text for message in self.messages)

    @property
    def last(self) -> BaseMessage:
        return self.messages[-1]

    @property
    def tools(self) -> list[str]:
        """The names of the tools that the model may call."""
        return [tool.name for tool in self.offered]

    @property
    def system(self) -> str:
        """The text of the system messages."""
        return "\n".join(message.text for message in self.messages if isinstance(message, SystemMessage))

    @cached_property
    def question(self) -> str:
        """The text of the last human message, or "" if there is none."""
        return next((str(m.text) for m in reversed(self.messages) if isinstance(m, HumanMessage)), "")

    @cached_property
    def tool_results(self) -> list[str]:
        """What the tools have returned since the last human message, oldest first."""
        return [str(message.text) for message in self._since_question if isinstance(message, ToolMessage)]

    @cached_property
    def own_results(self) -> list[str]:
        """Those of `tool_results` that no other agent asked for."""
        return [str(message.text) for message in self._since_question if self.is_own_result(message)]

    def is_own_result(self, message: BaseMessage) -> bool:
        """After a hand-off, the history holds results of tools that this model is not offered."""
        return isinstance(message, ToolMessage) and message.tool_call_id not in self._calls_of_others

    @cached_property
    def _calls_of_others(self) -> set[str | None]:
        calls = tool_calls_in(self.messages)
        return {call["id"] for call in calls if self.offered and call["name"] not in self.tools}

    @cached_property
    def _since_question(self) -> list[BaseMessage]:
        asked = (at for at, message in enumerate(self.messages) if isinstance(message, HumanMessage))
        return self.messages[max(asked, default=0) :]

    @property
    def turns(self) -> int:
        """How many times the model has spoken in this history."""
        return sum(isinstance(message, AIMessage) for message in self.messages)

    def mentions(self, text: str) -> bool:
        """Whether any message holds this text, in any case."""
        return text.casefold() in self.text.casefold()


def tool_calls_in(messages: Iterable[object]) -> list[ToolCall]:
    return [call for message in messages if isinstance(message, AIMessage) for call in message.tool_calls]


@dataclass(frozen=True)
class ToolUse:
    """A reply that calls a tool."""

    name: str
    args: Json


def call_tool(name: str, /, **args: Any) -> ToolUse:
    """A reply that calls the tool `name`. A list of these is several calls in one turn."""
    if not isinstance(name, str):
        raise ScriptError(f'call_tool takes the name of a tool, such as "search_web", not {name!r}.')
    return ToolUse(name, args)


Reply: TypeAlias = str | AIMessage | ToolUse | Sequence[ToolUse] | Mapping[str, Any] | BaseModel | None
Script: TypeAlias = Callable[[Request], Reply]


class Call(NamedTuple):
    """A request, and the message that answered it."""

    request: Request
    reply: AIMessage
