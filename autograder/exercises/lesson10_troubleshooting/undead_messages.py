"""Messages that a child removes, and that its parent keeps."""

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, brief, current_path
from autograder.exercises.lesson10_troubleshooting.repairs import require_module

undead_messages = Exercise(
    "undead-messages",
    takes={"chatbot": Graph},
    hints=[
        "Count the messages that go into the child, that come out of it, and that the parent has afterwards.",
        "The child's own reducer uses up the `RemoveMessage`. The parent gets only the survivors, and merges them "
        "by id. It needs an order of its own. Once removal works, see what becomes of the house rules.",
        "In a wrapper, set an opening `SystemMessage` aside and give `compactor` the rest. Return "
        "`RemoveMessage(id=REMOVE_ALL_MESSAGES)`, then the rules, then the messages that came back.",
    ],
    why="A child returns its state, not its updates, so the removal never left it. To the parent's `add_messages`, "
    "a shorter list means only that there is less to merge, and the summary, being new, went to the end. The wrapper "
    "clears the list and writes it again in order. The house rules had survived only thanks to the bug, so it keeps "
    "them away from the child.",
)
RULES = "House rules: answer in one line."
TURNS = [
    "What is firn?",
    "Old snow.",
    "And a moraine?",
    "A ridge of rubble.",
    "And calving?",
    "Ice breaking off.",
    "And a crevasse?",
    "A deep crack.",
    "Why is the ice blue?",
]
OLD, RECENT = TURNS[:-3], TURNS[-3:]
SUMMARY, REPLY = "They talked about glaciers.", "It absorbs red light."


def _chat(chatbot: Graph, turns: list[str], *, rules: bool) -> Run:
    messages: list[BaseMessage] = [SystemMessage(RULES, id="rules")] if rules else []
    messages += [(AIMessage if n % 2 else HumanMessage)(text, id=f"turn-{n}") for n, text in enumerate(turns)]
    scene = Scene(script=lambda request: SUMMARY if _is_compacting() else REPLY)
    ran = f"your graph on a chat of {len(turns)} messages{', after the house rules' if rules else ''}"
    return scene.run(chatbot, {"messages": messages}, ran=ran)


def _is_compacting() -> bool:
    return bool(current_path()[:1] == ("compact",))


def _texts(run: Run) -> list[str]:
    return [str(getattr(message, "text", message)) for message in run.value("messages", list)]


def _require_chat(run: Run, before_reply: list[str]) -> None:
    """Object unless the model is sent these messages, and the result is these and its reply."""
    expected, texts = [*before_reply, REPLY], _texts(run)
    if texts != expected:
        code, likely = _difference(expected, texts)
        raise NotYet(code, run=run, expected=f"`{expected}`", saw=f"`{texts}`", likely=likely)
    sent = [
        message.text
        for call in run.calls
        if call.path[:1] == ("respond",)
        for message in call.request.messages
    ]
    if [text for text in sent if text in (*before_reply, *TURNS)] != before_reply:
        raise NotYet(
            "wrong-prompt",
            run=run,
            expected=f"`respond` to send the model `{before_reply}`",
            saw=f"it sent `{brief(sent, 200)}`",
            likely="`respond` should send the whole conversation, as `compact` has left it",
        )


def _difference(expected: list[str], texts: list[str]) -> tuple[str, str]:
    if RULES in expected and RULES not in texts:
        return (
            "rules-lost",
            "`compactor` removes the house rules like any old message, and now its removals count",
        )
    if sorted(texts) == sorted(expected):
        return (
            "wrong-order",
            "`add_messages` puts a new id at the end; clear the list, then write it in order",
        )
    if set(texts) < set(expected):
        return (
            "too-much-removed",
            "everything that `compactor` returns should stay, and `respond` adds the reply",
        )
    return (
        "wrong-messages",
        "only an opening `SystemMessage` stays besides what `compactor` returns, and only once",
    )


@undead_messages.scenario
def long_chat(chatbot: Graph) -> Run:
    return _chat(chatbot, TURNS, rules=False)


@undead_messages.criterion(gate=True)
def old_messages_go(long_chat: Run) -> None:
    """What `compactor` removes is gone from the parent too."""
    child = require_module(long_chat, ("compact",), "compactor", "summarise_old", "replace_old")
    texts = _texts(long_chat)
    if texts[: len(OLD)] == OLD:
        sent = long_chat.calls[-1].request.text if long_chat.calls else ""
        if child.mounted and OLD[0] in sent:
            raise NotAttempted(f"a chat of {len(TURNS)} messages still grows to {len(texts)}")
        raise NotYet(
            "still-there",
            run=long_chat,
            expected="the old messages to be gone from the result",
            saw=f"it has {len(texts)} messages, from `{texts[0]!r}` on",
            likely="the parent's `add_messages` deletes only when it is handed a `RemoveMessage` itself; a shorter "
            "list or a shorter prompt leaves its state as it was",
        )
    summarised = "\n".join(call.request.text for call in long_chat.calls if call.path[:1] == ("compact",))
    if missed := [text for text in OLD if text not in summarised and text not in texts]:
        raise NotYet(
            "not-summarised",
            run=long_chat,
            expected="each message that is removed to go into the summary",
            saw=f"`{missed[0]!r}` was just dropped",
            likely="`compactor` should get the whole conversation, apart from the house rules",
        )


@undead_messages.criterion(points=2)
def summary_comes_first(long_chat: Run) -> None:
    """A long chat becomes the summary, the last three messages and the reply."""
    _require_chat(long_chat, [f"Earlier: {SUMMARY}", *RECENT])


@undead_messages.criterion()
def rules_stay(chatbot: Graph) -> None:
    """House rules stay in first place."""
    _require_chat(_chat(chatbot, TURNS, rules=True), [RULES, f"Earlier: {SUMMARY}", *RECENT])


@undead_messages.criterion()
def short_chats_are_kept(chatbot: Graph) -> None:
    """A short chat only gains the reply."""
    _require_chat(_chat(chatbot, TURNS[:5], rules=True), [RULES, *TURNS[:5]])
