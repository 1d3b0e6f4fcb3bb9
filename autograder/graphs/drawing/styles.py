"""A diagram's colours. Nodes are opaque with dark text and boxes tint the page, so both suit any theme."""

from autograder.graphs.edges import Edge


def _node(fill: str, stroke: str, text: str, width: float = 1, radius: int = 6) -> str:
    shape = f"fill:{fill},stroke:{stroke},stroke-width:{width}px,rx:{radius}px,ry:{radius}px"
    return f"{shape},color:{text},line-height:1.2"


def _box(colour: str) -> str:
    return f"fill:{colour},fill-opacity:0.08,stroke:{colour},stroke-width:1.2px,rx:10px,ry:10px"


_BLUE, _GREEN, _GREY, _ORANGE, _RED = "#5b84d6", "#1f9d55", "#858e9c", "#e07b00", "#e03131"
INK = "#6c7a96"  # for words that stand on the page itself: as far from white as from black
ERROR_INK = _RED

CLASSES = {
    "step": _node("#e8f0fe", _BLUE, "#14213d"),
    "terminal": _node("#e5e8ed", _GREY, "#333c4a", radius=14),
    "door": _node("#fff6dc", "#cfa53a", "#453505"),
    "private": _node("#f1eafd", "#9f84d6", "#38265c"),
    "visited": _node("#cdf2d9", _GREEN, "#0c3b20", 1.5),
    "unvisited": _node(_GREY, _GREY, "#7a8391") + ",fill-opacity:0.08,stroke-opacity:0.6",
    "paused": _node("#ffcf8a", _ORANGE, "#4a2800", 3),
    "failed": _node("#ffd4d4", _RED, "#5c0b0b", 3),
    "bend": _node("#eef0f3", "none", "#333c4a", radius=4),
    "unseen": "fill:none,stroke:none",
    "closed": "line-height:1.2",
    "stepBox": _box(_BLUE),
    "visitedBox": _box(_GREEN),
    "unvisitedBox": _box(_GREY),
    "pausedBox": _box(_ORANGE),
    "failedBox": _box(_RED),
    "wrapped": "stroke-dasharray:7 4",
}
CLASS_OF_MARK = {
    "": "step",
    "visited": "visited",
    "resumed": "visited",
    "cached": "visited",
    "handed-off": "visited",
    "unvisited": "unvisited",
    "paused": "paused",
    "failed": "failed",
    "stopped": "failed",
}
_DASHES = {"fixed": "", "routed": ",stroke-dasharray:5 3", "possible": ",stroke-dasharray:2 4"}


def line_style(edge: Edge) -> str:
    if edge.visits:
        return f"stroke:{_GREEN},stroke-width:2.5px" + _DASHES["fixed" if edge.kind == "fixed" else "routed"]
    weight = "stroke-width:1.5px" if edge.visits is None else "stroke-width:1px,opacity:0.6"
    return f"stroke:{_GREY},{weight}{_DASHES[edge.kind]}"
