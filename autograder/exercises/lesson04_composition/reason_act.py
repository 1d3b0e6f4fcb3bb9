"""A capped search loop inside a parent."""

from itertools import chain, count
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langgraph.errors import GraphRecursionError

from autograder.checks import (
    Cause,
    Exercise,
    Graph,
    Miss,
    ModelCall,
    Run,
    Scene,
    marked_documents,
    marked_reply,
    show,
)
from autograder.model import Document, InvalidHistoryError, Reply, Request

reason_act = Exercise(
    "reason-act",
    takes={"investigator": Graph},
    hints=[
        "The loop can end for two reasons: the model asks for nothing, or three rounds are complete. Each "
        "reason needs its own router, after a different node.",
        "Give the child a key `rounds`, and add one to it in `act`: `state.get('rounds', 0) + 1`. The results "
        "are `[search_web.invoke(call) for call in state['messages'][-1].tool_calls]`.",
        "After `reason`, go to `act` if the last message has `tool_calls`, else to `END`. After `act`, go back "
        "to `reason` if `rounds` is below 3, else to `END`.",
    ],
    why="The limit is tested after `act`, so whichever way the loop ends, every call has its answer. `act` answers "
    "the whole list of calls and counts one round for it. `rounds` is private to the child, so it starts at zero "
    "for each question. A count of the tool messages would include those of earlier questions.",
)
QUESTION = "Why do glaciers look blue?"
UNANSWERABLE = "yetis"


class Talk(NamedTuple):
    turns: list[list[str]]  # the queries that the model asks for, turn by turn
    endless: bool = False  # after those it goes on asking; otherwise it is content
    earlier: int = 0  # the questions before this one, each with a round of its own

    @property
    def history(self) -> list[BaseMessage]:
        return [
            message
            for n in range(1, self.earlier + 1)
            for message in (
                HumanMessage(f"Where is glacier {n}?"),
                _asking_for([f"glacier {n}"], f"earlier-{n}"),
                ToolMessage(f"Glacier {n} is in Iceland.", tool_call_id=f"earlier-{n}-0"),
                AIMessage(f"Iceland has glacier {n}."),
            )
        ]


CONTENT = [Talk([]), Talk([[UNANSWERABLE], ["Old ice"]])]
ENDLESS = [
    Talk([["ice", "snow"]], endless=True),
    Talk([["ice", "firn", "ice", "light"], ["snow", UNANSWERABLE], ["snow"]], endless=True, earlier=3),
]


def _search(query: str) -> list[Document]:
    return [] if query == UNANSWERABLE else marked_documents(query)


def _asking_for(queries: list[str], id: str, words: str = "") -> AIMessage:
    calls = [{"name": "search_web", "args": {"query": q}, "id": f"{id}-{n}"} for n, q in enumerate(queries)]
    return AIMessage(words, tool_calls=calls)


def _asking(run: Run) -> list[ModelCall]:
    return [call for call in run.calls if call.reply.tool_calls]


def _queries(calls: list[ModelCall]) -> list[str]:
    return [use["args"]["query"] for call in calls for use in call.reply.tool_calls]


def _investigate(investigator: Graph, talk: Talk, before: dict[str, Any], thread: Scene) -> Run:
    further = ([f"ice age {n}"] for n in count(1)) if talk.endless else ()
    turns = enumerate(chain(talk.turns, further))

    def reason(request: Request) -> Reply:
        if "search_web" not in request.tools or not (turn := next(turns, None)):
            return marked_reply(Request(request.messages))
        words = "Let me look further." if turn[0] % 2 else ""  # a model may talk while it calls a tool
        return _asking_for(turn[1], f"call-{len(before['messages'])}-{turn[0]}", words)

    asks = "".join(f"asks for {show(queries)}, then " for queries in talk.turns)
    about = f"a model that {asks}{'never stops searching' if talk.endless else 'answers'}"
    scene = Scene(search=_search, about=about, replies={"research": reason}, thread=thread.thread)
    given = {**before, "messages": [*before["messages"], HumanMessage(QUESTION)]}
    ran = f"your graph on {show(QUESTION)}" + (", after earlier questions" if before["messages"] else "")
    run = scene.run(investigator, given, may_fail=True, ran=ran)
    return run.finished(*_why_stopped(run))


def _why_stopped(run: Run) -> list[Cause]:
    asking = _asking(run)
    if isinstance(run.error, GraphRecursionError) and len(asking) > 3:
        return [
            Cause(
                "key-dropped",
                lambda _: f"{run.dropped}, and the count never grows",
                when=lambda _: run.dropped,
            ),
            Cause("runaway", "a node must add one to a count in the loop's state, and a router must test it"),
        ]
    if not isinstance(run.error, InvalidHistoryError) or not asking:
        return []
    searches, last = Miss(run, run.searches, _queries(asking)), _queries(asking[-1:])
    return [
        Cause(
            "unanswered-call", "no step runs the tool calls with their own arguments", when=not run.searches
        ),
        Cause(
            "unanswered-call",
            "the loop ends between the model's turn and the tools. Go to the tools whenever a reply has tool "
            "calls, even if it also has text, and test the limit after they have run",
            when=searches.lacking == last and not searches.merged,
        ),
        Cause(
            "repeats-dropped",
            "a query that was asked before is skipped; it needs an answer",
            when=searches.merged,
        ),
        Cause(
            "one-call-only",
            "a turn can hold any number of tool calls; answer each of `.tool_calls`",
            when=bool(searches.lacking),
        ),
        Cause(
            "not-a-tool-message",
            "append the model's reply, and then one tool message for each of its calls, even one that finds "
            "nothing; `search_web.invoke(call)` makes one when it is given the whole call",
        ),
    ]


def _expect_whole_conversation(run: Run, talk: Talk) -> None:
    """Each turn reads all that came before it, and all of it stays in the parent's `messages`."""
    said = [*(message.text for message in talk.history if message.text), QUESTION, run.model("plan").reply]
    answers = {m.tool_call_id: m.text for m in run.messages if isinstance(m, ToolMessage)}
    facts: list[str] = []
    turns = run.model("research")
    for n, call in enumerate(turns):
        if call.request.tools:
            turns[n].expect_conversation(said + facts)
        for use in call.reply.tool_calls:
            query, answer = use["args"]["query"], answers.get(use["id"] or "")
            facts += (found := [document.text for document in _search(query)])
            run.require(
                answer is not None and all(fact in answer for fact in found),
                Cause(
                    "message-lost",
                    "the call is not run with its own arguments, its result is cut, or the child's messages do "
                    "not all reach the parent",
                ),
                expected=f"a tool message in `messages` with the results for {show(query)}",
                saw="there is none" if answer is None else f"it says {show(answer)}",
            )
    if not talk.endless:
        said.append(turns.reply)
    run.model("summarize").expect_conversation(said + facts, "a message never reaches it")
    run.expect_kept([*said, run.model("summarize").reply])


@reason_act.scenario
def talked(investigator: Graph, talk: Talk) -> Run:
    return _investigate(investigator, talk, {"messages": talk.history}, Scene())


@reason_act.criterion(gate=True)
def research_is_a_searching_subgraph(investigator: Graph) -> None:
    """It runs `plan`, a subgraph `research` that offers the model `search_web`, and `summarize`."""
    run = talked(investigator, Talk([["ice"]])).expect_steps("plan", "research", "summarize")
    first = run.expect_subgraph("research").model("research")[0]
    unbound = "`model` has no tools; call `searching_model`, which `bind_tools` returned"
    if not _asking(run):
        first.expect_offered(["search_web"], Cause("no-tools", unbound, when=lambda miss: not miss.seen))
    first.expect_conversation([QUESTION, run.model("plan").reply])


@reason_act.criterion(given=CONTENT)
def stops_when_content(talked: Run, talk: Talk) -> None:
    """The model reads its results, and the loop ends when it asks for nothing more."""
    turns = sum(bool(call.request.tools) for call in talked.model("research"))
    talked.expect_that(
        "the number of the model's turns with `search_web`",
        turns,
        len(talk.turns) + 1,
        Cause("does-not-stop", "a reply with no tool call should end the loop", when=turns > len(talk.turns)),
        Cause("wrong-cap", "the loop ends before three rounds are complete", when=turns > 1),
        Cause("no-loop", "the tools must lead back to the model, also when they found nothing"),
    )
    _expect_whole_conversation(talked, talk)


@reason_act.criterion(points=2, given=ENDLESS)
def answers_every_call(talked: Run, talk: Talk) -> None:
    """Every tool call is answered: several in one turn, and those of the last round."""
    if len(asking := _asking(talked)) > 3 and talked.searches == _queries(asking[:3]):
        return  # a turn too many, which the next criterion is about
    _expect_whole_conversation(talked, talk)
    talked.expect_searches(_queries(asking), "run every call once, even a repeated one", any_order=True)


def _expect_three_rounds(run: Run) -> None:
    rounds = len(_asking(run))
    run.expect_that(
        "the number of turns in which the model could ask for a search",
        rounds,
        3,
        Cause("wrong-cap", "once three rounds are complete, do not go back to the model", when=rounds > 3),
        Cause(
            "wrong-cap",
            "the limit is too low, or it counts something other than this question's rounds: tool calls, earlier "
            "messages, or a count that is kept from an earlier run",
        ),
    )


@reason_act.criterion(given=ENDLESS)
def three_rounds(investigator: Graph, talked: Run, talk: Talk) -> None:
    """A model that never stops gets exactly three rounds, for each question."""
    _expect_three_rounds(talked)
    if investigator.checkpointer or set(talked.result) != {"messages"}:  # more than messages is handed on
        thread = Scene()
        first = _investigate(investigator, talk, {"messages": []}, thread)
        _expect_three_rounds(_investigate(investigator, talk, first.result, thread))
