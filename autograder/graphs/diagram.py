"""`xray`: a diagram of a graph with its subgraphs opened, drawn without a network."""

from functools import cached_property
from typing import Any

from langgraph.graph import StateGraph
from langgraph.pregel import Pregel

from autograder import mode
from autograder.graphs.drawing import picture
from autograder.graphs.drawing.mermaid import mermaid
from autograder.graphs.drawing.text import text
from autograder.graphs.interface import Graph
from autograder.graphs.outline import Outline, folded, outline


class Diagram:
    """Displays inline in a notebook. Each format is drawn when it is first asked for."""

    def __init__(self, graph: Graph, run: Any, depth: int | None) -> None:
        self._graph, self._run, self._depth = graph, run, depth

    @cached_property
    def outline(self) -> Outline:
        whole = outline(self._graph)
        return whole if self._depth is None else folded(whole, self._depth)

    @cached_property
    def mermaid(self) -> str:
        return mermaid(self.outline)

    @cached_property
    def svg(self) -> str:
        return picture.svg(self.mermaid)

    @cached_property
    def text(self) -> str:
        return text(self.outline)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        if mode.headless():
            return {"text/plain": "<diagram>"}
        return {"text/vnd.mermaid": self.mermaid, "image/svg+xml": self.svg, "text/plain": self.text}


def xray(graph: Graph, run: Any = None, depth: int | None = None) -> Diagram:
    """Draw a compiled graph, opening its subgraphs `depth` levels down, with the path of `run` on it."""
    if isinstance(graph, StateGraph):
        raise TypeError("xray needs a compiled graph, and this is a builder: pass builder.compile().")
    if not isinstance(graph, Pregel):
        raise TypeError(f"xray needs a compiled graph, not {type(graph).__name__}.")
    return Diagram(graph, run, depth)
