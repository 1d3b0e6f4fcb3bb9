"""What every repair in this lesson is asked: keep the subgraph, and give the right result."""

from collections.abc import Callable
from typing import Any

from autograder.checks import NotAttempted, NotYet, Run, arrows, brief, names
from autograder.graphs.trace import GraphRun, Path
from autograder.model import Document


def library_of(*documents: Document) -> Callable[[str], list[Document]]:
    """A library that finds these, whatever the query."""
    return lambda query: list(documents)


def result_of(run: Run) -> dict[str, Any]:
    return run.output if isinstance(run.output, dict) else {}


def unrepaired(run: Run, symptom: str) -> NotAttempted | NotYet:
    """The objection to a run that looks like the starter's. It is an attempt if a new key went nowhere."""
    for step in run.trace.steps:
        if step.ignored and not step.children:
            return NotYet(
                "key-dropped",
                run=run,
                expected=f"the state to keep what `{step.name}` returns",
                saw=f"{names(step.ignored)} was dropped, and {symptom}",
                likely="a graph keeps only the keys that its state lists; declare the new key there",
            )
    return NotAttempted(symptom)


def require_module(run: Run, path: Path, name: str, *steps: str) -> GraphRun:
    """The run of the subgraph in this node; an objection unless it has the steps of the module `name`."""
    child = run.child(*path)
    if any(step not in child.graph.nodes for step in steps):
        raise NotYet(
            "child-changed",
            run=run,
            expected=f"`{name}` to run in `{path[-1]}`, with its steps {arrows(steps)}",
            saw=f"the graph there ran {arrows(step.name for step in child.steps)}",
            likely=f"`{name}` was cut down or swapped for another graph; the repair has to keep it whole",
        )
    return child


def require_value(run: Run, key: str, expected: Any, likely: str) -> None:
    if (value := run.value(key, object)) != expected:
        raise NotYet(
            f"wrong-{key}",
            run=run,
            expected=f"`{key}` to be `{expected!r}`",
            saw=f"`{brief(value, 160)}`",
            likely=likely,
        )
