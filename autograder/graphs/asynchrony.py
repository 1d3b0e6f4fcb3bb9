"""Whether a graph must be run with `ainvoke`, and waiting for it from code that is not async."""

import asyncio
import inspect
import threading
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from types import FunctionType, MethodType
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from langgraph.pregel import Pregel

from autograder.graphs.interface import Graph, branches, mounted, tools_of
from autograder.graphs.mentions import enclosed_by

T = TypeVar("T")

_ASYNC_PARTS: WeakKeyDictionary[Graph, bool] = WeakKeyDictionary()


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end. A notebook's own loop is busy running the cell, so this takes a thread.

    An interrupt cancels the work and returns at once, even if a node is blocked.
    """
    started: Future[asyncio.Task[Any]] = Future()
    outcome: Future[T] = Future()

    async def announced() -> T:
        task = asyncio.ensure_future(work)
        started.set_result(task)
        return await task

    def run() -> None:
        try:
            outcome.set_result(asyncio.run(announced()))
        except BaseException as error:
            outcome.set_exception(error)

    def cancel(known: Future[asyncio.Task[Any]]) -> None:
        with suppress(RuntimeError):  # its loop has closed meanwhile
            known.result().get_loop().call_soon_threadsafe(known.result().cancel)

    thread = threading.Thread(target=copy_context().run, args=(run,), daemon=True)
    try:
        thread.start()
        while thread.is_alive():
            thread.join(0.1)  # on Windows, an interrupt does not end a wait without a timeout
    except BaseException:
        started.add_done_callback(cancel)
        raise
    return outcome.result()


def needs_async(graph: Graph) -> bool:
    """Whether the saver, or a node, router, tool or middleware here or in a known child, is async only."""
    if type(graph.checkpointer).__name__.startswith("Async"):
        return True
    if graph not in _ASYNC_PARTS:
        parts = [branch.path for _, branch in branches(graph)]
        for name, node in graph.nodes.items():
            parts += [node.bound, *node.subgraphs, mounted(graph, name)]
        _ASYNC_PARTS[graph] = any(map(_async_only, parts))
    return _ASYNC_PARTS[graph]


def _async_only(part: Any) -> bool:
    if isinstance(part, Pregel):
        return needs_async(part)
    if part is None:
        return False
    function = getattr(part, "func", None)
    if function is None and (getattr(part, "afunc", None) or getattr(part, "coroutine", None)):
        return True
    inner = [getattr(part, "bound", None), *getattr(part, "steps", ()), *tools_of(part)]
    handlers = [function, getattr(part, "_wrap_tool_call", None)]
    return any(map(_async_only, inner)) or any(map(_lacks_sync_form, _middleware(handlers, set())))


def _middleware(handlers: list[Any], seen: set[int]) -> Iterator[MethodType]:
    """The `wrap_...` methods of an agent's middleware, which only the closures of its nodes hold."""
    for handler in handlers:
        if id(handler) in seen:
            continue
        seen.add(id(handler))
        if isinstance(handler, MethodType) and handler.__name__ in ("wrap_model_call", "wrap_tool_call"):
            yield handler
        elif isinstance(handler, FunctionType) and _is_library(handler):
            yield from _middleware(enclosed_by(handler), seen)


def _is_library(function: FunctionType) -> bool:
    return str(function.__globals__.get("__name__")).startswith(("langchain.", "langsmith."))


def _lacks_sync_form(method: MethodType) -> bool:
    return str(inspect.unwrap(method).__qualname__).startswith("AgentMiddleware.")
