"""Side effects that happen once, although a resume runs steps again."""

from dataclasses import replace
from typing import NamedTuple

from langgraph.checkpoint.memory import InMemorySaver

from autograder.checks import Cause, Exercise, Function, NotAttempted, Run, Scene
from autograder.exercises.lesson08_persistence.airline import OLD_ANSWER, REFUSAL_IGNORED, REFUSALS, Airline

book_once = Exercise(
    "book-once",
    takes={"make_checkout": Function},
    hints=[
        "First let the pause reach the caller: catch only the error that the task names. Then pause and resume with "
        "`DemoAirline()`, and count the lines that it prints.",
        "Only a finished step is safe from running again. Which calls share a step with the pause, in the child "
        "and in the parent?",
        "Give `hold` a node of its own in the child, which writes `seat`. Give `notify` one in the parent, "
        "before the wrapper.",
    ],
    why="A resume repeats the paused node and the wrapper around it, so neither may have a side effect before "
    "the pause. As steps of their own, `notify` and `hold` finish, and the seat is saved. "
    "A flag in a Python variable would be missing on another server. `except ConnectionError` handles the "
    "expected failure, and lets the pause reach the caller.",
)
STARTER_STEPS = ["checkout", "checkout/hold_and_pay"]
STATUS = "`'yes'` gives `'paid'`, any other answer `'declined'`, and only a `ConnectionError` `'failed'`"
STALE = (
    "the seat or flag of an earlier checkout is still in the thread's state, or in a Python variable; "
    "each checkout must start without it"
)

UNCAUGHT = Cause(
    "raised", "catch the `ConnectionError` from `pay`, and end as `'failed'`", when=ConnectionError
)
IN_A_VARIABLE = Cause(
    "outside-saver",
    "the seat is in a Python variable, which checkouts share and another server lacks; keep it in the state",
)


class Order(NamedTuple):
    answer: str = "yes"
    flight: str = "NX4"
    down: bool = False  # `pay` raises
    overtaken: bool = False  # somebody else begins a checkout while this one waits
    rebuilt: bool = False  # another build of the graph gets the answer


class Checkout(NamedTuple):
    run: Run
    seat: str
    airline: Airline  # with the calls since the resume
    paused: Run


# Each input is the orders of one thread. The last is judged.
PAID = [
    [Order(flight="gl-9")],
    [Order(rebuilt=True)],
    [Order(overtaken=True)],
    [Order(), Order()],
    [Order("no"), Order(flight="gl-9", rebuilt=True)],
    [Order(down=True), Order()],
]
DECLINED = [
    *([Order(answer)] for answer in REFUSALS),
    [Order(), Order("no")],
    [Order(down=True), Order("no")],
]
FAILED = [[Order(down=True)], [Order(), Order(down=True)], [Order(down=True, rebuilt=True)]]


@book_once.scenario
def checkout(make_checkout: Function, orders: list[Order]) -> Checkout:
    airline, saver, scene = Airline(), InMemorySaver(), Scene()
    first, second = (scene.build(make_checkout, airline, saver=saver) for _ in range(2))
    for order in orders:
        scene.about = "a `pay` that raises `ConnectionError`" if order.down else ""
        airline.calls, airline.down = [], order.down
        paused = scene.run(first, {"flight": order.flight}, durability="exit")
        seat = _expect_offer(paused, airline, order)
        if order.overtaken:
            other = scene.build(make_checkout, airline, saver=InMemorySaver())
            replace(scene).run(other, {"flight": order.flight}, durability="exit")
            scene.about = "somebody else's checkout begun during the pause"
        if order.rebuilt:
            scene.about += " and " * order.down + "the graph built again during the pause"
        airline.calls = []
        why = UNCAUGHT, IN_A_VARIABLE.only_if(order.rebuilt)
        run = scene.resume(second if order.rebuilt else first, order.answer, *why, durability="exit")
    return Checkout(run, seat, airline, paused)


def _expect_offer(run: Run, airline: Airline, order: Order) -> str:
    """It notified, held a seat and paused with it. Gives the seat."""
    if not run.pauses and run.trace.paths == STARTER_STEPS and run.result.get("status") == "failed":
        raise NotAttempted("the checkout never pauses, and its `status` is `'failed'`")
    run.expect_that(
        "the calls before the pause",
        airline.calls,
        [("notify", order.flight), ("hold", order.flight)],
        Cause(
            "carried-over",
            STALE,
            when=lambda miss: miss.lacking and len(airline.issued) > len(airline.asked("hold")),
        ),
        Cause(
            "wrong-calls", "every checkout notifies and then holds, once each, and pays only after the answer"
        ),
    )
    stale = Cause("carried-over", STALE, when=lambda miss: miss.seen in airline.issued)
    run.expect_pause(airline.issued[-1], stale, "give `interrupt` the seat that `airline.hold` returned")
    return airline.issued[-1]


@book_once.criterion(gate=True)
def pauses_then_pays(make_checkout: Function) -> None:
    """It pauses inside a subgraph, and after `"yes"` ends as `"paid"`."""
    run, _, _, paused = checkout(make_checkout, [Order()])
    paused.require(
        any(step.interrupts and len(step.path) > 1 for step in paused.trace.steps),
        Cause("flattened", "the child's steps were moved into the parent; keep it, and split its node"),
        expected="the pause to come from inside a subgraph",
        saw="a node of the parent paused",
    )
    run.expect("status", "paid", STATUS)


@book_once.criterion(given=PAID)
def notifies_once(checkout: Checkout) -> None:
    """Each checkout notifies once, and the resume does not notify again."""
    likely = (
        "a wrapper runs again from its first line on resume, and another server has none of your Python "
        "variables; give `notify` an earlier step of its own"
    )
    again = Cause("repeated-on-resume", likely)
    checkout.run.expect_that(
        "the calls of `notify` after the pause", checkout.airline.asked("notify"), [], again
    )


@book_once.criterion(given=PAID)
def holds_once(checkout: Checkout) -> None:
    """The resume holds no second seat, and pays once for the first."""
    again = Cause(
        "repeated-on-resume",
        "what comes before `interrupt` in a node runs again, and so does all of a `checkpointer=False` child; "
        "`hold` needs a step that finishes and is saved",
    )
    checkout.run.expect_that("the calls of `hold` after the pause", checkout.airline.asked("hold"), [], again)
    _expect_payment(checkout).expect("status", "paid", STATUS)


@book_once.criterion(given=DECLINED)
def declines(checkout: Checkout, orders: list[Order]) -> None:
    """Any other answer pays nothing, and ends as `"declined"`."""
    old = OLD_ANSWER.only_if(len(orders) > 1)
    checkout.run.expect_that("the payments", checkout.airline.asked("pay"), [], old, REFUSAL_IGNORED)
    checkout.run.expect("status", "declined", old, STATUS)


@book_once.criterion(given=FAILED)
def reports_a_failure(checkout: Checkout) -> None:
    """A `ConnectionError` from `pay` still ends as `"failed"`, with no second try."""
    if len(checkout.airline.asked("pay")) > 1:
        _expect_payment(checkout)
    checkout.run.expect("status", "failed", STATUS)


def _expect_payment(checkout: Checkout) -> Run:
    run, seat, airline, _ = checkout
    at = airline.issued.index(seat)
    return run.expect_that(
        "the payments",
        airline.asked("pay"),
        [seat],
        Cause(
            "wrong-payment",
            "a `retry_policy`, a loop or an `except` calls `pay` again; the first error ends the checkout",
            when=lambda miss: airline.down and miss.repeated,
        ),
        Cause("carried-over", STALE, when=lambda miss: miss.seen[0] in airline.issued[:at]),
        IN_A_VARIABLE.only_if(lambda miss: miss.seen[0] in [None, *airline.issued[at + 1 :]]),
        Cause(
            "wrong-payment", "keep the seat in the state, and pay for that one after the answer, just once"
        ),
    )
