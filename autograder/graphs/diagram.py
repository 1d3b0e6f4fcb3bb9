"""`xray`: a diagram of a graph with its subgraphs opened, drawn without a network."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from autograder import mode
from autograder.graphs.drawing import picture
from autograder.graphs.drawing.folding import fitted
from autograder.graphs.drawing.mermaid import mermaid
from autograder.graphs.drawing.overlay import drawn_run, runs_of
from autograder.graphs.interface import Graph, compiled
from autograder.graphs.outline import Outline, outline
from autograder.graphs.trace import Trace

_UNDRAWN = "<Diagram>"


class Diagram:
    """Displays inline in a notebook, and prints as text. Each format is drawn when first asked for."""

    def __init__(self, make_outline: Callable[[], Outline]) -> None:
        self._make_outline = make_outline

    @cached_property
    def outline(self) -> Outline:
        return self._make_outline()

    @cached_property
    def mermaid(self) -> str:
        return mermaid(self.outline)

    @cached_property
    def svg(self) -> str:
        return picture.svg(self.mermaid)

    @cached_property
    def png(self) -> bytes:
        return picture.png(self.svg)

    @cached_property
    def text(self) -> str:
        from autograder.graphs.drawing.text import text  # loads grandalf, which a picture does not need

        return text(self.outline)

    def __repr__(self) -> str:
        return _UNDRAWN if mode.headless() else self.text

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str | bytes]:
        """JupyterLab picks Mermaid, other viewers the SVG, and an untrusted Notebook 7 the JPEG."""
        if mode.headless():
            return {"text/plain": _UNDRAWN}
        shown: dict[str, str | bytes] = {"text/vnd.mermaid": self.mermaid, "text/plain": self.text}
        with suppress(picture.TooLargeError):
            shown |= {"image/svg+xml": self.svg, "image/jpeg": picture.preview(self.svg)}
        return shown


def xray(graph: Graph, run: Trace | None = None, depth: int | None = None) -> Diagram:
    """Draw a compiled graph with its subgraphs opened.

    `run`, the result of `trace`, adds the path that it took. `depth` is how many levels of subgraphs
    to open: by default as many as can be drawn, and none at 0.
    """
    graph = compiled(graph, "xray")
    if depth is not None and (type(depth) is not int or depth < 0):
        raise ValueError(f"depth is how many levels of subgraphs to open: 0, 1, 2 and so on, not {depth!r}.")
    if run is not None and not isinstance(run, Trace):
        raise TypeError(f"run must be the result of trace(graph, input), not {type(run).__name__}.")
    runs = runs_of(graph, run.root) if run else []
    return Diagram(lambda: drawn_run(graph, runs, depth) if runs else fitted(outline(graph), depth))
