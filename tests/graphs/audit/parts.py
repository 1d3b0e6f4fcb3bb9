"""Short ways to build the graphs that the audit's tests need."""

import operator
from typing import Annotated, TypedDict

from langchain_core.messages import AIMessage, AnyMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.graph import START, StateGraph, add_messages
from langgraph.types import Send

Log = Annotated[list[str], operator.add]
Messages = Annotated[list[AnyMessage], add_messages]


def keys(**types):
    return TypedDict("Keys", types)


def builder(state, takes=None, gives=None):
    return StateGraph(state, input_schema=takes, output_schema=gives)


def line(state, takes=None, gives=None, saver=None, **nodes):
    graph = builder(state, takes, gives).add_sequence(list(nodes.items()))
    return graph.add_edge(START, next(iter(nodes))).compile(checkpointer=saver)


def side_by_side(state, **nodes):
    graph = builder(state)
    for name, node in nodes.items():
        graph.add_node(name, node).add_edge(START, name)
    return graph.compile()


def fan_out(state, child, payloads):
    graph = builder(state).add_node("sub", child)
    return graph.add_conditional_edges(
        START, lambda s: [Send("sub", p) for p in payloads(s)], ["sub"]
    ).compile()


def with_exit(state, child, desk=lambda s: None):
    """A parent whose child may hand off to `desk`."""
    return builder(state).add_node("sub", child).add_node("desk", desk).add_edge(START, "sub").compile()


def careful(child, fallback=(("answer", "Sorry."),)):
    """A wrapper that catches every exception."""

    def wrapper(state):
        try:
            return child.invoke(state)
        except Exception:
            return fallback and dict(fallback)

    return wrapper


@tool
def look_up(word: str) -> str:
    """Define a word."""
    return f"{word}: a word"


def asks(*ids):
    return AIMessage("", tool_calls=[{"name": "look_up", "args": {"word": "w"}, "id": id} for id in ids])


def reply(id):
    return ToolMessage("done", tool_call_id=id)


QA = keys(question=str, answer=str)
ASKED = {"question": "why?"}
answerer = line(QA, think=lambda s: {"answer": s["question"].upper()})
Logged = keys(question=str, log=Log)
logger = line(Logged, note=lambda s: {"log": ["c"]})
