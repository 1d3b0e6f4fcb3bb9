"""The course's small library of documents, as a function and as a tool."""

from collections.abc import Callable
from functools import cache

from langchain_core.tools import tool

from autograder.bundle import bundled
from autograder.model.search import Document, Library, Topic

NO_RESULTS = "No results. The library has nothing on that."

Search = Callable[[str], list[Document]]
searchers: list[Search] = []
"""Stand-ins for the library. The last one answers."""


def search_library(query: str) -> list[Document]:
    """The three documents that best match the query, best first; none if it is about something else."""
    if not isinstance(query, str):
        raise TypeError(f"search_library takes the query as a string, not a {type(query).__name__}.")
    return searchers[-1](query) if searchers else best_documents(query)


@tool
def search_web(query: str) -> str:
    """Search for facts about a topic. Returns up to three results, one per line, each with its [id]."""
    return "\n".join(map(str, search_library(query))) or NO_RESULTS


def best_documents(query: str) -> list[Document]:
    return _library().search(query)


def topics() -> list[Topic]:
    return _library().topics


@cache
def _library() -> Library:
    return Library(bundled("assets") / "library.toml")
