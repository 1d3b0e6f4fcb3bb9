"""Picks a script's reply to a request, and makes a message of it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from typing import Any, TypeAlias
from uuid import uuid4

from langchain_core.messages import AIMessage, ToolCall
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from autograder.model.demo import demo_reply, fitting_tool
from autograder.model.filling import fill, has_default
from autograder.model.request import Json, Reply, Request, Script, ScriptError, ToolUse
from autograder.model.sources import ForTool, FromRequest, FromText

AnyScript: TypeAlias = Script | Reply | Sequence[Reply]


def answer(script: AnyScript, request: Request) -> AIMessage:
    reply = _pick(script, request)
    if callable(reply):
        reply = reply(request)
    message = _message(demo_reply(request) if reply is None else reply, request)
    message.id = f"fake-{uuid4().hex}"
    message.response_metadata.setdefault("finish_reason", "tool_calls" if message.tool_calls else "stop")
    if message.usage_metadata is None:
        read = len(request.text) // 4 + 3 * len(request.messages)
        written = (len(message.text) + sum(len(str(call["args"])) for call in message.tool_calls)) // 4 + 1
        message.usage_metadata = {
            "input_tokens": read,
            "output_tokens": written,
            "total_tokens": read + written,
        }
    return message


def _pick(script: Any, request: Request) -> Any:
    if isinstance(script, Mapping):
        return _by_text(script, request)
    if isinstance(script, list | tuple):
        if request.turns >= len(script):
            raise ScriptError(
                f"The script has run out: the history already holds {request.turns} AI message(s), "
                f"so this call needs reply {request.turns + 1} and the list has {len(script)}."
            )
        return script[request.turns]
    return script


def _by_text(script: Mapping[str, Any], request: Request) -> Any:
    """The reply whose key is in the latest message that holds a key. A tool call is made only once."""
    tools_ran = False
    for message in reversed(request.messages):
        text = message.text.casefold()
        tools_ran = tools_ran or request.is_own_result(message)
        for key, reply in script.items():
            if key.casefold() in text and not (tools_ran and _uses(reply)):
                return reply
    return None


def _uses(reply: Any) -> list[ToolUse]:
    parts = reply if isinstance(reply, list | tuple) else [reply]
    return list(parts) if all(isinstance(part, ToolUse) for part in parts) else []


def _message(reply: Any, request: Request) -> AIMessage:
    if isinstance(reply, AIMessage):
        if reply.tool_calls or reply.invalid_tool_calls or not (request.schema or request.must_call):
            return reply.model_copy(deep=True)
        reply = reply.text
    if uses := _uses(reply):
        return AIMessage("", tool_calls=[_tool_call(use, request) for use in uses])
    if isinstance(reply, str):
        if request.schema is None and not request.must_call:
            return AIMessage(str(reply))
        return _structured(_json_object(reply), request, reply)
    if isinstance(reply, Mapping | BaseModel) or is_dataclass(reply):
        return _structured(to_jsonable_python(reply), request, None)
    raise ScriptError(
        "A reply is text, an AIMessage, call_tool(...) or a list of those calls, "
        f"a dict or Pydantic object, or None; the script gave {reply!r}."
    )


def _structured(given: Json, request: Request, words: str | None) -> AIMessage:
    if request.schema is None:
        if request.must_call:
            return _message(ToolUse(fitting_tool(request).name, given), request)
        return AIMessage(json.dumps(given, ensure_ascii=False))
    value = fill(request.schema, FromText(words) if words and not given else FromRequest(request), given)
    if request.schema_tool:
        return AIMessage("", tool_calls=[_tool_call(ToolUse(request.schema_tool, value), request)])
    return AIMessage(json.dumps(value, ensure_ascii=False), additional_kwargs={"parsed": value})


def _tool_call(use: ToolUse, request: Request) -> ToolCall:
    """The call, with a fresh id, and with any required argument that it lacks taken from the question."""
    args = to_jsonable_python(use.args)
    for tool in request.offered:
        if tool.name == use.name and (missing := _needed(tool.parameters) - set(args)):
            filled = fill(tool.parameters, ForTool(request), args)
            args = {name: value for name, value in filled.items() if name in args or name in missing}
    return ToolCall(name=use.name, args=args, id=f"call_{uuid4().hex[:24]}", type="tool_call")


def _needed(parameters: Json) -> set[str]:
    fields = parameters.get("properties", {})
    unset = {name for name, field in fields.items() if isinstance(field, dict) and "default" in field}
    return {*parameters.get("required", ()), *(name for name in unset if not has_default(fields[name]))}


def _json_object(text: str) -> Json:
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
