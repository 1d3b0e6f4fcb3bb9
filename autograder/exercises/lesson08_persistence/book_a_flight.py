"""A chat that branches into a booking, which waits for approval."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, brief
from autograder.exercises.lesson08_persistence.threads import build, questions, require_question, resume

book_a_flight = Exercise(
    "book-a-flight",
    takes={"make_travel_chat": Callable},
    hints=[
        "The child is a straight line on `BookingState`, compiled with nothing. The parent is on "
        "`MessagesState`, and gets the saver.",
        "`builder.add_conditional_edges(START, route, ['booking', 'chat'])` branches before any node has run.",
        "In `reserve`: `answer = interrupt(state['choice'])`, and book only if `answer == 'yes'`. Otherwise "
        "write `None` to `reference`, for `confirm` to test.",
    ],
    why="The pause rises through the child to whoever invoked the parent, and the parent's saver keeps both "
    "graphs' places. The booking comes after `interrupt`, so it waits for the answer and happens once. That "
    "answer is compared with `'yes'`, because `'no'` is a true value too. `reference` is private, so one "
    "booking leaves nothing behind for the next.",
)
FLIGHTS = {
    "I need a flight to Tromsø": [("AA7", 310), ("NX4", 95), ("ZE1", 120)],
    "Any flights on to Nuuk?": [("GL2", 640), ("GL5", 700), ("GL9", 580)],
}
FIRST, SECOND = FLIGHTS
REFERENCE = "QX83-KESTREL"


@dataclass
class Airline:
    searched: list[Any] = field(default_factory=list)
    booked: list[Any] = field(default_factory=list)

    def search(self, text: Any) -> list[dict[str, Any]]:
        self.searched.append(text)
        return [{"code": code, "price": price} for code, price in FLIGHTS.get(str(text), FLIGHTS[FIRST])]

    def book(self, code: Any) -> str:
        self.booked.append(code)
        return REFERENCE


class Turn(NamedTuple):
    run: Run
    searched: list[Any]
    booked: list[Any]


@dataclass
class Chat:
    graph: Graph
    airline: Airline
    scene: Scene = field(default_factory=Scene)

    def say(self, text: str) -> Turn:
        return self._turn(self.scene.run(self.graph, {"messages": [HumanMessage(text)]}))

    def answer(self, text: str) -> Turn:
        return self._turn(resume(self.scene, self.graph, text))

    def _turn(self, run: Run) -> Turn:
        turn = Turn(run, self.airline.searched, self.airline.booked)
        self.airline.searched, self.airline.booked = [], []
        return turn


@book_a_flight.scenario
def chat(make_travel_chat: Callable[..., Any]) -> Chat:
    airline = Airline()
    return Chat(build("make_travel_chat", make_travel_chat, airline, saver=InMemorySaver()), airline)


@book_a_flight.scenario
def asked(chat: Chat) -> Turn:
    return chat.say(FIRST)


@book_a_flight.criterion(gate=True)
def pauses_for_approval(asked: Turn) -> None:
    """A request for a flight pauses inside `booking`, on the cheapest one, with nothing booked."""
    _require_route(asked.run, "booking")
    asked.run.child("booking")
    _require_offer(asked, FIRST)
    asked.run.require_steps("search", "compare", "reserve", inside=("booking",))


@book_a_flight.scenario
def approved(chat: Chat, asked: Turn) -> Turn:
    return chat.answer("yes")


@book_a_flight.criterion()
def books_on_yes(approved: Turn) -> None:
    """After `"yes"` it books that flight once, and confirms with the reference."""
    run = approved.run
    if approved.searched:
        raise NotYet(
            "child-restarted",
            run=run,
            expected="the child to carry on at `reserve`",
            saw="it searched again",
            likely="a child with `checkpointer=False` starts over; compile it with no argument",
        )
    if approved.booked != ["NX4"]:
        raise NotYet(
            "wrong-booking",
            run=run,
            expected="one call, `airline.book('NX4')`",
            saw=f"the bookings were `{brief(approved.booked)}`",
            likely="when `interrupt` returns `'yes'`, `reserve` should book the chosen flight's `code`",
        )
    run.require_steps("reserve", "confirm", inside=("booking",))
    if REFERENCE not in (reply := _reply(run)):
        raise NotYet(
            "no-reference",
            run=run,
            expected=f"`{REFERENCE}` in the last message",
            saw=f"`{brief(reply)}`",
            likely="`reserve` must write what `airline.book` returns to the state, for `confirm` to read",
        )


@book_a_flight.criterion(points=2)
def respects_a_refusal(chat: Chat, approved: Turn) -> None:
    """Later on that thread, any other answer books nothing and confirms nothing."""
    for answer in ("no", "not yesterday's"):
        _require_offer(chat.say(SECOND), SECOND)
        refused = chat.answer(answer)
        if refused.booked:
            raise NotYet(
                "booked-after-refusal",
                run=refused.run,
                expected="no booking",
                saw=f"it booked `{brief(refused.booked[0])}`",
                likely="test that the answer equals `'yes'`; every string but the empty one counts as true",
            )
        if REFERENCE in (reply := _reply(refused.run)):
            raise NotYet(
                "stale-reference",
                run=refused.run,
                expected="a message that nothing was booked",
                saw=f"`{brief(reply)}`, with the earlier booking's reference",
                likely="the reference outlived its booking; keep it private to the child, or clear it on refusal",
            )
        if reply == _reply(approved.run).replace(REFERENCE, "None"):
            raise NotYet(
                "refusal-confirmed",
                run=refused.run,
                expected="a message that nothing was booked",
                saw=f"`{brief(reply)}`",
                likely="`confirm` words both outcomes alike; test whether there is a reference",
            )


@book_a_flight.criterion()
def chats_otherwise(chat: Chat, approved: Turn) -> None:
    """A later message that is not about a flight goes to `chat`."""
    run = chat.say("What should I pack?").run
    _require_route(run, "chat")
    _reply(run)


def _require_route(run: Run, node: str) -> None:
    ran = [step.name for step in run.trace.root.steps]
    if node not in ran and {"chat", "booking"} & set(ran):
        raise NotYet(
            "wrong-route",
            run=run,
            expected=f"only `{node}` to run",
            saw=f"`{ran[0]}` ran",
            likely="the router should look for `flight` in the latest message, `state['messages'][-1].text`",
        )
    run.require_steps(node)


def _require_offer(turn: Turn, text: str) -> None:
    if turn.booked:
        raise NotYet(
            "booked-unasked",
            run=turn.run,
            expected="no booking before the answer",
            saw=f"it booked `{brief(turn.booked[0])}`",
            likely="`airline.book` must come after `interrupt`",
        )
    if turn.searched != [text]:
        raise NotYet(
            "wrong-search",
            run=turn.run,
            expected=f"one search, for `{text!r}`",
            saw=f"the searches were `{brief(turn.searched, 120)}`",
            likely="the router and `search` should both read the text of the latest message",
        )
    code, price = min(FLIGHTS[text], key=lambda flight: flight[1])
    likely = "give `interrupt` the whole dict of the flight with the lowest `price`"
    require_question(turn.run, {"code": code, "price": price}, likely)


def _reply(run: Run) -> str:
    last = run.value("messages", list)[-1:]
    if questions(run) or not last or not isinstance(last[0], AIMessage):
        raise NotYet(
            "no-reply",
            run=run,
            expected="the turn to end with an AI message",
            saw="it paused again" if questions(run) else f"the conversation ends with `{brief(last)}`",
            likely="every path should append an `AIMessage` and end; a bare string becomes a human message",
        )
    return str(last[0].text)
