"""Answers every chat model in the process from a script, by patching LangChain while that lasts."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from langchain_core.callbacks import manager
from langchain_core.language_models import BaseChatModel
from langchain_core.tracers.langchain import LangChainTracer
from langsmith import utils as langsmith_utils
from pydantic import Field

from autograder.model.fake import FakeChatModel, stand_ins
from autograder.model.library import Document, Search, best_documents, searchers
from autograder.model.scripts import AnyScript

_KEY = "OPENAI_API_KEY"
_NO_KEY = "no-key-needed"
_ENTRANCES = (
    "_generate_with_cache",
    "_agenerate_with_cache",
    "stream",
    "astream",
    "_chat_model_stream_v3",
    "_achat_model_stream_v3",
)


class StandIn(FakeChatModel):
    """The model that answers for the others. `searches` holds the queries put to the library meanwhile."""

    searches: list[str] = Field(default_factory=list, exclude=True, repr=False)


@contextmanager
def answering(script: AnyScript, search: Search | None = None) -> Iterator[StandIn]:
    """Have `script` answer every chat model but a scripted FakeChatModel, and `search` replace the library.

    It holds on every thread, and LangSmith is sent nothing meanwhile.
    """
    stand_in = StandIn(script=(lambda request: None) if script is None else script)
    find = search or (searchers[-1] if searchers else best_documents)

    def recorded(query: str) -> list[Document]:
        stand_in.searches.append(query)
        return list(find(query))

    keyless = _KEY not in os.environ
    if keyless:  # without a key, ChatOpenAI cannot even be built
        os.environ[_KEY] = _NO_KEY
    stand_ins.append(stand_in)
    searchers.append(recorded)
    _apply(_PATCHES)
    try:
        yield stand_in
    finally:
        searchers.remove(recorded)
        stand_ins[:] = [other for other in stand_ins if other is not stand_in]
        if not stand_ins:
            _apply(_ORIGINALS)
            if keyless:
                os.environ.pop(_KEY, None)


def forbid_real_models() -> None:
    """For the rest of the process, demo replies answer every real chat model, and LangSmith is off."""
    os.environ.update({_KEY: _NO_KEY, "LANGSMITH_TRACING": "false", "LANGSMITH_TRACING_V2": "false"})
    stand_ins.insert(0, FakeChatModel())
    _apply(_PATCHES)


def _apply(attributes: list[tuple[Any, str, Any]]) -> None:
    for owner, name, value in attributes:
        setattr(owner, name, value)


def _speaker(model: BaseChatModel) -> BaseChatModel:
    if isinstance(model, FakeChatModel) or not stand_ins:  # a fake consults the stand-in by itself
        return model
    stock_fake = type(model).__module__.startswith("langchain_core.language_models.fake")
    return model if stock_fake and stand_ins[-1].script is None else stand_ins[-1]


def _redirected(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def redirected(self: BaseChatModel, *args: Any, **options: Any) -> Any:
        return method(_speaker(self), *args, **options)

    return redirected


def _should_stream(
    self: BaseChatModel, _original: Any = BaseChatModel._should_stream, **options: Any
) -> bool:
    """Sends a `stream` method that was looked up before the patch through `invoke`."""
    return _speaker(self) is self and bool(_original(self, **options))


def _never(*args: Any, **options: Any) -> bool:
    return False


_PATCHES: list[tuple[Any, str, Any]] = [
    *((BaseChatModel, name, _redirected(vars(BaseChatModel)[name])) for name in _ENTRANCES),
    (BaseChatModel, "_should_stream", _should_stream),
    (langsmith_utils, "tracing_is_enabled", _never),
    (manager, "env_var_is_set", _never),  # LANGCHAIN_TRACING raises where tracing is off
    (LangChainTracer, "_persist_run_single", _never),  # a tracer that was passed as a callback
    (LangChainTracer, "_update_run_single", _never),
]
_ORIGINALS = [(owner, name, vars(owner)[name]) for owner, name, _ in _PATCHES]
