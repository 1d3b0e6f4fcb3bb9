import datetime
import enum
import typing
from dataclasses import dataclass
from typing import Annotated, Literal

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain.agents import create_agent
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from pydantic import BaseModel, Field, ValidationError

from autograder.model import FakeChatModel, search_web

QUESTION = "How does tidal power work?"


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


class Cat(BaseModel):
    kind: Literal["cat"] = "cat"
    lives: int = Field(ge=1, le=9)


class Dog(BaseModel):
    kind: Literal["dog"]
    tricks: list[str] = Field(min_length=5)


class Tree(BaseModel):
    label: str = Field(max_length=8)
    children: list["Tree"]
    twin: "Tree | None"


class Everything(BaseModel):
    colour: Colour
    pet: Annotated[Cat | Dog, Field(discriminator="kind")]
    tree: Tree
    share: float = Field(gt=0.9, lt=1)
    fives: int = Field(gt=10, multiple_of=5)
    pair: tuple[int, str]
    tags: set[str] = Field(min_length=4)
    counts: dict[str, int] = Field(min_length=1)
    day: datetime.date
    code: str = Field(pattern=r"^[A-Z]{2}-\d{3,}(x|y)?$")
    maybe: int | None
    kept: str = "default"


class Route(BaseModel):
    next: Literal["calculator", "research", "FINISH"]
    score: float = Field(ge=0, le=1)
    reason: str


class RouteDict(typing.TypedDict):
    next: Literal["calculator", "research"]


@dataclass
class RouteData:
    next: Literal["calculator", "research"]


def structured(schema, script=None, question=QUESTION):
    return FakeChatModel(script).with_structured_output(schema).invoke(question)


@pytest.mark.parametrize("script", [None, "some words", "", "-3.5", lambda request: {}])
def test_a_demanding_schema_is_met(script):
    assert structured(Everything, script).kept == "default"


def test_a_partial_reply_is_filled_up_at_every_depth():
    partial = {"pet": {"kind": "dog"}, "tree": {"children": [{"label": "leaf"}]}, "maybe": None}
    made = structured(Everything, lambda request: partial)
    assert isinstance(made.pet, Dog)
    assert ([child.label for child in made.tree.children], made.maybe) == (["leaf"], None)


@pytest.mark.parametrize(
    "script", ["Go to research, not the calculator: 0.9", '{"next":"research","score":0.9}']
)
def test_text_is_read_into_the_schema(script):
    route = structured(Route, script, "What is 2 + 2?")
    assert (route.next, route.score) == ("research", 0.9)


def test_an_instance_comes_back_equal():
    route = Route(next="FINISH", score=0, reason="")
    assert structured(Route, route) == route


def test_a_wrong_value_in_a_script_is_sent_as_it_is():
    model = FakeChatModel(lambda request: {"score": 8})
    with pytest.raises(ValidationError):
        model.with_structured_output(Route).invoke(QUESTION)
    raw = model.with_structured_output(Route, include_raw=True).invoke(QUESTION)
    assert raw["parsed"] is None and isinstance(raw["parsing_error"], ValidationError)


@pytest.mark.parametrize("schema", [RouteDict, RouteData, Route.model_json_schema()])
def test_other_schemas_give_a_dict(schema):
    assert structured(schema)["next"] == "research"
    assert structured(schema, question="What is 12 times 7?")["next"] == "calculator"


def test_the_default_supervisor_finishes_once_it_has_an_answer():
    assert structured(Route, question=[("user", QUESTION), ("ai", "Like so.")]).next == "FINISH"


@pytest.mark.parametrize("script", [None, lambda request: "research" if request.tool_results else None])
@pytest.mark.parametrize(
    "form", [Route, RouteData, Route.model_json_schema(), ToolStrategy(Route), ProviderStrategy(Route)]
)
def test_an_agent_searches_once_and_gives_a_structured_response(form, script):
    model = FakeChatModel(script)
    response = create_agent(model, [search_web], response_format=form).invoke({"messages": QUESTION})
    made = response["structured_response"]
    assert (made["next"] if isinstance(made, dict) else made.next) in ("research", "FINISH")
    assert [call.request.tools for call in model.calls] == [["search_web"]] * 2
    assert "next" in model.calls[0].request.schema["properties"]


def bounded(kind, low_key, high_key, lows=st.integers(-20, 20)):  # noqa: B008
    return st.builds(
        lambda low, span: {"type": kind, low_key: low, high_key: low + span}, lows, st.integers(2, 9)
    )


LEAVES = st.one_of(
    bounded("integer", "exclusiveMinimum", "exclusiveMaximum"),
    bounded("number", "exclusiveMinimum", "maximum"),
    bounded("number", "minimum", "exclusiveMaximum"),
    bounded("string", "minLength", "maxLength", st.integers(0, 300)),
    st.sampled_from([{}, {"type": "boolean"}, {"type": ["null", "string"]}, {"enum": [3, "a", None]}]),
)
SCHEMAS = st.recursive(
    LEAVES,
    lambda inner: st.one_of(
        st.builds(
            lambda item, least: {"type": "array", "items": item, "minItems": least}, inner, st.integers(0, 4)
        ),
        st.lists(inner, min_size=1, max_size=3).map(lambda branches: {"anyOf": branches}),
        inner.map(lambda part: {"allOf": [part]}),
        st.dictionaries(st.sampled_from(["score", "questions", "type", "default"]), inner).map(
            lambda fields: {"type": "object", "properties": fields, "required": list(fields)}
        ),
    ),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(SCHEMAS, st.none() | st.text(max_size=20))
def test_any_schema_is_met(part, script):
    schema = {"type": "object", "properties": {"it": {"$ref": "#/$defs/it"}}, "required": ["it"]}
    schema["$defs"] = {"it": part}
    jsonschema.validate(structured(schema, script), schema)


class Lookup(BaseModel):
    """Look it up."""

    query: str = Field(None, description="What to look for")
    shelf: Literal["new", "old"] = Field(None)
    note: str | None = None


@pytest.mark.parametrize("script", [None, "some words", lambda request: {}])
def test_a_default_of_none_that_the_type_forbids_is_filled_in(script):
    found = structured(Lookup, script)
    assert isinstance(found.query, str) and found.shelf in ("new", "old") and found.note is None


def test_such_an_argument_of_a_tool_is_filled_in_too():
    [call] = FakeChatModel().bind_tools([Lookup]).invoke(QUESTION).tool_calls
    assert call["args"].keys() == {"query", "shelf"} and None not in call["args"].values()
