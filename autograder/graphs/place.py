"""A recording, and the place in it of the code that is running."""

import dataclasses
import sys
from dataclasses import dataclass, field
from typing import Any

from langgraph.errors import GraphRecursionError
from langgraph.types import GraphOutput

from autograder.graphs.interface import Graph
from autograder.graphs.runs import GraphRun, Step
from autograder.graphs.snapshots import Snapshots
from autograder.graphs.watchable import watchable
from autograder.graphs.watched import Reads, Watched, unwatched, written_back


@dataclass
class Recording:
    """The outermost graph runs that started while recording."""

    max_steps: int | None = None  # over all graphs together, whatever recursion limits they set
    keeps: bool = True  # false to keep nothing, and only know which step is running
    runs: list[GraphRun] = field(default_factory=list)
    steps: int = 0
    snapshots: Snapshots = field(default_factory=Snapshots)
    _watchable: dict[int, tuple[Any, bool]] = field(default_factory=dict)

    def count_step(self) -> None:
        self.steps += 1
        if self.max_steps and self.steps > self.max_steps:
            raise GraphRecursionError(f"Still running after {self.max_steps} steps.")

    def may_watch(self, node: Any) -> bool:
        code = getattr(node, "func", None) or node
        if id(code) not in self._watchable:
            self._watchable[id(code)] = code, watchable(node)
        return self._watchable[id(code)][1]


@dataclass
class Place:
    """Where in a recording the running code is: inside a step, or outside every graph."""

    recording: Recording
    step: Step | None = None
    mounted: bool = False  # the step is a graph that was given to `add_node`
    watches: bool = False  # the step's code may be handed `Watched` dicts
    lent: list[Watched] = field(default_factory=list)  # those that it has been handed

    def watch(self, graph: Graph, result: Any) -> Any:
        """Hand a wrapper its child's result in a form that shows what it reads."""
        if self.step is None or not self.watches:
            return result
        if isinstance(result, GraphOutput):  # from `version="v2"`
            return dataclasses.replace(result, value=self.watch(graph, result.value))
        unclaimed = [run for run in self.step.children if run.graph is graph and run.reads is None]
        if type(result) is not dict or not (finished := [run for run in unclaimed if run.status == "done"]):
            return result
        reads = finished[-1].reads = Reads()
        self.lent.append(watched := Watched(result, reads))
        return watched

    def take_back(self, task: Any, result: Any) -> None:
        """Leave no `Watched` dict in what the step wrote or edited, where other code would meet it."""
        originals = list(map(written_back, self.lent))
        # Searching takes long, so first see whether anything holds one but this list, the task and the result.
        holders = [
            count - _UNHELD - (lent is task.input) - (lent is result)
            for count, lent in zip(_reference_counts(self.lent), self.lent, strict=True)
        ]
        if any(count > 0 for count in holders):
            seen: dict[int, Any] = {}
            for at, write in enumerate(list(task.writes)):
                task.writes[at] = unwatched(write, seen)
            unwatched([originals, list(dict.values(result)) if isinstance(result, dict) else result], seen)
        self.lent.clear()


def _reference_counts(objects: list[Any]) -> list[int]:
    return list(map(sys.getrefcount, objects))


_UNHELD = _reference_counts([object()])[0]
