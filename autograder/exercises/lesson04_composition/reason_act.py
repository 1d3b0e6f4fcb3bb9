"""A capped search loop inside a parent."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langgraph.errors import GraphRecursionError

from autograder.checks import (
    Exercise,
    Graph,
    ModelCall,
    NotYet,
    Run,
    Scene,
    brief,
    current_path,
    marked_documents,
    marked_reply,
)
from autograder.checks.failures import diagnose
from autograder.exercises.lesson04_composition.calls import calls_in, require_sent
from autograder.model import InvalidHistoryError, Reply, Request, call_tool

reason_act = Exercise(
    "reason-act",
    takes={"investigator": Graph},
    hints=[
        "The loop has two ways out, and they belong after different nodes: the model has finished, or the "
        "rounds are used up.",
        "Give the child a key `rounds`, and add one to it in `act`: `state.get('rounds', 0) + 1`. The results "
        "are `[search_web.invoke(call) for call in state['messages'][-1].tool_calls]`.",
        "After `reason`, go to `act` if the last message has `tool_calls`, else to `END`. After `act`, go back "
        "to `reason` if `rounds` is below 3, else to `END`.",
    ],
    why="The cap is tested after `act`, so whichever way the loop ends, every call has its answer. `act` answers "
    "the whole list of calls and counts one round for it. `rounds` is private to the child, so it starts afresh "
    "for each question, which a count of the tool messages in the conversation would not.",
)
QUESTION = "Why do glaciers look blue?"


def _investigate(investigator: Graph, history: list[BaseMessage], rounds: Sequence[int], about: str) -> Run:
    """`rounds` is how many searches the model asks for in each turn, before it is content."""
    turns = iter(enumerate(rounds, 1))

    def script(request: Request) -> Reply:
        researching = current_path()[:1] == ("research",)
        if researching and "search_web" in request.tools and (turn := next(turns, None)):
            return [call_tool("search_web", query=f"glacier ice {turn[0]}{x}") for x in "ab"[: turn[1]]]
        return marked_reply(Request(request.messages))

    given = {"messages": [*history, HumanMessage(QUESTION)]}
    return Scene(script, about=about).run(investigator, given, may_fail=True)


@reason_act.scenario
def brisk(investigator: Graph) -> Run:
    return _investigate(investigator, [], [1], "a model that is content after one search")


@reason_act.scenario
def endless(investigator: Graph) -> Run:
    history = [
        HumanMessage("Where is Vatnajökull?"),
        AIMessage("", tool_calls=[{"name": "search_web", "args": {"query": "Vatnajökull"}, "id": "earlier"}]),
        ToolMessage("A glacier in Iceland.", tool_call_id="earlier"),
        AIMessage("In Iceland."),
    ]
    about = "a model that asks for two searches at once, and then never stops searching"
    return _investigate(investigator, history, [2, *[1] * 120], about)


def _asking(run: Run) -> list[ModelCall]:
    return [call for call in run.calls if call.reply.tool_calls]


def _queries(call: ModelCall) -> list[str]:
    return [use["args"]["query"] for use in call.reply.tool_calls]


def _require_finished(run: Run) -> None:
    if run.error is None:
        return
    if isinstance(run.error, GraphRecursionError) and _rounds(run) > 3:
        lost = [key for step in run.trace.steps if step.path[0] == "research" for key in step.ignored]
        raise NotYet(
            "key-dropped" if lost else "runaway",
            run=run,
            expected="3 rounds of searching",
            saw="it was still searching when the check stopped it",
            likely=f"a step returns `{lost[0]}`, but the loop's state does not list that key, so it is dropped"
            if lost
            else "a node must add one to a count in the loop's state each round, and a router must test it",
        )
    if not isinstance(run.error, InvalidHistoryError) or not _asking(run):
        raise diagnose(run, run.error)
    asked = _queries(_asking(run)[-1])
    searched = [query for query in asked if query in run.searches]
    if not searched:
        code = "unanswered-call"
        likely = (
            "the loop ends between the model's turn and the tools; test the cap after the tools have run"
            if len(_asking(run)) > 1
            else "no step runs the model's tool calls with their own arguments"
        )
    elif searched != asked:
        code, likely = "one-call-only", "a turn can hold several tool calls; answer each of `.tool_calls`"
    else:
        code = "not-a-tool-message"
        likely = (
            "the model's reply must be appended, and then one tool message for each of its calls; "
            "`search_web.invoke(call)` makes one when it is given the whole call"
        )
    raise NotYet(
        code,
        run=run,
        expected="a tool message for every tool call",
        saw=f"the model asked for `{brief(asked)}`, and the next model call was refused",
        likely=likely,
    )


def _require_results(run: Run) -> None:
    """Each search that ran is answered in the parent's conversation, and the next turn has read it."""
    messages = run.value("messages", list)
    answers = {message.tool_call_id: message.text for message in messages if isinstance(message, ToolMessage)}
    for call in _asking(run)[:3]:
        for use, query in zip(call.reply.tool_calls, _queries(call), strict=True):
            fact, answer = marked_documents(query)[0].text, answers.get(use["id"] or "")
            if answer is None or fact not in answer:
                raise NotYet(
                    "result-lost",
                    run=run,
                    expected=f"a tool message in `messages` with the results for `{query!r}`",
                    saw="there is none" if answer is None else f"it says `{brief(answer)}`",
                    likely="the call is run with other arguments, or the child's messages do not reach the parent",
                )
            later = run.calls[run.calls.index(call) + 1 :]
            if later := [turn for turn in later if turn.request.tools or "summarize" in turn.path]:
                likely = "each turn must be sent all of `state['messages']`"
                require_sent(run, later[:1], "the whole conversation", [QUESTION, fact], likely)


@reason_act.criterion(gate=True)
def research_is_a_searching_subgraph(brisk: Run) -> None:
    """It runs `plan`, a subgraph `research` that offers the model `search_web`, and `summarize`."""
    _require_finished(brisk)
    brisk.require_steps("plan", "research", "summarize")
    brisk.child("research")
    calls = calls_in(brisk, "research")
    if not _asking(brisk):
        raise NotYet(
            "no-tools",
            run=brisk,
            expected="the model to be offered `search_web`",
            saw="it was called without that tool",
            likely="`model` has no tools; call `searching_model`, which `bind_tools` returned",
        )
    needed = [QUESTION, calls_in(brisk, "plan")[-1].reply.text]
    require_sent(brisk, calls[:1], "the whole conversation", needed, "send all of `state['messages']`")


@reason_act.criterion()
def stops_when_content(brisk: Run) -> None:
    """The model reads its results, and the loop ends when it asks for nothing more."""
    _require_results(brisk)
    turns = [call for call in calls_in(brisk, "research") if call.request.tools]
    if len(turns) != 2:
        raise NotYet(
            "no-loop" if len(turns) < 2 else "does-not-stop",
            run=brisk,
            expected="two turns of the model: one to search, and one to read the results",
            saw=f"it had {len(turns)}",
            likely="no edge leads from the tools back to the model"
            if len(turns) < 2
            else "the loop goes on after a reply with no tool call; that reply should end it",
        )
    calls_in(brisk, "summarize")


@reason_act.criterion(points=2)
def answers_every_call(endless: Run) -> None:
    """Every tool call is answered: several in one turn, and those of the last round."""
    _require_finished(endless)
    if (done := _rounds(endless)) < min(3, len(_asking(endless))):
        raise _wrong_count(endless, done)
    _require_results(endless)


@reason_act.criterion()
def three_rounds(endless: Run) -> None:
    """A model that never stops gets exactly three rounds."""
    _require_finished(endless)
    if (done := _rounds(endless)) != 3:
        raise _wrong_count(endless, done)
    endless.require_steps("plan", "research", "summarize")


def _rounds(run: Run) -> int:
    return sum(any(query in run.searches for query in _queries(call)) for call in _asking(run))


def _wrong_count(run: Run, done: int) -> NotYet:
    return NotYet(
        "too-many-rounds" if done > 3 else "too-few-rounds",
        run=run,
        expected="3 rounds of searching",
        saw=f"there were {done}",
        likely="the cap is too high: once three rounds are complete, do not go back"
        if done > 3
        else "the cap is too low, or it counts tool calls or earlier messages and not this question's rounds",
    )
