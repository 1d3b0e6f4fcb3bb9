"""Get a child's events to a caller who does not ask for subgraphs."""

from typing import Any, NamedTuple

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, brief
from autograder.model import Document

progress_events = Exercise(
    "progress-events",
    takes={"surveyor": Graph},
    hints=[
        "Build the child first and stream it alone. If you mount it, the page hears nothing: it hears only the "
        "parent's own nodes.",
        "A wrapper is a node of the parent. It can `stream` the child, and it has a writer of its own.",
        "In the wrapper, loop over `child.stream(..., stream_mode=['custom', 'values'])`. Give each `custom` "
        "chunk to `get_stream_writer()`, and return `counts` from the last `values` chunk.",
    ],
    why="An event belongs to the graph whose node wrote it, so the wrapper listens to the child and says each "
    "event again as the parent. Two modes in one `stream` give the events and the result from a single run. "
    "The parent now chooses what its callers hear, and the child's private keys stay out of it.",
)
FOUND = {"glaciers": 3, "unicorns": 0, "geysers": 1}
TOPICS = ["glaciers", "unicorns", "glaciers", "geysers"]
BROKEN = "volcanoes"


class Page(NamedTuple):
    run: Run
    events: list[Any]


def _library(query: str) -> list[Document]:
    if query == BROKEN:
        raise ConnectionError("the library is down")
    return [Document(f"{query}-{n}", query, "A fact.") for n in range(FOUND.get(query, 0))]


def _watch(graph: Graph, topics: list[str], name: str = "surveyor") -> Page:
    events: list[Any] = []
    scene = Scene(search=_library, about="a third search that raises" if BROKEN in topics else "")

    def stream() -> None:
        for event in graph.stream({"topics": list(topics)}, scene.config, stream_mode="custom"):
            events.append(event)

    ran = f"`{name}.stream({{'topics': {topics}}}, stream_mode='custom')`"
    return Page(scene.call(stream, ran=ran, may_fail=BROKEN in topics), events)


def _progress(total: int) -> list[dict[str, int]]:
    return [{"done": done, "total": total} for done in range(1, total + 1)]


@progress_events.scenario
def page(surveyor: Graph) -> Page:
    return _watch(surveyor, TOPICS)


@progress_events.criterion(gate=True)
def child_reports(page: Page) -> None:
    """`survey` runs a subgraph that, streamed alone, reports each search."""
    alone = _watch(page.run.child("survey").graph, TOPICS[:2], "your_subgraph")
    if alone.events != _progress(2):
        raise NotYet(
            "wrong-events" if alone.events else "child-silent",
            run=alone.run,
            expected=f"`{_progress(2)}`",
            saw=f"`{brief(alone.events, 160)}`",
            likely="send one new dict for each search, and count `done` from 1"
            if alone.events
            else "no node of the child calls the function that `get_stream_writer()` returns",
        )


@progress_events.scenario
def heard(page: Page) -> Page:
    """The page's view, once it is known to be right."""
    if page.events != (expected := _progress(len(TOPICS))):
        raise NotYet(
            "wrong-relay" if page.events else "events-lost",
            run=page.run,
            expected=f"`{expected}`",
            saw=f"`{brief(page.events, 200)}`",
            likely="pass on each `custom` chunk once, unchanged, and no other; a topic may come up twice"
            if page.events
            else "without `subgraphs=True` a child's events stop at the boundary; a node of the parent must "
            "stream the child and send them again",
        )
    return page


@progress_events.criterion(points=2)
def page_hears(heard: Page) -> None:
    """The page gets each event once, without `subgraphs=True`."""


@progress_events.criterion()
def is_live(surveyor: Graph, heard: Page) -> None:
    """An event goes out after its own search and before the next."""
    broken = _watch(surveyor, ["geysers", "glaciers", BROKEN])
    if broken.events != (expected := _progress(3)[:2]):
        late = len(broken.events) < len(expected)
        raise NotYet(
            "not-live" if late else "too-early",
            run=broken.run,
            expected=f"`{expected}` before the error",
            saw=f"`{brief(broken.events, 160)}`",
            likely="the events are held back until the searches are over; send and relay each inside its loop"
            if late
            else "a search is reported as done before it has succeeded",
        )


@progress_events.criterion()
def returns_counts(surveyor: Graph) -> None:
    """The result holds `counts`, from one search for each topic."""
    for topics in (TOPICS, []):
        run = Scene(search=_library).run(surveyor, {"topics": topics})
        if run.searches != topics:
            raise NotYet(
                "wrong-searches",
                run=run,
                expected=f"searches for `{topics}`",
                saw=f"{len(run.searches)} searches: `{brief(run.searches, 120)}`",
                likely="the child runs once for its events and again for its result; one `stream` can give both"
                if run.searches == topics * 2
                else "search for each topic once, in the order given",
            )
        if (counts := run.value("counts", list)) != (expected := [FOUND[topic] for topic in topics]):
            raise NotYet(
                "wrong-counts",
                run=run,
                expected=f"`{expected}`",
                saw=f"`{brief(counts)}`",
                likely="`counts` is the length of each search's result, taken from the child's last `values` chunk",
            )
