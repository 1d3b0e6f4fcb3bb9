"""The graphs that these checks hand to a learner's function: straight lines, nested, described as plain data."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, TypedDict

from langchain_core.runnables import RunnableLambda

from autograder.checks import Function, Graph, in_a_row
from autograder.graphs.runs import Path


class Story(TypedDict):
    text: str


class Node(NamedTuple):
    name: str
    inside: "Line" = ()  # the child in this node; none for a plain step
    calls: int = 0  # how often a wrapper calls that child; 0 if it is mounted
    works: bool = False  # whether that wrapper first does a plain step's work; only in an async run


Line = tuple[Node, ...]


def steps(*names: str) -> Line:
    return tuple(map(Node, names))


@cache
def graph_of(line: Line, work: Function) -> Graph:
    """`work` is what each plain step does."""

    def action(node: Node) -> Any:
        if not node.inside:
            return work
        child = graph_of(node.inside, work)

        def wrapper(state: Any) -> Any:
            return [child.invoke(state) for _ in range(node.calls)][-1]

        async def async_wrapper(state: Any) -> Any:
            if node.works:
                await work(state)
            return [await child.ainvoke(state) for _ in range(node.calls)][-1]

        return RunnableLambda(wrapper, async_wrapper) if node.calls else child

    return in_a_row(Story, {node.name: action(node) for node in line})


def finishing(line: Line, around: Path = ()) -> Iterator[tuple[Path, str]]:
    """Each step, with the nodes around it, in the order in which they finish."""
    for node in line:
        for _ in range(node.calls or 1):
            yield from finishing(node.inside, (*around, node.name))
        yield around, node.name


def in_words(line: Line) -> str:
    def described(node: Node) -> str:
        how = f"calls {node.calls} times" if node.calls else "is"
        how = "calls the model and then" if node.works else how
        return f"`{node.name}`" + (f" (which {how} {in_words(node.inside)})" if node.inside else "")

    return " → ".join(map(described, line))
