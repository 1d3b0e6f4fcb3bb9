"""Get a child's events to a caller who does not ask for subgraphs."""

from threading import Semaphore
from typing import Any

from autograder.checks import LIST_SLIPS, Cause, Exercise, Graph, Run, Scene, documents, lists_of
from autograder.model import Document

progress_events = Exercise(
    "progress-events",
    takes={"surveyor": Graph},
    hints=[
        "Build the child first and stream it alone. If you mount it, the page gets nothing: it gets only the "
        "events of the parent's own nodes.",
        "A wrapper is a node of the parent. It can `stream` the child, and it has a writer of its own.",
        "In the wrapper, loop over `child.stream(..., stream_mode=['custom', 'values'], version='v2')`. Pass the "
        "`'data'` of each `custom` chunk to the writer, and return `counts` from the last `values` chunk.",
    ],
    why="An event belongs to the graph whose node wrote it, so the wrapper streams the child and sends each "
    "event again from the parent. Two modes in one `stream` give the events and the result from a single run. "
    "The parent now chooses what its callers get, and the child's private keys stay out of it.",
)
FOUND = {"glaciers": 3, "unicorns": 0, " Hot Springs": 1, "geysers": 5, "": 0}
ORDINARY = ["glaciers", "geysers"]
TOPICS = lists_of(FOUND)
BROKEN = "volcanoes"


def _library(query: str) -> list[Document]:
    if query == BROKEN:
        raise ConnectionError("the library is down")
    return documents("A fact.") * FOUND.get(query, 0)


def _watch(graph: Graph, topics: list[str], name: str = "surveyor", patience: float = 0) -> Run:
    """Its output is the events. A search waits for the one before it to be heard, for `patience` seconds."""
    events: list[Any] = []
    heard = Semaphore(1)

    def search(query: str) -> list[Document]:
        if patience and not heard.acquire(timeout=patience):
            raise TimeoutError("the last search has not been reported")
        return _library(query)

    def stream() -> None:
        for chunk in graph.stream({"topics": list(topics)}, scene.config, stream_mode="custom", version="v2"):
            events.append(chunk["data"])
            heard.release()

    scene = Scene(search=search, about=f"a search for `{BROKEN!r}` that raises" if BROKEN in topics else "")
    ran = f"`{name}.stream({{'topics': {topics}}}, stream_mode='custom', version='v2')`"
    run = scene.call(stream, ran=ran, may_fail=BROKEN in topics or bool(patience))
    run.output = events
    return run


def _progress(topics: list[str]) -> list[dict[str, int]]:
    return [{"done": done, "total": len(topics)} for done in range(1, len(topics) + 1)]


def _expect_reports(child: Graph, topics: list[str]) -> None:
    run = _watch(child, topics, "your_subgraph")
    silent = "no node of the child calls the function that `get_stream_writer()` returns"
    run.expect_that(
        "the events",
        run.output,
        _progress(topics),
        Cause("child-silent", silent, when=not run.output and topics == ORDINARY),
        Cause(
            "wrong-events",
            "send one new dict for each topic, even a repeat or one that finds nothing, and no other; "
            "count `done` from 1",
        ),
    )


def _expect_relayed(surveyor: Graph, topics: list[str]) -> None:
    run = _watch(surveyor, topics)
    lost = (
        "without `subgraphs=True` a child's events stop at the boundary; a node of the parent must stream the "
        "child and send them again"
    )
    run.expect_that(
        "the events",
        run.output,
        _progress(topics),
        Cause("children-unheard", lost, when=not run.output),
        Cause(
            "wrong-relay",
            "give the child all the topics, and send on only the `'data'` of each `custom` chunk, once",
        ),
    )


@progress_events.scenario
def child(surveyor: Graph) -> Graph:
    return _watch(surveyor, ORDINARY).child("survey").graph


@progress_events.scenario
def relayed(surveyor: Graph) -> None:
    _expect_relayed(surveyor, ORDINARY)


@progress_events.criterion(gate=True)
def child_reports(child: Graph) -> None:
    """`survey` runs a subgraph that, streamed alone, reports each search."""
    _expect_reports(child, ORDINARY)


@progress_events.criterion(points=2, given=TOPICS)
def page_hears(surveyor: Graph, child: Graph, relayed: None, topics: list[str]) -> None:
    """The page gets each event once, without `subgraphs=True`."""
    if topics:  # with none, a parent need not enter its child
        _expect_reports(child, topics)
    _expect_relayed(surveyor, topics)


@progress_events.criterion()
def is_live(surveyor: Graph, relayed: None) -> None:
    """An event goes out after its own search and before the next."""
    topics = [*ORDINARY, BROKEN]
    late = "the events are delayed until the end; send each inside its loop, in the child and in the wrapper"
    # A `finally` can send held events in time for the error, but not for the next search.
    for patience in (0, 3):
        run = _watch(surveyor, topics, patience=patience)
        run.expect_that(
            "the events before the error",
            run.output,
            _progress(topics)[:2],
            Cause("not-live", late, when=len(run.output) < 2),
            Cause("too-early", "a search is reported as done although it has not succeeded"),
        )


@progress_events.criterion(given=TOPICS)
def returns_counts(surveyor: Graph, topics: list[str]) -> None:
    """The result holds `counts`, from one search for each topic."""
    run = Scene(search=_library).run(surveyor, {"topics": topics})
    twice = "the child runs once for its events and again for its result; one `stream` can give both"
    likely = "search once for each topic as it is, even a repeat, in the order given"
    run.expect_searches(topics, twice if run.searches == topics * 2 else likely)
    likely = (
        "`counts` is the length of each search's result, even 0, taken from the child's last `values` chunk"
    )
    run.expect("counts", [FOUND[topic] for topic in topics], *LIST_SLIPS, likely)
