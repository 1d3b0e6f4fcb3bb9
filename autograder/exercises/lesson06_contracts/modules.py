"""The small modules that these checks hand to a learner's code."""

from collections.abc import Callable
from typing import Any

from langgraph.graph import START, StateGraph

from autograder.checks import Graph


def one_step(
    step: Callable[..., Any], state: Any, takes: Any = None, returns: Any = None, checkpointer: Any = None
) -> Graph:
    builder = StateGraph(state, input_schema=takes, output_schema=returns)
    return builder.add_node("work", step).add_edge(START, "work").compile(checkpointer=checkpointer)
