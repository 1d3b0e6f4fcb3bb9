"""A chat that branches into a booking, which waits for approval."""

from collections.abc import Sequence
from typing import NamedTuple

from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver

from autograder.checks import Cause, Exercise, Function, Run, Scene, mixes_of, show
from autograder.exercises.lesson08_persistence.airline import OLD_ANSWER, REFUSAL_IGNORED, REFUSALS, Airline

book_a_flight = Exercise(
    "book-a-flight",
    takes={"make_travel_chat": Function},
    hints=[
        "The child runs four steps in order on `BookingState`, with no saver. The parent is on "
        "`MessagesState`, and gets the saver.",
        "`builder.add_conditional_edges(START, route, ['booking', 'chat'])` branches before any node has run.",
        "In `reserve`: `answer = interrupt(state['choice'])`, and book only if `answer == 'yes'`. Otherwise "
        "write `None` to `reference`, for `confirm` to test.",
    ],
    why="The pause passes from the child to the parent's caller, and the parent's saver keeps the state "
    "of both graphs. The booking comes after `interrupt`, so it waits for the answer and happens once. That "
    "answer is compared with `'yes'`, because `if 'no':` is true as well. `reference` is private, so one "
    "booking leaves nothing behind for the next.",
)
REQUEST = "I need a flight to Tromsø"
PRICES = [310, 95, 120]
ROUTE = "the router should test `'flight' in state['messages'][-1].text`, and nothing else"


class Trip(NamedTuple):
    request: str
    prices: list[float]
    earlier: str  # the answer to an earlier offer on the thread, if there was one


TRIPS = mixes_of(
    Trip,
    request=["flight", " Any Flights or in-flight meals? ", "Two overflights, please", REQUEST],
    prices=[[640], [99.5, 99.25], [700, 0, 580], [900, 1000, 880, 870, 860, 850, 840]],
    earlier=["", "no", "", "yes"],
)


class Chat:
    """One thread of the learner's graph. `airline.calls` are those of the latest run."""

    def __init__(self, make: Function, earlier: str = "") -> None:
        self.airline, self.scene = Airline(), Scene()
        self.graph = self.scene.build(make, self.airline, saver=InMemorySaver())
        if earlier:
            self.offer(REQUEST, PRICES)
            self.answer(earlier)

    def say(self, text: str) -> Run:
        self.airline.calls = []
        self.last = self.scene.run(self.graph, {"messages": [HumanMessage(text)]}, durability="exit")
        return self.last

    def offer(self, text: str, prices: Sequence[float]) -> Run:
        """Ask for a flight, and expect a pause on the cheapest."""
        flights = [{"code": f"NX{n}", "price": price, "stops": n % 2} for n, price in enumerate(prices, 1)]
        self.airline.flights, self.cheapest = flights, flights[prices.index(min(prices))]
        self.scene.about = f"flights that cost {show(list(prices))}"
        run = self.say(text)
        if not self.airline.calls:
            _expect_route(run, "booking")
        early = Cause("before-approval", "`airline.book` must come after `interrupt`")
        run.expect_that("the bookings before the answer", self.airline.asked("book"), [], early)
        other = Cause(
            "wrong-searches", "`search` should pass on the latest message's text, once and unchanged"
        )
        run.expect_that("the searches", self.airline.asked("search"), [text], other)
        stale = Cause(
            "carried-over",
            "an earlier booking's flights are still in the state; each search should replace them",
            when=lambda miss: miss.seen["price"] in set(PRICES) - set(prices),
        )
        likely = (
            "give `interrupt` the whole dict of the flight with the lowest `price`, of all that were found"
        )
        return run.expect_pause(self.cheapest, stale, likely)

    def answer(self, text: str) -> Run:
        self.airline.calls, self.before = [], self.last.messages
        self.last = self.scene.resume(self.graph, text, durability="exit")
        return self.last

    def reply(self) -> str:
        """The one AI message that the answer added to the conversation."""
        run, count = self.last, len(self.before)
        added = run.messages[count:]
        run.require(
            not run.pauses and run.messages[:count] == self.before and [m.type for m in added] == ["ai"],
            Cause(
                "reply-as-human",
                "a bare string becomes a human message; append an `AIMessage`",
                when=any(m.type == "human" for m in added),
            ),
            Cause("no-reply", "after any answer, `confirm` should append one `AIMessage` and end"),
            expected="the turn to end with one more message, from the AI",
            saw="it paused again" if run.pauses else f"the conversation is {show(run.messages)}",
        )
        return str(added[0].text)


def _expect_route(run: Run, node: str) -> None:
    run.expect_steps(
        node, why=[Cause("wrong-route", ROUTE, when=bool({"chat", "booking"} - {node} & {*run.steps}))]
    )


@book_a_flight.criterion(gate=True)
def pauses_for_approval(make_travel_chat: Function) -> None:
    """A request for a flight pauses inside `booking`, on the cheapest one, with nothing booked."""
    run = Chat(make_travel_chat).offer(REQUEST, PRICES)
    _expect_route(run, "booking")
    run.expect_steps("search", "compare", "reserve", inside=("booking",))


@book_a_flight.scenario
def approved(make_travel_chat: Function) -> Chat:
    return Chat(make_travel_chat, earlier="yes")


@book_a_flight.criterion(given=TRIPS)
def books_on_yes(make_travel_chat: Function, approved: Chat, trip: Trip) -> None:
    """After `"yes"` it books the cheapest flight once, and confirms with the reference."""
    chat = Chat(make_travel_chat, trip.earlier)
    chat.offer(trip.request, trip.prices)
    run, airline = chat.answer("yes"), chat.airline
    unsaved = Cause(
        "child-restarted", "a child with `checkpointer=False` starts again; compile it with no argument"
    )
    run.expect_that("the searches after the answer", airline.asked("search"), [], unsaved)
    other = Cause(
        "approval-ignored", "when `interrupt` returns `'yes'`, book the chosen flight's `code`, once"
    )
    run.expect_that("the bookings", airline.asked("book"), [chat.cheapest["code"]], other)
    approved.last.expect_steps("reserve", "confirm", inside=("booking",))
    approved.last.expect_steps("booking")
    run.require(
        airline.issued[-1] in (reply := chat.reply()),
        Cause(
            "no-reference", "`reserve` must write what this `airline.book` returns, for `confirm` to quote"
        ),
        expected=f"`{airline.issued[-1]}` in the last message",
        saw=show(reply),
    )


@book_a_flight.criterion(points=2, given=[*([answer] for answer in REFUSALS), ["yes", "no"]])
def respects_a_refusal(make_travel_chat: Function, approved: Chat, answers: list[str]) -> None:
    """Any other answer books nothing and confirms nothing, also after an earlier booking."""
    chat = Chat(make_travel_chat, *answers[:-1])
    chat.offer(REQUEST, PRICES)
    run, old = chat.answer(answers[-1]), OLD_ANSWER.only_if(len(answers) > 1)
    run.expect_that("the bookings", chat.airline.asked("book"), [], old, REFUSAL_IGNORED)
    reply, confirmation = chat.reply(), approved.last.messages[-1].text
    stale = any(reference in reply for reference in chat.airline.issued)
    alike = [confirmation.replace(old, new) for old in approved.airline.issued for new in ("None", "")]
    run.require(
        reply.strip() and not stale and reply not in alike,
        Cause(
            "carried-over",
            "the reference of an earlier booking is still there; keep it private to the child, or clear it on refusal",
            when=stale,
        ),
        Cause(
            "refusal-confirmed", "`confirm` has no message for a refusal; test whether there is a reference"
        ),
        expected="a message that nothing was booked",
        saw=show(reply),
    )


@book_a_flight.criterion(given=["What should I pack?", "Can I fly, or book a light plane?"])
def chats_otherwise(make_travel_chat: Function, text: str) -> None:
    """A later message that is not about a flight goes to `chat`."""
    run = Chat(make_travel_chat, earlier="yes").say(text)
    _expect_route(run, "chat")
    reply = run.model("chat").reply
    ending = [message.text for message in run.messages[-1:] if isinstance(message, AIMessage)]
    run.expect_that(
        "the last AI message", ending, [reply], Cause("no-reply", "`chat` should append the model's reply")
    )
