"""Turn what LangGraph's loop and tasks hold into `GraphRun`s and `Step`s."""

import asyncio
import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.constants import END, START
from langgraph.errors import GraphInterrupt, GraphRecursionError, ParentCommand
from langgraph.types import Command, GraphOutput, Send
from pydantic import BaseModel

from autograder.graphs.interface import Graph, mounted
from autograder.graphs.trace import Change, GraphRun, Status, Step
from autograder.graphs.watched import Reads, Watched


@dataclass
class Recording:
    """The outermost graph runs that started while recording."""

    max_steps: int | None = None  # over all graphs together, whatever recursion limits they set
    runs: list[GraphRun] = field(default_factory=list)
    steps: int = 0


@dataclass
class Place:
    """Where in a recording the running code is: inside a step, or outside every graph."""

    recording: Recording
    step: Step | None = None
    mounted: Graph | None = None  # the graph that this step is, if it is one

    def watch(self, graph: Graph, result: Any) -> Any:
        """Hand a wrapper its child's result in a form that shows what it reads."""
        if isinstance(result, GraphOutput):  # from `version="v2"`
            return dataclasses.replace(result, value=self.watch(graph, result.value))
        if self.step is None or self.mounted or type(result) is not dict:
            return result
        unclaimed = [run for run in self.step.children if run.graph is graph and run.reads is None]
        if not (finished := [run for run in unclaimed if run.status == "done"]):
            return result
        reads = finished[-1].reads = Reads()
        return Watched(result, reads)


class GraphRecorder:
    """Fills in one `GraphRun` while its graph streams."""

    def __init__(self, graph: Graph, input: Any, place: Place) -> None:
        self.recording = place.recording
        self.run = GraphRun(graph, place.step, snapshot(input), mounted=place.mounted is not None)
        self.loop: Any = None
        self._keys = frozenset(self.run.interface.keys)
        self._steps: dict[str, Step] = {}  # of this tick, by task id
        self._started = False
        if isinstance(input, Watched):
            input.items()  # a child takes it whole
        (place.step.children if place.step else self.recording.runs).append(self.run)

    def __enter__(self) -> "GraphRecorder":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        run = self.run
        run.status = _status(error)
        run.error = error if run.status == "failed" else None
        if not hasattr(self.loop, "tasks"):  # it failed before its first tick was planned
            return
        self._file_steps()
        run.nested = self.loop.is_nested
        run.resumed = not self._started and bool(self._keys)
        run.state = {key: _copy(self._value(key)) for key in run.interface.keys if self._has(key)}
        run.output = snapshot(self.loop.output)
        if self.loop.status.startswith("interrupt_"):
            run.status, run.waiting = "paused", tuple(task.name for task in self.loop.tasks.values())
        elif run.status == "done" and any(step.status == "paused" for step in run.steps):
            run.status = "paused"  # an outermost graph returns from a pause instead of raising

    def begin(self, task: Any) -> tuple[Place, Reads | None]:
        """Open a step. Also gives the `Reads` to fill, where the node's input can be watched."""
        if task.name == START:
            return Place(self.recording), None
        self.recording.steps += 1
        if (limit := self.recording.max_steps) and self.recording.steps > limit:
            raise GraphRecursionError(f"Still running after {limit} steps.")
        step = Step(task.name, (*self.run.path, task.name), self.loop.step, snapshot(task.input))
        step.sent = task.path[0] == "__pregel_push"
        self._steps[task.id] = step
        child = mounted(self.run.graph, task.name)
        watchable = child is None and self._keys and type(task.input) in (dict, Watched)
        return Place(self.recording, step, child), step.reads if watchable else None

    def end(self, place: Place, task: Any, result: Any, error: BaseException | None) -> None:
        goto = tuple(_targets(task.writes))
        if (step := place.step) is None:
            self.run.entry, self._started = goto, True
            return
        step.status, step.goto = _status(error), goto
        step.wrote = {key: _copy(value) for key, value in task.writes if key in self._keys}
        if isinstance(error, GraphInterrupt):
            step.interrupts = tuple(pause.value for pause in error.args[0])
        elif isinstance(error, ParentCommand):
            result = error.args[0]
        elif step.status == "failed":
            step.error = error
        if result is None and step.children and step.children[-1].status == "handed-off":
            result = next(s.returned for s in step.children[-1].steps if s.status == "handed-off")
        step.returned = snapshot(result)
        if self._keys and step.status == "done":
            step.ignored = tuple(key for key in updates(step.returned) if key not in self._keys)
        _close_reads(step)

    @contextmanager
    def merging(self) -> Iterator[None]:
        """Around the moment when a tick's writes go through the reducers."""
        steps = self._file_steps()
        before = {key: _copy(self._value(key)) for step in steps for key in step.wrote}
        try:
            yield
        except GraphInterrupt:  # `interrupt_after` strikes once the writes are in
            self._note_changes(steps, before)
            raise
        self._note_changes(steps, before)

    def _note_changes(self, steps: list[Step], before: dict[str, Any]) -> None:
        changes = {key: Change(value, _copy(self._value(key))) for key, value in before.items()}
        for step in steps:
            step.changes = {key: changes[key] for key in step.wrote}

    def _file_steps(self) -> list[Step]:
        """Move this tick's steps into the run in LangGraph's order, whichever started first."""
        steps = [self._steps.pop(task) for task in self.loop.tasks if task in self._steps]
        self.run.steps += steps
        return steps

    def _has(self, key: str) -> bool:
        return bool(self.loop.channels[key].is_available())

    def _value(self, key: str) -> Any:
        return self.loop.channels[key].get() if self._has(key) else None


def _close_reads(step: Step) -> None:
    """A result that a wrapper stores in a list is used whole, and later look-ups in it are not the wrapper's."""
    for child in step.children:
        if child.reads:
            lists = [value for value in step.wrote.values() if isinstance(value, list)]
            stored = any(Watched in map(type, value) for value in lists)
            child.reads = child.reads.copy()
            child.reads.everything |= stored


def updates(returned: Any) -> dict[str, Any]:
    """The keys and values in a step's recorded return value, be it a dict, a `Command` or a list of them."""
    if isinstance(returned, Command):
        return updates(snapshot(returned.update))
    if isinstance(returned, list | tuple):
        return {key: value for item in returned for key, value in updates(item).items()}
    return returned if isinstance(returned, dict) else {}


def snapshot(state: Any) -> Any:
    """Any kind of state as a dict, safe from later appends to its lists. Other values pass unchanged."""
    if isinstance(state, dict):
        return {key: _copy(value) for key, value in dict.items(state)}
    if isinstance(state, Command | BaseMessage | type):
        return state
    if isinstance(state, BaseModel):
        return {key: _copy(value) for key, value in state}
    if dataclasses.is_dataclass(state):
        return {key.name: _copy(getattr(state, key.name, None)) for key in dataclasses.fields(state)}
    return state


def _copy(value: Any) -> Any:
    return value.copy() if type(value) in (list, dict, set, Watched) else value


def _status(error: BaseException | None) -> Status:
    match error:
        case None:
            return "done"
        case GraphInterrupt():
            return "paused"
        case ParentCommand():
            return "handed-off"
        case GeneratorExit() | asyncio.CancelledError():
            return "stopped"
    return "failed"


def _targets(writes: Any) -> Iterator[str]:
    """The nodes that a task's writes trigger, read from the names of LangGraph's control channels."""
    for channel, value in writes:
        if isinstance(value, Send):
            yield value.node
        elif channel.startswith("branch:to:"):
            yield channel.removeprefix("branch:to:")
        elif channel.startswith("join:") and (target := channel.rpartition(":")[2]) != END:
            yield target
