"""Each fault in other guises: nested, async, and with a Pydantic or dataclass state."""

import operator
from dataclasses import dataclass, field, make_dataclass
from typing import Annotated

import pytest
from langchain_core.messages import RemoveMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Send
from pydantic import BaseModel, create_model

from autograder import audit, trace
from tests.graphs.audit.parts import (
    ASKED,
    QA,
    Log,
    Logged,
    Messages,
    answerer,
    asks,
    fan_out,
    keys,
    line,
    logger,
    reply,
    side_by_side,
    with_exit,
)


class Asked(BaseModel):
    question: str
    answer: str = ""


@dataclass
class Counted:
    question: str = ""
    cost: Annotated[int, operator.add] = 0


@dataclass
class Chat:
    messages: Messages = field(default_factory=list)


def deep(state, child):
    return line(state, mid=line(state, sub=child))


def awaiting(child, give=lambda s: s, take=lambda result: result):
    async def wrapper(state):
        return take(await child.ainvoke(give(state)))

    return wrapper


def answer_of(result):
    return {"answer": result["answer"]}


def to_parent(goto):
    return Command(goto=goto, graph=Command.PARENT)


@tool
def transfer() -> Command:
    """Pass the customer on."""
    return to_parent("dsek")


def citing(gives=None):
    state = keys(question=str, answer=str, references=list)
    return line(state, gives=gives, cite=lambda s: {"answer": "a", "references": ["r"]})


Cited = keys(question=str, answer=str, citations=list)
Referenced = create_model("Referenced", __base__=Asked, references=(list, []))
CHAT = {"messages": ["one", "two"]}
Search = create_model("Search", query=(str, ""), hits=(str, ""))
search = line(Search, find=lambda s: {"hits": s.query})
unrelated = line(make_dataclass("Tick", [("n", int, 0)]), tick=lambda s: {"n": s.n + 1})
Toned = create_model("Toned", __base__=Asked, tone=(str, ...))
toned = line(Toned, say=lambda s: {"answer": s.tone})
greeter = line(keys(question=str, reader=str, answer=str), greet=lambda s: {"answer": s["reader"]})
modelled = line(Asked, think=lambda s: {"answer": s.question})
scorer = line(keys(question=str, score=int), gives=keys(score=int), rate=lambda s: {"score": 1})
listing = line(
    create_model("Listing", question=(str, ...), answer=(list[str], [])), a=lambda s: {"answer": ["x"]}
)
spender = line(Counted, spend=lambda s: {"cost": 1})
Sides = keys(question=str, pro=str, con=str)
pro, con = line(Sides, say=lambda s: {"pro": "y"}), line(Sides, say=lambda s: {"con": "n"})
trimmer = line(Chat, trim=lambda s: {"messages": [RemoveMessage(id=s.messages[0].id)]})
clearer = line(
    MessagesState, clear=lambda s: {"messages": [RemoveMessage(id=REMOVE_ALL_MESSAGES), "summary"]}
)
saving = line(QA, saver=InMemorySaver(), think=lambda s: {"answer": "a"})
astray = line(Asked, route=lambda s: to_parent("dsek"))
asker = line(Chat, ask=lambda s: {"messages": [asks("1")]})
half = line(
    MessagesState, ask=lambda s: {"messages": [asks("1", "2")]}, run=lambda s: {"messages": [reply("1")]}
)
transferring = line(
    MessagesState,
    ask=lambda s: {
        "messages": [
            {"role": "ai", "content": "", "tool_calls": [{"name": "transfer", "args": {}, "id": "1"}]}
        ]
    },
    tools=ToolNode([transfer]),
)

FAULTS = {
    "no-shared-keys": [
        (deep(QA, search), None),
        (line(Asked, sub=unrelated), ASKED),
        (line(QA, call=awaiting(line(QA, sub=search))), ASKED),
    ],
    "missing-input": [
        (deep(QA, toned), None),
        (line(QA, call=awaiting(greeter, take=answer_of)), ASKED),
        (line(Asked, call=lambda s: answer_of(toned.invoke({"question": s.question}))), ASKED),
        (fan_out(QA, greeter, lambda s: [ASKED]), ASKED),
    ],
    "dropped-input": [
        (deep(QA, lambda s: answer_of(modelled.invoke({**ASKED, "tone": "dry"}))), ASKED),
        (
            line(
                Asked, call=awaiting(search, lambda s: {"qeury": s.question}, lambda r: {"answer": r["hits"]})
            ),
            ASKED,
        ),
        (line(QA, call=lambda s: answer_of(answerer.invoke({**s, "tone": "dry"}))), ASKED),
    ],
    "missing-output": [
        (deep(QA, lambda s: {"answer": modelled.invoke(s)["reply"]}), ASKED),
        (line(QA, call=awaiting(answerer, take=lambda r: {"answer": r.get("reply")})), ASKED),
        (line(QA, call=lambda s: {"answer": scorer.invoke(s).get("question")}), ASKED),
        (line(QA, call=lambda s: {"answer": answerer.invoke(s, version="v2").value.get("reply")}), ASKED),
    ],
    "dropped-output": [
        (deep(QA, scorer), None),
        (line(create_model("Question", question=(str, ...)), sub=modelled), ASKED),
        (line(QA, call=awaiting(scorer)), ASKED),
        (line(Cited, sub=citing(gives=keys(answer=str, references=list))), ASKED),
        (line(Cited, sub=citing(), show=lambda s: {"answer": str(s.get("citations"))}), ASKED),
        (
            line(
                QA,
                sub=citing(gives=keys(answer=str, references=list)),
                show=lambda s: {"answer": s["references"]},
            ),
            ASKED,
        ),
        (
            line(
                Referenced, sub=citing(gives=keys(answer=str)), show=lambda s: {"answer": str(s.references)}
            ),
            ASKED,
        ),
        (
            line(
                keys(question=str, references=list),
                gives=keys(references=list),
                sub=citing(gives=keys(answer=str)),
            ),
            ASKED,
        ),
        (line(QA, sub=line(QA, gives=keys(question=str), think=lambda s: {"answer": "a"})), ASKED),
    ],
    "type-mismatch": [
        (deep(QA, listing), None),
        (line(Counted, sub=line(keys(question=int), a=lambda s: None)), None),
        (line(QA, call=awaiting(listing, take=answer_of)), ASKED),
        (line(keys(ids=list[int]), sub=line(keys(ids=list[str]), a=lambda s: None)), None),
    ],
    "doubled-values": [
        (deep(Logged, logger), None),
        (line(Counted, first=lambda s: {"cost": 5}, sub=spender), ASKED),
        (line(Logged, call=awaiting(logger)), {"log": ["p"]}),
        (line(Logged, sub=line(keys(question=str, log=list), a=lambda s: {"question": "q"})), {"log": ["p"]}),
    ],
    "parallel-write": [
        (line(Sides, mid=side_by_side(Sides, a=pro, b=con)), None),
        (side_by_side(Sides, a=awaiting(pro), b=awaiting(con)), ASKED),
        (side_by_side(Asked, a=modelled, b=lambda s: {"question": "new"}), ASKED),
        (fan_out(keys(question=str, log=Log), logger, lambda s: [ASKED, ASKED]), ASKED),
    ],
    "lost-removal": [
        (deep(MessagesState, trimmer), CHAT),
        (line(Chat, sub=clearer), CHAT),
        (line(MessagesState, call=awaiting(trimmer)), CHAT),
    ],
    "ignored-checkpointer": [
        (deep(QA, saving), None),
        (line(QA, saver=InMemorySaver(), call=awaiting(saving)), ASKED),
        (line(Asked, call=lambda s, config: saving.invoke({"question": s.question}, config)), ASKED),
    ],
    "unknown-goto": [
        (with_exit(QA, line(QA, sub=line(QA, route=lambda s: to_parent("desk")))), ASKED),
        (with_exit(QA, awaiting(astray)), ASKED),
        (with_exit(QA, line(QA, route=lambda s: to_parent([Send("dsek", s)]))), ASKED),
        (with_exit(MessagesState, transferring), CHAT),
    ],
    "unanswered-tool-call": [
        (deep(MessagesState, asker), CHAT),
        (line(MessagesState, call=awaiting(asker)), CHAT),
        (line(Chat, sub=half), CHAT),
    ],
}
CASES = [
    pytest.param(code, *case, id=f"{code}-{number}")
    for code, cases in FAULTS.items()
    for number, case in enumerate(cases)
]


@pytest.mark.parametrize(("code", "graph", "input"), CASES)
def test_the_fault_is_found_and_no_other(code, graph, input):
    found = audit(graph, input)
    assert set(found.codes) == {code}, str(found)


@pytest.mark.parametrize(("code", "graph", "input"), [case for case in CASES if case.values[2]])
def test_the_trace_table_has_every_step(code, graph, input):
    run = trace(graph, input, {"configurable": {"thread_id": code}})
    assert run.steps
    assert all(step.name in repr(run) for step in run.steps)
