"""Messages that a child removes, and that its parent keeps."""

from typing import NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from autograder.checks import (
    MERGED,
    REORDERED,
    Cause,
    Exercise,
    Graph,
    NotAttempted,
    Run,
    Scene,
    counted,
    show,
)
from autograder.exercises.lesson10_troubleshooting.repairs import module

undead_messages = Exercise(
    "undead-messages",
    takes={"chatbot": Graph},
    hints=[
        "Count the messages that go into the child, that come out of it, and that the parent has afterwards.",
        "The child's own reducer handles the `RemoveMessage`. The parent gets only what is left, and merges them "
        "by id. It needs a `RemoveMessage` of its own. Once that works, look at the house rules.",
        "In a wrapper, take off an opening `SystemMessage`, and give `compactor` the rest. Return "
        "`RemoveMessage(id=REMOVE_ALL_MESSAGES)`, then the rules, then the messages that came back.",
    ],
    why="A child returns its state, not its updates, so the removal never left it. To the parent's `add_messages`, "
    "a shorter list means only that there is less to merge, and the summary has a new id, so it "
    "went to the end. The wrapper "
    "clears the list and writes it again in order. The house rules had stayed only because of the fault, so it keeps "
    "them away from the child.",
)
RULES, NOTE = "Answer in one line.", "System note: the user is on a phone."
SUMMARY, REPLY = "They talked about glaciers.", "It absorbs red light."
LONGEST_KEPT = 6  # as in the lesson's `compactor`


class Chat(NamedTuple):
    length: int  # without the rules
    rules: bool = False
    repeats: bool = False  # the same question and answer, again and again
    note: int = 0  # the number of a later message that is a `SystemMessage` too

    @property
    def turns(self) -> list[BaseMessage]:
        """They end with a question."""
        turns: list[BaseMessage] = []
        for n in range(1, self.length + 1):
            kind, word = (AIMessage, "Answer") if (self.length - n) % 2 else (HumanMessage, "Question")
            text, id = f"{word}." if self.repeats else f"{word} {n}.", f"turn-{n}"
            turns.append(SystemMessage(NOTE, id=id) if n == self.note else kind(text, id=id))
        return turns

    def compacted(self, rules_count: bool) -> list[str]:
        """The task leaves open whether the rules count towards the length."""
        texts = [str(turn.text) for turn in self.turns]
        is_long = self.length + (self.rules and rules_count) > LONGEST_KEPT
        return [RULES] * self.rules + ([f"Earlier: {SUMMARY}", *texts[-3:]] if is_long else texts)


LONG = [Chat(7), Chat(8), Chat(9, repeats=True), Chat(21)]
RULED = [
    *(Chat(n, rules=True) for n in (6, 7, 10)),
    Chat(11, note=3),
    *(Chat(11, rules=True, note=n) for n in (1, 10)),
]
SHORT = [
    Chat(1),
    Chat(1, rules=True),
    Chat(5, rules=True),
    Chat(6),
    Chat(5, note=2),
    Chat(5, repeats=True),
]


def _talk(chatbot: Graph, chat: Chat) -> Run:
    messages = [SystemMessage(RULES, id="opening")] * chat.rules + chat.turns
    ran = (
        f"your graph on a chat of {counted(chat.length, 'message')}" + ", after the house rules" * chat.rules
    )
    ran += " that repeat each other" * chat.repeats
    ran += f", of which number {chat.note} is a `SystemMessage`" * bool(chat.note)
    return Scene(lambda request: REPLY, replies={"compact": lambda request: SUMMARY}).run(
        chatbot, {"messages": messages}, ran=ran
    )


def _texts(run: Run) -> list[str]:
    return [str(getattr(message, "text", message)) for message in run.value("messages", list)]


def _expect_summarised(run: Run, chat: Chat) -> None:
    gone = [str(turn.text) for turn in chat.turns if turn.text not in _texts(run)]
    if gone:
        likely = "`compactor` should get the whole conversation, apart from the house rules"
        run.model("compact").expect_sent("each message that is removed", gone, likely)


def compacts(chatbot: Graph, chat: Chat) -> None:
    """The model is sent the compacted chat, and the result is that and its reply."""
    run = _talk(chatbot, chat)
    wanted = chat.compacted(rules_count=SUMMARY in str(_texts(run)))
    run.expect_that(
        "the result's messages",
        _texts(run),
        [*wanted, REPLY],
        Cause(
            "rules-lost",
            "`compactor` removes the house rules like any old message; keep them whenever it compacts, "
            "with no test of the length of your own",
            when=lambda miss: RULES in miss.lacking,
        ),
        Cause(
            "still-there",
            "only the first message can be the house rules; a later `SystemMessage` is like any other message",
            when=lambda miss: NOTE in miss.extra or (chat.note and miss.reordered and NOTE in miss.seen[:2]),
        ),
        Cause(
            "message-lost",
            "a later `SystemMessage` is like any other message; take off only the first message",
            when=lambda miss: miss.lacking == [NOTE],
        ),
        REORDERED.because("`add_messages` puts a new id at the end; clear the list, then write it in order"),
        MERGED.because("messages with the same text are still different messages"),
        Cause(
            "message-lost",
            "everything that `compactor` returns should stay, and `respond` adds the reply",
            when=lambda miss: not miss.extra,
        ),
        Cause(
            "still-there",
            "`compactor` decides what is long. Only an opening `SystemMessage` stays besides what "
            "it returns, and only once",
        ),
    )
    _expect_summarised(run, chat)
    known = {*wanted, *(turn.text for turn in chat.turns)}
    sent = [
        message.text
        for call in run.model("respond")
        for message in call.request.messages
        if message.text in known
    ]
    whole = Cause("not-sent", "`respond` should send the whole conversation, as `compact` has left it")
    run.expect_that("what `respond` sends the model", sent, wanted, whole)
    if chat.rules:
        retyped = Cause("rules-lost", "put the same `SystemMessage` back, not its text")
        run.expect_that("the type of the first message", run.messages[0].type, "system", retyped)


@undead_messages.criterion(gate=True)
def old_messages_go(chatbot: Graph) -> None:
    """What `compactor` removes is gone from the parent too."""
    run = _talk(chatbot, chat := Chat(9))
    child = module(run, ("compact",), "compactor", "summarise_old", "replace_old")
    texts, old = _texts(run), [turn.text for turn in chat.turns[:-3]]
    undead = texts[: len(old)] == old
    if undead and child.mounted and any(old[0] in call.request.text for call in run.calls[-1:]):
        raise NotAttempted(f"a chat of {chat.length} messages still grows to {len(texts)}")
    run.require(
        not undead,
        Cause(
            "still-there",
            "the parent's `add_messages` deletes only when it is handed a `RemoveMessage` itself; a shorter "
            "list or a shorter prompt leaves its state as it was",
        ),
        expected="the old messages to be gone from the result",
        saw=f"it has {show(texts)}",
    )
    _expect_summarised(run, chat)


undead_messages.add(
    "A long chat becomes the summary, the last three messages and the reply.", compacts, points=2, given=LONG
)
undead_messages.add(
    "House rules stay in first place, and no later message is taken for them.", compacts, given=RULED
)
undead_messages.add("A short chat stays as it is, with the reply added.", compacts, given=SHORT)
