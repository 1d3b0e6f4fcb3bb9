"""A child that remembers, for each thread."""

from collections.abc import Callable
from typing import Any, NamedTuple

from langgraph.checkpoint.memory import InMemorySaver

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, brief, names
from autograder.exercises.lesson08_persistence.threads import build
from autograder.model import Document

remember = Exercise(
    "remember",
    takes={"make_librarian": Callable},
    hints=[
        "The child needs a key that the parent lacks, for the titles so far. In which mode does such a key "
        "outlast the turn?",
        "Each graph gets a different `checkpointer`: one gets `saver`, the other `True`.",
        "Declare `seen: Annotated[list[str], operator.add]` in the child. It starts as `[]`, and the node returns "
        "`{'suggestion': title, 'seen': [title]}`.",
    ],
    why="With `checkpointer=True` the child's namespace is the same on every entry, so it finds its last state in "
    "the parent's saver. That state is filed under the thread, which keeps readers apart as a Python list would "
    "not. `seen` never crosses the boundary, so its reducer cannot double anything.",
)
SHELVES = {"glaciers": ["Blue ice", "Crevasses"], "icebergs": ["Crevasses", "Blue ice", "Calving", "Drift"]}
NOTHING = "Nothing new."


class Librarian(NamedTuple):
    graph: Graph
    saver: InMemorySaver


class Reader(NamedTuple):
    scene: Scene
    run: Run


def _library(query: str) -> list[Document]:
    return [Document(title.lower(), title, "A fact.") for title in SHELVES.get(query, [])]


def _ask(graph: Graph, scene: Scene, topic: str, when: str) -> Run:
    return scene.run(
        graph, {"topic": topic}, ran=f"`{{'topic': {topic!r}}}` {when}; it finds `{SHELVES[topic]}`"
    )


def _require(run: Run, expected: str, code: str, likely: str) -> None:
    if (suggestion := run.value("suggestion", str)) != expected:
        raise NotYet(code, run=run, expected=f"`{expected!r}`", saw=f"`{brief(suggestion)}`", likely=likely)


@remember.scenario
def librarian(make_librarian: Callable[..., Any]) -> Librarian:
    saver = InMemorySaver()
    return Librarian(build("make_librarian", make_librarian, saver=saver), saver)


@remember.scenario
def reader(librarian: Librarian) -> Reader:
    scene = Scene(search=_library)
    return Reader(scene, _ask(librarian.graph, scene, "glaciers", "on a new thread"))


@remember.criterion(gate=True)
def suggests_privately(reader: Reader) -> None:
    """The subgraph `recommend` suggests the first title, and the parent has no further keys."""
    reader.run.child("recommend")
    if extra := sorted(set(reader.run.trace.root.interface.keys) - {"topic", "suggestion"}):
        raise NotYet(
            "memory-in-parent",
            run=reader.run,
            expected="only `topic` and `suggestion` in the parent's state",
            saw=f"it also has {names(extra)}",
            likely="keep the memory in a key that only the child has",
        )
    likely = (
        "write the `.title` of the first result; a memory outside the saver may also have outlived its thread"
    )
    _require(reader.run, "Blue ice", "wrong-suggestion", likely)


@remember.criterion(gate=True)
def remembers(librarian: Librarian, reader: Reader) -> None:
    """Later turns never repeat a title, under any topic."""
    second = _ask(librarian.graph, reader.scene, "glaciers", "for the second time on one thread")
    likely = "a child starts afresh unless it is compiled with `checkpointer=True`; and it must write what it chose"
    _require(second, "Crevasses", "forgets", likely)
    third = _ask(librarian.graph, reader.scene, "glaciers", "for the third time on one thread")
    likely = f"add each title to the earlier ones, and write `{NOTHING!r}` when all have been suggested"
    _require(third, NOTHING, "repeats", likely)
    fourth = _ask(librarian.graph, reader.scene, "icebergs", "after `Blue ice` and `Crevasses` on one thread")
    _require(
        fourth, "Calving", "repeats", "keep the titles themselves, in one list for all topics and all turns"
    )


@remember.criterion()
def keeps_threads_apart(librarian: Librarian) -> None:
    """Another thread starts with an empty memory."""
    run = _ask(librarian.graph, Scene(search=_library), "icebergs", "on a second thread")
    likely = (
        "the memory is a Python variable, or the child has a fixed `thread_id`; keep it in the child's state"
    )
    _require(run, "Crevasses", "shared-memory", likely)


@remember.criterion()
def lives_in_the_saver(make_librarian: Callable[..., Any], librarian: Librarian, reader: Reader) -> None:
    """The memory follows the saver, not the graph."""
    likely = "the memory is kept outside `saver`; keep it in the state of a child with `checkpointer=True`"
    for saver, which, title in (
        (librarian.saver, "the same", "Drift"),
        (InMemorySaver(), "an empty", "Crevasses"),
    ):
        rebuilt = build("make_librarian", make_librarian, saver=saver)
        run = _ask(
            rebuilt, reader.scene, "icebergs", f"on the first thread, in a new graph with {which} saver"
        )
        _require(run, title, "memory-outside-saver", likely)
