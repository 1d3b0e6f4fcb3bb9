import asyncio
import os
import subprocess
import sys

import openai
import pytest
from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from autograder.model import FakeChatModel, ModelSetupError, answering, chat_model, search_web
from autograder.model.provider_errors import is_provider_failure
from tests.openai_server import KEY, MODEL, openai_server

REAL = f"# Clé\nCOURSE_MODEL=openai:{MODEL}\nOPENAI_API_KEY={KEY}\n"


@pytest.fixture
def save(tmp_path, server):
    return lambda text, encoding="utf-8", name=".env": (tmp_path / name).write_bytes(text.encode(encoding))


@pytest.mark.parametrize("text", ["", f"OPENAI_API_KEY={KEY}", f"COURSE_MODEL=\nOPENAI_API_KEY={KEY}"])
def test_a_key_alone_gives_the_fake(save, text):
    save(text)
    assert isinstance(chat_model(), FakeChatModel)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (REAL, "utf-8"),
        (REAL.partition("\n")[2].replace("\n", "\r\n"), "utf-8-sig"),
        (REAL.replace("\n", "\r\n"), "cp1252"),
        (f'export COURSE_MODEL = "openai:{MODEL}" # cheap\nOPENAI_API_KEY= {KEY} ', "utf-8"),
    ],
)
def test_an_env_file_in_a_folder_above_gives_the_real_model(
    save, server, tmp_path, monkeypatch, text, encoding
):
    save(text, encoding)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    assert "[bees-1]" in chat_model().invoke("Why do bees dance?").text
    assert len(server.requests) == 1 and "OPENAI_API_KEY" not in os.environ


def test_the_environment_wins_over_the_file(save, monkeypatch):
    save(REAL)
    monkeypatch.setenv("COURSE_MODEL", "fake")
    assert isinstance(chat_model(), FakeChatModel)


@pytest.mark.parametrize("variable", ["NBGRADER_EXECUTION", "COURSE_HEADLESS"])
def test_grading_and_checks_get_the_fake(save, monkeypatch, variable):
    save(REAL)
    assert isinstance(chat_model(), ChatOpenAI)
    with answering(None):
        assert isinstance(chat_model(), FakeChatModel)
    monkeypatch.setenv(variable, "autograde")
    assert isinstance(chat_model(), FakeChatModel)


@pytest.mark.parametrize(
    ("saved", "sentence"),
    [
        ((REAL, "utf-16"), "UTF-16"),
        ((REAL, "utf-16-be"), "UTF-16"),
        ((REAL, "utf-8", ".env.txt"), "Rename"),
        ((REAL.replace(KEY, ""),), "OPENAI_API_KEY is not set"),
        ((REAL.replace("openai:", "opnai:"),), "a provider and a model"),
        ((REAL.replace(MODEL, ""),), "a provider and a model"),
        ((REAL.replace("openai:", "openai/"),), "a provider and a model"),
        ((REAL + "COURSE_TIMEOUT=soon",), "number of seconds"),
        (("COURSE_MODEL=groq:llama",), "langchain-groq"),
    ],
)
def test_a_wrong_setting_gets_one_line_and_a_correction_needs_no_restart(save, saved, sentence):
    save(*saved)
    with pytest.raises(ModelSetupError, match=sentence) as raised:
        chat_model()
    (line,) = raised.value._render_traceback_()
    assert "\n" not in line
    save(REAL)
    assert isinstance(chat_model(), ChatOpenAI)


@pytest.mark.parametrize(("right", "why"), [(KEY, "refused the API key"), (MODEL, "has no such model")])
def test_what_only_the_provider_can_refuse_gets_one_line_too(save, right, why):
    save(REAL.replace(right, "wrong"))
    with pytest.raises(openai.APIStatusError) as raised:
        chat_model().invoke("Hello")
    (line,) = raised.value._render_traceback_()
    assert why in line


def sentence_for(call):
    with pytest.raises(openai.APIError) as raised:
        call()
    (line,) = raised.value._render_traceback_()
    assert is_provider_failure(raised.value) and "\n" not in line
    return line


CALLS = {
    "invoke": lambda model: model.invoke("Hello"),
    "stream": lambda model: list(model.stream("Hello")),
    "async agent": lambda model: asyncio.run(create_agent(model).ainvoke({"messages": "Hello"})),
    "structured": lambda model: model.with_structured_output(Report).invoke("Hello"),
}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(("status", "why"), [(403, "does not let"), (429, "rate limit"), (503, "HTTP 503")])
def test_a_refusal_names_the_address_and_what_to_do(save, server, status, why, call):
    save(REAL)
    server.fault = status
    line = sentence_for(lambda: CALLS[call](chat_model()))
    assert why in line and server.url in line and ".env" in line


@pytest.mark.parametrize("call", ["invoke", "async agent"])
def test_a_silent_server_is_given_up_on(save, server, call):
    save(REAL + "COURSE_TIMEOUT=0.1")
    server.fault = "silence"
    assert "within 0.1 seconds" in sentence_for(lambda: CALLS[call](chat_model()))


def test_a_stopped_server_is_named_without_its_password(save, monkeypatch):
    save(REAL)
    with openai_server() as stopped:
        monkeypatch.setenv("OPENAI_BASE_URL", stopped.url.replace("//", "//me:secret@"))
    line = sentence_for(lambda: chat_model().invoke("Hello"))
    assert "cannot be reached" in line and stopped.url in line and "secret" not in line


def test_a_base_url_without_v1_is_not_blamed_on_the_model(save, server, monkeypatch):
    save(REAL)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.removesuffix("/v1"))
    line = sentence_for(lambda: chat_model().invoke("Hello"))
    assert "/v1" in line and "COURSE_MODEL" not in line


def test_going_back_to_the_fake_silences_agents_that_hold_the_real_model(save, server):
    save(REAL)
    agent, own = (
        create_agent(chat_model(), [search_web], response_format=Report),
        ChatOpenAI(model=MODEL, api_key=KEY),
    )
    save("COURSE_MODEL=fake")
    chat_model()
    with answering("A check comes and goes."):
        pass
    assert "bees-1" in agent.invoke({"messages": "Why do bees dance?"})["structured_response"].sources
    assert list(agent.stream({"messages": "Why do bees dance?"}, stream_mode="messages"))
    assert server.paths == []
    own.invoke("A model that the learner built is theirs.")
    save(REAL)
    chat_model().invoke("Hello")
    assert len(server.requests) == 2


class Report(BaseModel):
    summary: str
    sources: list[str]


def test_the_real_client_streams_calls_tools_and_fills_schemas(save, server):
    save(REAL)
    model, question = chat_model(), "Why do bees dance?"
    tokens = [chunk.text for chunk in model.stream(question)]
    assert len(tokens) > 10 and "".join(tokens) == FakeChatModel().invoke(question).text
    assert "bees-1" in model.with_structured_output(Report).invoke(question).sources
    agent = create_agent(model, [search_web], response_format=Report)
    *_, (_, state) = agent.stream({"messages": question}, stream_mode=["messages", "values"])
    assert "bees-1" in state["structured_response"].sources
    assert len(server.requests) == 4
    with pytest.raises(openai.BadRequestError, match="orphan"):
        model.invoke([ToolMessage("found", tool_call_id="1")])


def test_the_fake_loads_no_provider():
    code = "import sys, autograder; autograder.chat_model().invoke('Hi'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, encoding="utf-8"
    ).stdout.split()
    assert "langchain_core" in loaded and not {"langchain", "langchain_openai", "openai"} & set(loaded)
