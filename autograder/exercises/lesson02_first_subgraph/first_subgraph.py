"""first_subgraph"""

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, brief

QUESTION = "Why do glaciers look blue?"

first_subgraph = Exercise(
    "first-subgraph",
    takes={"researcher": Graph},
    hints=[
        "Follow `fact_builder` above: two `add_node` calls, three `add_edge` calls, and `compile()`.",
        "`model.invoke` takes a list of messages, and `state['messages']` is one.",
        "`process` can be `return {'messages': [model.invoke(state['messages'])]}`.",
    ],
    why="A model keeps nothing between calls, so `process` sends the whole list: without the question it would "
    "not know what to answer, and without the sources it would guess. It returns only the new message, which "
    "the reducer appends. `compile()` turns the builder into something that runs, alone or inside a parent.",
)


@first_subgraph.scenario
def follow_up(researcher: Graph) -> Run:
    history = [HumanMessage("I am off to Iceland."), AIMessage("Enjoy the trip!"), HumanMessage(QUESTION)]
    return Scene().run(researcher, {"messages": history})


@first_subgraph.criterion(gate=True)
def searches_then_processes(follow_up: Run) -> None:
    """It runs alone: `search`, then `process`."""
    follow_up.require_steps("search", "process")


@first_subgraph.criterion()
def sends_the_history(follow_up: Run) -> None:
    """The model is sent the whole conversation, sources included."""
    history = follow_up.trace.visits("process")[0].input.get("messages", [])
    if not follow_up.calls:
        raise _no_model_call(follow_up, "process")
    sent = "\n".join(call.request.text for call in follow_up.calls)
    is_conversation = isinstance(history, list) and all(isinstance(m, BaseMessage) for m in history)
    if not follow_up.searches or not is_conversation or len(history) < 4:
        raise NotYet(
            "no-sources",
            run=follow_up,
            expected="`process` to receive the three messages, and the sources after them",
            saw=f"it received `{brief(history)}`",
            likely="`search` was changed, or the state is not `MessagesState`, whose reducer keeps the history",
        )
    if left_out := [message for message in history if not _within(message.text, sent)]:
        raise NotYet(
            "not-sent",
            run=follow_up,
            expected=f"all {len(history)} messages to be sent",
            saw=f"the model never saw `{brief(left_out, 120)}`",
            likely="`process` sends one message or a fixed prompt; send all of `state['messages']`",
        )


@first_subgraph.criterion()
def appends_the_reply(follow_up: Run) -> None:
    """The model's reply ends the conversation."""
    if not follow_up.calls:
        raise _no_model_call(follow_up, "process")
    last = follow_up.value("messages", list)[-1:]
    ending = last[0].text if last and isinstance(last[0], BaseMessage) else ""
    if not any(call.reply.text in ending for call in follow_up.calls):
        raise NotYet(
            "reply-lost",
            run=follow_up,
            expected="the model's reply as the last message",
            saw=f"the conversation ends with `{brief(last)}`",
            likely="`process` does not return the reply under the key `messages`",
        )
    if last[0].type != "ai":
        raise NotYet(
            "reply-as-human",
            run=follow_up,
            expected="the reply to be an AI message",
            saw=f"it was stored as `{brief(last[0])}`",
            likely="a bare string in `messages` becomes a human message; return the reply itself, not its text",
        )


def _within(text: str, prompt: str) -> bool:
    """Line by line, since a prompt that prints a list of messages escapes their line breaks."""
    return all(line in prompt for line in text.splitlines())


def _no_model_call(run: Run, node: str) -> NotYet:
    return NotYet(
        "no-model-call",
        run=run,
        expected=f"`{node}` to call the model",
        saw="it did not",
        likely=f"`{node}` has no `model.invoke(...)` yet",
    )
