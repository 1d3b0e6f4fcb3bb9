"""A child that hands the conversation to its parent's other child."""

from typing import NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from autograder.checks import (
    Cause,
    Exercise,
    Graph,
    InTurn,
    Miss,
    NotAttempted,
    Run,
    Scene,
    arrows,
    marked_documents,
    show,
)
from autograder.exercises.lesson09_supervisor.chats import chat, texts
from autograder.model import InvalidHistoryError, call_tool

hand_off = Exercise(
    "hand-off",
    takes={"office": Graph},
    hints=[
        "Make the tool messages first, for every call. Only then decide whether to hand off.",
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
TRANSFER = "transfer_to_maths"
FINAL = "Scripted answer."
ONLY_THE_UPDATE = "the parent gets only the command's `update`"


class Visit(NamedTuple):
    turns: list[list[str]]  # the receptionist's calls in each: the transfer, or a search for these words
    returning: bool = False  # the conversation holds an earlier question, and a transfer for it

    @property
    def messages(self) -> list[BaseMessage]:
        if not self.returning:
            return chat(QUESTION)
        asked, answered, question = chat(QUESTION, earlier=1)
        call = AIMessage("", tool_calls=[{"name": TRANSFER, "args": {}, "id": "old"}])
        return [
            asked,
            call,
            ToolMessage("Transferred.", tool_call_id="old", name=TRANSFER),
            answered,
            question,
        ]


STAYS = Visit([["height"]])
LEAVES = [
    Visit([["height"], [TRANSFER]]),
    Visit([["height"], ["neck"], ["legs"], ["tail"], [TRANSFER]], True),
]
MIXED = [
    Visit([[TRANSFER]]),
    Visit([["height", "neck"]]),
    Visit([["height", TRANSFER, "legs"]]),
    Visit([[TRANSFER, "neck", "neck", TRANSFER]]),
    Visit([["neck", "legs", TRANSFER]]),
    Visit([["height"], ["height"]], returning=True),
]


def _refused_history(miss: Miss) -> list[BaseMessage]:
    failed = [
        step for step in miss.run.trace.steps if step.error is miss.seen and isinstance(step.input, dict)
    ]
    return list(failed[-1].input["messages"])


def _has_orphan(miss: Miss) -> bool:
    messages = _refused_history(miss)
    asked = {
        call["id"] for message in messages if isinstance(message, AIMessage) for call in message.tool_calls
    }
    return any(isinstance(message, ToolMessage) and message.tool_call_id not in asked for message in messages)


BAD_HISTORY = (
    Cause(
        "orphan-reply",
        "the message that made the call stayed in the child; put it in the `update` too",
        when=lambda miss: isinstance(miss.seen, InvalidHistoryError) and _has_orphan(miss),
    ),
    Cause(
        "invalid-history",
        "every call of the turn needs one tool message right after it, the transfer and "
        "repeats included, and each must be passed on",
        when=InvalidHistoryError,
    ),
)


@hand_off.scenario
def visited(office: Graph, visit: Visit) -> Run:
    turns = [
        [call_tool(c) if c == TRANSFER else call_tool("search_web", query=c) for c in turn]
        for turn in visit.turns
    ]
    about = f"a receptionist that searches or transfers, turn by turn: {show(visit.turns)}"
    scene = Scene(lambda request: FINAL, replies={"receptionist": InTurn(*turns, FINAL)}, about=about)
    ran = "your graph on a question" + " that follows an earlier one and its transfer" * visit.returning
    return scene.run(office, {"messages": visit.messages}, may_fail=True, ran=ran)


def _expect_route(run: Run, visit: Visit) -> None:
    handed = run.finished(*BAD_HISTORY).child("reception").status == "handed-off"
    leaves = TRANSFER in visit.turns[-1]
    wanted = ["reception", "maths"] if leaves else ["reception"]
    run.require(
        handed == leaves and run.steps == wanted,
        Cause(
            "always-hands-off",
            f"hand off only if a call in the last message is named `{TRANSFER}`, and add no edge to `maths`",
            when=not leaves,
        ),
        Cause("wrong-goto", "`goto` must be the parent's node `'maths'`, once", when=handed),
        Cause(
            "no-hand-off",
            "the `Command` lacks `graph=Command.PARENT`, or the transfer is not looked for in every call",
        ),
        expected="`reception` to hand off to `maths`" if leaves else "the receptionist to answer by itself",
        saw=f"the parent ran {arrows(run.steps)}, and the child {'handed off' if handed else 'ended as usual'}",
    )


def _expect_whole_history(run: Run, visit: Visit) -> None:
    replies = {m.tool_call_id: str(m.text) for m in run.messages if isinstance(m, ToolMessage)}
    facts = []
    for use in (use for call in run.calls for use in call.reply.tool_calls):
        facts.append(fact := marked_documents(use["args"]["query"])[0].text if use["args"] else "")
        run.require(
            use["id"] in replies and fact in replies[use["id"]],
            Cause("message-lost", "a search is answered without being run", when=use["id"] in replies),
            Cause("message-lost", f"{ONLY_THE_UPDATE}; put all of the child's messages in it"),
            expected="every tool call and its result in the parent's `messages`",
            saw=f"that of `{use['name']}` on {show(use['args'])} is missing",
        )
    run.expect_kept([*texts(visit.messages), FINAL])
    if run.visits("maths"):
        likely = "a `Send` gives `maths` its payload and nothing else; put every message in that too"
        run.model("maths")[0].expect_conversation([*texts(visit.messages), *facts], likely)


@hand_off.criterion(gate=True)
def answers_in_place(office: Graph) -> None:
    """Without a transfer, the tools are answered and the receptionist continues."""
    run = visited(office, STAYS)
    if any(step.status == "done" and step.returned is None for step in run.visits("reception", "tools")[:1]):
        raise NotAttempted("`use_tools` returns nothing")
    _expect_route(run, STAYS)
    run.expect_steps("open_ticket", "receptionist", "tools", "receptionist", inside=("reception",))
    _expect_whole_history(run, STAYS)


@hand_off.criterion(points=2, given=LEAVES)
def hands_over(visited: Run, visit: Visit) -> None:
    """A transfer reaches `maths` with the whole conversation."""
    _expect_route(visited, visit)
    _expect_whole_history(visited, visit)


@hand_off.criterion(given=LEAVES)
def keeps_the_ticket(visited: Run, visit: Visit) -> None:
    """The ticket reaches the parent in a hand-off."""
    _expect_route(visited, visit)
    lost = Cause("write-lost", f"{ONLY_THE_UPDATE}; put `state['ticket']` in it, as it is")
    visited.expect_that("`ticket`", visited.result.get("ticket"), f"Asked: {QUESTION}", lost)


@hand_off.criterion(given=MIXED)
def answers_the_whole_turn(visited: Run, visit: Visit) -> None:
    """Whatever a turn's calls are, each is answered, and only a transfer among them hands off."""
    hands_over(visited, visit)
