"""Apply every rule to every boundary, and keep one finding for each fault."""

from collections.abc import Iterable, Iterator
from typing import Any
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import ParentCommand
from langgraph.pregel import Pregel

from autograder.graphs.audit import (
    hand_offs,
    inputs,
    mismatches,
    outputs,
    parallel,
    persistence,
    reducers,
    tool_calls,
)
from autograder.graphs.audit.findings import Finding
from autograder.graphs.audit.locations import located
from autograder.graphs.audit.result import Audit
from autograder.graphs.audit.sites import Mount, Site, crossings, visits, written
from autograder.graphs.audit.wiring import Wirings
from autograder.graphs.interface import Graph, compiled, mounted
from autograder.graphs.mentions import mentions
from autograder.graphs.recorder import atrace, trace
from autograder.graphs.runs import Path
from autograder.graphs.trace import Trace

Placed = tuple[Site, Finding]
# For a code, the faults at the same node that explain it, if they concern its keys or no key.
_FOLLOWS_FROM = {
    "missing-input": ("no-shared-keys",),
    "dropped-output": ("no-shared-keys", "lost-hand-off"),
    "doubled-values": ("lost-removal",),
    "unanswered-tool-call": ("lost-hand-off",),
}


def audit(graph: Graph, input: Any = None, config: RunnableConfig | None = None, **options: Any) -> Audit:
    """Find the faults at the boundaries between `graph` and its subgraphs, at every depth.

    Without an input nothing runs, and the findings are those that the schemas prove. With one, the graph
    also runs once, as by `graph.invoke(input, config, **options)`. An exception is kept in `.error`.
    The graph's checkpointer is left alone unless `config` names a thread.
    """
    graph = compiled(graph, "audit")
    if input is None:
        return _audit_schemas(graph)
    runner, config = _on_own_thread(graph, config)
    return _audit(trace(runner, input, config, **options), graph.checkpointer)


async def aaudit(
    graph: Graph, input: Any = None, config: RunnableConfig | None = None, **options: Any
) -> Audit:
    """Like `audit`, but the run is `await graph.ainvoke(...)`, on the running event loop."""
    graph = compiled(graph, "aaudit")
    if input is None:
        return _audit_schemas(graph)
    runner, config = _on_own_thread(graph, config)
    return _audit(await atrace(runner, input, config, **options), graph.checkpointer)


def audit_trace(run: Trace) -> Audit:
    """The findings of `audit`, for a run that is already recorded."""
    return _audit(run, run.root.graph.checkpointer)


def _on_own_thread(graph: Graph, config: RunnableConfig | None) -> tuple[Graph, RunnableConfig | None]:
    """Unless `config` names a thread, a copy of the graph that saves to a throw-away checkpointer."""
    settings = (config or {}).get("configurable") or {}
    if not graph.checkpointer or "thread_id" in {**(config or {}), **settings}:
        return graph, config
    copy = graph.copy({"checkpointer": InMemorySaver(serde=getattr(graph.checkpointer, "serde", None))})
    return copy, {**(config or {}), "configurable": {**settings, "thread_id": f"audit-{uuid4()}"}}


def _audit_schemas(graph: Graph) -> Audit:
    return Audit(_distinct(_in_schemas([((), graph)], Wirings(), graph.checkpointer, any_input=True)))


def _audit(run: Trace, saver: object) -> Audit:
    wirings = Wirings()
    graphs = [(inner.path, inner.graph) for inner in (run.root, *run.boundaries)]
    for inner in run.boundaries:
        wiring = wirings[inner.graph]
        wiring.saw(written(inner) if wiring.results else (), handed_off=inner.status == "handed-off")
    placed = [*_in_run(run, wirings, saver), *_in_schemas(graphs, wirings, saver, any_input=False)]
    # A child, audited alone, may hand off.
    error = None if isinstance(run.error, ParentCommand) else run.error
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
                *mismatches.type_mismatch(at),
                *reducers.doubling_in_schemas(at, any_input),
                *persistence.ignored_checkpointer(at, saver),
            ):
                yield at, finding
        if mounts:
            yield from parallel.collision_in_schemas(mounts)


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
                *mismatches.wrong_value_passed(at),
                *outputs.missing_output(at),
                *outputs.dropped_output(at),
                *mismatches.wrong_value_returned(at),
                *reducers.doubled_values(at),
                *reducers.lost_removal(at),
                *persistence.ignored_checkpointer(at, saver),
                *tool_calls.unanswered_tool_call(at, paused=run.root.status == "paused"),
            ):
                yield at, finding
        for finding in (
            *outputs.undeclared_write(visit),
            *parallel.parallel_write(visit),
            *hand_offs.unknown_goto(visit),
            *hand_offs.lost_hand_off(visit),
            *persistence.swallowed_pause(visit),
        ):
            yield visit, finding


def _distinct(placed: Iterable[Placed]) -> tuple[Finding, ...]:
    """A fault shows again in every loop, `Send` and reuse of its graph, and in the faults that follow from it."""
    placed = list(placed)
    present = {
        (at.parent, at.name, finding.code, key) for at, finding in placed for key in finding.keys or [None]
    }
    seen: set[object] = set()
    kept = []
    for at, finding in placed:
        if any(
            (at.parent, at.name, cause, None) in present
            or (finding.keys and all((at.parent, at.name, cause, key) in present for key in finding.keys))
            for cause in _FOLLOWS_FROM.get(finding.code, ())
        ):
            continue
        # A collision is one fault, whichever of its keys had a value in this run.
        subjects = [None] if finding.code == "parallel-write" else finding.keys or [None]
        marks = [
            {(finding.code, place, subject) for subject in subjects}
            for place in (finding.path, (at.parent, at.name))
        ]
        if not any(mark <= seen for mark in marks):
            kept.append(located(finding, at))
        seen.update(*marks)
    return tuple(kept)
