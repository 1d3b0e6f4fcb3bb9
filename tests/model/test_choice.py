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
from tests.openai_server import KEY, MODEL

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
