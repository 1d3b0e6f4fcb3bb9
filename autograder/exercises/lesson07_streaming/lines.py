"""The graphs that these checks hand to a learner's function are straight lines on one state."""

from typing import Any, TypedDict

from langgraph.graph import START, StateGraph

from autograder.checks import Graph


class Story(TypedDict):
    text: str


def line(**nodes: Any) -> Graph:
    builder = StateGraph(Story).add_sequence(list(nodes.items()))
    return builder.add_edge(START, next(iter(nodes))).compile()
