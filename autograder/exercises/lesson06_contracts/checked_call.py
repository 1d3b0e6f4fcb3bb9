"""Build a wrapper from two key maps, and refuse a bad map at once."""

from functools import cache
from typing import Any, NamedTuple, NotRequired, TypedDict

from autograder.checks import Cause, Exercise, Function, Graph, Run, Scene, in_a_row, show

checked_call = Exercise(
    "checked-call",
    takes={"checked_call": Function},
    hints=[
        "The code runs at two different times. The tests on the maps go in `checked_call`; the `invoke` goes "
        "in an inner function that it returns.",
        "The parent's keys are `inputs.keys()` and `outputs.values()`. The child's are `inputs.values()` and "
        "`outputs.keys()`. Rules 1 to 3 are differences between sets.",
        "The inner function invokes the child with `{to: state[source] for source, to in inputs.items()}`, and "
        "builds its update from the result in the same way.",
    ],
    why="The maps and the schemas are all known when the parent is built, so every name can be compared then, "
    "even for a node on a branch that rarely runs. The comparison is with the input and output schemas, since the "
    "state also lists private keys, which LangGraph would drop. When the graph runs, the wrapper only renames keys.",
)
Map = dict[str, str]


class Trip(TypedDict):
    origin: str
    goal: str
    vehicle: str
    mode: str  # the child has this name too, with another meaning
    legs: NotRequired[str]  # and this one
    itinerary: str
    stages: NotRequired[int]


class RouteState(TypedDict):
    depart: str
    arrive: str
    mode: NotRequired[str]
    route: str
    legs: int
    warning: NotRequired[str | None]
    scratch: str


class Maps(NamedTuple):
    inputs: Map
    outputs: Map
    fault: str = ""  # the key at fault


INPUTS, OUTPUTS = {"origin": "depart", "goal": "arrive"}, {"route": "itinerary"}
TRIP = {"origin": "Vik", "goal": "Hofn", "vehicle": "bus", "mode": "draft", "stages": 0}
GOOD = [
    Maps({"goal": "depart", "origin": "arrive", "vehicle": "mode"}, {"legs": "stages", "route": "goal"}),
    Maps({**INPUTS, "mode": "mode"}, {"route": "mode"}),
    Maps({"stages": "mode", **INPUTS}, OUTPUTS),
    Maps(INPUTS, {}),
    # One pair's target is another pair's source, in both orders.
    Maps({"vehicle": "mode", "mode": "depart", "goal": "arrive"}, {"route": "legs", "legs": "stages"}),
    Maps({"goal": "arrive", "mode": "depart", "vehicle": "mode"}, {"legs": "stages", "route": "legs"}),
    Maps(INPUTS, {"warning": "mode", "route": "origin", "legs": "stages"}),
]
ABOUT = (
    "a child that takes `depart`, `arrive` and an optional `mode`, returns `route`, `legs` and an optional "
    "`warning`, and keeps `scratch` private"
)


def _route(state: Any) -> dict[str, Any]:
    route = f"{state.get('depart')} to {state.get('arrive')} by {state.get('mode', 'foot')}"
    return {"route": route, "legs": 0, "warning": None}


@cache
def _router() -> Graph:
    return in_a_row(
        RouteState, {"work": _route}, takes=["depart", "arrive", "mode"], returns=["route", "legs", "warning"]
    )


def _make(maker: Function, maps: Maps) -> Run:
    ran = f"`checked_call(Trip, child, {maps.inputs}, {maps.outputs})`"
    arguments = (Trip, _router(), dict(maps.inputs), dict(maps.outputs))
    run = Scene(about=ABOUT).call(maker, *arguments, may_fail=True, ran=ran)
    likely = "a run may cost money or have effects; read the schemas, and invoke only in the inner function"
    expected = "`checked_call` not to run the child"
    return run.require(
        not run.traces, Cause("ran-too-early", likely), expected=expected, saw="it ran the child"
    )


def _expect_wrapper(maker: Function, maps: Maps, *trips: dict[str, Any]) -> None:
    likely = (
        "a `NotRequired` key of any schema may be mapped or left out, an output may go unused, and a key may be "
        "in both maps. Is a map read in the wrong direction?"
    )
    made = _make(maker, maps).finished(Cause("good-input-refused", likely, when=ValueError))
    node = getattr(made.attempted("checked_call").output, "invoke", made.output)
    likely = "define the wrapper inside `checked_call`, and return it without calling it"
    made.require(callable(node), Cause("wrong-type", likely), expected="a function of the parent's state")
    likely = (
        "on each call, build a new dict with just one entry for each pair of this wrapper's own map, even if "
        "its value is 0, empty or `None`"
    )
    if any(to != source and to in maps.inputs for source, to in maps.inputs.items()):
        likely = f"a name can be both a source and a target, so do not rename in place; {likely}"
    for trip in trips:
        run = Scene().call(node, dict(trip), ran=f"{made.ran}, and then its wrapper on {show(trip)}")
        sent = {to: trip[source] for source, to in maps.inputs.items()}
        run.expect_that("the child's input", run.trace.root.input, sent, Cause("not-passed", likely))
        again = "invoke the child once, and read every output from that result"
        if trips[1:]:  # not in the gate
            run.expect_that("the number of the child's runs", len(run.traces), 1, again)
        update = getattr(run.output, "update", None)  # of a `Command`
        wanted = {to: _route(sent)[source] for source, to in maps.outputs.items()}
        run.expect_that(
            "the update", update if isinstance(update, dict) else run.output or {}, wanted, likely
        )
        _make(maker, Maps(INPUTS, OUTPUTS))  # a later wrapper must not change this one


def _expect_refusal(maker: Function, maps: Maps, *why: Cause) -> None:
    run = _make(maker, maps)
    late = Cause(
        "refused-late",
        "the test is in the inner function; move it up into `checked_call` itself",
        when=lambda _: isinstance(Scene().call(run.output, dict(TRIP), may_fail=True).error, ValueError),
        saw="it returned a wrapper, which raised only when it was run",
    )
    expected = f"a `ValueError` that names `{maps.fault}`, at once"
    run.require(run.error, late, *why, expected=expected, saw="it accepted the maps")
    rivals = [source for source, to in (maps.inputs | maps.outputs).items() if to == maps.fault]
    named = [
        key for key in rivals if rivals[1:] and key in str(run.error)
    ]  # in a collision, these are at fault too
    run.expect_error(kind=ValueError, naming=next(iter(named), maps.fault))


@checked_call.criterion(points=0.5, gate=True)
def wraps(checked_call: Function) -> None:
    """With good maps, it returns a wrapper that runs the child."""
    _expect_wrapper(checked_call, Maps(INPUTS, OUTPUTS), TRIP)


@checked_call.criterion(points=0.5, given=GOOD)
def carries_exactly(checked_call: Function, maps: Maps) -> None:
    """With any good maps, each call carries exactly the mapped keys each way."""
    _expect_wrapper(checked_call, maps, TRIP, *(dict.fromkeys(TRIP, empty) for empty in ("", None)))


@checked_call.criterion(
    given=[
        *(Maps({key: "depart", "goal": "arrive"}, OUTPUTS, key) for key in ("home", "depart", "Origin")),
        Maps({**INPUTS, "home": "mode"}, {}, "home"),
        *(Maps(INPUTS, {"legs": "stages", "route": key}, key) for key in ("journey", "route")),
        Maps(INPUTS, {"legs": "journey", **OUTPUTS}, "journey"),
    ]
)
def knows_the_parent(checked_call: Function, maps: Maps) -> None:
    """It refuses a key that the parent lacks."""
    likely = (
        "compare all the keys of `inputs`, and all the values of `outputs`, with the keys of `parent_state`"
    )
    _expect_refusal(checked_call, maps, Cause("map-unchecked:parent", likely))


@checked_call.criterion(
    given=[
        *(Maps({**INPUTS, "vehicle": key}, OUTPUTS, key) for key in ("transport", "scratch", "legs")),
        *(
            Maps(INPUTS, {"legs": "stages", key: "itinerary"}, key)
            for key in ("way", "scratch", "depart", "mode")
        ),
    ]
)
def knows_the_child(checked_call: Function, maps: Maps) -> None:
    """It refuses a key that the child does not take, or does not return."""
    private = (
        "the child's state has this key, but it does not cross that way; use the input and output schemas"
    )
    unknown = "compare the values of `inputs` with the child's input schema, and the keys of `outputs` with its output"
    _expect_refusal(
        checked_call,
        maps,
        Cause("map-unchecked:private", private, when=maps.fault in RouteState.__annotations__),
        Cause("map-unchecked:child", unknown),
    )


@checked_call.criterion(
    given=[
        Maps({"origin": "depart", "vehicle": "mode"}, OUTPUTS, "arrive"),
        Maps({"goal": "arrive"}, OUTPUTS, "depart"),
    ]
)
def wants_every_input(checked_call: Function, maps: Maps) -> None:
    """It refuses a map that leaves out a required input."""
    likely = "each of the input schema's `__required_keys__` must be among the values of `inputs`"
    _expect_refusal(checked_call, maps, Cause("map-unchecked:required", likely))


@checked_call.criterion(
    given=[
        *(Maps({**INPUTS, "vehicle": key}, OUTPUTS, key) for key in ("arrive", "depart")),
        Maps({"vehicle": "mode", **INPUTS, "stages": "mode"}, OUTPUTS, "mode"),
        Maps(INPUTS, {**OUTPUTS, "legs": "itinerary"}, "itinerary"),
    ]
)
def allows_one_source(checked_call: Function, maps: Maps) -> None:
    """It refuses two keys sent to the same key."""
    likely = "one value would silently replace the other; look for a repeat among all the values of each map"
    _expect_refusal(checked_call, maps, Cause("map-unchecked:collision", likely))
