"""Faults in how a child is saved and paused."""

from collections.abc import Iterator

from langgraph.checkpoint.base import BaseCheckpointSaver

from autograder.graphs.audit.findings import Finding
from autograder.graphs.audit.sites import Crossing, Mount, Visit
from autograder.graphs.audit.wording import LET_THROUGH


def ignored_checkpointer(at: Mount | Crossing, outermost: object) -> Iterator[Finding]:
    """`outermost` is the audited graph's saver. A child that was given that same one does get to use it."""
    saver = at.child.graph.checkpointer
    if (
        not isinstance(saver, BaseCheckpointSaver)
        or saver is outermost
        or saver is at.parent.graph.checkpointer
    ):
        return
    if isinstance(at, Mount) or at.run.nested:
        yield at.finding(
            "ignored-checkpointer",
            f"The child was compiled with its own `{type(saver).__name__}`, which is never used: "
            "a child saves through the outermost graph's checkpointer, or not at all.",
            "Give the saver to the outermost graph. Compile the child without one, "
            "or with `checkpointer=True` if it should remember from one call to the next.",
        )


def swallowed_pause(at: Visit) -> Iterator[Finding]:
    if at.step.status not in ("done", "failed", "handed-off"):
        return
    paused = [run for run in at.step.children if run.status == "paused"]
    if at.step.interrupts or any(run.nested for run in paused):
        who = "The child pauses, and the wrapper" if paused else "This node pauses, and then"
        yield at.finding(
            "swallowed-pause",
            f"{who} catches the pause as if it were an error. Nobody is asked.",
            LET_THROUGH,
        )
    elif any(not run.graph.checkpointer for run in paused):
        yield at.finding(
            "swallowed-pause",
            "The child pauses on a thread of its own, with no saver. The parent goes on, and nothing can resume it.",
            "Invoke the child without a `thread_id` of its own.",
        )
