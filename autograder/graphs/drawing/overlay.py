"""A run laid over an outline: the path taken, visit counts, and what only the run revealed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from langgraph.constants import END, START

from autograder.graphs.edges import Edge
from autograder.graphs.interface import Graph
from autograder.graphs.outline import Keys, Mark, Node, Outline, outline, title, wrapper
from autograder.graphs.trace import GraphRun, Step, Trace

_WORST_FIRST: tuple[Mark, ...] = ("failed", "paused", "stopped", "handed-off", "resumed")


def runs_of(graph: Graph, trace: Trace) -> list[GraphRun]:
    """The traced run itself if it is of `graph`, or else the runs of `graph` as a child in it."""
    if trace.root.graph.nodes.keys() == graph.nodes.keys():
        return [trace.root]
    return [run for run in trace.boundaries if run.graph.nodes.keys() == graph.nodes.keys()]


def overlay(plain: Outline, runs: Sequence[GraphRun]) -> Outline:
    """The outline with all of `runs` on it. With no runs, everything is unvisited."""
    taken = Counter(hop for run in runs for hop in _hops(run, plain))
    edges = [replace(edge, visits=taken[edge.source, edge.target]) for edge in plain.edges]
    known = {(edge.source, edge.target) for edge in edges}
    edges += [Edge(*hop, "routed", visits=visits) for hop, visits in taken.items() if hop not in known]
    touched = {name for hop in taken for name in hop}
    nodes = list(plain.nodes)
    if END in touched and all(node.name != END for node in nodes):
        nodes.append(Node(END))
    marked = (
        replace(node, mark="visited" if node.name in touched else "unvisited")
        if node.name in (START, END)
        else _marked(node, runs)
        for node in nodes
    )
    return Outline(tuple(marked), tuple(edges), plain.keys and _with_sent(plain.keys, runs))


def _with_sent(keys: Keys, runs: Sequence[GraphRun]) -> Keys:
    """The keys, with those that turned out to go in, as the payload of a `Send` can."""
    went_in = {key for run in runs for key in run.went_in}
    every = list(dict.fromkeys(keys.inputs + keys.outputs + keys.private))
    return (
        keys if went_in.issubset(keys.inputs) else Keys.among(every, {*keys.inputs, *went_in}, keys.outputs)
    )


def _hops(run: GraphRun, plain: Outline) -> list[tuple[str, str]]:
    """Every passage along an edge. The trace names the nodes that each step triggered, but never END."""
    names = {node.name for node in plain.nodes}
    always = getattr(getattr(run.graph, "builder", None), "edges", ())
    hops = [(START, name) for name in run.entry]
    if run.status == "done" and not run.steps and not run.resumed:
        hops.append((START, END))
    for step in run.steps:
        hops += [(step.name, name) for name in step.goto]
        if step.status == "done" and _went_on(step, run) and (not step.goto or (step.name, END) in always):
            hops.append((step.name, END))
    return [hop for hop in hops if names.issuperset({*hop} - {END})]


def _went_on(step: Step, run: GraphRun) -> bool:
    return run.status == "done" or step.tick < run.steps[-1].tick


def _marked(node: Node, runs: Sequence[GraphRun]) -> Node:
    steps = [step for run in runs for step in run.steps if step.name == node.name]
    marks = {mark for run in runs for mark in _marks(node.name, run)}
    mark = _worst(marks) or ("visited" if steps else "unvisited")
    return replace(_opened(node, steps, runs), visits=len(steps), mark=mark)


def _worst(marks: set[str]) -> Mark:
    return next((mark for mark in _WORST_FIRST if mark in marks), "")


def _marks(name: str, run: GraphRun) -> set[str]:
    """What is to be said about a node, beyond that it ran."""
    steps = [step for step in run.steps if step.name == name]
    marks: set[str] = {step.status for step in steps if step.tick == steps[-1].tick}
    if name in run.waiting:
        marks.add("paused")
    if steps and run.resumed and steps[0].tick == run.steps[0].tick:
        marks.add("resumed")
    between_steps = run.status == "failed" and all(step.status != "failed" for step in run.steps)
    if steps and between_steps and steps[-1].tick == run.steps[-1].tick:
        marks.add("stopped")  # by the recursion limit, or by writes that collided
    return marks


def _opened(node: Node, steps: list[Step], runs: Sequence[GraphRun]) -> Node:
    """The node with the children that really ran in it, or else with those that it seems to have."""
    children = [child for step in steps for child in step.children]
    if node.child and not (children and node.wrapped):
        return replace(node, child=overlay(node.child, children))
    alike: dict[tuple[str, Outline], list[GraphRun]] = {}  # a child built in the node is new on every visit
    plain = {graph: outline(graph, [runs[0].graph]) for graph in {child.graph for child in children}}
    for child in children:
        alike.setdefault((title(child.graph), plain[child.graph]), []).append(child)
    return wrapper(node.name, [_called(name, shape, calls) for (name, shape), calls in alike.items()])


def _called(name: str, plain: Outline, calls: list[GraphRun]) -> Node:
    mark = _worst({call.status for call in calls}) or "visited"
    return Node(name, overlay(plain, calls), visits=len(calls), mark=mark)
