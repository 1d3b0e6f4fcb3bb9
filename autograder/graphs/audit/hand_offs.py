"""Commands that do not reach the node that they name."""

from collections.abc import Iterator

from langgraph.constants import END
from langgraph.errors import ParentCommand

from autograder.graphs.audit.findings import Finding
from autograder.graphs.audit.sites import Visit
from autograder.graphs.audit.wording import LET_THROUGH, some_of, with_suggestion
from autograder.graphs.brief import same
from autograder.graphs.mentions import mentions
from autograder.graphs.recording import updates
from autograder.graphs.runs import Step
from autograder.prose import quoted


def unknown_goto(at: Visit) -> Iterator[Finding]:
    names = [name for name in dict.fromkeys(at.step.goto) if name not in at.parent.graph.nodes]
    if not names or not at.parent.nodes:
        return
    nodes = list(at.parent.nodes)
    if any(run.status == "handed-off" for run in at.step.children):
        cause = f"The child hands off to {quoted(names)}, which is no node of the parent"
    else:
        cause = f"This node leads to {quoted(names)}, which is no node of its graph"
    if at.above and set(names) <= at.above.parent.nodes.keys():
        fix = (
            "That node is one level up. Only a node of this graph can go there, with `graph=Command.PARENT`."
        )
    else:
        fix = with_suggestion(names, nodes, f"Name one of {some_of(nodes)}.")
    yield at.finding("unknown-goto", f"{cause}, so nothing runs in its place.", fix)


def lost_hand_off(at: Visit) -> Iterator[Finding]:
    """A hand-off is an exception: only the first gets through, and `except Exception` stops even that."""
    leaving = [step for run in at.step.children for step in run.hand_offs]
    if not leaving or at.step.status != "done" or not at.parent.nodes:
        return
    targets = [name for step in leaving for name in step.destinations]
    if not all(same(leaving[0].returned, step.returned) for step in leaving):
        yield at.finding(
            "lost-hand-off",
            f"The child hands off {len(leaving)} times in one step, from "
            f"{quoted(dict.fromkeys(step.name for step in leaving))} to {quoted(dict.fromkeys(targets))}. "
            "Only one command is obeyed; the others are lost, with their updates.",
            "Hand off once, from one node, with every target in a list: `goto=[...]`. "
            "If a model chooses the hand-offs, bind its tools with `parallel_tool_calls=False`.",
        )
    elif not _obeyed(at, leaving[0]) and not any(value is ParentCommand for value in mentions(at.runnable)):
        yield at.finding(
            "lost-hand-off",
            f"The child's node `{leaving[0].name}` hands off, and the wrapper catches that as if it were an error.",
            LET_THROUGH,
        )


def _obeyed(at: Visit, leaving: Step) -> bool:
    keys = updates(leaving.returned).keys() & set(at.parent.keys)
    return set(leaving.destinations) - {END} <= set(at.step.goto) and keys <= at.step.wrote.keys()
