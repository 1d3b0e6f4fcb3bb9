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
from autograder.model.library import Search, best_documents, searchers
from autograder.model.scripts import AnyScript
from autograder.model.search import Document

CHOSEN = "course-model"  # the tag of a real model that `chat_model` gave out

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

Method = Callable[..., Any]
_originals: dict[Method, Method] = {}  # by the patch that stands in for each
_for_chosen: FakeChatModel | None = None
_any_chosen = False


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
    _patch()
    try:
        yield stand_in
    finally:
        searchers.remove(recorded)
        stand_ins[:] = [other for other in stand_ins if other is not stand_in]
        _unpatch()
        if keyless and not stand_ins and os.environ.get(_KEY) == _NO_KEY:
            del os.environ[_KEY]


def forbid_real_models() -> None:
    """For the rest of the process, demo replies answer every real chat model, and LangSmith is off."""
    os.environ.update({_KEY: _NO_KEY, "LANGSMITH_TRACING": "false", "LANGSMITH_TRACING_V2": "false"})
    stand_ins.insert(0, FakeChatModel())
    _patch()


def answer_for_chosen_models(fake: FakeChatModel | None) -> None:
    """From now on `fake` answers for every real model that `chat_model` gave out; with None, they do."""
    global _for_chosen, _any_chosen
    _any_chosen = _any_chosen or fake is None
    _for_chosen = fake if _any_chosen else None
    (_patch if _for_chosen else _unpatch)()


def _speaker(model: BaseChatModel) -> BaseChatModel:
    if isinstance(model, FakeChatModel):  # a fake consults the stand-in by itself
        return model
    if not stand_ins:
        return _for_chosen if _for_chosen and CHOSEN in (model.tags or ()) else model
    stock_fake = type(model).__module__.startswith("langchain_core.language_models.fake")
    return model if stock_fake and stand_ins[-1].script is None else stand_ins[-1]


def _redirected(method: Method) -> Method:
    return lambda self, *args, **options: method(_speaker(self), *args, **options)


def _only_for_itself(should_stream: Method) -> Method:
    """Sends a `stream` method that was looked up before the patch through `invoke`."""
    return lambda self, **options: _speaker(self) is self and should_stream(self, **options)


def _off(function: Method) -> Method:
    return lambda *args, **options: not stand_ins and function(*args, **options)


_PATCHES: list[tuple[Any, str, Callable[[Method], Method]]] = [
    *((BaseChatModel, name, _redirected) for name in _ENTRANCES),
    (BaseChatModel, "_should_stream", _only_for_itself),
    (langsmith_utils, "tracing_is_enabled", _off),
    (manager, "env_var_is_set", _off),  # LANGCHAIN_TRACING raises where tracing is off
    (LangChainTracer, "_persist_run_single", _off),  # a tracer that was passed as a callback
    (LangChainTracer, "_update_run_single", _off),
]


def _patch() -> None:
    for owner, name, wrap in _PATCHES:
        if (current := vars(owner)[name]) not in _originals:
            _originals[patched := wraps(current)(wrap(current))] = current
            setattr(owner, name, patched)


def _unpatch() -> None:
    """A patch that somebody has patched over stays beneath theirs, where it does nothing."""
    if not stand_ins and not _for_chosen:
        for owner, name, _ in _PATCHES:
            if (current := vars(owner)[name]) in _originals:
                setattr(owner, name, _originals.pop(current))
