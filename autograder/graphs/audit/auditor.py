"""Apply every rule to every boundary, and keep one finding for each fault."""

from collections.abc import Iterable, Iterator
from typing import Any
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import ParentCommand
from langgraph.pregel import Pregel

from autograder.graphs.audit import control, inputs, merges, outputs
from autograder.graphs.audit.findings import Audit, Finding
from autograder.graphs.audit.sites import Mount, Site, crossings, visits
from autograder.graphs.audit.wiring import Wirings
from autograder.graphs.interface import Graph, compiled, mounted
from autograder.graphs.mentions import mentions
from autograder.graphs.recorder import trace
from autograder.graphs.trace import Path, Trace

Placed = tuple[Site, Finding]


def audit(graph: Graph, input: Any = None, config: RunnableConfig | None = None, **options: Any) -> Audit:
    """Find the faults at the boundaries between `graph` and its subgraphs, at every depth.

    Without an input nothing runs, and the findings are those that the schemas prove. With one, the graph
    also runs once, as by `graph.invoke(input, config, **options)`. An exception is kept in `.error`.
    The graph's checkpointer is left alone unless `config` names a thread.
    """
    graph = compiled(graph, "audit")
    if input is None:
        return Audit(_distinct(_in_schemas([((), graph)], Wirings(), graph.checkpointer, any_input=True)))
    settings = (config or {}).get("configurable") or {}
    if not graph.checkpointer or "thread_id" in {**(config or {}), **settings}:
        return audit_trace(trace(graph, input, config, **options))
    stand_in = graph.copy({"checkpointer": InMemorySaver(serde=getattr(graph.checkpointer, "serde", None))})
    config = {**(config or {}), "configurable": {**settings, "thread_id": f"audit-{uuid4()}"}}
    return _audit(trace(stand_in, input, config, **options), graph.checkpointer)


def audit_trace(run: Trace) -> Audit:
    """The findings of `audit`, for a run that is already recorded."""
    return _audit(run, run.root.graph.checkpointer)


def _audit(run: Trace, saver: object) -> Audit:
    wirings = Wirings()
    graphs = [(inner.path, inner.graph) for inner in (run.root, *run.boundaries)]
    placed = [*_in_run(run, wirings, saver), *_in_schemas(graphs, wirings, saver, any_input=False)]
    error = (
        None if isinstance(run.error, ParentCommand) else run.error
    )  # a child, audited alone, may hand off
    return Audit(_distinct(placed), error, ran=True, paused=run.root.status == "paused")


def _in_schemas(
    graphs: list[tuple[Path, Graph]], wirings: Wirings, saver: object, any_input: bool
) -> Iterator[Placed]:
    for path, graph in _with_descendants(graphs):
        mounts = {
            name: Mount((*path, name), wirings[graph], wirings[child])
            for name in graph.nodes
            if (child := mounted(graph, name))
        }
        for at in mounts.values():
            for finding in (
                *inputs.no_shared_keys(at),
                *inputs.needs_unknown_key(at),
                *outputs.result_has_no_place(at),
                *merges.type_mismatch(at),
                *merges.echo_meets_reducer(at, any_input),
                *control.ignored_checkpointer(at, saver),
            ):
                yield at, finding
        if mounts:
            yield from merges.bound_to_collide(mounts)


def _with_descendants(graphs: list[tuple[Path, Graph]]) -> Iterator[tuple[Path, Graph]]:
    """Each graph once, at the first path that leads to it."""
    seen, ahead = set(), graphs[::-1]
    while ahead:
        path, graph = ahead.pop()
        if graph not in seen:
            seen.add(graph)
            yield path, graph
            for name in reversed(graph.nodes):
                called = [mounted(graph, name), *mentions(graph.nodes[name].bound)]
                ahead += [((*path, name), child) for child in called if isinstance(child, Pregel)]


def _in_run(run: Trace, wirings: Wirings, saver: object) -> Iterator[Placed]:
    for visit in visits(run.root, wirings):
        for at in crossings(visit, wirings):
            for finding in (
                *inputs.dropped_input(at),
                *inputs.missing_input(at),
                *inputs.wrong_value_passed(at),
                *outputs.missing_output(at),
                *outputs.dropped_output(at),
                *merges.wrong_value_returned(at),
                *merges.doubled_values(at),
                *merges.lost_removal(at),
                *control.ignored_checkpointer(at, saver),
                *control.unanswered_tool_call(at, paused=run.root.status == "paused"),
            ):
                yield at, finding
        for finding in (
            *outputs.undeclared_write(visit),
            *merges.parallel_write(visit),
            *control.unknown_goto(visit),
        ):
            yield visit, finding


def _distinct(placed: Iterable[Placed]) -> tuple[Finding, ...]:
    """A fault shows again in every loop, `Send` and reuse of its graph, and in the faults that follow from it."""
    placed = list(placed)
    unconnected = {(at.parent, at.name) for at, finding in placed if finding.code == "no-shared-keys"}
    seen: set[object] = set()
    kept = []
    for at, finding in placed:
        if (at.parent, at.name) in unconnected and finding.code in ("missing-input", "dropped-output"):
            continue
        # A collision is one fault, whichever of its keys had a value in this run.
        subjects = [None] if finding.code == "parallel-write" else finding.keys or [None]
        marks = [
            {(finding.code, place, subject) for subject in subjects}
            for place in (finding.path, (at.parent, at.name))
        ]
        if not any(mark <= seen for mark in marks):
            kept.append(finding)
        seen.update(*marks)
    return tuple(kept)
