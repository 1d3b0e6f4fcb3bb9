"""The places where a fault can lie, as the rules see them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

from autograder.graphs.audit.findings import Code, Finding
from autograder.graphs.audit.wiring import Wiring, Wirings
from autograder.graphs.brief import same
from autograder.graphs.runs import GraphRun, Path, Step


@dataclass
class Site:
    """A node of the graph `parent`."""

    path: Path
    parent: Wiring

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def runnable(self) -> Any:
        return getattr(self.parent.graph.nodes.get(self.name), "bound", None)

    def finding(self, code: Code, cause: str, fix: str, keys: Iterable[Any] = ()) -> Finding:
        return Finding(code, "/".join(self.path), cause, fix, tuple(map(str, keys)))


@dataclass
class Mount(Site):
    """A child that was given to `add_node`."""

    child: Wiring


@dataclass
class Visit(Site):
    """One step of a run."""

    step: Step
    runs: list[GraphRun]  # of the children that it started, itself or through a `@task`
    outer: GraphRun  # the run that the step belongs to
    above: Visit | None  # the step that started that run
    last_missed: dict[Any, int]  # for each key that a step of that run looked for in vain, the latest tick
    parallel: list[Step]  # at the first node of a tick, all the steps of that tick; at the others, none

    @property
    def later(self) -> list[Step]:
        return self.outer.steps[bisect_right(self.outer.steps, self.step.tick, key=attrgetter("tick")) :]


@dataclass
class Crossing(Visit):
    """One run of a child, inside a step."""

    run: GraphRun
    child: Wiring

    @cached_property
    def written(self) -> dict[str, Step]:
        """The keys that the child's nodes gave a value, each with the last step that did."""
        return written(self.run)

    def was_read(self, key: str) -> bool:
        """Whether one of the child's own nodes looked the key up and found it."""
        return any(key in step.reads.found for step in self.run.steps)

    @property
    def through_task(self) -> bool:
        """What the node did with the task's argument and result is not seen."""
        return self.run.caller is not self.step

    @property
    def caller(self) -> str:
        """Who chose the child's input, in words."""
        return "the `Send`" if self.step.sent and self.run.mounted else "the wrapper"


def written(run: GraphRun) -> dict[str, Step]:
    """A mere echo of a key does not count."""
    return {key: step for step in run.steps for key in step.wrote if not echoes(step, key)}


def echoes(step: Step, key: str) -> bool:
    """Whether the step wrote `key` only because it, or a child, returned a whole state with that key untouched."""
    if not step.children:
        return step.reads.everything and key in step.input and same(step.input[key], step.wrote[key])
    return all(
        key in child.came_back
        and not child.resumed
        and same(child.came_back[key], step.wrote[key])
        and not any(key in inner.wrote and not echoes(inner, key) for inner in child.steps)
        for child in step.children
    )


def visits(root: GraphRun, wirings: Wirings) -> Iterator[Visit]:
    """Every visit to a node at every depth, each before the steps inside it."""

    def inside(run: GraphRun, above: Visit | None) -> list[Visit]:
        parent = wirings[run.graph]
        missed = {key: step.tick for step in run.steps if not step.sent for key in step.reads.missed}
        started: dict[Step, list[GraphRun]] = {step: [] for step in run.steps if not step.called_by}
        for step in run.steps:
            node = step
            while node.called_by:
                node = node.called_by
            started.setdefault(node, []).extend(step.children)
        leaders = {next((step for step in tick if not step.called_by), None): tick for tick in run.ticks}
        return [
            Visit(step.path, parent, step, runs, run, above, missed, leaders.get(step, []))
            for step, runs in started.items()
        ]

    ahead = inside(root, None)[::-1]
    while ahead:
        yield (visit := ahead.pop())
        for run in reversed(visit.runs):
            ahead += reversed(inside(run, visit))


def crossings(visit: Visit, wirings: Wirings) -> list[Crossing]:
    return [Crossing(**vars(visit), run=run, child=wirings[run.graph]) for run in visit.runs]
