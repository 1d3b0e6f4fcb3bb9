"""A finding points at the line that a comment marks with its code."""

import linecache
import operator
from types import SimpleNamespace
from typing import Annotated, TypedDict

import pytest
from IPython.core.compilerop import CachingCompiler
from langchain.agents import create_agent
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState
from langgraph.types import Command, Overwrite, interrupt

from autograder import FakeChatModel, audit, call_tool
from tests.graphs.audit.parts import ASKED, QA, asks, keys, line, side_by_side, with_exit


class State(TypedDict):
    question: str  # parallel-write
    answer: str  # type-mismatch


class Logged(TypedDict):
    question: str
    log: Annotated[list, operator.add]  # doubled-values


class Stranger(TypedDict):  # no-shared-keys
    query: str


def think(state):
    answer = "Because."
    return {"answer": answer}  # dropped-output


def greet(state):
    greeting = "Dear "
    return {"answer": greeting + state["reader"]}  # missing-input


thinker = line(State, think=think)
asker = line(State, ask=lambda s: interrupt("ok?"))


def misread(state):
    result = thinker.invoke(state)
    return {"answer": result.get("reply")}  # missing-output


def overfill(state):
    given = {"question": state["question"]}
    given["style"] = "terse"  # dropped-input
    return thinker.invoke(given)


def careful(state):  # swallowed-pause
    try:
        return asker.invoke(state)
    except Exception:
        return None


def reset(state):
    fresh = ["fresh"]
    return {"log": Overwrite(fresh)}  # lost-removal


def to_parent(state):
    update = {"answer": state["question"]}
    return Command(graph=Command.PARENT, goto="desk", update=update)  # lost-hand-off


def ask(state):  # unanswered-tool-call
    return {"messages": [asks("1")]}


def idle(state):  # ignored-checkpointer
    return None


@tool
def transfer() -> Command:
    """Pass the customer on."""
    target = "dsek"  # unknown-goto
    return Command(graph=Command.PARENT, goto=target)


HELD = {**ASKED, "log": ["p"]}
CHAT = {"messages": ["Hello."]}
CASES = {
    "no-shared-keys": (line(QA, sub=line(Stranger, idle=idle)), None),
    "missing-input": (line(QA, sub=line(keys(question=str, reader=str, answer=str), a=greet)), ASKED),
    "dropped-input": (line(QA, sub=overfill), ASKED),
    "missing-output": (line(QA, sub=misread), ASKED),
    "dropped-output": (line(keys(question=str), sub=thinker), ASKED),
    "type-mismatch": (line(keys(question=str, answer=list), sub=thinker), None),
    "doubled-values": (line(Logged, sub=line(Logged, idle=idle)), HELD),
    "parallel-write": (side_by_side(keys(question=str), one=thinker, two=thinker), None),
    "lost-removal": (line(Logged, sub=line(Logged, reset=reset)), HELD),
    "ignored-checkpointer": (line(QA, sub=line(QA, saver=InMemorySaver(), idle=idle)), None),
    "unknown-goto": (
        with_exit(MessagesState, create_agent(FakeChatModel(call_tool("transfer")), [transfer])),
        CHAT,
    ),
    "lost-hand-off": (
        with_exit(QA, side_by_side(QA, a=to_parent, b=lambda s: to_parent({"question": ""}))),
        ASKED,
    ),
    "swallowed-pause": (line(QA, sub=careful), ASKED),
    "unanswered-tool-call": (line(MessagesState, sub=line(MessagesState, ask=ask)), CHAT),
}


@pytest.mark.parametrize("code", CASES)
def test_a_finding_points_at_its_line(code):
    found = audit(*CASES[code])
    [finding] = found
    assert (finding.code, finding.file) == (code, __file__)
    assert linecache.getline(finding.file, finding.line).endswith(f"# {code}\n")
    assert all(f"test_locations.py:{finding.line}" in shown for shown in (str(found), found._repr_html_()))


def test_in_a_notebook_it_names_the_cell(monkeypatch):
    shell = SimpleNamespace(compile=CachingCompiler())
    source = "def wrapper(state):\n    return {'answer': thinker.invoke(state).get('reply')}"
    names = {"thinker": thinker}
    exec(compile(source, shell.compile.cache(source, 7), "exec"), names)
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    [finding] = audit(line(QA, sub=names["wrapper"]), ASKED)
    assert finding.location == "Cell In[7], line 2"
