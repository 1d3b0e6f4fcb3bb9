"""The keys that a compiled graph takes, returns and keeps to itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from langgraph.channels import BinaryOperatorAggregate
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel

Graph = Pregel[Any, Any, Any, Any]


@dataclass(frozen=True)
class Interface:
    """Empty for a graph with no state schema, such as an `@entrypoint`."""

    keys: tuple[str, ...]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    reducers: Mapping[str, Callable[[Any, Any], Any]]


def builder_of(graph: Graph) -> Any:
    """The `StateGraph` that it was compiled from; None for an `@entrypoint`."""
    return getattr(graph, "builder", None)


def interface(graph: Graph) -> Interface:
    builder = builder_of(graph)
    if builder is None or "__root__" in builder.channels:  # the state is one bare value, such as a `dict`
        return Interface((), (), (), {})

    def declared(schema: type) -> tuple[str, ...]:
        return tuple(key for key in builder.schemas[schema] if key in builder.channels)

    return Interface(
        keys=tuple(builder.channels),
        inputs=declared(builder.input_schema),
        outputs=declared(builder.output_schema),
        reducers={
            key: channel.operator
            for key, channel in builder.channels.items()
            if isinstance(channel, BinaryOperatorAggregate)
        },
    )


def mounted(graph: Graph, node: str) -> Graph | None:
    """The compiled graph that was given to `add_node` as `node`, if it was one."""
    spec = getattr(builder_of(graph), "nodes", {}).get(node)
    runnable = getattr(spec, "runnable", None)
    while runnable is not None and not isinstance(runnable, Pregel):
        runnable = getattr(runnable, "bound", None)  # as left by with_retry() and bind()
    return runnable


def branches(graph: Graph) -> list[tuple[str, Any]]:
    """Each conditional edge, after the node that it leaves. Its `path` is the router."""
    by_source = getattr(builder_of(graph), "branches", {})
    return [(source, branch) for source, named in by_source.items() for branch in named.values()]


def tools_of(runnable: Any) -> list[Any]:
    """The tools that it runs, if it is a `ToolNode`."""
    return list(getattr(runnable, "tools_by_name", {}).values())


def compiled(graph: object, user: str) -> Graph:
    """`graph` itself, or a clear error on behalf of the function named `user`."""
    if isinstance(graph, StateGraph):
        raise TypeError(f"{user} needs a compiled graph, and this is a builder: pass builder.compile().")
    if not isinstance(graph, Pregel):
        raise TypeError(f"{user} needs a compiled graph, not {type(graph).__name__}.")
    return graph
