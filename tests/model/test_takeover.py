import asyncio
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import BaseModel

from autograder.model import Document, FakeChatModel, answering, search_library, search_web
from tests.openai_server import KEY, MODEL

pytestmark = pytest.mark.filterwarnings(
    "ignore::langchain_core._api.LangChainBetaWarning", "ignore:.*stream_events.*is deprecated"
)


class Rating(BaseModel):
    score: float


def joined(chunks):
    return "".join(chunk.text for chunk in chunks)


async def astreamed(model):
    return joined([chunk async for chunk in model.astream("Go")])


async def async_events(model):
    return (await (await model.astream_events("Go", version="v3"))).text


def on_a_thread(model):
    with ThreadPoolExecutor() as pool:
        return pool.submit(model.invoke, "Go").result().text


def graph_calling(node):
    return StateGraph(MessagesState).add_node("ask", node).add_edge(START, "ask").compile()


def in_a_streamed_graph(model):
    graph = graph_calling(lambda state: {"messages": model.invoke("Go")})
    return joined(chunk for chunk, _ in graph.stream({"messages": []}, stream_mode="messages"))


STYLES = {
    "invoke": lambda model: model.invoke("Go").text,
    "ainvoke": lambda model: asyncio.run(model.ainvoke("Go")).text,
    "batch": lambda model: model.batch(["Go"])[0].text,
    "stream": lambda model: joined(model.stream("Go")),
    "astream": lambda model: asyncio.run(astreamed(model)),
    "events": lambda model: model.stream_events("Go", version="v3").output.text,
    "async events": lambda model: asyncio.run(async_events(model)),
    "tools": lambda model: model.bind_tools([search_web]).invoke("Go").text,
    "thread": on_a_thread,
    "graph": in_a_streamed_graph,
    "agent": lambda model: create_agent(model, [search_web]).invoke({"messages": "Go"})["messages"][-1].text,
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("options", [{}, {"streaming": True}, {"use_responses_api": True}], ids=str)
def test_a_real_model_is_answered_and_sends_nothing(server, options, style):
    model = ChatOpenAI(model=MODEL, api_key=KEY, **options)
    with answering("From the script") as stand_in:
        assert STYLES[style](model) == "From the script"
    assert (len(stand_in.calls), server.paths) == (1, [])


@pytest.mark.parametrize("method", ["json_schema", "function_calling"])
def test_structured_output_that_was_bound_beforehand_is_answered(server, method):
    rater = ChatOpenAI(model=MODEL, api_key=KEY).with_structured_output(Rating, method=method)
    graph = graph_calling(lambda state: {"messages": str(rater.invoke("Go").score)})
    with answering("Score: 0.9") as stand_in:
        assert rater.invoke("Go") == list(rater.stream("Go"))[-1] == Rating(score=0.9)
        assert graph.stream_events({"messages": []}, version="v3").output["messages"][-1].text == "0.9"
    request = stand_in.calls[0].request
    assert (request.schema["title"], request.tools, server.paths) == ("Rating", [], [])


def test_a_method_that_was_looked_up_beforehand_is_answered(server):
    stream = ChatOpenAI(model=MODEL, api_key=KEY).stream
    with answering("From the script"):
        assert joined(stream("Go")) == "From the script"
    assert server.paths == []


def test_only_a_scripted_fake_keeps_its_own_replies():
    plain, scripted, stock = FakeChatModel(), FakeChatModel("mine"), FakeListChatModel(responses=["stock"])
    with answering("check") as stand_in:
        assert [model.invoke("Go").text for model in (plain, scripted, stock)] == ["check", "mine", "check"]
    assert (len(stand_in.calls), len(plain.calls), len(scripted.calls)) == (2, 1, 1)


def test_it_nests_and_undoes_itself_after_an_error(server):
    before = dict(vars(BaseChatModel)), dict(os.environ)
    model = ChatOpenAI(model=MODEL, api_key=KEY)
    with pytest.raises(ZeroDivisionError), answering("outer") as outer:
        with answering("inner"):
            assert ChatOpenAI().invoke("Go").text == "inner"
        assert model.invoke("Go").text == "outer"
        raise ZeroDivisionError
    assert (len(outer.calls), server.paths) == (1, [])
    assert (dict(vars(BaseChatModel)), dict(os.environ)) == before
    model.invoke("Go")
    assert len(server.requests) == 1


def test_patches_and_a_key_from_inside_the_block_outlive_it(server, monkeypatch):
    monkeypatch.setattr(BaseChatModel, "_generate_with_cache", BaseChatModel._generate_with_cache)
    seen = []
    with answering("From the script"):
        beneath = BaseChatModel._generate_with_cache
        BaseChatModel._generate_with_cache = lambda *args, **options: (
            seen.append(1) or beneath(*args, **options)
        )
        os.environ["OPENAI_API_KEY"] = KEY
    model = ChatOpenAI(model=MODEL)
    del os.environ["OPENAI_API_KEY"]
    assert model.invoke("Hello").text.startswith("(fake model) Hello") and len(server.requests) == 1
    with answering("Again"):
        assert model.invoke("Hello").text == "Again"
    assert (len(seen), len(server.requests)) == (2, 1)


def test_the_search_is_replaced_and_recorded():
    with answering(None, search=lambda query: [Document("d-1", "Title", query)]) as stand_in:
        assert search_web.invoke("owls") == "[d-1] Title: owls"
        assert search_library("bees")[0].id == "d-1"
    assert stand_in.searches == ["owls", "bees"]
    assert search_library("bees")[0].id.startswith("bees-")


LEARNER = """
import contextlib, sys
from dotenv import load_dotenv
from langchain_core.language_models import FakeListChatModel
from langchain_core.tracers.langchain import wait_for_all_tracers
from langchain_openai import ChatOpenAI
from autograder.model import answering, forbid_real_models

if sys.argv[1] == "grading":
    forbid_real_models()
    with answering("check"):
        pass
    assert ChatOpenAI().invoke("Hello").text.startswith("(fake model)")
    assert FakeListChatModel(responses=["stock"]).invoke("Hello").text == "stock"
load_dotenv(".env", override=True)
with answering(None) if sys.argv[1] == "check" else contextlib.nullcontext():
    print(ChatOpenAI(model="gpt-4.1-mini").invoke("Hello").text)
wait_for_all_tracers()
"""


@pytest.mark.parametrize(("mode", "reached"), [("home", True), ("check", False), ("grading", False)])
def test_neither_openai_nor_langsmith_is_reached_in_a_check_or_in_grading(server, tmp_path, mode, reached):
    tracing = {"LANGSMITH_TRACING_V2": "true", "LANGCHAIN_TRACING": "true", "LANGSMITH_API_KEY": KEY}
    settings = {**server.environment, **tracing, "LANGSMITH_ENDPOINT": f"{server.url}/smith"}
    (tmp_path / ".env").write_text("\n".join(map("=".join, settings.items())), encoding="utf-8")
    ran = subprocess.run([sys.executable, "-c", LEARNER, mode], capture_output=True, encoding="utf-8")
    assert ran.stdout.startswith("(fake model) Hello"), ran.stderr
    assert (bool(server.requests), any("smith" in path for path in server.paths)) == (reached, reached)
