"""Continue without a child that is unreachable or slow, and hide no other error."""

import asyncio
from typing import Any, TypedDict

from langgraph.errors import NodeTimeoutError

from autograder.checks import Cause, Exercise, Function, Graph, Run, Scene, in_a_row, lists_of, show
from autograder.exercises.lesson12_when_things_fail.errors import (
    ERRORS,
    NO_GOTO,
    NOT_HANDLED,
    OTHERS,
    OUTAGES,
    expect_raised,
)

fall_back = Exercise(
    "fall-back",
    takes={"build_safe_desk": Function},
    hints=[
        "The node `research` needs two options: one for the time limit, and one for what happens after an error.",
        "A timeout reaches the handler as a `NodeTimeoutError`, which is not Python's `TimeoutError`.",
        "If `error.error` is not one of the two expected classes, `raise error.error`. Otherwise return "
        "`Command(update={'notes': []}, goto='write')`.",
    ],
    why="The timeout turns a child that never answers into an error, so one handler covers both cases. The "
    "handler names `write`, because it does not follow the edges of the node that failed. It raises every other "
    "error, so a bug in the child does not look like a library with no sources.",
)
SORRY = "Sorry, I have no sources now."  # as in the lesson's `write`
REQUEST = {"topic": "glaciers", "notes": ["An old note"]}  # as a thread's second question has it


class Research(TypedDict):
    topic: str
    notes: list[str]


def child_that(notes: list[str], error: Exception | None, waits: int) -> Graph:
    async def search(state: Research) -> dict[str, list[str]]:
        # Many short waits, so that a busy machine cannot finish them before it notices the timeout.
        for _ in range(waits):
            await asyncio.sleep(0.002)
        if error:
            raise error
        return {"notes": [f"{note} {state['topic']}" for note in notes]}

    return in_a_row(Research, {"search": search}, returns=["notes"])


def play(
    build: Function,
    about: str,
    notes: list[str],
    *,
    error: Exception | None = None,
    waits: int = 0,
    seconds: float = 600,
) -> Run:
    scene = Scene(about=f"`seconds={seconds}` and a child that {about}")
    desk = scene.build(build, child_that(notes, error, waits), seconds)
    return scene.run(desk, REQUEST, may_fail=True)


def expect_fallback(run: Run) -> None:
    run.require("write" in run.steps, NO_GOTO, expected="`write` to run after the failure", saw="it did not")
    run.expect("notes", [], "the fallback should write an empty list to `notes`, whatever was there before")
    run.expect("reply", SORRY)


@fall_back.criterion(gate=True)
def uses_the_child(build_safe_desk: Function) -> None:
    """The child runs in `research`, and then `write` runs."""
    run = play(build_safe_desk, "works", ["Ice in"]).finished()
    run.expect_steps("research", "write").expect_passed(("research",), "topic", "glaciers")


@fall_back.criterion(given=lists_of(["Ice in", "Age of"], most=2))
def survives_an_outage(build_safe_desk: Function, notes: list[str]) -> None:
    """The child's notes are used, and after a `ConnectionError` there are none."""
    found = [f"{note} glaciers" for note in notes]
    run = play(build_safe_desk, f"finds {show(found)}", notes, waits=len(notes)).finished()
    early = "the child finished in time, so its notes should be used; is the timeout `seconds`?"
    run.expect("notes", found, early).expect("reply", "; ".join(found) or SORRY)
    name = OUTAGES[len(notes) % len(OUTAGES)]
    expect_fallback(play(build_safe_desk, f"raises `{name}`", [], error=ERRORS[name]()).finished(NOT_HANDLED))


@fall_back.criterion()
def stops_waiting(build_safe_desk: Function) -> None:
    """A child that takes longer than `seconds` is stopped, and `write` still runs."""
    run = play(build_safe_desk, "needs more than 0.1 seconds", ["Late news of"], waits=60, seconds=0.005)
    unhandled = (
        "a timeout raises `NodeTimeoutError`, which is not a `TimeoutError`; the handler must accept it"
    )
    run.finished(Cause("not-handled", unhandled, when=NodeTimeoutError)).require(
        run.result.get("notes") != ["Late news of glaciers"],
        Cause("no-timeout", "`research` has no `timeout`, or one that is not `seconds`"),
        expected="the child to be stopped",
        saw="the run waited for its notes",
    )
    expect_fallback(run)
    # A clock cannot tell a limit that is nearly right, so a node's own limit is read.
    desk: Any = Scene().build(build_safe_desk, child_that([], None, 0), 0.005)
    if limit := desk.nodes["research"].timeout:
        other = Cause("no-timeout", "give `research` exactly `timeout=seconds`")
        run.expect_that("the time limit of `research`", limit.run_timeout, 0.005, other)


@fall_back.criterion(given=OTHERS)
def shows_bugs(build_safe_desk: Function, name: str) -> None:
    """Any other error ends the run."""
    expect_raised(play(build_safe_desk, f"raises `{name}` at once", [], error=ERRORS[name]("a bug")), name)
