"""Chooses between the fake model and a real one."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from langchain_core.language_models import BaseChatModel

from autograder import mode
from autograder.errors import CourseError
from autograder.model.fake import FakeChatModel, stand_ins
from autograder.model.provider_errors import Explainer
from autograder.model.takeover import CHOSEN, answer_for_chosen_models

SETTING = "COURSE_MODEL"
TIMEOUT = "COURSE_TIMEOUT"


class ModelSetupError(CourseError):
    """The settings for a real model are wrong."""


def chat_model() -> BaseChatModel:
    """The fake model; or the one that COURSE_MODEL names in `.env` or the environment, except in a check."""
    if mode.grading() or stand_ins:
        return FakeChatModel()
    settings = _env_file()
    name = os.environ.get(SETTING, settings.get(SETTING, "")).strip()
    if name.casefold() in ("", "fake"):
        answer_for_chosen_models(fake := FakeChatModel())  # agents that were built earlier still hold theirs
        return fake
    with _in_environment(settings):
        model = _real_model(name)
    answer_for_chosen_models(None)
    return model


def _env_file() -> dict[str, str]:
    """The settings in the nearest `.env`, from the current folder upward."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if os.path.isfile(path := folder / ".env"):  # noqa: PTH113 (a folder that we may not read is no error)
            return _read(path)
        if os.path.isfile(path := folder / ".env.txt") and SETTING in _read(path):  # noqa: PTH113
            raise ModelSetupError(f"Rename {path} to .env: your editor added the .txt.")
    return {}


def _read(path: Path) -> dict[str, str]:
    from dotenv import dotenv_values

    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise ModelSetupError(f"{path} cannot be read: {error.strerror}.") from None
    if "\0" in text:
        raise ModelSetupError(f"{path} is saved as UTF-16: save it again with the encoding UTF-8.")
    return {name: value for name, value in dotenv_values(stream=io.StringIO(text)).items() if value}


@contextmanager
def _in_environment(settings: dict[str, str]) -> Iterator[None]:
    """Lends the settings to the environment, so that an edit of `.env` counts without a restart."""
    added = {name: value for name, value in settings.items() if not os.environ.get(name)}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


def _real_model(name: str) -> BaseChatModel:
    from langchain.chat_models import init_chat_model

    setting = f"{SETTING} is {name!r}"
    if name.endswith(":") or len(name.split()) > 1:
        raise _misspelt(setting)
    seconds = _timeout()
    explainer = Explainer(name.partition(":")[2] or name, seconds)
    try:
        model: BaseChatModel = init_chat_model(
            name, timeout=seconds, max_retries=1, callbacks=[explainer], tags=[CHOSEN]
        )
    except Exception as error:
        reason = " ".join(str(error).split())
        if "infer model provider" in reason or "Unsupported provider" in reason:
            raise _misspelt(setting) from None
        if "OPENAI_API_KEY" in reason:
            raise _no_key(setting) from None
        raise ModelSetupError(f"{setting}, which could not be set up: {reason}") from None
    return model


def _timeout() -> float:
    text = os.environ.get(TIMEOUT, "60")
    with suppress(ValueError):
        if 0 < (seconds := float(text)) <= 86_400:
            return seconds
    raise ModelSetupError(f"{TIMEOUT} is {text!r}, but it must be a number of seconds, such as 60.")


def _misspelt(setting: str) -> ModelSetupError:
    return ModelSetupError(f"{setting}, but it must be a provider and a model, such as openai:gpt-4.1-mini.")


def _no_key(setting: str) -> ModelSetupError:
    return ModelSetupError(
        f"{setting}, but OPENAI_API_KEY is not set: add it to .env, or remove {SETTING} for the fake model."
    )
