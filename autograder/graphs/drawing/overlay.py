"""A run laid over an outline: the path taken, visit counts, and what only the run revealed."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from langgraph.constants import END, START

from autograder.graphs.brief import brief_error
from autograder.graphs.drawing.folding import fitted
from autograder.graphs.drawing.labels import REMARKS
from autograder.graphs.edges import Edge, edges_of
from autograder.graphs.interface import Graph, builder_of, mounted
from autograder.graphs.outline import Keys, Mark, Node, Outline, outline, title, wrapper
from autograder.graphs.runs import GraphRun, Step
from autograder.relations import grouped


class Hop(NamedTuple):
    source: str
    target: str
    tick: int | None  # in which the target ran; None for END


def runs_of(graph: Graph, root: GraphRun) -> list[GraphRun]:
    """The traced run itself if it is of `graph`, or else the runs of `graph` as a child in it."""
    alike: Callable[[Any, Any], bool] = cache(
        lambda one, other: one is other or _wired_alike(one, other, alike)
    )
    if alike(graph, root.graph):
        return [root]
    children = [child for step in root.walk() for child in step.children]
    if runs := [run for run in children if alike(graph, run.graph)]:
        return runs
    if any(run.graph.nodes.keys() == graph.nodes.keys() for run in [root, *children]):
        raise ValueError(
            "This run is from before the graph was rewired. Trace the graph again, and draw that run."
        )
    raise ValueError("This run is of another graph. Draw the graph that you traced, or trace this one.")


def _wired_alike(one: Graph | None, other: Graph | None, alike: Callable[[Any, Any], bool]) -> bool:
    if one is None or other is None or one.nodes.keys() != other.nodes.keys():
        return False
    return set(edges_of(one)) == set(edges_of(other)) and all(
        alike(mounted(one, name), mounted(other, name)) for name in one.nodes
    )


def drawn_name(step: Step) -> str:
    return f"{step.name} (task)" if step.called_by else step.name


def drawn_run(graph: Graph, runs: Sequence[GraphRun], depth: int | None = None) -> Outline:
    """The graph with `runs` on it, and in words the error that ended the last of them."""
    whole = fitted(overlay(fitted(outline(graph), depth), runs), depth)
    return replace(whole, error=brief_error(runs[-1].error, 80)) if runs[-1].error else whole


def overlay(plain: Outline, runs: Sequence[GraphRun]) -> Outline:
    """The outline with all of `runs` on it. With no runs, everything is unvisited."""
    taken = Counter((hop.source, hop.target) for run in runs for hop in hops(run, plain))
    edges = [replace(edge, visits=taken[edge.source, edge.target]) for edge in plain.edges]
    known = {(edge.source, edge.target) for edge in edges}
    edges += [Edge(*hop, "routed", visits=visits) for hop, visits in taken.items() if hop not in known]
    touched = {name for hop in taken for name in hop}
    touched |= {START for run in runs if run.entry} | {END for run in runs if run.status == "done"}
    steps = grouped((drawn_name(step), step) for run in runs for step in run.steps)
    marks = grouped(pair for run in runs for pair in _marks(run))
    names = {node.name for node in plain.nodes}
    revealed = [name for name in (*steps, *(target for _, target in taken)) if name not in names]

    def marked(node: Node) -> Node:
        if node.name in (START, END):
            return replace(node, mark="visited" if node.name in touched else "unvisited")
        visits = steps.get(node.name, [])
        mark = _worst(marks[node.name]) or ("visited" if visits else "unvisited")
        return replace(_opened(node, visits, runs), visits=len(visits), mark=mark)

    nodes = map(marked, [*plain.nodes, *map(Node, dict.fromkeys(revealed))])
    return Outline(tuple(nodes), tuple(edges), plain.keys and _with_sent(plain.keys, runs), tuple(runs))


def _with_sent(keys: Keys, runs: Sequence[GraphRun]) -> Keys:
    """The keys, with those that turned out to go in, as the payload of a `Send` can."""
    went_in = {key for run in runs for key in run.went_in}
    every = list(dict.fromkeys(keys.inputs + keys.outputs + keys.private))
    return (
        keys if went_in.issubset(keys.inputs) else Keys.among(every, {*keys.inputs, *went_in}, keys.outputs)
    )


def hops(run: GraphRun, plain: Outline) -> Iterator[Hop]:
    """Every passage along an edge that led to a step, or to the end. A node may be triggered and never run."""
    ticks = grouped((drawn_name(step), step.tick) for step in run.steps)
    always = getattr(builder_of(run.graph), "edges", ())
    may_end = {edge.source for edge in plain.edges if edge.target == END}
    handlers = {edge.source: edge.target for edge in plain.edges if edge.label == "on error"}
    entry = run.entry or [edge.target for edge in plain.edges if edge.source == START and not always]
    if not run.resumed:
        yield from (Hop(START, name, ticks[name][0]) for name in entry if name in ticks)
        if run.status == "done" and not run.steps and START in may_end:
            yield Hop(START, END, None)
    for step in run.steps:
        if step.called_by:
            yield Hop(drawn_name(step.called_by), drawn_name(step), step.tick)
            continue
        for name in step.goto:
            if (next_visit := bisect_right(ticks.get(name, ()), step.tick)) < len(ticks.get(name, ())):
                yield Hop(step.name, name, ticks[name][next_visit])
        if step.error and handlers.get(step.name) in ticks:
            yield Hop(step.name, handlers[step.name], step.tick)
        if step.status == "done" and (run.status == "done" or step.tick < run.steps[-1].tick):
            ends = not step.goto and (step.name in may_end or END in step.destinations)
            if ends or (step.name, END) in always:
                yield Hop(step.name, END, None)


def _worst(marks: Collection[str]) -> Mark:
    return next((mark for mark in REMARKS if mark in marks), "")


def _marks(run: GraphRun) -> Iterator[tuple[str, str]]:
    """What is to be said about the nodes, beyond that they ran."""
    yield from ((name, "paused") for name in run.waiting)
    last = {drawn_name(step): step.tick for step in run.steps}
    between_steps = run.status == "failed" and all(step.status != "failed" for step in run.steps)
    for step in run.steps:
        name = drawn_name(step)
        if step.tick == last[name]:
            yield name, "cached" if step.cached else step.status
        if run.resumed and step.tick == run.steps[0].tick:
            yield name, "resumed"
        if between_steps and step.tick == run.steps[-1].tick:
            yield name, "stopped"  # by the recursion limit, or by writes that collided


def _opened(node: Node, steps: list[Step], runs: Sequence[GraphRun]) -> Node:
    """The node with the children that really ran in it, or else with those that it seems to have."""
    children = [child for step in steps for child in step.children]
    if node.closed:
        return node
    if node.child and not (children and node.wrapped):
        return replace(node, child=overlay(node.child, children))
    plain = {graph: fitted(outline(graph, [runs[0].graph])) for graph in {child.graph for child in children}}
    # A child that is built in the node is a new graph on every visit.
    alike = grouped(((title(child.graph), plain[child.graph]), child) for child in children)
    return wrapper(node.name, [_called(name, shape, calls) for (name, shape), calls in alike.items()])


def _called(name: str, plain: Outline, calls: list[GraphRun]) -> Node:
    mark = _worst({call.status for call in calls}) or "visited"
    return Node(name, overlay(plain, calls), visits=len(calls), mark=mark)
