"""A story as the plain data that the browser draws."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from autograder.graphs.drawing import picture
from autograder.graphs.drawing.folding import folded
from autograder.graphs.drawing.mermaid import Chart
from autograder.graphs.drawing.overlay import drawn_run, hops
from autograder.graphs.outline import Outline
from autograder.graphs.player.cells import state_table
from autograder.graphs.player.story import Moment, Spot, story
from autograder.graphs.runs import GraphRun, Step
from autograder.relations import grouped

_ENDS = 100  # of a longer story, this many moments are kept at each end,
_NEAR = 25  # and this many on each side of the opening one


def frames(roots: Sequence[GraphRun], at: Step | int) -> dict[str, Any]:
    moments = story(roots, _steps_down_to(at, roots) if isinstance(at, Step) else [])
    opening = _position(moments, at)
    kept = {
        *range(_ENDS),
        *range(opening - _NEAR, opening + _NEAR),
        *range(len(moments) - _ENDS, len(moments)),
    }
    numbers = sorted(kept.intersection(range(len(moments))))
    diagram = _Diagram(roots)
    return {
        "svg": diagram.svg,
        "count": len(moments),
        "opening": numbers.index(opening),
        "frames": [
            _frame(moments[number], diagram) | {"number": number + 1, "skipped": number - previous - 1}
            for previous, number in pairwise([-1, *numbers])
        ],
    }


def _steps_down_to(wanted: Step, runs: Sequence[GraphRun]) -> list[Step]:
    for step in (step for run in runs for step in run.steps):
        if step is wanted:
            return [step]
        if inner := _steps_down_to(wanted, step.children):
            return [step, *inner]
    return []


def _position(moments: list[Moment], at: Step | int) -> int:
    if isinstance(at, int):
        return min(at, len(moments)) - 1 if at > 0 else max(len(moments) + at, 0)
    numbers = {step: number for number, moment in enumerate(moments) for step in moment.steps}
    within = [numbers[step] for child in at.children for step in child.walk() if step in numbers]
    return numbers.get(at, max(within, default=len(moments) - 1))


def _frame(moment: Moment, diagram: "_Diagram") -> dict[str, Any]:
    return {
        "title": moment.title,
        "tone": moment.tone,
        "nodes": diagram.nodes(moment.spots),
        "inside": diagram.nodes(moment.inside),
        "edges": diagram.edges(moment.spots + moment.inside),
        "notes": [note for write in moment.notes for note in write()],
        **state_table([column() for column in moment.columns]),
    }


class _Diagram:
    """The graph with all that the run revealed, but none of its marks: the browser adds those as it goes."""

    def __init__(self, roots: Sequence[GraphRun]) -> None:
        whole = _unmarked(drawn_run(roots[-1].graph, roots))
        self.svg = ""
        self._ids: dict[GraphRun, dict[str, str]] = {}
        for shown in (whole, folded(whole, 1), folded(whole, 0)):
            try:
                drawn = Chart(shown)
                self.svg, self._ids = picture.svg(drawn.text), drawn.ids
                break
            except picture.TooLargeError:
                continue
        taken = ((run, hop) for part in _parts(whole) for run in part.runs for hop in hops(run, part))
        self._sources = grouped(((run, hop.target, hop.tick), hop.source) for run, hop in taken)

    def nodes(self, spots: list[Spot]) -> list[str]:
        return [self._ids[run][name] for run, name, _ in spots if name in self._ids.get(run, ())]

    def edges(self, spots: list[Spot]) -> list[list[str]]:
        """Those by which the spots were reached, each as the ids of its ends."""
        found = (
            self.nodes([(run, source, None), (run, name, None)])
            for run, name, tick in spots
            for source in sorted(set(self._sources[run, name, tick]))
        )
        return [ends for ends in found if len(ends) == 2]


def _parts(outline: Outline) -> Iterator[Outline]:
    yield outline
    for node in outline.nodes:
        if node.child:
            yield from _parts(node.child)


def _unmarked(outline: Outline) -> Outline:
    nodes = (
        replace(node, mark="", visits=0, child=node.child and _unmarked(node.child)) for node in outline.nodes
    )
    edges = (replace(edge, visits=None) for edge in outline.edges)
    return replace(outline, nodes=tuple(nodes), edges=tuple(edges), error="")
