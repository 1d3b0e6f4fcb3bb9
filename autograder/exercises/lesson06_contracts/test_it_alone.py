"""Score a learner's tests by the faulty modules that they expose."""

import inspect
from collections.abc import Callable
from typing import Any

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, brief
from autograder.checks.exercise import Criterion
from autograder.exercises.lesson06_contracts.diggers import FAULTS, Fault, builder_of
from autograder.graphs.brief import brief_error

test_it_alone = Exercise(
    "test-it-alone",
    takes={"digger_tests": list},
    hints=[
        "Take the promises a clause at a time. For each, ask what the stub must return for a careless module to "
        "give itself away.",
        "Some faults leave the result right, and show only in the queries. A stub that looks ids up in a dict and "
        "appends each query to a list serves every test.",
        "Three cases go a long way: many ids, unsorted, with an early repeat; nothing found at all; and two calls on "
        "one thread that both need the second search. Compare whole results, and whole lists of queries.",
    ],
    why="Each stub is chosen so that a wrong module has to differ: the ids are unsorted, repeated and too many, and "
    "the topic's first word is not its last. The tests compare the whole result and every query, and nothing "
    "inside the graph, so any sound module passes. State left on a thread shows only on a second call.",
)
Test = Callable[..., Any]


def _first_failure(tests: list[Test], build: Callable[..., Any], about: str) -> Run | None:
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
                "not-a-test",
                ran="a look at `digger_tests`",
                expected="functions that take one argument, `build`",
                saw=f"it holds `{getattr(test, '__name__', brief(test))}`",
                likely="list each function by its name without calling it, and give it the parameter `build`",
            ) from None
    return digger_tests


@test_it_alone.scenario
def exposed(tests: list[Test]) -> set[str]:
    """The faults that make a test fail. Tests that wear out would fail everything, so the sound one goes twice."""
    _require_pass(tests, again=False)
    found = {name for name in FAULTS if _first_failure(tests, builder_of(name, []), "a faulty module")}
    _require_pass(tests, again=True)
    return found


def _require_pass(tests: list[Test], *, again: bool) -> None:
    built: list[Graph] = []
    run = _first_failure(tests, builder_of(None, built), "a sound module")
    if run and run.error:
        code, likely = _why_failed(run, run.error, again=again)
        saw = f"it raised `{brief_error(run.error, 160)}`"
        raise NotYet(code, run=run, expected="every test to pass", saw=saw, likely=likely)
    if not built:
        raise NotYet(
            "build-unused",
            ran="your tests, with a sound module",
            expected="each test to make its module with `build`",
            saw="none called it",
            likely="the tests are still empty, or use `build_digger`, so they never meet the check's modules",
        )


def _why_failed(run: Run, error: Exception, *, again: bool) -> tuple[str, str]:
    if again:
        return (
            "fails-sound-module",
            "a list, stub or saver outlives its test; make each afresh inside the test",
        )
    if run.searches:
        return (
            "real-library",
            "the test depends on what `search_library` holds; pass `build` a stub of your own",
        )
    if any(step.error is error for trace in run.traces for step in trace.steps):
        return (
            "stub-broken",
            "the module could not use your stub, which takes a query and returns `Document`s in a list",
        )
    if "thread_id" in str(error):
        return "no-thread", "with a checkpointer, `invoke` also needs `{'configurable': {'thread_id': ...}}`"
    return (
        "fails-sound-module",
        "the test asks for something that is not promised. If it passes with `build_digger`, it relies on that "
        "module's nodes or private keys, or on a list or saver left over from an earlier run",
    )


@test_it_alone.criterion(points=0, gate=True)
def passes_a_sound_module(exposed: set[str]) -> None:
    """Your tests pass a sound module."""


def _exposes(name: str, fault: Fault) -> Criterion:
    def judge(exposed: set[str]) -> None:
        if name not in exposed:
            raise NotYet(
                f"missed-{name}",
                ran="your tests, with a faulty module",
                expected="a test to fail",
                saw=f"all passed a module that {fault.does}",
                likely=fault.needs,
            )

    return Criterion(f"They expose a fault in {fault.topic}.", judge)


test_it_alone.criteria += [_exposes(name, fault) for name, fault in FAULTS.items()]
