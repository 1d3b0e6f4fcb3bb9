"""What a criterion judges: one run of a learner's graph or function."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from langchain_core.messages import AIMessage, BaseMessage

from autograder.checks.exercise import NotYet
from autograder.graphs.brief import brief
from autograder.graphs.trace import GraphRun, Path, Trace
from autograder.model import Request

T = TypeVar("T")


class ModelCall(NamedTuple):
    request: Request
    reply: AIMessage
    path: Path  # of the step that made the call; empty outside a graph


@dataclass(eq=False)
class Run:
    ran: str  # what was run, in the card's words
    output: Any
    error: Exception | None
    traces: list[Trace]  # one for each outermost graph that ran
    calls: list[ModelCall]
    searches: list[str]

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

    def value(self, key: str, kind: type[T]) -> T:
        """A key of the output; an objection if it is absent or of another type."""
        keys = self.output if isinstance(self.output, dict) else {}
        if key not in keys:
            raise NotYet(
                "missing-result",
                run=self,
                expected=f"`{key}` in the result",
                saw=f"the result has only {names(keys)}" if keys else f"the result is `{brief(self.output)}`",
                likely=self._why_missing(key),
            )
        if not isinstance(value := keys[key], kind):
            is_message = isinstance(value, BaseMessage) and kind is str
            raise NotYet(
                "wrong-result-type",
                run=self,
                expected=f"`{key}` to be a `{kind.__name__}`",
                saw=f"its type is `{type(value).__name__}`: `{brief(value)}`",
                likely="a model returns a message, and its words are in `.text`"
                if is_message
                else f"the last step that writes `{key}` returns another kind of value",
            )
        return value

    def _why_missing(self, key: str) -> str:
        if not self.traces:
            return f"the dict that is returned leaves out `{key}`, or spells it differently"
        for step in self.trace.steps:
            if key in step.ignored:
                return (
                    f"`{step.name}` returned `{key}`, but the graph around it has no such key and dropped it"
                )
            if step.children and not step.children[0].mounted and key in step.children[0].came_back:
                return f"the subgraph returned `{key}`, but the wrapper `{step.name}` did not pass it on"
        for run in (self.trace.root, *self.trace.boundaries):
            if key in run.state and key not in run.interface.outputs:
                return f"`{key}` was written, but an `output_schema` keeps it inside"
        return f"no step wrote `{key}`: a node must return it, and be on the path that runs"

    def child(self, *path: str) -> GraphRun:
        """The first run of a subgraph under this node, mounted or wrapped; an objection if there was none."""
        visits, name = self.trace.visits(*path), path[-1]
        if children := [child for step in visits for child in step.children]:
            return children[0]
        ran = [step.name for step in self.trace.steps if step.path[:-1] == path[:-1]]
        raise NotYet(
            "not-a-subgraph" if visits else "missing-step",
            run=self,
            expected=f"a subgraph to run in the node `{name}`",
            saw=f"`{name}` ran, but no graph ran inside it" if visits else f"the steps were {arrows(ran)}",
            likely=f"`{name}` is a plain function; give `add_node` the compiled graph"
            if visits
            else f"no node is named `{name}`, or no edge leads to it",
        )

    def require_steps(self, *expected: str, inside: Path = ()) -> None:
        """Object unless exactly these nodes ran, in this order, in the outermost graph or in one subgraph."""
        graph = self.child(*inside) if inside else self.trace.root
        ran = [step.name for step in graph.steps]
        together = [a.name for a, b in zip(graph.steps, graph.steps[1:], strict=False) if a.tick == b.tick]
        if ran == list(expected) and not together:
            return
        if missing := [name for name in expected if name not in ran]:
            code, likely = "missing-step", f"no node is named `{missing[0]}`, or no edge leads to it"
        elif together:
            code, likely = "side-by-side", f"two edges leave the same place, so `{together[0]}` shares a step"
        elif len(ran) > len(expected):
            code, likely = "extra-step", "a node or an edge too many"
        else:
            code, likely = "wrong-order", "edges set the order, not the order of the `add_node` calls"
        where = f" inside `{inside[-1]}`" if inside else ""
        saw = arrows(ran) + (", some of them at the same time" if together else "")
        raise NotYet(code, run=self, expected=arrows(expected) + where, saw=saw, likely=likely)


def names(keys: Any) -> str:
    """Keys or node names, as the card shows them."""
    return ", ".join(f"`{key}`" for key in keys) or "nothing"


def arrows(steps: Any) -> str:
    shown = [f"`{name}`" for name in steps]
    return " → ".join(shown if len(shown) <= 12 else [*shown[:11], "…"]) or "no step"
