"""What a script is given, and what it may answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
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
        results: list[str] = []
        for message in self.messages:
            if isinstance(message, HumanMessage):
                results.clear()
            elif isinstance(message, ToolMessage):
                results.append(str(message.text))
        return results

    @property
    def turns(self) -> int:
        """How many times the model has spoken in this history."""
        return sum(isinstance(message, AIMessage) for message in self.messages)

    def mentions(self, text: str) -> bool:
        """Whether any message holds this text, in any case."""
        return text.casefold() in self.text.casefold()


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
