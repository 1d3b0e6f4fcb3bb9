"""Turn what LangGraph's loop and tasks hold into `GraphRun`s and `Step`s."""

import asyncio
import dataclasses
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from langgraph.constants import END, START
from langgraph.errors import GraphInterrupt, ParentCommand
from langgraph.types import Command, Send

from autograder.graphs.brief import same
from autograder.graphs.interface import Graph, mounted
from autograder.graphs.place import Place
from autograder.graphs.runs import Change, GraphRun, Status, Step
from autograder.graphs.snapshots import Deferred, Snapshots, packed, restored
from autograder.graphs.watched import Watched

_WHOLE = "__root__"  # the one channel of a graph whose state is a bare value, such as a `dict`


class GraphFollower:
    """Stands in for a `GraphRecorder` in a recording that keeps nothing."""

    def __init__(self, place: Place) -> None:
        self._recording, self._path = place.recording, place.step.path if place.step else ()

    def attach(self, loop: Any) -> None:
        pass

    def begin(self, task: Any, outside: Place | None) -> tuple[Place, Any]:
        if task.name == START:
            return Place(self._recording), task
        self._recording.count_step()
        return Place(self._recording, Step(task.name, (*self._path, task.name), 0)), task

    def end(self, place: Place, task: Any, result: Any, error: BaseException | None) -> None:
        pass

    def merging(self) -> AbstractContextManager[None]:
        return nullcontext()


def recorder_for(graph: Graph, input: Any, place: Place) -> AbstractContextManager[Any]:
    return GraphRecorder(graph, input, place) if place.recording.keeps else nullcontext(GraphFollower(place))


class GraphRecorder:
    """Fills in one `GraphRun` while its graph streams."""

    def __init__(self, graph: Graph, input: Any, place: Place) -> None:
        self.recording = place.recording
        self._snapshots = place.recording.snapshots
        self.run = GraphRun(graph, place.step, self._snapshots.state(input), mounted=place.mounted)
        self._loop: Any = None
        self._keys = dict.fromkeys(self.run.interface.keys)
        self._state: dict[str, Any] = {}  # as kept when this tick began
        self._packed: Any = {}  # the same, as its steps hold it
        self._steps: dict[str, Step] = {}  # of this tick, by task id
        self._written: dict[Step, tuple[str, ...]] = {}
        self._hand_offs: dict[Step, BaseException] = {}
        self._filed: Any = None  # the tasks whose steps are in the run
        self._started = False
        (place.step.children if place.step else self.recording.runs).append(self.run)

    def __enter__(self) -> "GraphRecorder":
        return self

    def attach(self, loop: Any) -> None:
        if self._loop is None:
            self._loop, self.run.first_checkpoint = loop, loop.checkpoint["id"]
            self._update_state()

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        run, loop = self.run, self._loop
        run.status = _status(error)
        run.error = error if run.status == "failed" else None
        if not hasattr(loop, "tasks"):  # it failed before its first tick was planned
            return
        self._file_steps()
        for step, hand_off in self._hand_offs.items():
            step.overruled = run.status == "handed-off" and hand_off is not error
        self._hand_offs.clear()
        run.nested = loop.is_nested
        run.resumed = not self._started and (bool(self._keys) or _resumes(run.input))
        run.state = packed(self._read_state())
        run.output = self._snapshots.state(loop.output)
        run.last_checkpoint = loop.checkpoint["id"] if loop.checkpointer else None
        if loop.status.startswith("interrupt_"):
            run.status, run.waiting = "paused", tuple(task.name for task in loop.tasks.values())
        elif run.status == "done" and any(step.status == "paused" for step in run.steps):
            run.status = "paused"  # an outermost graph returns from a pause instead of raising
        if error is None:
            self._loop = self._filed = (
                None  # they refer back to this, and would wait for the garbage collector
            )

    def begin(self, task: Any, outside: Place | None) -> tuple[Place, Any]:
        """Open a step. Also gives the task to run, whose input is watched where that is safe."""
        if task.name == START:
            return Place(self.recording), task
        self.recording.count_step()
        step = self._steps[task.id] = self._new_step(task, outside.step if outside else None)
        if not _is_call(task) and mounted(self.run.graph, task.name):
            return Place(self.recording, step, mounted=True), task
        code = getattr(task.proc, "steps", [task.proc])[0]
        place = Place(self.recording, step, watches=self.recording.may_watch(code))
        if not self._keys or type(task.input) is not dict:
            return place, task
        if not place.watches:
            step.reads.everything = True
            return place, task
        place.lent.append(Watched(task.input, step.reads))
        return place, dataclasses.replace(task, input=place.lent[0])

    def end(self, place: Place, task: Any, result: Any, error: BaseException | None) -> None:
        if (step := place.step) is None:
            self.run.entry, self._started = tuple(_targets(task.writes)), True
            return
        if isinstance(error, ParentCommand):
            result, self._hand_offs[step] = error.args[0], error
        place.take_back(task, result)
        step.status = _status(error)
        if step.status != "done":
            step.interrupts = ()
        self._note_writes(step, task)
        self._note_edits(step, place, type(task.input) is Watched)
        step.answered = any(channel == "__resume__" for channel, _ in task.writes)
        if isinstance(error, GraphInterrupt):
            step.interrupts = tuple(pause.value for pause in error.args[0])
        elif step.status == "failed":
            step.error = error
            if step.retries and step.retries[-1] is error:
                step.retries.pop()
            if isinstance(error, KeyError) and step.reads.everything and not place.watches:
                step.reads.missed |= {key: None for key in error.args[:1] if isinstance(key, str)}
        if result is None and step.children and step.children[-1].status == "handed-off":
            result = next(s.returned for s in step.children[-1].hand_offs if not s.overruled)
        step.returned = self._snapshots.state(result)
        if self._keys and step.status == "done" and not _is_call(task):
            step.ignored = tuple(key for key in updates(step.returned) if key not in self._keys)
        for child in step.children:
            child.reads = child.reads and child.reads.copy()  # later look-ups are not the wrapper's

    @contextmanager
    def merging(self) -> Iterator[None]:
        """Around the moment when a tick's writes go through the reducers."""
        steps = self._file_steps()
        try:
            yield
        except GraphInterrupt:  # `interrupt_after` strikes once the writes are in
            self._note_merge(steps)
            raise
        self._note_merge(steps)

    def _new_step(self, task: Any, caller: Step | None) -> Step:
        step = Step(
            task.name, (*self.run.path, task.name), self._loop.step, self._snapshots.state(task.input)
        )
        step.before, step.managed = self._packed, tuple(self._loop.managed)
        if _is_call(task):
            step.called_by = caller
        else:
            step.sent = task.path[0] == "__pregel_push"
        return step

    def _note_writes(self, step: Step, task: Any) -> None:
        wrote = {key: value for key, value in task.writes if key in self._keys or key == _WHOLE}
        wrote = self._kept(wrote if self._keys else wrote.get(_WHOLE))
        step.goto, step.wrote = tuple(_targets(task.writes)), packed(wrote)
        self._written[step] = tuple(wrote)

    def _note_edits(self, step: Step, place: Place, watched: bool) -> None:
        """A mounted child's own steps have already looked closely at what they touched."""
        reads = step.reads
        touched = self._state if not watched or reads.everything else reads.found
        live = self._live_state()
        now = {
            key: self._snapshots.value(key, live.get(key), suspect=not place.mounted)
            for key, kept in self._state.items()
            if key in touched and isinstance(kept, list | dict | set | Deferred)
        }
        if edited := [
            key
            for key, kept in now.items()
            if kept is not self._state[key] and not same(restored(kept), restored(self._state[key]))
        ]:
            step.edited = Deferred(_changes, edited, self._state, now)

    def _note_merge(self, steps: list[Step]) -> None:
        before = self._state
        self._update_state()
        for step in steps:
            step.after = self._packed
            step.changes = Deferred(_changes, self._written.pop(step, ()), before, self._state)

    def _file_steps(self) -> list[Step]:
        """Move this tick's steps into the run in LangGraph's order, whichever started first."""
        tasks, steps = self._loop.tasks, []
        if tasks is not self._filed:
            self._filed = tasks
            for task in list(tasks.values()):
                if task.id in self._steps:
                    steps.append(self._steps.pop(task.id))
                elif task.writes and task.cache_key and task.id not in self._loop._reapplied_task_ids:
                    steps.append(self._cached_step(task, steps))
        self.run.steps += steps
        return steps

    def _cached_step(self, task: Any, earlier: list[Step]) -> Step:
        callers = [other.name for other in self._loop.tasks.values() if other.path[:3] == task.path[1]]
        step = self._new_step(task, next((step for step in earlier if step.name in callers), None))
        step.status, step.cached = "done", True
        self._note_writes(step, task)
        step.returned = self._snapshots.state(dict(task.writes).get("__return__", step.wrote))
        return step

    def _update_state(self) -> None:
        self._state = self._read_state()
        self._packed = packed(self._state)

    def _read_state(self) -> dict[str, Any]:
        return self._kept(self._live_state())

    def _kept(self, values: Any) -> dict[str, Any]:
        pairs = list(dict.items(values)) if isinstance(values, dict) else []
        return {key: self._snapshots.value(key, value) for key, value in pairs}

    def _live_state(self) -> dict[str, Any]:
        channels = self._loop.channels
        if self._keys:
            return {key: channels[key].get() for key in self._keys if channels[key].is_available()}
        whole = channels[_WHOLE].get() if _WHOLE in channels and channels[_WHOLE].is_available() else None
        return whole if isinstance(whole, dict) else {}


def _changes(keys: Iterable[str], before: dict[str, Any], after: dict[str, Any]) -> dict[str, Change]:
    return {key: Change(restored(before.get(key)), restored(after.get(key))) for key in keys}


def _is_call(task: Any) -> bool:
    """Whether it is a `@task`, whose path holds that of its caller."""
    return isinstance(task.path[1], tuple) and task.path[-1] is True


def _resumes(input: Any) -> bool:
    return isinstance(input, Command) and input.resume is not None


def updates(returned: Any) -> dict[str, Any]:
    """The keys and values in a step's recorded return value, be it a dict, a `Command` or a list of them."""
    if isinstance(returned, Command):
        update = returned.update
        return updates(update if isinstance(update, dict) else restored(Snapshots().state(update)))
    if isinstance(returned, list | tuple):
        return {key: value for item in returned for key, value in updates(item).items()}
    return returned if isinstance(returned, dict) else {}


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
