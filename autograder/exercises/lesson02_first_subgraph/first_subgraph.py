"""A graph of two steps that runs alone."""

from typing import NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from autograder.checks import LIST_SLIPS, Cause, Exercise, Graph, Run, Scene, counted, documents, show

first_subgraph = Exercise(
    "first-subgraph",
    takes={"researcher": Graph},
    hints=[
        "Follow `fact_builder` above: two `add_node` calls, three `add_edge` calls, and `compile()`.",
        "`model.invoke` takes a list of messages, and `state['messages']` is one.",
        "`process` can be `return {'messages': [model.invoke(state['messages'])]}`.",
    ],
    why="A model remembers nothing between calls, so `process` sends the whole list: without the question it would "
    "not know what to answer, and without the sources it would guess. It returns only the new message, which "
    "the reducer appends. `compile()` turns the builder into something that runs, alone or inside a parent.",
)
QUESTION = "Why do glaciers look blue?"


class Chat(NamedTuple):
    days: list[int]  # one earlier turn for each
    rules: str = ""  # a system message at the start
    sources: int = 2

    @property
    def messages(self) -> list[BaseMessage]:
        turns = ((HumanMessage(f"Day {n} in Iceland."), AIMessage(f"Enjoy day {n}!")) for n in self.days)
        rules = [SystemMessage(self.rules)] if self.rules else []
        return [*rules, *(message for turn in turns for message in turn), HumanMessage(QUESTION)]


CHATS = [Chat([]), Chat([], sources=0), Chat([1, 1], "Be brief."), Chat([*range(12)], sources=80)]


@first_subgraph.scenario
def follow_up(researcher: Graph, chat: Chat) -> Run:
    found = documents(*(f"Ice that is {n} metres deep absorbs red light." for n in range(chat.sources)))
    scene = Scene(search=found, about=f"a library that finds {counted(chat.sources, 'document')}")
    return scene.run(researcher, {"messages": chat.messages})


@first_subgraph.criterion(gate=True)
def searches_then_processes(researcher: Graph) -> None:
    """It runs alone: `search`, then `process`."""
    follow_up(researcher, Chat([1])).expect_steps("search", "process")


@first_subgraph.criterion(given=CHATS)
def sends_the_history(follow_up: Run, chat: Chat) -> None:
    """The model is sent the whole conversation, sources included."""
    calls, given = follow_up.model("process"), len(chat.messages)
    history = follow_up.visits("process")[0].input.get("messages", [])
    is_conversation = isinstance(history, list) and all(isinstance(each, BaseMessage) for each in history)
    follow_up.require(
        follow_up.searches and is_conversation and len(history) > given,
        Cause(
            "overwritten",
            "`search` was changed, or the state is not `MessagesState`, whose reducer keeps the history",
        ),
        expected=f"`process` to receive the {counted(given, 'message')} of the input, and then the sources",
        saw=f"it received {show(history)}",
    )
    follow_up.expect_searches(
        [QUESTION], "`search` was changed: it should search once, with the last message"
    )
    likely = (
        "`process` leaves out or shortens messages, or sends a fixed prompt; send all of `state['messages']`"
    )
    texts, sent = [message.text for message in history], "\n".join(call.request.text for call in calls)
    calls.expect_sent(f"all {len(history)} messages", texts, likely)
    for text in texts[:given]:
        follow_up.require(
            sent.count(text) >= texts.count(text),
            Cause(
                "repeats-dropped", "`process` removes messages that repeat; send all of `state['messages']`"
            ),
            expected=f"{show(text)} to be sent {counted(texts.count(text), 'time')}",
            saw=f"it was sent {counted(sent.count(text), 'time')}",
        )


@first_subgraph.criterion(given=CHATS)
def appends_the_reply(follow_up: Run, chat: Chat) -> None:
    """The model's reply ends the conversation."""
    said, last = [text for call in follow_up.model("process") for text in call.said], follow_up.messages[-1:]
    follow_up.require(
        last and any(text in last[0].text for text in said),
        Cause("message-lost", "`process` does not return the reply under the key `messages`"),
        expected="the model's reply as the last message",
        saw=f"the conversation ends with {show(follow_up.value('messages', list)[-1:])}",
    )
    follow_up.require(
        last[0].type == "ai",
        Cause(
            "reply-as-human",
            "a plain string in `messages` becomes a human message; return the reply, not its text",
        ),
        expected="the reply to be an AI message",
        saw=f"it was stored as {show(last[0])}",
    )
    history = follow_up.visits("process")[0].input.get("messages", [])
    texts = [str(message.text) for message in history if isinstance(message, BaseMessage)]
    kept = [str(message.text) for message in follow_up.messages if message.text in texts]
    likely = "`process` removes or rewrites earlier messages; return only the reply"
    follow_up.expect_that("the earlier messages", kept, texts, *LIST_SLIPS, Cause("message-lost", likely))
