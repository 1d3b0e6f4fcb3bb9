"""Build a wrapper from two key maps, and refuse a bad map at once."""

from collections.abc import Callable
from functools import cache
from typing import Any, NotRequired, TypedDict

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, brief
from autograder.checks.failures import diagnose
from autograder.exercises.lesson06_contracts.modules import one_step

checked_call = Exercise(
    "checked-call",
    takes={"checked_call": Callable},
    hints=[
        "There are two moments. The tests on the maps go in `checked_call`; the `invoke` goes in an inner function "
        "that it returns.",
        "The parent's keys are `inputs.keys()` and `outputs.values()`. The child's are `inputs.values()` and "
        "`outputs.keys()`. Rules 1 to 3 are differences between sets.",
        "The inner function invokes the child with `{to: state[source] for source, to in inputs.items()}`, and "
        "builds its update from the result in the same way.",
    ],
    why="The maps and the schemas are all known when the parent is built, so every name can be compared then, "
    "even for a node on a branch that seldom runs. The comparison is with the input and output schemas, since the "
    "state also lists private keys, which LangGraph would drop. What is left for run time is two comprehensions.",
)
Maker = Callable[..., Any]
Map = dict[str, str]


class Trip(TypedDict):
    origin: str
    goal: str
    vehicle: str
    mode: str  # the child has this name too, with another meaning
    itinerary: str
    stages: int


class RouteInput(TypedDict):
    depart: str
    arrive: str
    mode: NotRequired[str]


class RouteOutput(TypedDict):
    route: str
    legs: int


class RouteState(RouteInput, RouteOutput):
    scratch: str


INPUTS, OUTPUTS = {"origin": "depart", "goal": "arrive"}, {"route": "itinerary"}
TRIP = {"origin": "Vik", "goal": "Hofn", "vehicle": "bus", "mode": "draft"}
ABOUT = (
    "a child that takes `depart`, `arrive` and an optional `mode`, returns `route` and `legs`, "
    "and keeps `scratch` private"
)


@cache
def _router() -> Graph:
    def work(state: Any) -> dict[str, Any]:
        return {"route": f"{state['depart']} to {state['arrive']} by {state.get('mode', 'foot')}", "legs": 0}

    return one_step(work, RouteState, RouteInput, RouteOutput)


def _shown(inputs: Map, outputs: Map) -> str:
    return f"`checked_call(Trip, child, {inputs}, {outputs})`"


def _make(maker: Maker, inputs: Map, outputs: Map) -> Run:
    arguments = (Trip, _router(), dict(inputs), dict(outputs))
    run = Scene(about=ABOUT).call(maker, *arguments, may_fail=True, ran=_shown(inputs, outputs))
    if run.traces:
        raise NotYet(
            "ran-too-early",
            run=run,
            expected="`checked_call` to leave the child unrun",
            saw="it ran the child",
            likely="a run may cost money or have effects; read the schemas, and invoke only in the inner function",
        )
    return run


@checked_call.criterion(gate=True)
def wraps(checked_call: Maker) -> None:
    """With good maps, the wrapper carries exactly the mapped keys each way."""
    _require_wrapper(checked_call, INPUTS, OUTPUTS, {"itinerary": "Vik to Hofn by foot"})
    _require_wrapper(
        checked_call,
        {"goal": "depart", "origin": "arrive", "vehicle": "mode"},
        {"legs": "stages", "route": "goal"},
        {"stages": 0, "goal": "Hofn to Vik by bus"},
    )


def _require_wrapper(maker: Maker, inputs: Map, outputs: Map, expected: dict[str, Any]) -> None:
    made = _make(maker, inputs, outputs)
    if isinstance(made.error, ValueError):
        raise NotYet(
            "good-map-refused",
            run=made,
            expected="these maps to be accepted",
            saw=f"`{brief(made.error, 160)}`",
            likely="an optional input may be mapped or left out, an output may go unused, and a parent key may be "
            "both read and written. Is a map read the wrong way round?",
        )
    if made.error:
        raise diagnose(made, made.error)
    if made.output is None:
        raise NotAttempted("`checked_call` returns `None`")
    if not callable(node := getattr(made.output, "invoke", made.output)):
        raise NotYet(
            "not-a-node",
            run=made,
            expected="a function of the parent's state",
            saw=f"`{brief(node)}`",
            likely="define the wrapper inside `checked_call`, and return it without calling it",
        )
    run = Scene(about=ABOUT).call(
        node, dict(TRIP), ran=f"the wrapper from {_shown(inputs, outputs)} on `{TRIP}`"
    )
    sent, update = run.trace.root.input, getattr(run.output, "update", None)
    for code, what, seen, wanted in (
        ("wrong-input", "the child's input", sent, {to: TRIP[source] for source, to in inputs.items()}),
        ("wrong-update", "the update", update if isinstance(update, dict) else run.output, expected),
    ):
        if seen != wanted:
            raise NotYet(
                code,
                run=run,
                expected=f"{what} to be `{wanted}`",
                saw=f"`{brief(seen, 240)}`",
                likely="build a new dict with one entry for each pair of the map, read as from → to, and no others",
            )


@checked_call.criterion()
def knows_the_parent(checked_call: Maker) -> None:
    """It refuses a key that the parent lacks."""
    likely = "compare the keys of `inputs`, and the values of `outputs`, with the keys of `parent_state`"
    _require_refusal(
        checked_call, {"home": "depart", "goal": "arrive"}, OUTPUTS, "home", "parent-unchecked", likely
    )
    _require_refusal(checked_call, INPUTS, {"route": "journey"}, "journey", "parent-unchecked", likely)


@checked_call.criterion()
def knows_the_child(checked_call: Maker) -> None:
    """It refuses a key that the child does not take, or does not return."""
    unknown = "compare the values of `inputs` with the child's input schema, and the keys of `outputs` with its output"
    private = (
        "the child's state has this key, but it does not cross that way; use the input and output schemas"
    )
    for inputs, outputs, key, code, likely in (
        ({**INPUTS, "vehicle": "transport"}, OUTPUTS, "transport", "child-unchecked", unknown),
        (INPUTS, {"directions": "itinerary"}, "directions", "child-unchecked", unknown),
        ({**INPUTS, "vehicle": "scratch"}, OUTPUTS, "scratch", "private-key-accepted", private),
        (INPUTS, {"scratch": "itinerary"}, "scratch", "private-key-accepted", private),
        ({**INPUTS, "vehicle": "legs"}, OUTPUTS, "legs", "private-key-accepted", private),
        (INPUTS, {"depart": "itinerary"}, "depart", "private-key-accepted", private),
    ):
        _require_refusal(checked_call, inputs, outputs, key, code, likely)


@checked_call.criterion()
def wants_every_input(checked_call: Maker) -> None:
    """It refuses a map that leaves out a required input."""
    likely = "each of the input schema's `__required_keys__` must be among the values of `inputs`"
    _require_refusal(
        checked_call, {"origin": "depart", "vehicle": "mode"}, OUTPUTS, "arrive", "input-unmet", likely
    )


@checked_call.criterion()
def allows_one_source(checked_call: Maker) -> None:
    """It refuses two keys sent to the same key."""
    likely = "one value would silently replace the other; look for a repeat among the values of each map"
    _require_refusal(checked_call, {**INPUTS, "vehicle": "arrive"}, OUTPUTS, "arrive", "collision", likely)
    _require_refusal(checked_call, INPUTS, {**OUTPUTS, "legs": "itinerary"}, "itinerary", "collision", likely)


def _require_refusal(maker: Maker, inputs: Map, outputs: Map, key: str, code: str, likely: str) -> None:
    run = _make(maker, inputs, outputs)
    rivals = [source for source, to in (inputs | outputs).items() if to == key] if code == "collision" else []
    if isinstance(run.error, ValueError) and any(name in str(run.error) for name in (key, *rivals)):
        return
    saw = f"it raised `{brief(run.error, 160)}`"
    if isinstance(run.error, ValueError):
        code, likely = (
            "vague-error",
            "the message should hold the key at fault, so that the caller can find it",
        )
    elif run.error:
        code, likely = "other-error", "callers expect a `ValueError`; test the key and raise one yourself"
    elif _fails_later(run.output):
        code, saw = "refused-late", "it returned a wrapper, which raised only when it was run"
        likely = "the test is in the inner function; move it up into `checked_call` itself"
    else:
        saw = "it accepted the maps"
    raise NotYet(
        code, run=run, expected=f"a `ValueError` that names `{key}`, at once", saw=saw, likely=likely
    )


def _fails_later(node: Any) -> bool:
    return callable(node) and isinstance(Scene().call(node, dict(TRIP), may_fail=True).error, ValueError)
