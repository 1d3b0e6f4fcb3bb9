"""Small graphs to judge."""

from typing import Any, TypedDict

from langgraph.graph import START, StateGraph


class State(TypedDict):
    n: Any
    text: Any


def builder_of(state=State, **nodes):
    return StateGraph(state).add_sequence(list(nodes.items())).add_edge(START, next(iter(nodes)))


def line(**nodes):
    return builder_of(**nodes).compile()


def idle(state):
    return None
