"""What the runner loads once for this course's notebooks."""

import asyncio
import gc
import operator
import os
import pkgutil
import sys
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Annotated, Any, TypedDict

from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, Send, interrupt
from pydantic import BaseModel

import autograder
from autograder.checks import Exercise, Graph, NotYet, Scene
from autograder.checks.judge import judge
from autograder.graphs.audit import audit
from autograder.graphs.diagram import xray
from autograder.graphs.recorder import trace
from autograder.model import chat_model, search_library, search_web
from autograder.notebook import catalog, local_drawing
from autograder.notebook.result import Result
from autograder.plugin import hosted
from autograder.runner import Preloads

PACKAGES = ("checks", "exercises", "graphs", "model", "notebook")
LIBRARIES = (
    "IPython.core.magics.extension",
    "dotenv",
    "langchain.chat_models",
    "langchain.tools",
    "langgraph.checkpoint.sqlite.aio",
)


def warm_up() -> Preloads:
    """Load and use once all that lessons use, so that a forked notebook pays for none of it."""
    os.environ["PYTHON_DOTENV_DISABLED"] = "1"  # a learner's .env holds real keys
    for name in (*_own_modules(), *LIBRARIES):
        with suppress(Exception):  # a broken exercise fails its own check, and not every notebook
            import_module(name)
    hosted.imitate_providers()
    local_drawing.install()
    _find_exercises()
    _run_everything_once()
    gc.freeze()
    return {
        "langchain_openai": _load_openai,
        "init_chat_model": _load_openai,
        "response_format": _load_openai,  # create_agent imports it to see whether the model is OpenAI's
        "langchain.mcp": partial(import_module, "langchain.mcp"),
        "fastmcp": partial(import_module, "fastmcp.server"),
    }


def _own_modules() -> list[str]:
    packages = [import_module(f"{autograder.__name__}.{name}") for name in PACKAGES]
    inside = (pkgutil.walk_packages(p.__path__, f"{p.__name__}.", lambda _: None) for p in packages)
    leaves = [f"{autograder.__name__}.{name}" for name in (*PACKAGES, "mode", "verdict")]
    return leaves + [module.name for modules in inside for module in modules]


def _find_exercises() -> None:
    """The catalog remembers where each one is."""
    modules = [sys.modules[name] for name in _own_modules() if ".exercises." in name and name in sys.modules]
    ids = {value.id for module in modules for value in vars(module).values() if isinstance(value, Exercise)}
    for exercise in ids:
        with suppress(Exception):  # a broken module mentions it too
            catalog.find(exercise)


def _load_openai() -> None:
    import_module("langchain_openai").ChatOpenAI()  # the first one takes a tenth of a second


class _Survey(TypedDict):
    topic: str
    notes: Annotated[list[str], operator.add]


class _Plan(BaseModel):
    steps: list[str]


def _run_everything_once() -> None:
    model = chat_model()
    agent = create_agent(model, [search_web])

    def ask(state: _Survey) -> dict[str, Any]:
        model.with_structured_output(_Plan).invoke(str(search_library(state["topic"])))
        question: Any = MessagesState(messages=[HumanMessage(state["topic"])])
        return {"notes": [agent.invoke(question)["messages"][-1].text]}

    child = StateGraph(_Survey).add_node(ask).add_edge(START, "ask").compile()
    builder = StateGraph(_Survey).add_node("child", child)
    builder.add_node("approve", lambda state: {"notes": [interrupt("Go on?")]}).add_edge("child", "approve")
    builder.add_conditional_edges(START, lambda state: [Send("child", state)], ["child"])
    graph: Graph = builder.compile(checkpointer=InMemorySaver())

    start, scene = {"topic": "tides", "notes": []}, Scene()
    xray(graph, run=trace(graph, start, scene.config))
    asyncio.run(graph.ainvoke(Command(resume="yes"), scene.config))
    list(audit(child, start))

    exercise = Exercise("rehearsal", takes={"graph": Graph}, hints=[], why="")

    @exercise.criterion()
    def objects(graph: Graph) -> None:
        """It fails, so that its run is drawn."""
        raise NotYet("rehearsal", expected="", saw="", likely="", run=Scene().run(graph, start))

    Result(judge(exercise, [graph]))._repr_mimebundle_()
