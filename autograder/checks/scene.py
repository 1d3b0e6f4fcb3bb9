"""Run a learner's graph or function against a scripted model and library."""

import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphRecursionError
from langgraph.types import Command

from autograder.checks.causes import Cause, Why
from autograder.checks.kinds import thrown_away
from autograder.checks.record import ModelCall
from autograder.checks.run import Run
from autograder.checks.stand_ins import InTurn, marked_documents, marked_reply
from autograder.checks.wording import show
from autograder.graphs.asynchrony import wait_for
from autograder.graphs.interface import Graph
from autograder.graphs.recorder import current_path, following, invoke, recording
from autograder.graphs.runs import GraphRun, Path
from autograder.graphs.trace import Trace
from autograder.model import Document, Reply, Request, Script, answering
from autograder.prose import counted

TRACING = ContextVar("tracing", default=True)
"""The judge turns this off while it looks for an input that fails."""

Library = Callable[[str], list[Document]] | Mapping[str, list[Document]] | list[Document]


@dataclass
class Scene:
    """A model's script, a library, and one new thread that the scene's runs share."""

    script: Script = marked_reply
    search: Library = marked_documents  # a function, what each query finds, or what every query finds
    about: str = ""  # how this model or library behaves; by default, `replies` and `search` in words
    limit: int = 30  # the recursion limit; steps at all depths and model calls get four times as many
    thread: str = field(default_factory=lambda: uuid4().hex)
    replies: Mapping[str, Reply | Script] = field(default_factory=dict)  # by node; `script` answers the rest
    _earlier: list[Any] = field(default_factory=list, init=False, repr=False)  # the inputs so far

    @property
    def config(self) -> RunnableConfig:
        return {"recursion_limit": self.limit, "configurable": {"thread_id": self.thread}}

    def run(
        self, graph: Graph, input: Any, *why: Why, may_fail: bool = False, ran: str = "", **options: Any
    ) -> Run:
        """Invoke a graph, sync or async. If it raises, that is an objection unless `may_fail`; `why` explains it."""
        after = f", after {_then(self._earlier)} on the same thread" if self._earlier else ""
        ran = ran or f"your graph on {show(input)}{after}"
        self._earlier.append(input)
        own = deepcopy(input)
        return self._play(lambda: invoke(graph, own, self.config, **options), (own,), ran, why, may_fail)

    def resume(self, graph: Graph, answer: Any, *why: Why, may_fail: bool = False, **options: Any) -> Run:
        """Answer the pause that the scene's thread is waiting at."""
        start = f" on {_then(self._earlier)}" if self._earlier else ""
        ran = f"your graph{start} to its pause, then resumed with {show(answer)}"
        return self.run(graph, Command(resume=answer), *why, may_fail=may_fail, ran=ran, **options)

    def call(
        self,
        function: Callable[..., Any],
        *args: Any,
        why: Sequence[Why] = (),
        may_fail: bool = False,
        ran: str = "",
    ) -> Run:
        """Call a function. What it returns is awaited, or gathered into a list, if it needs to be."""
        ran = ran or f"`{_name(function)}({', '.join(show(arg).strip('`') for arg in args)})`"
        return self._play(lambda: _awaited(function(*args)), args, ran, why, may_fail)

    def build(self, factory: Callable[..., Any], *args: Any, saver: Any = None, ran: str = "") -> Graph:
        """The compiled graph that a factory returns. A `saver` is its last argument, which the graph must use."""
        if saver is not None:
            args, ran = (*args, saver), ran or f"`{_name(factory)}`, with a new `{type(saver).__name__}`"
        run = self.call(factory, *args, ran=ran)
        if run.output is None and "compile" in getattr(getattr(factory, "__code__", None), "co_names", ()):
            raise thrown_away(run, "it returned `None`", "return builder.compile()")
        graph = run.attempted(_name(factory)).graph()
        run.require(
            saver is None or graph.checkpointer is saver,
            Cause(
                "saver-unused", "compile the parent with the saver as `checkpointer`; a child's is ignored"
            ),
            expected="the outermost graph to use the saver that was passed in",
            saw="it has another checkpointer" if graph.checkpointer else "it has no checkpointer",
        )
        return graph

    def _play(
        self,
        action: Callable[[], Any],
        arguments: tuple[Any, ...],
        ran: str,
        why: Sequence[Why],
        may_fail: bool,
    ) -> Run:
        paths: dict[int, Path] = {}

        def script(request: Request) -> Reply:
            if len(paths) >= 4 * self.limit:
                raise GraphRecursionError(f"Still calling the model after {len(paths)} calls.")
            path = paths[id(request)] = current_path()
            reply = self._scripted_for(path)
            return reply(request) if callable(reply) else reply

        about = self.about or self._in_words()
        run = Run(f"{ran}, with {about}" if about else ran, arguments=arguments)
        watching = recording if TRACING.get() else following
        with answering(script, self._find) as model, watching(4 * self.limit) as recorded:
            try:
                run.output = action()
            except Exception as raised:
                run.error = raised
        run.recorded = [_as_trace(root) for root in recorded.runs] if TRACING.get() else None
        run.calls = [ModelCall(*call, paths[id(call.request)]) for call in model.calls]
        run.searches = model.searches
        return run if may_fail else run.finished(*why)

    def _scripted_for(self, path: Path) -> Reply | Script:
        """A key is a node at any depth, or nested nodes as in "research/reason". The longest that fits wins."""
        fitting = [key for key in self.replies if f"/{key}/" in f"/{'/'.join(path)}/"]
        return self.replies[max(fitting, key=len)] if fitting else self.script

    def _find(self, query: str) -> list[Document]:
        if isinstance(self.search, Mapping):
            return self.search.get(query, [])
        return self.search(query) if callable(self.search) else self.search

    def _in_words(self) -> str:
        replies = [
            f"{told} in `{node}`" for node, reply in self.replies.items() if (told := _told(reply, show))
        ]
        if told := _told(self.script, show):
            replies.append(told)
        model = f"a model that replies {', and '.join(replies)}" if replies else ""
        library = (found := _told(self.search, _found)) and f"a library that finds {found}"
        return ", and ".join(filter(None, [model, library]))


def _told(answer: Any, words: Callable[[Any], str]) -> str:
    """A stand-in's answers in words; empty if they come from a function."""
    if isinstance(answer, InTurn):
        return ", then ".join(map(words, answer.answers))
    return "" if callable(answer) else words(answer)


def _found(found: Any) -> str:
    if isinstance(found, Mapping):
        return ", ".join(f"{_found(some)} for {show(query)}" for query, some in found.items()) or "nothing"
    if isinstance(found, list) and found:
        return f"{counted(len(found), 'document')} ({show([document.text for document in found])})"
    return show(found) if found else "nothing"


def _then(inputs: list[Any]) -> str:
    return ", then ".join(show(each.resume if isinstance(each, Command) else each) for each in inputs[-4:])


def _name(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", "your function")


def _as_trace(root: GraphRun) -> Trace:
    return Trace(root, root.output, root.error if isinstance(root.error, Exception) else None)


def _awaited(result: Any) -> Any:
    async def awaited(work: Awaitable[Any]) -> Any:
        return await work

    async def gathered(items: AsyncIterator[Any]) -> list[Any]:
        return [item async for item in items]

    if inspect.isawaitable(result):
        return wait_for(awaited(result))
    if inspect.isasyncgen(result):
        return wait_for(gathered(result))
    return list(result) if inspect.isgenerator(result) else result
