"""Lesson 02: compile a graph, run it alone, mount it."""

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, arrows, brief
from autograder.checks.scene import marked_reply
from autograder.graphs.hooks import HERE
from autograder.model import Document, Reply, Request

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
            "history-not-sent",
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


mount_it = Exercise(
    "mount-it",
    takes={"assistant": Graph},
    hints=[
        "The parent has three nodes. `gather` and `take_notes` are not among them.",
        "As with `find_fact` above: `assistant_builder.add_node('research', note_taker)`.",
    ],
    why="A compiled graph is a valid node. Parent and child both have `messages`, so the conversation crosses "
    "in both directions with no code of yours. Adding `gather` and `take_notes` to the parent would give the "
    "same answer today, but there would be no research module to test, reuse or replace.",
)


@mount_it.scenario
def asked(assistant: Graph) -> Run:
    return Scene().run(assistant, {"messages": [HumanMessage(QUESTION)]})


@mount_it.criterion(gate=True)
def research_is_a_subgraph(asked: Run) -> None:
    """`gather` and `take_notes` run inside the node `research`."""
    _require_inside(asked, "research", "gather", "take_notes")


@mount_it.criterion()
def three_steps(asked: Run) -> None:
    """The parent runs `plan`, `research`, `synthesize`."""
    asked.require_steps("plan", "research", "synthesize")


@mount_it.criterion()
def notes_arrive(asked: Run) -> None:
    """The subgraph's notes reach the final answer."""
    asked.require_steps("plan", "research", "synthesize")
    notes = [call.reply.text for call in asked.calls if call.path[:1] == ("research",)]
    final = [call for call in asked.calls if call.path == ("synthesize",)]
    if not final:
        raise _no_model_call(asked, "synthesize")
    if not notes or notes[-1] not in final[-1].request.text:
        raise NotYet(
            "notes-lost",
            run=asked,
            expected="`synthesize` to send the model the notes from `research`",
            saw=f"it sent `{brief(final[-1].request.messages, 160)}`",
            likely="a function calls the subgraph and discards its result; mount the subgraph itself",
        )


def _require_inside(run: Run, node: str, *steps: str) -> None:
    outer = [step.name for step in run.trace.root.steps]
    if escaped := [name for name in steps if name in outer]:
        raise NotYet(
            "flattened",
            run=run,
            expected=f"{arrows(steps)} inside the node `{node}`",
            saw=f"`{escaped[0]}` ran in the parent: {arrows(outer)}",
            likely=f"the steps were added to the parent; add their compiled graph as the one node `{node}`",
        )
    run.require_steps(*steps, inside=(node,))


translation = Exercise(
    "translation",
    takes={"translator": Graph},
    hints=[
        "Build `to_english` first and try it alone. Then treat it as one node.",
        "`format_output` runs in the parent and needs `language` and `english`, so both states list those, "
        "and `text` too. Only the parent has `raw` and `result`.",
        "`detect` can be `return {'language': model.invoke(f\"Name the language: {state['text']}\").text}`.",
    ],
    why="The child knows only `text`, `language` and `english`, so any graph that has a text can use it. Where "
    "the text comes from and how the result is worded are the parent's business. The parent lists `language` "
    "and `english` because a key that it does not list is dropped on the way out.",
)
TEXT = "Waar is het station?"  # plain ASCII, so it is the same in a prompt that is JSON


def _linguist(request: Request) -> Reply:
    """The language is one capitalised word, so an answer may tidy the reply."""
    place = HERE.get()
    return "Dutch" if place and place.step and "detect" in place.step.path else marked_reply(request)


@translation.scenario
def translated(translator: Graph) -> Run:
    return Scene(_linguist).run(translator, {"raw": f"  {TEXT} \n"})


@translation.criterion(gate=True)
def nests_the_middle(translated: Run) -> None:
    """`detect` and `translate` run inside `to_english`, between the parent's two steps."""
    _require_inside(translated, "to_english", "detect", "translate")
    translated.require_steps("read_input", "to_english", "format_output")


@translation.scenario
def replies(translated: Run) -> tuple[str, str]:
    """What the model gave as the language and as the translation."""
    told: list[str] = []
    for node in ("detect", "translate"):
        calls = [call for call in translated.calls if call.path[:2] == ("to_english", node)]
        if not calls:
            raise _no_model_call(translated, node)
        for key, needed in zip(("text", "language"), (TEXT, *told), strict=False):
            if not any(needed in call.request.text for call in calls):
                raise NotYet(
                    f"{key}-not-sent",
                    run=translated,
                    expected=f"`{node}` to send the model `{key}`, here `{needed!r}`",
                    saw=f"it sent `{brief(calls[-1].request.text, 120)}`",
                    likely=f"the prompt leaves out `state[{key!r}]`, or `{key}` never reached `{node}`",
                )
        told.append(calls[-1].reply.text)
    return told[0], told[1]


@translation.criterion()
def asks_twice(translated: Run, replies: tuple[str, str]) -> None:
    """The model gets the stripped text, and then the text with its language."""
    if (text := translated.child("to_english").went_in.get("text")) != TEXT:
        raise NotYet(
            "not-stripped",
            run=translated,
            expected=f"`text` to enter the subgraph as `{TEXT!r}`",
            saw=f"it was `{brief(text)}`",
            likely="`read_input` should write `text` as `raw.strip()`",
        )


@translation.criterion()
def formats(translated: Run, replies: tuple[str, str]) -> None:
    """`result` is the language in brackets, then the translation."""
    expected, result = "[{}] {}".format(*replies), translated.value("result", str)
    if result != expected:
        lost = [key for key in ("language", "english") if key in translated.child("to_english").dropped_out]
        raise NotYet(
            "key-dropped" if lost else "wrong-format",
            run=translated,
            expected=f"`{expected!r}`",
            saw=f"`{brief(result)}`",
            likely=f"`{lost[0]}` never reached the parent: is it in the parent's state?"
            if lost
            else "a step stores a whole message, where it should store the reply's `.text`"
            if "content=" in result
            else "`format_output` should give `[`, the language, `]`, one space and the translation",
        )


@translation.criterion()
def child_runs_alone(translated: Run) -> None:
    """`to_english` also runs alone, given only `text`."""
    child = translated.child("to_english").graph
    alone = Scene().run(
        child, {"text": "Hvor er toget?"}, ran="`to_english` alone, on `{'text': 'Hvor er toget?'}`"
    )
    english = alone.value("english", str)
    if not alone.calls or english != alone.calls[-1].reply.text:
        raise NotYet(
            "not-the-reply",
            run=alone,
            expected="`english` to be the text of the model's last reply",
            saw=f"`{brief(english)}`",
            likely="`translate` writes something other than `reply.text`",
        )


two_phases = Exercise(
    "two-phases",
    takes={"report_writer": Graph},
    hints=[
        "You need three states. For each subgraph, list what it reads and what it writes.",
        "No step of the parent uses `facts`, but how else would they get from `research` to `writing`?",
        "The parent's state has `topic`, `facts` and `report`. With only a topic as input, no step may read "
        "`facts` or `report` before they are written.",
    ],
    why="The parent's state is the only road between its children, so it lists `facts` although it never reads "
    "them. `bullets` is needed only while writing, and stays in that child. No step reads a key before an "
    "earlier one has written it, which is why a topic is enough as input.",
)
FACTS = ["Old ice holds few bubbles.", "Dense ice absorbs red light.", "Blue light scatters back out."]


@two_phases.scenario
def reported(report_writer: Graph) -> Run:
    documents = [Document(f"ice-{n}", "Glacier ice", fact) for n, fact in enumerate(FACTS)]
    scene = Scene(search=lambda query: documents if "glaciers" in query else [])
    return scene.run(report_writer, {"topic": "glaciers"})


@two_phases.criterion(gate=True)
def two_subgraphs(reported: Run) -> None:
    """Given only a topic, it runs the subgraphs `research` and `writing`."""
    reported.require_steps("research", "writing")
    reported.child("research")
    reported.child("writing")


@two_phases.criterion()
def facts_cross(reported: Run) -> None:
    """The facts that `research` finds reach `writing`."""
    if (found := reported.child("research").state.get("facts")) != FACTS:
        raise NotYet(
            "wrong-facts",
            run=reported,
            expected=f"`research` to write `facts` as `{brief(FACTS, 120)}`",
            saw=f"`{brief(found, 120)}`",
            likely="`facts` should hold the `.text` of each document that `search_library(topic)` returns",
        )
    if FACTS not in (arrived := reported.child("writing").went_in).values():
        raise NotYet(
            "facts-lost",
            run=reported,
            expected="the facts to enter `writing`",
            saw=f"it received `{brief(arrived)}`",
            likely="the parent's state or the writing state has no `facts`, so the key was dropped on the way",
        )


@two_phases.criterion()
def writes_the_report(reported: Run) -> None:
    """The report has the topic, then a line for each fact."""
    _require_report(reported, "\n".join(["glaciers", *(f"- {fact}" for fact in FACTS)]))


@two_phases.criterion()
def copes_with_no_facts(report_writer: Graph) -> None:
    """With no facts, the report is just the topic."""
    scene = Scene(search=lambda query: [], about="a library that finds nothing")
    _require_report(scene.run(report_writer, {"topic": "unicorns"}), "unicorns")


def _require_report(run: Run, expected: str) -> None:
    if (report := run.value("report", str)).strip() != expected:
        raise NotYet(
            "wrong-report",
            run=run,
            expected=f"`{expected!r}`",
            saw=f"`{brief(report, 160)}`",
            likely="the lines are built or joined differently, or the facts did not arrive exactly once",
        )
