"""What every repair in this lesson is asked: make an attempt, and keep the subgraph."""

from typing import NoReturn

from autograder.checks import Cause, NotAttempted, Run, arrows
from autograder.graphs.runs import GraphRun, Path
from autograder.model import Document


def titled(titles: list[str]) -> list[Document]:
    return [Document(f"ice-{n}", title, "A text.") for n, title in enumerate(titles)]


def unrepaired(run: Run, symptom: str) -> NoReturn:
    """Object to a run that looks like the starter's. It is an attempt if a new key went nowhere."""
    run.require(
        not run.dropped,
        Cause("key-dropped", "a graph keeps only the keys that its state lists; declare the new key there"),
        expected="the state to keep what each step returns",
        saw=f"{run.dropped}, and {symptom}",
    )
    raise NotAttempted(symptom)


def module(run: Run, path: Path, name: str, *steps: str) -> GraphRun:
    """The run of the subgraph in this node; an objection unless it has the steps of the module `name`."""
    child = run.child(*path)
    run.require(
        set(steps) <= set(child.graph.nodes),
        Cause(
            "child-changed",
            f"`{name}` has lost a step, has a renamed step, or was replaced; the repair has to keep it whole",
        ),
        expected=f"`{name}` to run in `{path[-1]}`, with its steps {arrows(steps)}",
        saw=f"the graph there ran {arrows(step.name for step in child.steps)}",
    )
    return child
