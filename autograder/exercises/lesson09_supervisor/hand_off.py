"""A child that hands the conversation to its parent's other child."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from autograder.checks import (
    Exercise,
    Graph,
    NotAttempted,
    NotYet,
    Run,
    Scene,
    arrows,
    brief,
    marked_documents,
)
from autograder.checks.failures import diagnose
from autograder.exercises.lesson04_composition.calls import calls_in, require_sent
from autograder.exercises.lesson09_supervisor.tool_use import conversation, require_kept
from autograder.model import InvalidHistoryError, Reply, Request, call_tool

hand_off = Exercise(
    "hand-off",
    takes={"office": Graph},
    hints=[
        "Make the tool messages first, for every call. Only then decide whether to stay or to go.",
        "The parent has seen nothing that happened in the child: not the ticket, not an earlier search, not even "
        "the message that asks for the transfer.",
        "Return `Command(graph=Command.PARENT, goto='maths', update=...)`, where the update has `ticket`, and as "
        "`messages` all of `state['messages']` followed by the new tool messages.",
    ],
    why="A hand-off skips the child's ordinary return, so its `update` has to carry everything. Sending all the "
    "messages is safe because `add_messages` merges by id. The transfer is a tool call like any other and needs "
    "its reply, as does a search that the model asked for in the same turn.",
)
QUESTION = "How tall are three giraffes?"
SEARCH = call_tool("search_web", query="giraffe height")
TRANSFER = call_tool("transfer_to_maths")
FINAL = "Scripted answer."


def _visit(office: Graph, turns: Sequence[Reply], about: str) -> Run:
    replies = iter(turns)

    def script(request: Request) -> Reply:
        return next(replies, FINAL) if TRANSFER.name in request.tools else FINAL

    scene = Scene(script, about=f"a receptionist that {about}")
    return scene.run(office, {"messages": [HumanMessage(QUESTION)]}, may_fail=True)


@hand_off.scenario
def stays(office: Graph) -> Run:
    second = call_tool("search_web", query="giraffe neck")
    return _visit(office, [[SEARCH, second]], "makes two searches in one turn, and answers")


@hand_off.scenario
def leaves(office: Graph) -> Run:
    return _visit(office, [SEARCH, TRANSFER], "searches, and then asks for a transfer")


@hand_off.scenario
def leaves_at_once(office: Graph) -> Run:
    last = call_tool("search_web", query="giraffe legs")
    return _visit(
        office, [[SEARCH, TRANSFER, last]], "asks for a search, a transfer and a search in one turn"
    )


def _require_finished(run: Run) -> None:
    if run.error is None:
        return
    failed = [step for step in run.trace.steps if step.error is run.error and isinstance(step.input, dict)]
    if not isinstance(run.error, InvalidHistoryError) or not failed:
        raise diagnose(run, run.error)
    messages = failed[-1].input.get("messages", [])
    asked = {
        call["id"] for message in messages if isinstance(message, AIMessage) for call in message.tool_calls
    }
    orphan = any(
        isinstance(message, ToolMessage) and message.tool_call_id not in asked for message in messages
    )
    raise NotYet(
        "orphan-reply" if orphan else "unanswered-call",
        run=run,
        expected="a history in which each tool call is followed by its reply",
        saw=f"the model refused the history in `{failed[-1].path[0]}`: "
        + ("a tool message answers no call" if orphan else "a tool call has no reply"),
        likely="the message that made the call stayed in the child; put it in the `update` too"
        if orphan
        else "every call of the turn needs a tool message, the transfer included, and each must be passed on",
    )


def _require_handed_over(run: Run) -> None:
    _require_finished(run)
    steps = [step.name for step in run.trace.root.steps]
    handed = run.child("reception").status == "handed-off"
    if not handed or steps != ["reception", "maths"]:
        raise NotYet(
            "wrong-goto" if handed else "no-hand-off",
            run=run,
            expected="`reception` to hand over to `maths`",
            saw=f"the parent ran {arrows(steps)}" + ("" if handed else ", and the child ended as usual"),
            likely="`goto` must be the parent's node `'maths'`"
            if handed
            else "the `Command` lacks `graph=Command.PARENT`, or the transfer is not looked for in every call",
        )


def _require_whole_history(run: Run) -> None:
    likely = "the parent gets only the command's `update`; put all of the child's messages in it"
    kept = {message.tool_call_id for message in conversation(run) if isinstance(message, ToolMessage)}
    uses = [use for call in run.calls for use in call.reply.tool_calls]
    if lost := [use["name"] for use in uses if use["id"] not in kept]:
        raise NotYet(
            "message-lost",
            run=run,
            expected="every tool call and its reply in the parent's `messages`",
            saw=f"a call of `{lost[0]}` is missing",
            likely=likely,
        )
    facts = [marked_documents(use["args"]["query"])[0].text for use in uses if "query" in use["args"]]
    require_kept(run, [QUESTION, *facts, FINAL], "a search is answered without being run")
    if run.trace.visits("maths"):
        likely = "a `Send` gives `maths` its payload and nothing else; put every message in that too"
        require_sent(run, calls_in(run, "maths")[:1], "the whole conversation", [QUESTION, *facts], likely)


@hand_off.criterion(gate=True)
def answers_in_place(stays: Run) -> None:
    """Without a transfer, the tools are answered and the receptionist carries on."""
    visits = stays.trace.visits("reception", "tools")
    if visits and visits[0].status == "done" and visits[0].returned is None:
        raise NotAttempted("`use_tools` returns nothing")
    _require_finished(stays)
    if stays.child("reception").status == "handed-off" or stays.trace.visits("maths"):
        raise NotYet(
            "always-hands-off",
            run=stays,
            expected="the receptionist to answer by itself",
            saw="the conversation left `reception`",
            likely="hand over only if a call is named `transfer_to_maths`, and add no edge to `maths`",
        )
    stays.require_steps("open_ticket", "receptionist", "tools", "receptionist", inside=("reception",))
    _require_whole_history(stays)


@hand_off.criterion(points=2)
def hands_over(leaves: Run) -> None:
    """A transfer reaches `maths` with the whole conversation."""
    _require_handed_over(leaves)
    _require_whole_history(leaves)


@hand_off.criterion()
def keeps_the_ticket(leaves: Run) -> None:
    """The ticket survives the hand-off."""
    _require_handed_over(leaves)
    if (ticket := leaves.output.get("ticket")) != f"Asked: {QUESTION}":
        raise NotYet(
            "write-lost",
            run=leaves,
            expected=f"`ticket` to be `Asked: {QUESTION}`",
            saw="the result has none" if ticket is None else f"`{brief(ticket)}`",
            likely="the parent gets only the command's `update`; put `state['ticket']` in it",
        )


@hand_off.criterion()
def answers_the_whole_turn(leaves_at_once: Run) -> None:
    """Searches in the same turn as the transfer are answered too."""
    _require_handed_over(leaves_at_once)
    _require_whole_history(leaves_at_once)
