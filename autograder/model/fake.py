"""A LangChain chat model that needs no key and no network."""

import json
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from functools import lru_cache
from typing import Any

from langchain_core.caches import BaseCache
from langchain_core.language_models import BaseChatModel, LanguageModelInput, ModelProfile
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.utils.function_calling import convert_to_json_schema, convert_to_openai_tool
from pydantic import Field

from autograder.model.refusals import check_request
from autograder.model.request import Call, Json, ScriptError
from autograder.model.scripts import AnyScript, answer
from autograder.model.wire import json_schema, read_request

stand_ins: list["FakeChatModel"] = []
"""The last of these answers in place of every model that has no script of its own."""

_traced_schema = lru_cache(maxsize=256)(convert_to_json_schema)


class FakeChatModel(BaseChatModel):
    """A chat model whose reply depends on the request alone, never on the order of calls.

    `script` is None for demo replies; one reply to everything; a dict from text to find in the request to
    its reply; a list, indexed by the number of AI messages in the request; or a function of the `Request`.
    `calls` records every request and its reply.
    """

    script: Any = Field(default=None, exclude=True, repr=False)
    calls: list[Call] = Field(default_factory=list, exclude=True, repr=False)
    model: str = "fake"
    cache: BaseCache | bool | None = Field(default=False, exclude=True)
    profile: ModelProfile | None = Field(
        default=ModelProfile(tool_calling=True, structured_output=True), exclude=True
    )

    def __init__(self, script: AnyScript = None, **options: Any) -> None:
        if isinstance(script, Iterator | set):
            raise ScriptError("Replies are picked by the request: give a list, a dict or a function.")
        if isinstance(script, dict) and not all(isinstance(key, str) for key in script):
            raise ScriptError("The keys of a script are strings to find in the request.")
        if unknown := options.keys() & {"responses", "messages", "replies"}:
            raise ScriptError(f"FakeChatModel takes its replies as `script`, not as `{unknown.pop()}`.")
        super().__init__(**options)
        self.script = script

    def __repr__(self) -> str:
        return "FakeChatModel()" if self.script is None else f"FakeChatModel({self.script!r})"

    __str__ = __repr__

    @property
    def _llm_type(self) -> str:
        return "fake"

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: Any = None, **options: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        if tool_choice:
            options["tool_choice"] = tool_choice
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools], **options)

    def with_structured_output(
        self, schema: Json | type | None = None, *, include_raw: bool = False, **options: Any
    ) -> Runnable[LanguageModelInput, Any]:
        """As with ChatOpenAI, a Pydantic class gives an instance and any other schema a dict."""
        described = json_schema(schema or {"type": "object"})
        traced = _traced_schema(schema) if isinstance(schema, type) else described
        model = self.bind(
            response_format={"type": "json_schema", "json_schema": {"schema": described}},
            ls_structured_output_format={"kwargs": {"method": "json_schema"}, "schema": traced},
        )
        validate = getattr(schema, "model_validate_json", None) or getattr(schema, "parse_raw", json.loads)

        def parse(message: AIMessage) -> Any:
            return None if message.tool_calls else validate(str(message.text))

        def parse_with_raw(message: AIMessage) -> Json:
            try:
                return {"raw": message, "parsed": parse(message), "parsing_error": None}
            except ValueError as error:
                return {"raw": message, "parsed": None, "parsing_error": error}

        return model | RunnableLambda(parse_with_raw if include_raw else parse)

    def _reply(self, messages: list[BaseMessage], options: Json) -> AIMessage:
        request = read_request(messages, options)
        check_request(request, options)
        speaker = stand_ins[-1] if stand_ins and self.script is None else self
        reply = answer(speaker.script, request)
        reply.response_metadata.setdefault("model_name", options.get("model", self.model))
        call = Call(request, reply)
        self.calls.append(call)
        if speaker is not self and speaker.script is not None:
            speaker.calls.append(call)
        return reply

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **options: Any,
    ) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self._reply(messages, options))])

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **options: Any,
    ) -> Iterator[ChatGenerationChunk]:
        return (ChatGenerationChunk(message=chunk) for chunk in chunks(self._reply(messages, options)))

    async def _astream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **options: Any,
    ) -> AsyncIterator[ChatGenerationChunk]:
        for chunk in self._stream(messages, stop, **options):
            yield chunk


def chunks(reply: AIMessage) -> Iterator[AIMessageChunk]:
    """The reply a word at a time, then its tool calls and usage."""
    for word in re.findall(r"\s*\S+|\s+", reply.text):
        yield AIMessageChunk(content=word, id=reply.id, name=reply.name)
    calls = [(call["name"], json.dumps(call["args"]), call["id"]) for call in reply.tool_calls]
    calls += [(call["name"] or "", call["args"] or "", call["id"]) for call in reply.invalid_tool_calls]
    yield AIMessageChunk(
        content="",
        id=reply.id,
        tool_call_chunks=[
            tool_call_chunk(name=name, args=args, id=call_id, index=index)
            for index, (name, args, call_id) in enumerate(calls)
        ],
        additional_kwargs=reply.additional_kwargs,
        response_metadata=reply.response_metadata,
        usage_metadata=reply.usage_metadata,
        chunk_position="last",
    )
