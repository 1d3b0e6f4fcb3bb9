"""A recorded run as plain data: graphs that ran, their steps, and what crossed between them."""

# ruff: noqa: RUF009 (a `Recorded` is a descriptor, not a shared default)

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any, Literal, NamedTuple

from langchain_core.messages import BaseMessage

from autograder.graphs.interface import Graph, Interface, interface
from autograder.graphs.snapshots import Recorded
from autograder.graphs.watched import Reads

# "handed-off" is a `Command.PARENT` on its way up; "stopped" is work abandoned before its end.
Status = Literal["done", "paused", "failed", "handed-off", "stopped"]
Path = tuple[str, ...]


class Change(NamedTuple):
    """A key's value around one round of writes. None stands for no value."""

    before: Any
    after: Any


@dataclass(eq=False, repr=False)
class ChatCall:
    """One request to a chat model."""

    request: Recorded[list[BaseMessage]] = Recorded(list)
    tools: tuple[str, ...] = ()  # the names of those on offer
    reply: BaseMessage | None = None
    error: BaseException | None = None


@dataclass(eq=False, repr=False)
class Step:
    """One visit to a node, or one call of a `@task`."""

    name: str
    path: Path  # node names from the outermost graph down to this one
    tick: int  # steps of one graph run that share a tick ran in parallel
    input: Recorded[Any] = Recorded()  # what the node was given; a dict for any kind of state
    sent: bool = False  # that input is a `Send`'s payload, not its graph's state
    reads: Reads = field(default_factory=Reads)  # its look-ups in that state, if it is a TypedDict
    returned: Recorded[Any] = Recorded()  # its return value before LangGraph filtered it
    wrote: Recorded[dict[str, Any]] = Recorded(dict)  # the part that its graph accepted
    ignored: tuple[str, ...] = ()  # returned keys that its graph does not have
    changes: Recorded[dict[str, Change]] = Recorded(dict)  # written keys, once the reducers have run
    goto: tuple[str, ...] = ()  # nodes that it triggered, one entry for each `Send`; empty at the end
    children: list[GraphRun] = field(default_factory=list)
    status: Status = "stopped"
    error: BaseException | None = None
    interrupts: tuple[Any, ...] = ()  # the values given to `interrupt()`
    answered: bool = False  # it had paused before, and this time its `interrupt()` returned an answer
    before: Recorded[dict[str, Any]] = Recorded(dict)  # its graph's whole state when its tick began
    after: Recorded[dict[str, Any] | None] = Recorded()  # and once merged; None if it never was
    edited: Recorded[dict[str, Change]] = Recorded(dict)  # keys whose values it changed in place
    cached: bool = False  # its writes came from the cache, and the node did not run
    retries: list[BaseException] = field(default_factory=list)  # what its earlier attempts raised
    called_by: Step | None = None  # for a `@task`, the step that called it
    overruled: bool = False  # it handed off, but LangGraph obeyed a parallel step's hand-off instead
    managed: tuple[str, ...] = ()  # keys of its input that LangGraph works out itself, and that never cross
    model_calls: list[ChatCall] = field(default_factory=list)

    @property
    def given(self) -> dict[str, Any]:
        """Its input; empty if that is no dict."""
        input = self.input
        return input if isinstance(input, dict) else {}

    @property
    def is_mounted_graph(self) -> bool:
        return any(child.mounted for child in self.children)

    @property
    def destinations(self) -> tuple[str, ...]:
        """The nodes that the `Command` which it returned names; for a hand-off, they are the parent's."""
        goto = getattr(self.returned, "goto", ())
        return tuple(
            str(getattr(one, "node", one)) for one in (goto if isinstance(goto, list | tuple) else [goto])
        )

    def __repr__(self) -> str:
        return f"<Step {'/'.join(self.path)}: {self.status}>"


@dataclass(eq=False, repr=False)
class GraphRun:
    """One run of one graph. For a child, this is also the record of its boundary."""

    graph: Graph
    caller: Step | None  # the step that ran it; None for the outermost graph
    input: Recorded[Any] = Recorded()  # as offered, before the input schema filtered it
    mounted: bool = False  # given to `add_node`, as opposed to invoked by a function
    resumed: bool = False
    nested: bool = False  # it ran on its caller's thread and saver; false if a fresh config detached it
    entry: tuple[str, ...] = ()  # nodes that START triggered; empty after a resume
    steps: list[Step] = field(default_factory=list)
    state: Recorded[dict[str, Any]] = Recorded(dict)  # every key at the end, private ones too
    output: Recorded[Any] = Recorded()
    reads: Reads | None = None  # a wrapper's look-ups in what `invoke` returned; None if they are unknown
    waiting: tuple[str, ...] = ()  # nodes held back by `interrupt_before` or `interrupt_after`
    status: Status = "stopped"
    error: BaseException | None = None
    first_checkpoint: str | None = None  # the ids of the checkpoints at which it began and ended
    last_checkpoint: str | None = None

    @property
    def path(self) -> Path:
        return self.caller.path if self.caller else ()

    @cached_property
    def interface(self) -> Interface:
        return interface(self.graph)

    @property
    def ticks(self) -> list[list[Step]]:
        """Its steps, with those that ran in parallel together."""
        return [list(steps) for _, steps in groupby(self.steps, key=lambda step: step.tick)]

    @property
    def hand_offs(self) -> list[Step]:
        return [step for step in self.steps if step.status == "handed-off"]

    @property
    def went_in(self) -> dict[str, Any]:
        offered, own = self.input, self.interface
        if not isinstance(offered, dict):
            return {}
        return {key: value for key, value in offered.items() if key in own.inputs or not own.keys}

    @property
    def dropped_in(self) -> tuple[str, ...]:
        """Keys that were offered and that the input schema does not have."""
        if not isinstance(self.input, dict) or not self.interface.keys:
            return ()
        expected = (*self.interface.inputs, *(self.caller.managed if self.caller else ()))
        return tuple(key for key in self.input if key not in expected)

    @property
    def came_back(self) -> dict[str, Any]:
        return self.output if isinstance(self.output, dict) and self.status == "done" else {}

    @property
    def dropped_out(self) -> tuple[str, ...]:
        """Keys that came back and went nowhere: the parent lacks them, or the wrapper left them unread."""
        if self.caller is None or self.caller.status != "done":
            return ()
        if self.mounted:
            return self.caller.ignored
        if self.reads is None or self.reads.everything:
            return ()
        return tuple(key for key in self.came_back if key not in self.reads.found)

    @property
    def missed_out(self) -> tuple[str, ...]:
        """Keys that the wrapper looked for in what came back, in vain. It may well ask for an optional one."""
        if not (self.reads and self.caller):
            return ()
        excused = (*self.reads.routine, *(() if self.caller.error else self.interface.outputs))
        return tuple(key for key in self.reads.missed if key not in excused)

    def walk(self) -> Iterator[Step]:
        """Every step at every depth, each before the steps inside it."""
        for step in self.steps:
            yield step
            for child in step.children:
                yield from child.walk()

    def __repr__(self) -> str:
        return f"<GraphRun {'/'.join(self.path) or self.graph.get_name()}: {self.status}>"
