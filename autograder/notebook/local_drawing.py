"""Makes LangGraph's own ways of showing a picture draw on this machine. By default they call a web service."""

from base64 import b64decode
from pathlib import Path
from typing import Any

from langchain_core.runnables.graph import Graph as Drawable
from langgraph.pregel import Pregel

from autograder import mode

_BLANK_PNG = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="
)


def install() -> None:
    """From now on a displayed graph and `draw_mermaid_png()` draw locally, in every shell. Safe to call again."""
    Pregel._repr_mimebundle_ = _display_graph  # type: ignore[method-assign,assignment]
    Drawable.draw_mermaid_png = _draw_png  # type: ignore[method-assign,assignment]


def _display_graph(graph: Pregel[Any, Any, Any, Any], **_: Any) -> dict[str, str | bytes]:
    """The plain view, as LangGraph itself would show."""
    if mode.headless():
        return {"text/plain": repr(graph)}
    from autograder.graphs.diagram import xray

    return xray(graph, depth=0)._repr_mimebundle_()


def _draw_png(drawable: Drawable, *, output_file_path: str | None = None, **_styling: Any) -> bytes:
    """What `get_graph()` found, in the course's style. It is blank if nobody will see it."""
    if mode.headless() and output_file_path is None:
        return _BLANK_PNG
    from autograder.graphs.diagram import Diagram
    from autograder.graphs.drawing.stock import stock_outline

    png = Diagram(lambda: stock_outline(drawable)).png
    if output_file_path is not None:
        Path(output_file_path).write_bytes(png)
    return png
