"""Build a learner's graph with a saver, and read the pauses of its runs."""

from collections.abc import Callable
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.types import Command

from autograder.checks import Graph, NotAttempted, NotYet, Run, Scene, brief


def build(name: str, make: Callable[..., Any], *before: Any, saver: InMemorySaver) -> Graph:
    """What `make(*before, saver)` returns, if that is a compiled graph which uses the saver."""
    run = Scene().call(make, *before, saver, ran=f"`{name}`, with a new `InMemorySaver`")
    if (graph := run.output) is None:
        raise NotAttempted(f"`{name}` returns nothing yet")
    if not isinstance(graph, Pregel):
        raise NotYet(
            "not-compiled",
            run=run,
            expected="a compiled graph",
            saw=f"it returned a `{type(graph).__name__}`",
            likely="return what the parent's `compile(...)` gives",
        )
    if graph.checkpointer is not saver:
        raise NotYet(
            "saver-unused",
            run=run,
            expected="the outermost graph to use the saver that was passed in",
            saw="it has another checkpointer" if graph.checkpointer else "it has no checkpointer",
            likely="compile the parent with `checkpointer=saver`; a saver on a child is ignored",
        )
    return graph


def resume(scene: Scene, graph: Graph, answer: str) -> Run:
    return scene.run(
        graph, Command(resume=answer), ran=f"your graph to its pause, then resumed with `{answer!r}`"
    )


def questions(run: Run) -> list[Any]:
    """What the run is waiting to be told. Empty if it finished."""
    pauses = run.output.get("__interrupt__", ()) if isinstance(run.output, dict) else ()
    return [pause.value for pause in pauses]


def require_question(run: Run, expected: Any, likely: str) -> None:
    """Object unless the run paused with this question."""
    if (asked := questions(run)) == [expected]:
        return
    wanted = f"a pause with the question `{expected!r}`"
    if asked:
        raise NotYet("wrong-question", run=run, expected=wanted, saw=f"`{brief(asked[0])}`", likely=likely)
    if any(step.interrupts for step in run.trace.steps):
        raise NotYet(
            "pause-swallowed",
            run=run,
            expected=wanted,
            saw="the child paused, but the parent carried on to its end",
            likely="a pause is an exception: the wrapper catches it with `except Exception`, or has detached "
            "the child with a `thread_id` of its own",
        )
    raise NotYet(
        "no-pause",
        run=run,
        expected=wanted,
        saw="the run did not ask anything",
        likely="no step calls `interrupt(...)`, or an `except Exception` around that call catches the pause",
    )
