"""A factory that compiles too early, and returns its builder."""

from collections.abc import Callable
from typing import Any

from langgraph.graph import StateGraph
from langgraph.pregel import Pregel

from autograder.checks import Exercise, NotAttempted, NotYet, Run, Scene, arrows, brief
from autograder.checks.failures import diagnose
from autograder.exercises.lesson10_troubleshooting.repairs import library_of, require_module, require_value
from autograder.model import Document

Factory = Callable[..., Any]

not_compiled = Exercise(
    "not-compiled",
    takes={"build_service": Callable, "build_finder": Callable, "build_writer": Callable},
    hints=[
        "The error names a type. Which of the two modules has that type?",
        "`compile()` does not turn a builder into a graph. It returns a new object, made of the nodes and edges "
        "that the builder has at that moment.",
        "In `build_writer`, add `sign_note` and its edge first, and end with `return builder.compile()`.",
    ],
    why="`build_writer` threw away the compiled graph and returned the builder, which `add_node` refuses. Keeping "
    "that early result would have started the service with unsigned notes, since later changes to a builder do not "
    "reach a graph that is already compiled. Repairing the factory also serves its other callers.",
)
FACT = "Dense ice absorbs red light."
NOTE = f"On glaciers: {FACT} (Written by a machine.)"
WORDING = "`word_note` and then `sign_note` should each run once, on the first text that was found"


def _build(factory: Factory, name: str) -> Run:
    return Scene().call(factory, may_fail=True, ran=f"`{name}()`")


def _run(built: Run, given: dict[str, str]) -> Run:
    """Run what a factory returned."""
    if built.error:
        raise diagnose(built, built.error)
    if not isinstance(built.output, Pregel):
        is_builder = isinstance(built.output, StateGraph)
        raise NotYet(
            "not-compiled" if is_builder else "wrong-type",
            run=built,
            expected=f"{built.ran} to return a compiled graph",
            saw=f"it returned a `{type(built.output).__name__}`",
            likely="every caller would have to compile it; the function should end with `return builder.compile()`"
            if is_builder
            else "the function should return what `builder.compile()` gives, brackets included",
        )
    library = library_of(Document("ice-1", "Colour", FACT), Document("ice-2", "Firn", "Firn is old snow."))
    return Scene(search=library).run(built.output, given, ran=f"{built.ran} on `{given}`")


@not_compiled.scenario
def writer(build_writer: Factory) -> Run:
    return _build(build_writer, "build_writer")


@not_compiled.scenario
def served(build_service: Factory, writer: Run) -> Run:
    built = _build(build_service, "build_service")
    if isinstance(built.error, TypeError) and "Expected a Runnable" in str(built.error):
        if isinstance(writer.output, StateGraph):
            raise NotAttempted("`build_service()` still raises `TypeError`")
        raise NotYet(
            "not-a-node",
            run=built,
            expected="the service to be built",
            saw=f"`{brief(built.error, 160)}`",
            likely="`add_node` is still given something that cannot run; see what each function returns",
        )
    return _run(built, {"topic": "glaciers"})


@not_compiled.criterion(gate=True)
def starts(served: Run) -> None:
    """The service starts, and runs the subgraphs `find` and `write`."""
    served.require_steps("find", "write")
    require_module(served, ("find",), "build_finder()", "look_up", "keep_first")
    require_module(served, ("write",), "build_writer()", "word_note")


@not_compiled.criterion()
def signs(served: Run) -> None:
    """The note is worded and signed inside `write`."""
    if "sign_note" not in (steps := [step.name for step in served.child("write").steps]):
        raise NotYet(
            "unsigned",
            run=served,
            expected="`word_note` → `sign_note` inside `write`",
            saw=arrows(steps),
            likely="a graph has only the nodes and edges that its builder had when `compile()` was called",
        )
    require_value(served, "note", NOTE, WORDING)


@not_compiled.criterion()
def modules_run_alone(build_finder: Factory, writer: Run) -> None:
    """The other two functions return modules that run alone."""
    found = _run(_build(build_finder, "build_finder"), {"topic": "glaciers"})
    require_value(found, "fact", FACT, "the finder should run `look_up`, then `keep_first`")
    written = _run(writer, {"topic": "snow", "fact": "It is cold."})
    require_value(written, "note", "On snow: It is cold. (Written by a machine.)", WORDING)
