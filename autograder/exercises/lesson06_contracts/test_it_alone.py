"""Score a learner's tests by the faulty modules that they expose."""

import inspect
from typing import Any

from autograder.checks import (
    Cause,
    Exercise,
    Function,
    Graph,
    NotAttempted,
    NotYet,
    Run,
    Scene,
    brief,
    error_says,
    show,
)
from autograder.exercises.lesson06_contracts.diggers import FAULTS, builder_of
from autograder.graphs.brief import brief_error

test_it_alone = Exercise(
    "test-it-alone",
    takes={"digger_tests": list},
    hints=[
        "Take the promises one sentence at a time. For each, ask what the stub must return so that a faulty module "
        "behaves differently from a correct one.",
        "Some faults leave the result right, and show only in the queries. A stub that looks ids up in a dict and "
        "appends each query to a list works for every test.",
        "Three cases are enough: many ids, unsorted, with an early repeat; nothing found at all; and two calls on "
        "one thread that both need the second search. Compare whole results, and whole lists of queries.",
    ],
    why="Each stub is chosen so that a wrong module has to differ: the ids are unsorted, repeated and too many, and "
    "the topic's first word is not its last. The tests compare the whole result and every query, and nothing "
    "inside the graph, so any correct module passes. State left on a thread shows only on a second call.",
)
Test = Function
WHY_FAILED = (
    Cause(
        "real-library",
        "the test depends on what `search_library` holds; pass `build` a stub of your own",
        when=lambda miss: miss.run.searches,
    ),
    Cause(
        "stub-broken",
        "the module could not use your stub, which takes a query and returns `Document`s in a list",
        when=lambda miss: any(
            step.error is miss.run.error for each in miss.run.traces for step in each.steps
        ),
    ),
    Cause(
        "no-thread",
        "with a checkpointer, `invoke` also needs `{'configurable': {'thread_id': ...}}`",
        when=error_says("thread_id"),
    ),
    Cause(
        "fails-sound-module",
        "the test asks for something that is not promised. If it passes with `build_digger`, it relies on that "
        "module's nodes or private keys, or on a list or saver left over from an earlier run",
    ),
)


def _first_failure(tests: list[Test], build: Function, about: str) -> Run | None:
    for test in tests:
        ran = f"`{getattr(test, '__name__', 'your test')}`"
        try:
            run = Scene(about=about, limit=250).call(test, build, may_fail=True, ran=ran)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # `pytest.fail` raises no ordinary exception
            return Run(f"{ran}, with {about}", None, AssertionError(brief_error(error)))
        if run.error:
            return run
    return None


@test_it_alone.scenario
def tests(digger_tests: list[Any]) -> list[Test]:
    if not digger_tests:
        raise NotAttempted("`digger_tests` is empty")
    for test in digger_tests:
        try:
            inspect.signature(test).bind("build")
        except (TypeError, ValueError):
            raise NotYet(
                "wrong-type",
                ran="a look at `digger_tests`",
                expected="functions that take one argument, `build`",
                saw=f"it holds `{getattr(test, '__name__', brief(test))}`",
                likely="list each function by its name without calling it, and give it the parameter `build`",
            ) from None
    return digger_tests


@test_it_alone.scenario
def exposed(tests: list[Test]) -> set[str]:
    """The faults that make a test fail. Tests that wear out would fail everything, so the sound one goes twice."""
    _expect_pass(tests)
    found = {name for name in FAULTS if _first_failure(tests, builder_of(name, []), "a faulty module")}
    _expect_pass(
        tests,
        Cause(
            "carried-over",
            "a list, stub or saver is kept from an earlier test; make a new one inside each test",
        ),
    )
    return found


def _expect_pass(tests: list[Test], *first: Cause) -> None:
    built: list[Graph] = []
    if run := _first_failure(tests, builder_of(None, built), "a correct module"):
        run.require(
            False, *first, *WHY_FAILED, expected="every test to pass", saw=f"it raised {show(run.error)}"
        )
    Run("your tests, with a correct module").require(
        built,
        Cause(
            "argument-ignored",
            "the tests are still empty, or use `build_digger`, so they never run the check's modules",
        ),
        expected="each test to make its module with `build`",
        saw="none called it",
    )


@test_it_alone.criterion(points=0, gate=True)
def passes_a_sound_module(exposed: set[str]) -> None:
    """Your tests pass a correct module."""


def exposes(exposed: set[str], name: str) -> None:
    Run("your tests, with a faulty module").require(
        name in exposed,
        Cause(f"fault-missed:{name}", FAULTS[name].needs),
        expected="a test to fail",
        saw=f"all passed a module that {FAULTS[name].does}",
    )


for name, fault in FAULTS.items():
    test_it_alone.add(f"They find a fault in {fault.topic}.", exposes, on=name)
