import os

import pytest

from autograder.model.takeover import answer_for_chosen_models
from tests.openai_server import openai_server


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path):
    """No setting of the person who runs the tests reaches them."""
    for name in list(os.environ):
        if name.startswith(("COURSE_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_", "NBGRADER_")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    yield
    answer_for_chosen_models(None)


@pytest.fixture
def server(monkeypatch):
    """A server that every OpenAI client made in the test is pointed at."""
    with openai_server() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.url)
        yield running
