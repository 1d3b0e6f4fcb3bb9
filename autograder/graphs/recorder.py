"""`trace` and `atrace`: run a graph and keep what happened."""

from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from langchain_core.runnables import RunnableConfig

from autograder.graphs.asynchrony import needs_async, wait_for
from autograder.graphs.hooks import HERE, HOOKS
from autograder.graphs.interface import Graph, compiled
from autograder.graphs.place import Place, Recording
from autograder.graphs.runs import GraphRun, Path
from autograder.graphs.trace import Trace
from autograder.model.provider_errors import is_provider_failure

_UNFINISHED: deque[Trace] = deque(maxlen=8)  # the latest traces that a later one may take over from


def trace(graph: Graph, input: Any, config: RunnableConfig | None = None, **options: Any) -> Trace:
    """Run `graph.invoke(input, config, **options)` and record every step and every boundary.

    What the graph raises is kept in `.error`, beside the steps that led to it. Only the failure of a real
    model's provider is raised. A graph with async parts is run with `ainvoke`, on an event loop of its own.
    """
    with _tracing(compiled(graph, "trace"), input) as traced:
        traced.output = invoke(graph, input, config, **options)
    return traced


async def atrace(graph: Graph, input: Any, config: RunnableConfig | None = None, **options: Any) -> Trace:
    """Like `trace`, but awaits `graph.ainvoke` on the running loop."""
    with _tracing(compiled(graph, "atrace"), input) as traced:
        traced.output = await graph.ainvoke(input, config, **options)
    return traced


@contextmanager
def _tracing(graph: Graph, input: Any) -> Iterator[Trace]:
    traced = Trace(GraphRun(graph, None, input, status="failed"))
    with recording() as recorded:
        try:
            yield traced
        except Exception as raised:
            if is_provider_failure(raised):
                raise
            traced.error = traced.root.error = raised
    if recorded.runs:
        traced.root = recorded.runs[0]
        _link(traced)


def _link(traced: Trace) -> None:
    root = traced.root
    if root.resumed and root.first_checkpoint:
        ended_there = [one for one in list(_UNFINISHED) if one.root.last_checkpoint == root.first_checkpoint]
        traced.earlier = ended_there[-1] if ended_there else None
    if root.status != "done" and root.last_checkpoint:
        _UNFINISHED.append(traced)


def current_path() -> Path:
    """The path of the recorded step whose code is running. It is empty outside every graph."""
    place = HERE.get()
    return place.step.path if place and place.step else ()


def invoke(graph: Graph, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
    if needs_async(graph):
        return wait_for(graph.ainvoke(input, config, **options))
    return graph.invoke(input, config, **options)


def following(max_steps: int | None = None) -> AbstractContextManager[Recording]:
    """Record nothing, but keep `current_path` right and stop the graphs after `max_steps` in all."""
    return recording(max_steps, keeps=False)


@contextmanager
def recording(max_steps: int | None = None, keeps: bool = True) -> Iterator[Recording]:
    """Record every graph that the enclosed code runs."""
    recorded = Recording(max_steps, keeps)
    token = HERE.set(Place(recorded))
    try:
        with HOOKS:
            yield recorded
    finally:
        HERE.reset(token)
