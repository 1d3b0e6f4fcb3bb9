"""Reads a request out of the options that LangChain models bind, which follow OpenAI's format."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.utils.function_calling import convert_to_openai_function
from pydantic import PydanticUserError, TypeAdapter

from autograder.model.request import Json, Request, Tool


def chosen_tool(options: Mapping[str, Any]) -> str | None:
    """`tool_choice` as one word: a tool's name, or a mode such as "auto"."""
    choice = options.get("tool_choice")
    if isinstance(choice, dict):
        choice = choice.get("function", choice).get("name") or choice.get("type")
    return "required" if choice is True else choice or None


def read_request(messages: Sequence[BaseMessage], options: Mapping[str, Any]) -> Request:
    choice = chosen_tool(options)
    tools = [] if choice == "none" else [_tool(spec) for spec in options.get("tools") or ()]
    tools = [tool for tool in tools if tool.name == choice] or tools
    must_call = bool(tools and choice and choice != "auto")
    schema = _response_schema(options.get("response_format"))
    # Nothing marks a schema that is sent as a tool, except that it is forced and named like a class.
    form = next((tool for tool in reversed(tools) if tool.name[:1].isupper()), None)
    if must_call and form and schema is None:
        tools.remove(form)
        return Request(list(messages), tools, {"title": form.name, **form.parameters}, True, form.name)
    return Request(list(messages), tools, schema, must_call)


def json_schema(schema: Json | type) -> Json:
    """The JSON schema of a Pydantic model, a TypedDict, a dataclass or a function description."""
    if not isinstance(schema, dict):
        return _class_schema(schema)
    described = schema.get("function") or schema.get("json_schema") or schema
    for key in ("parameters", "schema", "input_schema"):
        if key in described:
            return {"title": described.get("name", ""), **described[key]}
    return schema


@lru_cache(maxsize=256)
def _class_schema(cls: type) -> Json:
    if not hasattr(cls, "__config__"):  # Pydantic 1 models are LangChain's to convert
        try:
            return {"title": cls.__name__, **TypeAdapter(cls).json_schema()}
        except PydanticUserError:  # and so is typing.TypedDict, before Python 3.12
            pass
    return json_schema(convert_to_openai_function(cls))


def _response_schema(response_format: Json | type | None) -> Json | None:
    match response_format:
        case None | {"type": "text"}:
            return None
        case {"type": "json_object"}:
            return {"type": "object"}
    return json_schema(response_format)


def _tool(spec: Any) -> Tool:
    if not isinstance(spec, dict):
        spec = convert_to_openai_function(spec)
    described = spec.get("function", spec)
    parameters = described.get("parameters") or described.get("input_schema") or {"type": "object"}
    return Tool(described.get("name") or described["type"], described.get("description") or "", parameters)
