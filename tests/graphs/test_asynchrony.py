import asyncio
import signal
import threading

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call, wrap_tool_call
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool

from autograder import FakeChatModel, atrace, call_tool, trace
from autograder.graphs.asynchrony import wait_for
from tests.graphs.gallery import chain


@tool
def ping() -> str:
    """Answer."""
    return "pong"


async def awaiting(request, handler):
    return await handler(request)


def calling(request, handler):
    return handler(request)


@pytest.mark.parametrize("wrap", [wrap_model_call, wrap_tool_call])
@pytest.mark.parametrize("functions", [[awaiting], [calling], [awaiting] * 3])
def test_an_agents_middleware_decides_how_it_is_run(wrap, functions):
    middleware = [wrap(name=f"m{at}")(function) for at, function in enumerate(functions)]
    agent = create_agent(FakeChatModel([call_tool("ping"), "Done."]), [ping], middleware=middleware)
    run = trace(agent, {"messages": ["Hi."]})
    assert (run.error, run.paths) == (None, ["model", "tools", "model"])
    assert run.steps[-1].model_calls[0].reply.text == "Done."


def test_an_async_part_of_a_pipe_is_found():
    async def answer(state):
        return {"answer": "late"}

    graph = chain(("pipe", RunnableLambda(dict) | RunnableLambda(answer)))
    assert trace(graph, {"question": "q"}).output["answer"] == "late"


async def test_atrace_runs_on_the_callers_loop_and_keeps_runs_apart():
    promised = asyncio.get_running_loop().create_future()

    async def wait(state):
        return {"answer": await promised}

    async def keep(state):
        promised.set_result("kept")

    one, other = await asyncio.gather(atrace(chain(("wait", wait)), {}), atrace(chain(("keep", keep)), {}))
    assert (one.paths, other.paths, one.output["answer"]) == (["wait"], ["keep"], "kept")


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_an_interrupt_returns_while_a_node_is_still_blocked():
    release, cancelled, ended = threading.Event(), threading.Event(), threading.Event()

    def block():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        release.wait(30)
        ended.set()

    async def work():
        try:
            await asyncio.to_thread(block)
        finally:
            cancelled.set()

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            wait_for(work())
        assert cancelled.wait(30) and not ended.is_set()
    finally:
        release.set()
        signal.signal(signal.SIGINT, usual)
