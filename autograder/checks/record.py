"""What happened in one run, and the ways to read it. A reader objects when there is nothing to give."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, NamedTuple, TypeVar, overload

from langchain_core.messages import AIMessage, BaseMessage

from autograder.checks.objections import NotYet
from autograder.checks.wording import arrows, names, show
from autograder.graphs.runs import GraphRun, Path, Step
from autograder.graphs.trace import Trace
from autograder.model import Request

T = TypeVar("T")


class TraceNeeded(BaseException):
    """An untraced run was asked for its trace. The judge catches this, and plays the input again with one."""


class ModelCall(NamedTuple):
    request: Request
    reply: AIMessage
    path: Path  # of the step that made the call; empty outside a graph

    @property
    def said(self) -> list[str]:
        """The reply's text or, for structured output, the text in each of its fields."""
        if not self.request.schema:
            return [str(self.reply.text)]
        uses = [use["args"] for use in self.reply.tool_calls]
        fields = self.reply.additional_kwargs.get("parsed") or (uses[0] if uses else {})
        return [value for value in fields.values() if isinstance(value, str)] or [str(self.reply.text)]


@dataclass(eq=False)
class Record:
    ran: str  # what was run, in the card's words
    output: Any = None
    error: Exception | None = None
    recorded: list[Trace] | None = field(default_factory=list)  # None if the run was not traced
    calls: list[ModelCall] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)
    arguments: tuple[Any, ...] = ()  # a function's arguments or a graph's input, as the run left them

    @property
    def traces(self) -> list[Trace]:
        """One for each outermost graph that ran."""
        if self.recorded is None:
            raise TraceNeeded
        return self.recorded

    @property
    def trace(self) -> Trace:
        if not self.traces:
            raise NotYet(
                "no-graph-ran",
                run=self,
                expected="a graph to run",
                saw="none did",
                likely="the graph is never invoked, or the function does the graph's work itself",
            )
        return self.traces[-1]

    @property
    def steps(self) -> list[str]:
        """The nodes of the outermost graph, as they ran."""
        return [step.name for step in self.trace.root.steps]

    def visits(self, *path: str) -> list[Step]:
        return self.trace.visits(*path)

    @property
    def result(self) -> dict[str, Any]:
        """The output; empty if that is no dict."""
        return self.output if isinstance(self.output, dict) else {}

    @property
    def messages(self) -> list[BaseMessage]:
        return [message for message in self.value("messages", list) if isinstance(message, BaseMessage)]

    @property
    def pauses(self) -> list[Any]:
        """What the run is waiting to be told. Empty if it finished."""
        return [pause.value for pause in self.result.get("__interrupt__", ())]

    @property
    def dropped(self) -> str:
        """A sentence on the first key that a function returned and its graph lacks; empty if there is none."""
        for step in self.trace.steps if self.traces else ():
            if step.ignored and not step.is_mounted_graph:
                return _dropped(step, step.ignored[0])
        return ""

    @overload
    def value(self, key: str) -> Any: ...
    @overload
    def value(self, key: str, kind: type[T]) -> T: ...
    def value(self, key: str, kind: type[Any] = object) -> Any:
        """A key of the output; an objection if it is absent or of another type."""
        if key not in self.result:
            likely, step = self._why_missing(key)
            saw = f"has only {names(self.result)}" if self.result else f"is {show(self.output)}"
            expected = f"`{key}` in the result"
            raise NotYet(
                "missing-result",
                run=self,
                step=step,
                expected=expected,
                saw=f"the result {saw}",
                likely=likely,
            )
        if not isinstance(value := self.result[key], kind):
            is_message = isinstance(value, BaseMessage) and kind is str
            raise NotYet(
                "wrong-result-type",
                run=self,
                step=self.writer(key),
                expected=f"`{key}` to be a `{kind.__name__}`",
                saw=f"its type is `{type(value).__name__}`: {show(value)}",
                likely="a model returns a message, and its words are in `.text`"
                if is_message
                else f"the last step that writes `{key}` returns another kind of value",
            )
        return value

    def writer(self, key: str) -> Step | None:
        """The last function, at any depth, that wrote this key; None if the run was not traced."""
        steps = self.recorded[-1].steps if self.recorded else []
        own = [step for step in steps if not step.is_mounted_graph]
        return next((step for step in reversed(own) if key in step.wrote), None)

    def _why_missing(self, key: str) -> tuple[str, Step | None]:
        if not self.recorded:
            if slip := alike(key, self.result):
                return f"the dict that is returned has `{slip}` where it should have `{key}`", None
            return f"the dict that is returned leaves out `{key}`, or spells it differently", None
        for step in self.trace.steps:
            if key in step.ignored:
                return (
                    f"`{step.name}` returned `{key}`, but the graph around it has no such key and dropped it",
                    step,
                )
            if step.children and not step.children[0].mounted and key in step.children[0].came_back:
                return (
                    f"the subgraph returned `{key}`, but the wrapper `{step.name}` did not pass it on",
                    step,
                )
        for run in (self.trace.root, *self.trace.boundaries):
            if key in run.state and key not in run.interface.outputs:
                return f"`{key}` was written, but an `output_schema` keeps it inside", self.writer(key)
        for step in self.trace.steps:
            if slip := alike(key, step.ignored):
                return misspelt(step, slip, key), step
        unwritten = f"no step wrote `{key}`: a node must return it, and be on the path that runs"
        return ". ".join(filter(None, [unwritten, self.dropped])), None

    def child(self, *path: str) -> GraphRun:
        """The first run of a subgraph under this node, mounted or wrapped; an objection if there was none."""
        visits, name = self.visits(*path), path[-1]
        if children := [child for step in visits for child in step.children]:
            return children[0]
        expected = f"a subgraph to run in the node `{name}`"
        if visits:
            saw = f"`{name}` ran, but no graph ran inside it"
            likely = f"`{name}` is a plain function; give `add_node` the compiled graph, or `invoke` it in `{name}`"
            raise NotYet(
                "not-a-subgraph", run=self, step=visits[0], expected=expected, saw=saw, likely=likely
            )
        ran = [step.name for step in self.trace.steps if step.path[:-1] == path[:-1]]
        likely = f"no node is named `{name}`, or no edge leads to it"
        raise NotYet(
            "missing-step", run=self, expected=expected, saw=f"the steps were {arrows(ran)}", likely=likely
        )


def alike(key: Any, others: Iterable[Any]) -> str:
    """The one of `others` that is a likely slip for `key`; empty if there is none."""
    candidates = sorted(other for other in others if isinstance(other, str) and other != key)
    return "".join(get_close_matches(str(key), candidates, n=1, cutoff=0.7))


def misspelt(step: Step, slip: str, key: str) -> str:
    return f"{_dropped(step, slip)}. Did you mean `{key}`?"


def _dropped(step: Step, key: str) -> str:
    return f"`{step.name}` returned `{key}`, which the state does not list, so it was dropped"
