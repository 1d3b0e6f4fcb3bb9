"""One sentence for each way in which a real model's provider can fail."""

from typing import Any

from langchain_core import exceptions
from langchain_core.callbacks import BaseCallbackHandler

from autograder.errors import CourseError

_CORRECT = "in .env, then run the lesson's cells again from the top"
_LATER = "run the cell again later, or set COURSE_MODEL=fake in .env and run the set-up cell"


def is_provider_failure(error: BaseException) -> bool:
    """Whether the error comes from the provider or its settings, and says nothing about the graph."""
    return "_provider_failure" in vars(error)


class Explainer(BaseCallbackHandler):
    """Has a notebook show such an error as one sentence. Its class stays, for retries and `except`."""

    def __init__(self, model_name: str, seconds: float) -> None:
        self.model_name, self.seconds = model_name, seconds

    def on_llm_error(self, error: BaseException, **details: Any) -> None:
        if problem := self._problem(error):
            sentence = f"{_server(error)} {problem}."
            error.add_note(sentence)
            vars(error).update(
                _provider_failure=True, _render_traceback_=CourseError(sentence)._render_traceback_
            )

    def _problem(self, error: BaseException) -> str | None:
        match getattr(error, "status_code", None):
            case 401:
                return f"refused the API key: correct it {_CORRECT}"
            case 403:
                return f"does not let this key use {self.model_name} (HTTP 403): change either {_CORRECT}"
            case 404 if self.model_name in str(error):
                return f"has no such model as {self.model_name}: correct COURSE_MODEL {_CORRECT}"
            case 404 | 405:
                return f"has no chat API there: correct the base URL, which usually ends in /v1, {_CORRECT}"
            case 402 | 429 as status:
                return f"says that the account's rate limit or credit is used up (HTTP {status}): {_LATER}"
            case int(status) if status >= 500:
                return f"has a fault of its own (HTTP {status}): {_LATER}"
        if isinstance(error, exceptions.ModelTimeoutError):
            return f"did not answer within {self.seconds:g} seconds: raise COURSE_TIMEOUT {_CORRECT}"
        if isinstance(error, exceptions.ModelConnectionError):
            return f"cannot be reached: start it or check your network, or correct the base URL {_CORRECT}"
        if isinstance(error, exceptions.ModelAPIError):
            return f"broke off its reply: {_LATER}"
        return None


def _server(error: BaseException) -> str:
    """The address is given without the parts that may hold a key."""
    url = getattr(getattr(error, "request", None), "url", None)
    if url is None:
        return "The model's server"
    return f"The model's server at {url.scheme}://{url.netloc.decode()}{url.path}"
