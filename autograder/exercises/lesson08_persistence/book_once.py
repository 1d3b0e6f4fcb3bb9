"""Side effects that happen once, although a resume runs steps again."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from langgraph.checkpoint.memory import InMemorySaver

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, arrows, brief
from autograder.exercises.lesson08_persistence.threads import build, questions, require_question, resume

book_once = Exercise(
    "book-once",
    takes={"make_checkout": Callable},
    hints=[
        "First let the pause through: catch only the error that the task names. Then pause and resume with "
        "`DemoAirline()`, and count the lines that it prints.",
        "Only a finished step is safe from running again. Which calls share a step with the pause, in the child "
        "and in the parent?",
        "Give `hold` a node of its own in the child, which writes `seat`. Give `notify` one in the parent, "
        "before the wrapper.",
    ],
    why="A resume repeats the paused node and the wrapper around it, so neither may do anything before the pause "
    "that cannot be done twice. As steps of their own, `notify` and `hold` finish and are saved, seat and all. "
    "A flag in a Python variable would be missing on another server. `except ConnectionError` handles the "
    "failure that was meant, and lets the pause rise.",
)
FLIGHT = "NX4"
STARTER_STEPS = ["checkout", "checkout/hold_and_pay"]


@dataclass
class Airline:
    calls: list[tuple[str, Any]] = field(default_factory=list)
    seats: int = 0
    down: bool = False

    def notify(self, code: Any) -> None:
        self.calls.append(("notify", code))

    def hold(self, code: Any) -> str:
        self.calls.append(("hold", code))
        self.seats += 1
        return f"seat-{self.seats}"

    def pay(self, seat: Any) -> None:
        self.calls.append(("pay", seat))
        if self.down:
            raise ConnectionError("the bank does not answer")


class Servers(NamedTuple):
    """Two builds of the graph, with one saver and one airline."""

    first: Graph
    second: Graph
    airline: Airline


class Checkout(NamedTuple):
    run: Run
    seat: str
    calls: list[tuple[str, Any]]  # since the resume


@book_once.scenario
def servers(make_checkout: Callable[..., Any]) -> Servers:
    airline, saver = Airline(), InMemorySaver()
    first, second = (build("make_checkout", make_checkout, airline, saver=saver) for _ in range(2))
    return Servers(first, second, airline)


def _check_out(servers: Servers, answer: str, *, down: bool = False) -> Checkout:
    airline, scene = servers.airline, Scene(about="a `pay` that raises `ConnectionError`" if down else "")
    airline.calls, airline.down = [], down
    seat = f"seat-{airline.seats + 1}"
    _require_pause(scene.run(servers.first, {"flight": FLIGHT}), airline.calls, seat)
    airline.calls = []
    return Checkout(resume(scene, servers.second, answer), seat, airline.calls)


def _require_pause(run: Run, calls: list[tuple[str, Any]], seat: str) -> None:
    if (
        not questions(run)
        and run.trace.paths == STARTER_STEPS
        and run.trace.root.state.get("status") == "failed"
    ):
        raise NotAttempted("the checkout never pauses, and its `status` is `'failed'`")
    if calls != (expected := [("notify", FLIGHT), ("hold", FLIGHT)]):
        raise NotYet(
            "wrong-calls",
            run=run,
            expected=f"{_shown(expected)} before the pause",
            saw=_shown(calls),
            likely="every checkout, also a second one for the same flight, notifies and then holds, and pays "
            "only after the answer",
        )
    require_question(run, seat, "give `interrupt` the seat that `airline.hold` returned")
    if not any(step.interrupts and len(step.path) > 1 for step in run.trace.steps):
        raise NotYet(
            "flattened",
            run=run,
            expected="the pause to come from inside a subgraph",
            saw="a node of the parent paused",
            likely="the child was folded into the parent; keep it, and split its node",
        )


def _shown(calls: list[tuple[str, Any]]) -> str:
    return arrows(f"{name}({brief(argument)})" for name, argument in calls) if calls else "no call"


@book_once.scenario
def paid(servers: Servers) -> Checkout:
    return _check_out(servers, "yes")


@book_once.criterion(gate=True)
def pauses_then_pays(paid: Checkout) -> None:
    """It pauses inside a subgraph, and after `"yes"` ends as `"paid"`."""
    _require_status(paid, "paid")


@book_once.criterion()
def notifies_once(paid: Checkout) -> None:
    """The resume does not notify again."""
    likely = "a wrapper runs again from its first line on resume; give `notify` an earlier step of its own"
    _require_no(paid, "notify", "notified-twice", likely)


@book_once.criterion()
def holds_once(paid: Checkout) -> None:
    """The resume holds no second seat, and pays once for the first."""
    likely = (
        "what comes before `interrupt` in a node runs again, and so does all of a `checkpointer=False` child"
    )
    _require_no(paid, "hold", "held-twice", f"{likely}; `hold` needs a step that finishes and is saved")
    if (payments := [call for call in paid.calls if call[0] == "pay"]) != [("pay", paid.seat)]:
        raise NotYet(
            "wrong-payment",
            run=paid.run,
            expected=_shown([("pay", paid.seat)]),
            saw=_shown(payments),
            likely="keep the seat in the state, and pay for that one after the answer",
        )


@book_once.criterion()
def declines(servers: Servers) -> None:
    """Any other answer pays nothing, and ends as `"declined"`."""
    declined = _check_out(servers, "not today")
    _require_no(declined, "pay", "paid-after-refusal", "pay only if the answer equals `'yes'`")
    _require_status(declined, "declined")


@book_once.criterion()
def reports_a_failure(servers: Servers) -> None:
    """A `ConnectionError` from `pay` still ends as `"failed"`."""
    _require_status(_check_out(servers, "yes", down=True), "failed")


def _require_no(checkout: Checkout, name: str, code: str, likely: str) -> None:
    if any(called == name for called, _ in checkout.calls):
        saw = f"the resume called {_shown(checkout.calls)}"
        raise NotYet(code, run=checkout.run, expected=f"no `{name}` after the pause", saw=saw, likely=likely)


def _require_status(checkout: Checkout, expected: str) -> None:
    if (status := checkout.run.value("status", str)) != expected:
        raise NotYet(
            "wrong-status",
            run=checkout.run,
            expected=f"the `status` `{expected!r}`",
            saw=f"`{brief(status)}`",
            likely="`'yes'` gives `'paid'`, any other answer `'declined'`, and only a `ConnectionError` `'failed'`",
        )
