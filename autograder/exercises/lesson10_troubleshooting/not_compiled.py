"""A factory that compiles too early, and returns its builder."""

from langgraph.graph import StateGraph

from autograder.checks import (
    Cause,
    Exercise,
    Function,
    Graph,
    NotAttempted,
    Run,
    Scene,
    arrows,
    documents,
    error_says,
    lists_of,
)
from autograder.exercises.lesson10_troubleshooting.repairs import module

not_compiled = Exercise(
    "not-compiled",
    takes={"build_service": Function, "build_finder": Function, "build_writer": Function},
    hints=[
        "The error names a type. Which of the two modules has that type?",
        "`compile()` does not turn a builder into a graph. It returns a new object, made of the nodes and edges "
        "that the builder has at that moment.",
        "In `build_writer`, add `sign_note` and its edge first, and end with `return builder.compile()`.",
    ],
    why="`build_writer` discarded the compiled graph and returned the builder, which `add_node` refuses. Keeping "
    "that early result would have started the service with unsigned notes, since later changes to a builder do not "
    "reach a graph that is already compiled. Repairing `build_writer` also helps its other callers.",
)
FACTS = ["Dense ice absorbs red light.", "Firn is old snow.", "Calving is loud."]
FINDS = lists_of(FACTS, most=2)
SIGNATURE = " (Written by a machine.)"
WORDING = "`word_note` and then `sign_note` should each run once, on the first text that was found"


def _first(found: list[str]) -> str:
    return found[0] if found else "Nothing found."


def _run(graph: Graph, name: str, given: dict[str, str], found: list[str]) -> Run:
    return Scene(search=documents(*found)).run(graph, given, ran=f"what `{name}()` returns, on `{given}`")


def _module(factory: Function) -> Graph:
    shared = Cause(
        "raised",
        "every call adds to the same builder; make a new `StateGraph` inside the function",
        when=error_says("already"),
    )
    return Scene().call(factory, why=[shared]).graph()


@not_compiled.scenario
def built(build_service: Function) -> Run:
    return Scene().call(build_service, may_fail=True)


@not_compiled.criterion(gate=True)
def starts(built: Run, build_writer: Function) -> None:
    """The service starts, and runs the subgraphs `find` and `write`."""
    refused = isinstance(built.error, TypeError) and "Expected a Runnable" in str(built.error)
    if refused and isinstance(Scene().call(build_writer, may_fail=True).output, StateGraph):
        raise NotAttempted("`build_service()` still raises `TypeError`")
    built.finished(
        Cause(
            "not-compiled",
            "`add_node` is still given something that cannot run; see what each function returns",
            when=refused,
        )
    )
    run = _run(built.graph(), "build_service", {"topic": "glaciers"}, FACTS)
    moved = Cause(
        "flattened",
        "a module's step was added to the service; it belongs in `build_finder` or `build_writer`",
        when=bool({"look_up", "keep_first", "word_note", "sign_note"} & set(run.steps)),
    )
    run.expect_steps("find", "write", why=[moved])
    module(run, ("find",), "build_finder()", "look_up", "keep_first")
    module(run, ("write",), "build_writer()", "word_note")


@not_compiled.criterion(given=FINDS)
def signs(built: Run, found: list[str]) -> None:
    """The note is written and signed inside `write`."""
    run = _run(built.graph(), "build_service", {"topic": "Sea ice"}, found)
    run.require(
        "sign_note" in (steps := [step.name for step in run.child("write").steps]),
        Cause(
            "wrong-route",
            "`sign_note` is in the graph, but no plain edge leads to it from `word_note`; every note is signed",
            when="sign_note" in run.child("write").graph.nodes,
        ),
        Cause("child-changed", "the signing step has another name; keep `sign_note`", when=len(steps) > 1),
        Cause(
            "compiled-too-early",
            "a graph has only the nodes and edges that its builder had when `compile()` was called",
        ),
        expected="`word_note` → `sign_note` inside `write`",
        saw=arrows(steps),
    ).expect("note", f"On Sea ice: {_first(found)}{SIGNATURE}", WORDING)


@not_compiled.criterion(given=FINDS)
def modules_run_alone(build_finder: Function, build_writer: Function, found: list[str]) -> None:
    """The other two functions return modules that run alone."""
    fact = _first(found)
    _run(_module(build_finder), "build_finder", {"topic": "snow"}, found).expect(
        "fact", fact, "the finder should run `look_up`, then `keep_first`"
    )
    _run(_module(build_writer), "build_writer", {"topic": "snow", "fact": fact}, FACTS[2:]).expect(
        "note", f"On snow: {fact}{SIGNATURE}", WORDING
    )
