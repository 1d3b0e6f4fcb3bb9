"""Run a learner's graph or function against a scripted model and library."""

import inspect
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphRecursionError

from autograder.checks.failures import diagnose
from autograder.checks.run import ModelCall, Run
from autograder.graphs.brief import brief
from autograder.graphs.hooks import HERE
from autograder.graphs.interface import Graph
from autograder.graphs.recorder import invoke, recording, wait_for
from autograder.graphs.trace import GraphRun, Path, Trace
from autograder.model import Document, Reply, Request, Script, answering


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


@dataclass
class Scene:
    """A model's script, a library, and one new thread that the scene's runs share."""

    script: Script = marked_reply
    search: Callable[[str], list[Document]] = marked_documents
    about: str = ""  # how this model or library behaves, as in "a model that never stops searching"
    limit: int = 30  # the recursion limit; steps at all depths and model calls get four times as many
    thread: str = field(default_factory=lambda: uuid4().hex)

    @property
    def config(self) -> RunnableConfig:
        return {"recursion_limit": self.limit, "configurable": {"thread_id": self.thread}}

    def run(self, graph: Graph, input: Any, *, may_fail: bool = False, ran: str = "", **options: Any) -> Run:
        """Invoke a graph, sync or async. If it raises, that is an objection unless `may_fail`."""
        ran = ran or f"your graph on `{brief(input, 160)}`"
        own_input = deepcopy(input)
        return self._play(lambda: invoke(graph, own_input, self.config, **options), ran, may_fail)

    def call(self, function: Callable[..., Any], *args: Any, may_fail: bool = False, ran: str = "") -> Run:
        """Call a function. What it returns is awaited, or gathered into a list, if it needs to be."""
        shown = ", ".join("<graph>" if hasattr(arg, "get_graph") else brief(arg) for arg in args)
        ran = ran or f"`{getattr(function, '__name__', 'your function')}({shown})`"
        return self._play(lambda: _settled(function(*args)), ran, may_fail)

    def _play(self, action: Callable[[], Any], ran: str, may_fail: bool) -> Run:
        paths: dict[int, Path] = {}

        def script(request: Request) -> Reply:
            if len(paths) >= 4 * self.limit:
                raise GraphRecursionError(f"Still calling the model after {len(paths)} calls.")
            place = HERE.get()
            paths[id(request)] = place.step.path if place and place.step else ()
            return self.script(request)

        output, error = None, None
        with answering(script, self.search) as model, recording(4 * self.limit) as recorded:
            try:
                output = action()
            except Exception as raised:
                error = raised
        run = Run(
            f"{ran}, with {self.about}" if self.about else ran,
            output,
            error,
            [_as_trace(root) for root in recorded.runs],
            [ModelCall(*call, paths[id(call.request)]) for call in model.calls],
            model.searches,
        )
        if error and not may_fail:
            raise diagnose(run, error)
        return run


def _as_trace(root: GraphRun) -> Trace:
    return Trace(root, root.output, root.error if isinstance(root.error, Exception) else None)


def _settled(result: Any) -> Any:
    async def awaited(work: Awaitable[Any]) -> Any:
        return await work

    async def gathered(items: AsyncIterator[Any]) -> list[Any]:
        return [item async for item in items]

    if inspect.isawaitable(result):
        return wait_for(awaited(result))
    if inspect.isasyncgen(result):
        return wait_for(gathered(result))
    return list(result) if inspect.isgenerator(result) else result
