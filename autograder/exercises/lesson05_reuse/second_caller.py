"""A parent with its own schema, served by an unchanged child."""

from typing import Any, NamedTuple

from autograder.checks import Cause, Exercise, Graph, Run, Scene, around, names, show
from autograder.exercises.lesson05_reuse.identity import run_of
from autograder.graphs.runs import GraphRun

second_caller = Exercise(
    "second-caller",
    takes={"shortener": Graph, "helpdesk": Graph},
    hints=[
        "The ticket has no `text` or `limit`, and its `summary` is not the child's. Which side should translate?",
        "`make_preview` is a wrapper: compute the text and the limit, call `shortener.invoke`, and build the "
        "preview from the two keys that come back.",
        "`state['comments'][-1:]` is the latest comment as a list, or an empty one. Return only `preview`.",
    ],
    why="Everything that is special about tickets is in the wrapper: which text, how long, how to mark a cut. So "
    "`shortener` is untouched, and its other callers cannot break. The wrapper returns only `preview`, which keeps "
    "the child's `summary` away from the ticket's key of the same name.",
)
LONG = "It shows a Blank page whenever I zoom in on the north ridge of the map."
EDITED = Cause(
    "child-changed",
    "the child was changed to suit this caller; restore it, run its cell, and adapt in `make_preview`",
)


class Ticket(NamedTuple):
    subject: str
    comments: list[str]
    channel: str
    summary: str = "Waiting for the supplier."

    @property
    def text(self) -> str:
        return f"{self.subject}: {self.comments[-1]}" if self.comments else self.subject

    @property
    def limit(self) -> int:
        return {"sms": 5}.get(self.channel, 12)


TICKETS = [
    *(
        Ticket("Map", ["Well?", " ".join(LONG.split()[: length - 1])], channel)
        for channel, limit in (("sms", 5), ("email", 12))
        for length in around(limit)[1:]
    ),
    *(Ticket("Map", [f"Blank{mark} " * 5], "sms") for mark in (".", ",", "?!", "...")),  # cut after a mark
    *(Ticket("Map", [LONG], channel) for channel in ("chat", "sms-log", "")),
    Ticket("Cannot sign in since Monday:", [], "sms", summary=""),
    Ticket("Cannot sign in since Monday, at noon.", [], "sms"),
    Ticket(" Re: refund", ["Thanks.", "Any news?", "Thanks.", "Any news?", "It  has\narrived... "], "chat"),
    Ticket("Refund", ["Hello?", "Soon.", "Hello?"], "email"),
    Ticket("Refund", ["Hello?", ""], "email"),
]


def _shortened(text: str, limit: int) -> dict[str, Any]:
    """What the lesson's `shortener` returns."""
    return {"summary": " ".join(text.split()[:limit]), "cut": len(text.split()) > limit}


def _preview(shortened: dict[str, Any]) -> str:
    return f"{shortened.get('summary')}{'...' if shortened.get('cut') else ''}"


def _is_right(run: Run, ticket: Ticket) -> bool:
    return run.result.get("preview") == _preview(_shortened(ticket.text, ticket.limit))


def _unchanged_child(shortener: Graph, run: Run) -> GraphRun:
    child = run_of(shortener, "shortener", run, "make_preview")
    takes, returns, expected = (
        child.interface.inputs,
        child.interface.outputs,
        "`shortener` as the lesson defines it",
    )
    same = (set(takes), set(returns)) == ({"text", "limit"}, {"summary", "cut"})
    run.require(same, EDITED, expected=expected, saw=f"it takes {names(takes)} and returns {names(returns)}")
    text, limit = child.went_in.get("text"), child.went_in.get("limit")
    if isinstance(text, str) and isinstance(limit, int):
        saw = f"for {show(child.went_in)} it returned {show(child.output)}"
        run.require(child.came_back == _shortened(text, limit), EDITED, expected=expected, saw=saw)
    return child


@second_caller.scenario
def previewed(helpdesk: Graph, ticket: Ticket) -> Run:
    likely = "this ticket has no comments, so there is no latest one to take"
    empty = Cause("empty-input", likely, when=not ticket.comments and IndexError)
    return Scene().run(helpdesk, ticket._asdict(), empty)


@second_caller.criterion(gate=True)
def uses_the_child_as_it_is(shortener: Graph, helpdesk: Graph) -> None:
    """`make_preview` runs `shortener`, unchanged."""
    _unchanged_child(shortener, previewed(helpdesk, Ticket("Map broken", ["Hello?", LONG], "sms")))


@second_caller.criterion(given=TICKETS)
def maps_in(shortener: Graph, previewed: Run, ticket: Ticket) -> None:
    """The child gets the right text and limit for each ticket."""
    if not _is_right(previewed, ticket):
        given = _unchanged_child(shortener, previewed).went_in
        for key, wanted, likely in (
            (
                "text",
                ticket.text,
                "join the subject and the last comment, whatever it says, with `': '`; "
                "with no comments, use the subject alone",
            ),
            ("limit", ticket.limit, "the limit is 5 for `'sms'`, and 12 for every other channel"),
        ):
            cause = Cause(f"not-passed:{key}", likely)
            previewed.expect_that(f"the `{key}` that `shortener` gets", given.get(key), wanted, cause)


@second_caller.criterion(given=TICKETS)
def maps_out(shortener: Graph, previewed: Run, ticket: Ticket) -> None:
    """`preview` is the shortened text, with dots only if words were left out."""
    if not _is_right(previewed, ticket):
        likely = (
            "take `summary` from the child's result as it is, and add three dots only if its `cut` is true"
        )
        previewed.expect("preview", _preview(_unchanged_child(shortener, previewed).came_back), likely)


@second_caller.criterion(given=TICKETS)
def leaves_the_ticket_alone(previewed: Run, ticket: Ticket) -> None:
    """The ticket comes back as it was, with only `preview` added."""
    previewed.value("preview", str)
    for key, before in ticket._asdict().items():
        likely = f"a step changes `{key}`, perhaps in place; return only `preview`"
        if key == "summary":
            likely = "the child's `summary` is not the ticket's; return only `preview`"
        previewed.expect(key, before, Cause(f"ticket-changed:{key}", likely))
    likely = "the parent was given more keys than `TicketState` has; keep the child's inside the wrapper"
    previewed.expect_only([*Ticket._fields, "preview"], likely)
