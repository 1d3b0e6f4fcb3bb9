"""`trace`: run a graph and keep what happened."""

import asyncio
from collections.abc import Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.pregel import Pregel

from autograder.graphs.hooks import HERE, HOOKS
from autograder.graphs.interface import Graph, compiled, mounted
from autograder.graphs.recording import Place, Recording
from autograder.graphs.trace import GraphRun, Trace

T = TypeVar("T")


def trace(graph: Graph, input: Any, config: RunnableConfig | None = None, **options: Any) -> Trace:
    """Run `graph.invoke(input, config, **options)` and record every step and every boundary.

    An exception does not propagate: it is kept in `.error`, beside the steps that led to it.
    A graph with async nodes is run with `ainvoke`, also from inside a running notebook.
    """
    graph = compiled(graph, "trace")
    output, error = None, None
    with recording() as recorded:
        try:
            output = invoke(graph, input, config, **options)
        except Exception as raised:
            error = raised
    root = recorded.runs[0] if recorded.runs else GraphRun(graph, None, input, status="failed", error=error)
    return Trace(root, output, error)


def invoke(graph: Graph, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
    if needs_async(graph):
        return wait_for(graph.ainvoke(input, config, **options))
    return graph.invoke(input, config, **options)


@contextmanager
def recording(max_steps: int | None = None) -> Iterator[Recording]:
    """Record every graph that the enclosed code runs."""
    recorded = Recording(max_steps)
    token = HERE.set(Place(recorded))
    try:
        with HOOKS:
            yield recorded
    finally:
        HERE.reset(token)


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end. A notebook's own loop is busy running the cell, so this takes a thread."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(copy_context().run, asyncio.run, work).result()


def needs_async(graph: Graph) -> bool:
    """Whether a node, router, tool or saver of the graph, or of a child it shows, is async only."""
    if type(graph.checkpointer).__name__.startswith("Async"):
        return True
    branches = getattr(getattr(graph, "builder", None), "branches", {})
    parts: list[Any] = [branch.path for named in branches.values() for branch in named.values()]
    for node in graph.nodes.values():
        parts += [node.bound, *getattr(node.bound, "tools_by_name", {}).values()]
    children = {
        child for name, node in graph.nodes.items() for child in (*node.subgraphs, mounted(graph, name))
    }
    return any(map(_async_only, parts)) or any(
        needs_async(child) for child in children if isinstance(child, Pregel)
    )


def _async_only(part: Any) -> bool:
    is_async = getattr(part, "afunc", None) or getattr(part, "coroutine", None)
    return bool(is_async) and getattr(part, "func", None) is None
