"""What a scene's model and library answer, and the graphs that a check hands to an answer."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, get_type_hints

from langgraph.graph import START, StateGraph

from autograder.graphs.interface import Graph
from autograder.model import Document, Reply, Request


def marked_reply(request: Request) -> Reply:
    """Words that only this request gets, so a criterion can follow them. Tools and schemas get the demo's."""
    if request.schema or (request.tools and not request.tool_results):
        return None
    return f"scripted reply {_mark(request.text)}"


def marked_documents(query: str) -> list[Document]:
    """Two documents that only this query finds."""
    mark = _mark(query)
    return [Document(f"doc-{mark}{n}", f"Source {mark}{n}", f"Scripted fact {mark}{n}.") for n in "ab"]


def _mark(text: str) -> str:
    """Letters only, since some answers look for a number in a reply."""
    return "".join("bcdfghjklmnprstv"[int(digit, 16)] for digit in f"{zlib.crc32(text.encode()):08x}"[:6])


def documents(*texts: str) -> list[Document]:
    """One for each text, with an id and a title of its own."""
    return [Document(f"doc-{n}", f"Source {n}", text) for n, text in enumerate(texts, 1)]


def in_a_row(
    state: Any,
    nodes: Mapping[str, Any],
    checkpointer: Any = None,
    *,
    takes: Sequence[str] = (),
    returns: Sequence[str] = (),
) -> Graph:
    """A compiled graph that runs these nodes one after another. By default it takes and returns every key."""
    builder = StateGraph(state, input_schema=_part(state, takes), output_schema=_part(state, returns))
    builder.add_sequence(list(nodes.items()))
    return builder.add_edge(START, next(iter(nodes))).compile(checkpointer=checkpointer)


def _part(state: Any, keys: Sequence[str]) -> Any:
    if not keys:
        return state
    declare: Any = TypedDict
    kinds = get_type_hints(state, include_extras=True)
    return declare("Part", {key: kinds[key] for key in keys})


class InTurn:
    """A script, a library or a tool that gives these one after another, and then keeps to the last.

    An exception among them is raised.
    """

    def __init__(self, *answers: Any) -> None:
        self.answers = answers
        self.asked: list[Any] = []  # the argument of each call so far

    def __call__(self, question: Any = None) -> Any:
        self.asked.append(question)
        answer = self.answers[min(len(self.asked), len(self.answers)) - 1]
        if isinstance(answer, Exception):
            raise answer
        return answer
