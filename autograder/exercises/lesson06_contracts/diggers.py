"""The module that learners write tests for: sound, or with one fault."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypedDict

from autograder.checks import Graph, in_a_row
from autograder.model import Document

Search = Callable[[str], list[Document]]


class Fault(NamedTuple):
    topic: str  # what the criterion's label gives away
    does: str
    needs: str  # what it takes for a test to notice


FAULTS = {
    "needless-search": Fault(
        "when it stops searching",
        "searches again although the first search found something",
        "its result is right, so have the stub record each query, and assert on that list",
    ),
    "wrong-word": Fault(
        "what it searches for next",
        "tries the topic's first word in place of its last",
        "use a topic of several words that finds nothing, and look at the second query",
    ),
    "third-search": Fault(
        "when it stops trying",
        "searches a third time when two searches found nothing",
        "use a stub that never finds anything, and count its calls",
    ),
    "reordered": Fault(
        "the order of the ids",
        "sorts the ids",
        "let the stub return ids that are not in alphabetical order, and compare lists, not sets",
    ),
    "repeats": Fault(
        "repeated ids",
        "cites an id twice if it was found twice",
        "let the stub return the same id twice among its first three documents",
    ),
    "one-too-many": Fault(
        "the number of ids", "cites up to four ids", "let the stub return more than three different ids"
    ),
    "placeholder": Fault(
        "finding nothing",
        "cites `'unknown'` when it finds nothing",
        "use a stub that never finds anything, and assert on `citations`",
    ),
    "leak": Fault(
        "the keys of the result",
        "returns a working key beside `citations`",
        "assert on the whole result or on its keys, not only on `citations`",
    ),
    "stale-citations": Fault(
        "what a second call cites",
        "adds an earlier call's citations to those of a later call on the same thread",
        "build it with an `InMemorySaver`, and ask for two topics with different ids under one `thread_id`",
    ),
    "spent-retry": Fault(
        "how a second call searches",
        "makes its second search only once per thread",
        "make two calls on one thread, with an `InMemorySaver`, that both need the second search",
    ),
}


class Digging(TypedDict):
    topic: str
    citations: list[str]
    widened: bool


def builder_of(fault: str | None, built: list[Graph]) -> Callable[..., Graph]:
    """A stand-in for the lesson's `build_digger`, which adds each module that it makes to `built`.

    All have one shape, so that behaviour is what tells them apart.
    """

    def build(search: Search, checkpointer: Any = None) -> Graph:
        def work(state: Any) -> dict[str, Any]:
            found, widened = _find(search, state, fault)
            earlier = state.get("citations", []) if fault == "stale-citations" else []
            citations = _cite(earlier + [document.id for document in found], fault)
            return {"citations": citations, "widened": widened or state.get("widened", False)}

        returns = ["citations", "widened"] if fault == "leak" else ["citations"]
        module = in_a_row(Digging, {"work": work}, checkpointer, takes=["topic"], returns=returns)
        built.append(module)
        return module

    return build


def _find(search: Search, state: dict[str, Any], fault: str | None) -> tuple[list[Document], bool]:
    """The documents, and whether it took a second search."""
    found = list(search(state["topic"]))
    if found and fault == "needless-search":
        search(state["topic"].split()[-1])
    if found or (fault == "spent-retry" and state.get("widened")):
        return found, False
    word = state["topic"].split()[0 if fault == "wrong-word" else -1]
    found = list(search(word))
    return list(search(word)) if not found and fault == "third-search" else found, True


def _cite(ids: list[str], fault: str | None) -> list[str]:
    distinct = ids if fault == "repeats" else list(dict.fromkeys(ids))
    cited = distinct[: 4 if fault == "one-too-many" else 3]
    if not cited and fault == "placeholder":
        return ["unknown"]
    return sorted(cited) if fault == "reordered" else cited
