"""A course on LangGraph subgraphs: a fake model, diagrams, traces, an audit and checked exercises.

Names load on first use, so importing the package has no side effects and the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.graphs.audit import aaudit as aaudit
    from autograder.graphs.audit import audit as audit
    from autograder.graphs.diagram import xray as xray
    from autograder.graphs.recorder import atrace as atrace
    from autograder.graphs.recorder import trace as trace
    from autograder.model import FakeChatModel as FakeChatModel
    from autograder.model import call_tool as call_tool
    from autograder.model import chat_model as chat_model
    from autograder.model import search_library as search_library
    from autograder.model import search_web as search_web
    from autograder.notebook.commands import check as check
    from autograder.notebook.commands import hint as hint
    from autograder.notebook.commands import solution as solution
    from autograder.notebook.commands import starter as starter
    from autograder.notebook.practice import practice as practice

_HOMES = {
    "FakeChatModel": "model",
    "atrace": "graphs.recorder",
    "aaudit": "graphs.audit",
    "audit": "graphs.audit",
    "call_tool": "model",
    "chat_model": "model",
    "check": "notebook.commands",
    "hint": "notebook.commands",
    "load_ipython_extension": "notebook.extension",
    "practice": "notebook.practice",
    "search_library": "model",
    "search_web": "model",
    "solution": "notebook.commands",
    "starter": "notebook.commands",
    "trace": "graphs.recorder",
    "xray": "graphs.diagram",
}
__all__ = [name for name in _HOMES if name != "load_ipython_extension"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
