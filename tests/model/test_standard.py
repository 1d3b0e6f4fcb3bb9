"""LangChain's own suites for chat models."""

import warnings

import pytest

from autograder.model import FakeChatModel

with warnings.catch_warnings(action="ignore", category=pytest.PytestUnknownMarkWarning):
    from langchain_tests.integration_tests import ChatModelIntegrationTests
    from langchain_tests.unit_tests import ChatModelUnitTests


@pytest.fixture
def vcr():
    """A fake has no HTTP traffic to record."""


@pytest.fixture
def benchmark():
    """The suites time some calls with a plugin that is switched off. Here each runs once."""
    return lambda function: function()


class Fake:
    chat_model_class = FakeChatModel
    supports_json_mode = True
    model_override_value = "another-fake"


class TestUnit(Fake, ChatModelUnitTests):
    pass


class TestIntegration(Fake, ChatModelIntegrationTests):
    pass
