"""A parent with its own schema, served by an unchanged child."""

from typing import Any, NamedTuple

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, brief, names
from autograder.checks.failures import diagnose
from autograder.exercises.lesson05_reuse.identity import require_shared
from autograder.graphs.trace import GraphRun

second_caller = Exercise(
    "second-caller",
    takes={"shortener": Graph, "helpdesk": Graph},
    hints=[
        "The ticket has no `text` or `limit`, and its `summary` is not the child's. Which side should translate?",
        "`make_preview` is a wrapper: work out the text and the limit, call `shortener.invoke`, and build the "
        "preview from the two keys that come back.",
        "`state['comments'][-1:]` is the latest comment as a list, or an empty one. Return only `preview`.",
    ],
    why="All that is particular to tickets is in the wrapper: which text, how long, how to mark a cut. So "
    "`shortener` is untouched, and its other callers cannot break. The wrapper returns only `preview`, which keeps "
    "the child's `summary` away from the ticket's key of the same name.",
)


class Case(NamedTuple):
    subject: str
    comments: list[str]
    channel: str
    text: str  # with `limit`, what the child should be given
    limit: int

    @property
    def ticket(self) -> dict[str, Any]:
        fields = {"subject": self.subject, "comments": self.comments, "channel": self.channel}
        return {**fields, "summary": "Waiting for the supplier."}


LONG = "It shows a blank page whenever I zoom in on the north ridge"
CASES = [
    Case("Map broken", ["Hello?", "Any news?", LONG], "sms", f"Map broken: {LONG}", 5),
    Case("Map", [LONG], "email", f"Map: {LONG}", 12),
    Case("Cannot sign in since Monday", [], "sms", "Cannot sign in since Monday", 5),
    Case("Refund", ["Please.", "It has arrived."], "chat", "Refund: It has arrived.", 12),
]


@second_caller.scenario
def previews(helpdesk: Graph) -> list[Run]:
    runs = [Scene().run(helpdesk, case.ticket, may_fail=True) for case in CASES]
    for run, case in zip(runs, CASES, strict=True):
        if isinstance(run.error, IndexError) and not case.comments:
            raise NotYet(
                "no-comments",
                run=run,
                expected="a preview of the subject alone",
                saw=f"it raised `{brief(run.error)}`",
                likely="this ticket has no comments, so there is no latest one to take",
            )
        if run.error:
            raise diagnose(run, run.error)
    return runs


@second_caller.scenario
def shortenings(shortener: Graph, previews: list[Run]) -> dict[Run, GraphRun]:
    """The run of `shortener` within each preview."""
    return {run: require_shared(run, "make_preview", shortener, "shortener") for run in previews}


@second_caller.criterion(gate=True)
def uses_the_child_as_it_is(shortenings: dict[Run, GraphRun]) -> None:
    """`make_preview` runs `shortener`, unchanged."""
    for run, child in shortenings.items():
        takes, returns = child.interface.inputs, child.interface.outputs
        if (set(takes), set(returns)) != ({"text", "limit"}, {"summary", "cut"}):
            raise _edited(run, f"it takes {names(takes)} and returns {names(returns)}")
        text, limit = child.went_in.get("text"), child.went_in.get("limit")
        if isinstance(text, str) and isinstance(limit, int):
            words = text.split()
            if child.came_back != {"summary": " ".join(words[:limit]), "cut": len(words) > limit}:
                raise _edited(
                    run, f"for `{brief(child.went_in, 120)}` it returned `{brief(child.output, 120)}`"
                )


def _edited(run: Run, saw: str) -> NotYet:
    return NotYet(
        "child-changed",
        run=run,
        expected="`shortener` as the lesson defines it",
        saw=saw,
        likely="the child was changed to suit this caller; restore it, run its cell, and adapt in `make_preview`",
    )


@second_caller.criterion()
def maps_in(shortenings: dict[Run, GraphRun]) -> None:
    """The child gets the right text and limit for each ticket."""
    causes = {
        "text": "join the subject and the last comment with `': '`; with no comments, use the subject alone",
        "limit": "the limit is 5 for `'sms'`, and 12 for every other channel",
    }
    for (run, child), case in zip(shortenings.items(), CASES, strict=True):
        for key, expected in (("text", case.text), ("limit", case.limit)):
            if (given := child.went_in.get(key)) != expected:
                raise NotYet(
                    f"wrong-{key}",
                    run=run,
                    expected=f"`{key}` to enter `shortener` as `{expected!r}`",
                    saw=f"it was `{brief(given, 120)}`",
                    likely=causes[key],
                )


@second_caller.criterion()
def maps_out(shortenings: dict[Run, GraphRun]) -> None:
    """`preview` is the shortened text, with dots only if words were left out."""
    for run, child in shortenings.items():
        back = child.came_back
        expected = f"{back.get('summary')}{'...' if back.get('cut') else ''}"
        if (preview := run.value("preview", str)) != expected:
            raise NotYet(
                "wrong-preview",
                run=run,
                expected=f"`{expected!r}`",
                saw=f"`{brief(preview, 120)}`",
                likely="take `summary` from the child's result, and add three dots only if its `cut` is true",
            )


@second_caller.criterion()
def leaves_the_ticket_alone(previews: list[Run]) -> None:
    """The ticket comes back as it was, with only `preview` added."""
    for run, case in zip(previews, CASES, strict=True):
        run.value("preview", str)
        for key, before in case.ticket.items():
            if (after := run.output.get(key)) != before:
                raise NotYet(
                    "ticket-changed",
                    run=run,
                    expected=f"`{key}` to stay `{brief(before, 120)}`",
                    saw=f"`{brief(after, 120)}`",
                    likely="the child's `summary` is not the ticket's; return only `preview`"
                    if key == "summary" and after
                    else f"a step changes `{key}`, perhaps in place, or the result's schema leaves it out",
                )
        if extra := [key for key in run.output if key not in (*case.ticket, "preview")]:
            raise NotYet(
                "keys-leak",
                run=run,
                expected="only the keys of `TicketState`",
                saw=f"the result also has {names(extra)}",
                likely="the parent was given the child's keys; keep them inside the wrapper",
            )
