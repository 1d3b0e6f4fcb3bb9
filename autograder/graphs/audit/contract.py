"""What a graph's schemas promise: which keys are needed, which are results, and their types."""

import dataclasses
import operator
from functools import cached_property
from typing import Any, NotRequired, Required, get_origin, get_type_hints

from langgraph.channels import DeltaChannel, Topic
from pydantic import BaseModel

from autograder.graphs.audit.values import Reducer
from autograder.graphs.interface import Graph, builder_of, interface


class Contract:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.builder = builder_of(graph)
        own = interface(graph)
        self.keys, self.inputs, self.outputs = own.keys, own.inputs, own.outputs
        others = {key: reducer for key in own.keys if (reducer := _as_reducer(self.builder.channels[key]))}
        self.reducers = {**own.reducers, **others}

    @property
    def managed(self) -> frozenset[str]:
        """The keys that LangGraph fills in for each step, such as `remaining_steps`. They never cross."""
        return frozenset(self.builder.managed if self.builder else ())

    @property
    def remembers(self) -> bool:
        return self.graph.checkpointer is True

    def type_of(self, key: str) -> Any:
        return self.builder.channels[key].ValueType

    def default_of(self, key: str) -> Any:
        schema = self.builder.state_schema
        field = getattr(schema, "model_fields", {}).get(key)
        return field.default if field else getattr(schema, key, None)

    @cached_property
    def prebuilt(self) -> bool:
        """Whether `create_agent` derived the schemas, so that they say nothing of the author's intent."""
        return bool(self.keys) and self.builder.output_schema.__module__.startswith("langchain.")

    @cached_property
    def results(self) -> tuple[str, ...]:
        """The keys that the author named as results, by giving an output schema."""
        if self.prebuilt:
            return ("structured_response",)
        return self.outputs if self.keys and self._narrowed(self.builder.output_schema) else ()

    @cached_property
    def promised(self) -> tuple[str, ...]:
        """The results that every run gives."""
        if self.prebuilt or not self.results:
            return ()
        return tuple(key for key in required(self.builder.output_schema) if key not in self._parameters)

    @cached_property
    def needs(self) -> tuple[str, ...]:
        """The keys that every caller must supply."""
        if not self.keys or self.prebuilt:
            return ()
        schema = self.builder.input_schema
        if is_model(schema):
            return tuple(key for key in required(schema) if key not in self.reducers)
        optional = {*self.results, *self.reducers}
        return tuple(key for key in required(schema) if key in self._parameters and key not in optional)

    @cached_property
    def required(self) -> frozenset[str]:
        """The keys of the state that have no default and are not marked as optional."""
        schemas = self.builder.schemas if self.keys else ()
        return frozenset(key for schema in schemas for key in required(schema) if key in self.keys)

    @property
    def _parameters(self) -> tuple[str, ...]:
        return self.inputs if self._narrowed(self.builder.input_schema) else ()

    def _narrowed(self, schema: type) -> bool:
        return schema is not self.builder.state_schema


def _as_reducer(channel: object) -> Reducer | None:
    """The reducer that a special kind of channel amounts to."""
    if isinstance(channel, DeltaChannel):
        return lambda held, written: channel.reducer(held, [written])
    return operator.add if isinstance(channel, Topic) and channel.accumulate else None


def is_model(schema: type) -> bool:
    """Whether LangGraph builds an instance of the schema, which fails when a field is missing."""
    return dataclasses.is_dataclass(schema) or (isinstance(schema, type) and issubclass(schema, BaseModel))


def required(schema: Any) -> list[str]:
    if dataclasses.is_dataclass(schema):
        fields = dataclasses.fields(schema)
        return [f.name for f in fields if f.init and f.default is f.default_factory is dataclasses.MISSING]
    if is_model(schema):
        return [name for name, field in schema.model_fields.items() if field.is_required()]
    by_totality = getattr(schema, "__required_keys__", ())  # blind to markers in postponed annotations
    markers = {key: _marker(hint) for key, hint in get_type_hints(schema, include_extras=True).items()}
    return [
        key for key, marker in markers.items() if marker is Required or (not marker and key in by_totality)
    ]


def _marker(hint: Any) -> Any:
    origin = get_origin(hint.__origin__ if hasattr(hint, "__metadata__") else hint)
    return origin if origin in (Required, NotRequired) else None
