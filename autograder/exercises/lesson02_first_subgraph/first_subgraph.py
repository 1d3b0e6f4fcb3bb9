"""A graph of two steps that runs alone."""

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from autograder.checks import LIST_SLIPS, Cause, Exercise, Graph, Run, Scene, counted, show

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
EARLIER_TURNS = [0, 1, 6]


def _chat(turns: int) -> list[BaseMessage]:
    pairs = (
        (HumanMessage(f"Day {n} in Iceland."), AIMessage(f"Enjoy day {n}!")) for n in range(1, turns + 1)
    )
    return [*(message for pair in pairs for message in pair), HumanMessage(QUESTION)]


@first_subgraph.scenario
def follow_up(researcher: Graph, turns: int) -> Run:
    return Scene().run(researcher, {"messages": _chat(turns)})


@first_subgraph.criterion(gate=True)
def searches_then_processes(researcher: Graph) -> None:
    """It runs alone: `search`, then `process`."""
    follow_up(researcher, 1).expect_steps("search", "process")


@first_subgraph.criterion(given=EARLIER_TURNS)
def sends_the_history(follow_up: Run, turns: int) -> None:
    """The model is sent the whole conversation, sources included."""
    calls, given = follow_up.model("process"), len(_chat(turns))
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
    likely = "`process` sends only some messages, or a fixed prompt; send all of `state['messages']`"
    calls.expect_sent(f"all {len(history)} messages", [message.text for message in history], likely)


@first_subgraph.criterion(given=EARLIER_TURNS)
def appends_the_reply(follow_up: Run, turns: int) -> None:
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
    texts = [str(message.text) for message in _chat(turns)]
    kept = [str(message.text) for message in follow_up.messages if message.text in texts]
    likely = "`process` removes or rewrites earlier messages; return only the reply"
    follow_up.expect_that("the earlier messages", kept, texts, *LIST_SLIPS, Cause("message-lost", likely))
