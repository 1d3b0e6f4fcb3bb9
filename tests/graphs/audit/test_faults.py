"""Each faulty graph gets exactly its findings: from a run, and from its schemas where they prove it."""

import operator
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, RemoveMessage
from langchain_core.tools import tool
from langgraph.channels import DeltaChannel, Topic
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import task
from langgraph.graph import END, START, MessagesState
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Overwrite, Send, interrupt
from pydantic import BaseModel

from autograder import FakeChatModel, audit, call_tool
from autograder.graphs.audit import CODES
from tests.graphs.audit.parts import (
    ASKED,
    QA,
    Log,
    Logged,
    Messages,
    answerer,
    asks,
    builder,
    careful,
    fan_out,
    keys,
    line,
    logger,
    look_up,
    reply,
    side_by_side,
    with_exit,
)

FAULTS = {}
Question, Answer = keys(question=str), keys(answer=str)
HELD = {"question": "why?", "log": ["p"]}
CHAT = {"messages": [("user", "hello"), ("ai", "hi")]}
Latest = Annotated[str, lambda held, new: new]


def fault(name, codes, graph, input=ASKED, says="", proved=False, path="sub"):
    """`proved` is None where the schemas prove another fault."""
    FAULTS[name] = (codes.split(), graph, input, says, proved, path)


def under(child, state=QA):
    return line(state, sub=child)


def writes(state, takes=None, gives=None, **update):
    return line(state, takes, gives, write=lambda s: update)


def hands_off(goto="desk", **update):
    return lambda s: Command(graph=Command.PARENT, goto=goto, update=update)


class Model(BaseModel):
    question: str
    user: str
    answer: str = ""


@dataclass
class Data:
    question: str
    user: str
    answer: str = ""


class Verdict(BaseModel):
    good: bool


Searching = keys(query=str, answer=str)
searcher = line(Searching, search=lambda s: {"answer": s["query"]})
stranger = line(
    keys(query=str, hits=str), keys(query=str), keys(hits=str), search=lambda s: {"hits": s["query"]}
)
fault("nothing shared", "no-shared-keys", under(stranger), says="`query` and `hits`", proved=True)
fault("nothing shared, deep", "no-shared-keys", line(QA, a=under(stranger)), proved=True, path="a/sub")

commanding = line(keys(query=str, hits=str), route=lambda s: Command(update={"hits": "x"}))
fault("nothing shared, by a command", "no-shared-keys", under(commanding), proved=True)
jumping = line(keys(hits=str), route=lambda s: Command(goto=END, update={"hits": "x"}))
fault("nothing shared, with a goto", "no-shared-keys", under(jumping), proved=True)
passing = with_exit(keys(hits=str), line(keys(hits=str), leave=hands_off(hits="x")))
fault("nothing shared, with a hand-off further in", "no-shared-keys", under(passing), proved=True)

MISSING = "missing-input"
fault("renamed input", MISSING, under(searcher), says="`search` reads `query`")
fault("renamed input, deep", MISSING, line(QA, a=under(searcher)), path="a/sub")
fault(
    "hidden by get",
    MISSING,
    under(line(Searching, search=lambda s: {"answer": s.get("query", "")})),
    says="`query`",
)
fault(
    "not yet written",
    MISSING,
    under(searcher, keys(question=str, query=str, answer=str)),
    says="no value yet",
)
fault("declared input", MISSING, under(writes(QA, keys(question=str, user=str), answer="a")), proved=True)
fault("pydantic field", MISSING, under(writes(Model, answer="a")), says="`user`", proved=True)
fault("dataclass field", MISSING, under(writes(Data, answer="a")), says="`user`", proved=True)
fault("pydantic field, wrapped", MISSING, under(lambda s: writes(Model, answer="a").invoke(s)), says="`user`")
fault("dataclass field, wrapped", MISSING, under(lambda s: writes(Data, answer="a").invoke(s)), says="`user`")
fault("left out by a wrapper", MISSING, under(lambda s: answerer.invoke({})), says="passes nothing")
fault("left out by a Send", MISSING, fan_out(QA, answerer, lambda s: [{}]), says="`Send`")
fault(
    "undeclared, hidden by get",
    MISSING,
    under(line(QA, think=lambda s: {"answer": s.get("user", "")}), keys(question=str, user=str, answer=str)),
    {**ASKED, "user": "me"},
    says="Add `user` to the child's state",
)
fault(
    "stopped by the input schema", MISSING, under(line(QA, Answer, think=lambda s: {"answer": s["question"]}))
)
routed = builder(Searching).add_node("idle", lambda s: None).add_edge(START, "idle")
fault(
    "read by a router",
    MISSING,
    under(routed.add_conditional_edges("idle", lambda s: s["query"], [END]).compile()),
)
fault(
    "a history under another name",
    MISSING,
    under(
        line(keys(chat=Messages, answer=str), think=lambda s: {"answer": str(s["chat"]), "chat": ["x"]}),
        keys(messages=Messages, answer=str),
    ),
    CHAT,
    says="`chat`",
)

fault(
    "extra key",
    "dropped-input",
    under(lambda s: answerer.invoke({**ASKED, "style": "terse"})),
    says="`style`",
)
fault(
    "extra key beside the state", "dropped-input", under(lambda s: answerer.invoke({**s, "style": "terse"}))
)
fault(
    "misspelt key",
    "dropped-input " + MISSING,
    under(lambda s: answerer.invoke({"questoin": "q"})),
    says="Did you",
)
fault(
    "the parent's name for it",
    "dropped-input",
    under(lambda s: writes(Searching, answer="a").invoke({"question": s["question"]})),
)
fault("extra key in a Send", "dropped-input", fan_out(QA, answerer, lambda s: [{**ASKED, "style": "terse"}]))

LOST = "missing-output"
narrow = writes(keys(question=str, answer=str, draft=str), gives=Answer, answer="a", draft="d")
fault("brackets", LOST, under(lambda s: {"answer": answerer.invoke(s)["reply"]}), says="`reply`")
fault(
    "get",
    LOST,
    under(lambda s: {"answer": answerer.invoke(s).get("answers", "")}),
    says="Did you mean `answer`",
)
fault("in", LOST, under(lambda s: {"answer": str("reply" in answerer.invoke(s))}), says="`reply`")
fault("private", LOST, under(lambda s: {"answer": narrow.invoke(s).get("draft")}), says="private")
fault("never written", LOST, under(lambda s: {"answer": writes(QA).invoke(s)["answer"]}), says="no node")
fault(
    "no result", LOST, under(lambda s: {"answer": writes(QA, gives=Answer).invoke(s)["answer"]}), says="None"
)
fault("deep", LOST, line(QA, a=under(lambda s: {"answer": answerer.invoke(s)["reply"]})), path="a/sub")

DROPPED = "dropped-output"
Reporting = keys(question=str, answer=str, report=str)
fault("the only result", DROPPED, under(answerer, Question), says="`answer`")
fault("the only result, wrapped", DROPPED, under(lambda s: answerer.invoke(s), Question), says="`answer`")
fault("a renamed result", DROPPED, under(writes(keys(question=str, report=str), report="r")), says="`report`")
fault(
    "beside the whole state",
    DROPPED,
    under(line(QA, think=lambda s: {**s, "answer": s["question"]}), Question),
)
fault("through a middle graph", DROPPED, under(under(answerer), Question), says="`answer`")
fault("a declared result", DROPPED, under(narrow, Question), proved=True)
fault(
    "a result that the parent looks for",
    DROPPED,
    line(QA, sub=writes(Reporting, answer="a", report="r"), show=lambda s: {"answer": s.get("report")}),
)
fault("not in its own state", DROPPED, under(writes(Question, answer="a")), says="child's own")
fault(
    "not in its output schema",
    DROPPED,
    line(
        Reporting,
        sub=writes(Reporting, gives=Answer, answer="a", report="r"),
        show=lambda s: {"answer": s.get("report")},
    ),
)
fault(
    "nothing in its output schema",
    DROPPED,
    under(writes(Reporting, gives=Answer, report="r")),
    says="`report`",
)
fault("ignored by the wrapper", DROPPED, under(lambda s: [answerer.invoke(s), None][1]), says="reads none")
fault(
    "stored under a wrong key",
    DROPPED,
    under(lambda s: {"anwser": answerer.invoke(s)["answer"]}),
    says="Did you",
)
fault(
    "lost in a hand-off", DROPPED, with_exit(QA, line(QA, think=lambda s: {"answer": "a"}, leave=hands_off()))
)
fault(
    "written beside a hand-off",
    DROPPED,
    with_exit(QA, side_by_side(QA, think=lambda s: {"answer": "a"}, leave=hands_off())),
)
fault(
    "a hand-off's unknown key", DROPPED, with_exit(QA, line(QA, leave=hands_off(report="r"))), says="`report`"
)
fault(
    "undeclared by a worker",
    DROPPED,
    fan_out(Logged, writes(keys(log=Log, n=int), note="x"), lambda s: [{"n": 1}] * 3),
)
judge = create_agent(FakeChatModel(), [], response_format=Verdict)
fault("structured response", DROPPED, under(judge, MessagesState), CHAT, says="`structured_response`")

for number, (theirs, mine) in enumerate(
    [(str, list[str]), (list[str], list[int]), (int | None, str), (Verdict, Model), (dict, list), (Log, str)]
):
    graph = under(writes(keys(question=str, x=mine), x=None), keys(question=str, x=theirs))
    fault(f"types {number}", "type-mismatch", graph, None, says="`x`", proved=True)
fault("a wrong value", "type-mismatch", under(lambda s: searcher.invoke({"query": ["a"]})), says="`list`")
fault(
    "a refused value", "type-mismatch", under(lambda s: writes(Model).invoke({**s, "user": 7})), says="`user`"
)

DOUBLED = "doubled-values"
Summed = keys(question=str, cost=Annotated[int, operator.add])
Custom = keys(log=Annotated[list, lambda a, b: a + b])
fault("a list", DOUBLED, under(logger, Logged), HELD, says="['p'] became ['p', 'p', 'c']", proved=True)
fault(
    "a sum",
    DOUBLED,
    under(writes(Summed, question="q"), Summed),
    {"cost": 5},
    says="5 became 10",
    proved=True,
)
fault("a custom reducer", DOUBLED, under(writes(Custom, log=["c"]), Custom), HELD, proved=True)
for channel in (Topic(str, accumulate=True), DeltaChannel(lambda held, batch: sum(batch, held))):
    state = keys(log=Annotated[list, channel])
    fault(type(channel).__name__, DOUBLED, under(writes(state, log=["c"]), state), HELD, proved=True)
fault("a plain echo", DOUBLED, under(writes(keys(question=str, log=list), question="q"), Logged), HELD)
fault(
    "extended by hand",
    DOUBLED,
    under(line(keys(log=list), add=lambda s: {"log": [*s["log"], "c"]}), Logged),
    HELD,
)
fault("a whole result", DOUBLED, under(lambda s: logger.invoke(s), Logged), HELD)
fault(
    "under another name",
    DOUBLED,
    under(lambda s: {"notes": logger.invoke({"log": s["notes"]})["log"]}, keys(notes=Log)),
    {"notes": ["p"]},
)
logging_task = task(lambda state: logger.invoke(state), name="log")
fault("a whole result, from a task", DOUBLED, under(lambda s: logging_task(s).result(), Logged), HELD)
fault("sent whole", DOUBLED, fan_out(keys(log=Log), logger, lambda s: [s, s]), {"log": ["p"]})
fault(
    "handed off whole",
    DOUBLED,
    with_exit(Logged, line(Logged, leave=lambda s: Command(graph=Command.PARENT, goto="desk", update=s))),
    HELD,
)
fault(
    "messages under plain addition",
    DOUBLED,
    under(writes(MessagesState, messages=["c"]), keys(messages=Annotated[list, operator.add])),
    CHAT,
)
looping = builder(Logged).add_node("sub", logger).add_edge(START, "sub")
looping.add_conditional_edges("sub", lambda s: END if len(s["log"]) > 9 else "sub")
fault("in a loop", DOUBLED, looping.compile(), proved=True)
twice = under(logger, Logged)
reused = line(
    Question,
    a=lambda s: {"question": twice.invoke(HELD)["question"]},
    b=lambda s: {"question": twice.invoke(HELD)["question"]},
)
fault("in a graph used twice", DOUBLED, reused, proved=True, path="a/sub")

COLLIDE = "parallel-write"
Debate = keys(question=str, pro=str, con=str)
pro, con = writes(keys(question=str, pro=str), pro="yes"), writes(keys(question=str, con=str), con="no")
fault("only read", COLLIDE, side_by_side(Debate, sub=pro, two=con), says="`question`", proved=True)
fault("three alike", COLLIDE, side_by_side(QA, sub=answerer, two=answerer, zed=answerer), proved=True)
fault("beside a function", COLLIDE, side_by_side(Debate, sub=pro, plain=lambda s: {"question": "q"}))
fault("a payload coming back", COLLIDE, fan_out(QA, answerer, lambda s: [ASKED] * 3), says="Several runs")
Hiding = keys(question=Latest, pro=Latest, con=Latest)
fault(
    "a stale echo wins",
    COLLIDE,
    side_by_side(Hiding, sub=writes(Debate, pro="yes"), two=writes(Debate, con="no")),
    says="`pro`",
)
fault(
    "the last result wins",
    COLLIDE,
    side_by_side(Hiding, sub=writes(Debate, pro="yes"), two=writes(Debate, pro="no")),
)

trimmer = line(MessagesState, trim=lambda s: {"messages": [RemoveMessage(id=s["messages"][0].id)]})
clearer = writes(MessagesState, messages=[RemoveMessage(id=REMOVE_ALL_MESSAGES), AIMessage("in short")])
fault("one message", "lost-removal", under(trimmer, MessagesState), CHAT, says="removed 1")
fault("all messages", "lost-removal", under(clearer, MessagesState), CHAT, says="removed 2")
fault("through a wrapper", "lost-removal", under(lambda s: clearer.invoke(s), MessagesState), CHAT)
fault(
    "two levels down",
    "lost-removal",
    line(MessagesState, a=under(trimmer, MessagesState)),
    CHAT,
    path="a/sub",
)

for name, hint, held, fresh, says in [
    ("list", Log, ["old"], ["fresh"], "'old'"),
    ("emptied list", Log, ["old"], [], "'old'"),
    ("trimmed list", Log, ["first", "last"], ["first"], "'last'"),
    ("list of dicts", Annotated[list, operator.add], [{"n": 1}], [{"n": 2}], "{'n': 1}"),
    ("dict", Annotated[dict, operator.or_], {"old": 1}, {"fresh": 2}, "'old'"),
    ("set", Annotated[set, operator.or_], {"old"}, {"fresh"}, "'old'"),
    ("sum", Annotated[int, operator.add], 5, 0, "ends with 5"),
    ("maximum", Annotated[int, lambda a, b: max(a, b)], 5, 1, "ends with 5"),
    ("text", Annotated[str, operator.add], "old", "fresh", "'oldfresh'"),
]:
    state, input = keys(x=hint), {"x": held}
    fault(
        f"an overwritten {name}",
        "lost-removal",
        under(writes(state, x=Overwrite(fresh)), state),
        input,
        says,
        None,
    )
resetter = writes(Logged, log={"__overwrite__": ["fresh"]})
fault("overwritten in a wrapped child", "lost-removal", under(lambda s: resetter.invoke(s), Logged), HELD)
Cleared = keys(log=Annotated[list, lambda held, new: [] if new is None else held + new])
fault("cleared by its reducer", "lost-removal", under(writes(Cleared, log=None), Cleared), HELD, proved=None)

SWALLOWED = "swallowed-pause"
asking = line(QA, ask=lambda s: {"answer": interrupt("ok?")})
waiting = builder(QA).add_node("act", lambda s: None).add_edge(START, "act").compile(interrupt_before=["act"])


async def careful_async(state):
    with suppress(Exception):
        return await asking.ainvoke(state)


def rethrowing(state):
    try:
        return asking.invoke(state)
    except Exception as error:
        raise RuntimeError("The child failed.") from error


@tool
def consult() -> str:
    """Ask a colleague."""
    return str(careful(asking)(ASKED))


for name, wrapper in {
    "caught": careful(asking),
    "caught, from two levels down": careful(under(asking)),
    "caught at a breakpoint": careful(waiting),
    "caught in a coroutine": careful_async,
    "turned into an error": rethrowing,
    "on a thread of its own": lambda s: asking.invoke(s, {"configurable": {"thread_id": "own"}}),
}.items():
    fault(f"a pause {name}", SWALLOWED, line(QA, saver=InMemorySaver(), sub=wrapper))
consulting = create_agent(
    FakeChatModel(lambda r: "ok" if r.last.type == "tool" else call_tool("consult")), [consult]
)
fault("a pause caught in a tool", SWALLOWED, consulting, CHAT, path="tools")

UNHEARD = "lost-hand-off"
twofold = side_by_side(QA, one=hands_off("desk"), two=hands_off(END))
fault("two at once", UNHEARD, with_exit(QA, twofold), says="`one` and `two`")
fault("two at once, wrapped", UNHEARD, with_exit(QA, lambda s: twofold.invoke(s)))
fault(
    "two updates for one target",
    UNHEARD,
    with_exit(QA, side_by_side(QA, one=hands_off(answer="a"), two=hands_off(question="q"))),
)
sent = fan_out(QA, lambda s: hands_off(answer=s["answer"])(s), lambda s: [{"answer": c} for c in "abc"])
fault("one from each Send", UNHEARD, with_exit(QA, sent), says="3 times")
leaver = line(QA, leave=hands_off())
fault("a hand-off that is caught", UNHEARD, with_exit(QA, careful(leaver)), says="catches")
fault("caught without a word", UNHEARD, with_exit(QA, careful(leaver, None)), says="catches")

saving = line(QA, saver=InMemorySaver(), think=lambda s: {"answer": "a"})
fault("own saver", "ignored-checkpointer", under(saving), proved=True)
fault("two savers", "ignored-checkpointer", line(QA, saver=InMemorySaver(), sub=saving), proved=True)
fault("own saver, wrapped", "ignored-checkpointer", under(lambda s: saving.invoke(s)))
fault(
    "own saver, config passed on", "ignored-checkpointer", under(lambda s, config: saving.invoke(s, config))
)

fault(
    "misspelt", "unknown-goto", with_exit(QA, line(QA, leave=hands_off("desks"))), says="Did you mean `desk`"
)
fault(
    "in a Send", "unknown-goto", with_exit(QA, line(QA, leave=hands_off([Send("help", {})]))), says="`help`"
)
fault("wrapped", "unknown-goto", with_exit(QA, lambda s: line(QA, leave=hands_off("help")).invoke(s)))
fault(
    "not sent up",
    "unknown-goto",
    with_exit(QA, line(QA, leave=lambda s: Command(goto="desk"))),
    says="Command.PARENT",
    path="sub/leave",
)

UNANSWERED = "unanswered-tool-call"
capped = line(
    MessagesState,
    ask=lambda s: {"messages": [asks("1")]},
    tools=ToolNode([look_up]),
    again=lambda s: {"messages": [asks("1")]},
)
fault("cut off", UNANSWERED, under(capped, MessagesState), CHAT, says="`look_up`")
fault("cut off, deep", UNANSWERED, line(MessagesState, a=under(capped, MessagesState)), CHAT, path="a/sub")
fault("cut off, wrapped", UNANSWERED, under(lambda s: {"answer": capped.invoke(CHAT)["messages"][-1].text}))
fault(
    "one of two",
    UNANSWERED,
    under(writes(MessagesState, messages=[asks("1", "2"), reply("1")]), MessagesState),
    CHAT,
)
fault(
    "handed off",
    UNANSWERED,
    with_exit(MessagesState, line(MessagesState, leave=hands_off(messages=[asks("1")]))),
    CHAT,
)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_once(name):
    codes, graph, input, says, _, path = FAULTS[name]
    found = audit(graph, input)
    assert found.codes == codes, str(found)
    assert found[0].path == path
    assert says in found[0].message
    assert found[0].file and found[0].line


@pytest.mark.parametrize("name", [name for name, case in FAULTS.items() if case[4] is not None])
def test_without_an_input_only_what_is_proved_is_found(name):
    codes, graph, _, _, proved, path = FAULTS[name]
    assert [(finding.code, finding.path) for finding in audit(graph)] == [
        (code, path) for code in codes if proved
    ]


def test_every_code_has_a_case():
    assert {code for codes, *_ in FAULTS.values() for code in codes} == set(CODES)
