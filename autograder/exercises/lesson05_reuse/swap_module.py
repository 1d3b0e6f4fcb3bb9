"""A parent that takes any module with one interface."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypedDict

from autograder.checks import (
    Cause,
    Exercise,
    Function,
    Graph,
    Miss,
    Run,
    Scene,
    documents,
    in_a_row,
    key_error,
    lists_of,
    show,
)
from autograder.model import search_library

swap_module = Exercise(
    "swap-module",
    takes={"make_assistant": Function},
    hints=[
        "Try your assistant with `tidy_finder`, and look at the first line of the answer.",
        "A mounted child may write any key that the parent has. A wrapper lets you choose what comes back.",
        "Define the nodes inside `make_assistant`, so that they see its `finder`. `research` can return "
        "`{'sources': finder.invoke({'question': state['question']})['sources']}`.",
    ],
    why="The wrapper is the interface written as code: one key in, one key out. Whatever else a finder returns "
    "stops there, so a rewritten `question` cannot reach the answer, as it would if the finder were mounted. The "
    "nodes are defined inside `make_assistant`, so each assistant keeps its own `finder`.",
)
QUESTION = "Why do Glaciers  look blue?"
FOUND = [
    *lists_of(["Old ice", "Blue light", "dense {snow} "], least=1),
    [f"Core {n:02}" for n in range(12, 0, -1)],
]
ABOUT = {
    "messy": "a finder that uses `question`, `hits` and `answer` as internal keys",
    "plain": "a finder that returns only `sources`",
}
Maker = Callable[[Graph], Any]
INTERNALS = Cause(
    "uses-internals",
    "that name belongs to one finder's internals; run the finder whole, and read only `sources`",
    when=key_error("hits", "find_hits", "find_titles"),
)


class FinderState(TypedDict):
    sources: list[str]
    question: str
    hits: list[str]
    answer: str


@cache
def _finder(kind: str) -> Graph:
    def consult(state: FinderState) -> dict[str, Any]:
        sources = [document.text for document in search_library(state.get("question", ""))]
        return {"question": "glaciers blue", "hits": ["unchecked"], "answer": "first try", "sources": sources}

    return in_a_row(FinderState, {f"{kind}_step": consult}, returns=[] if kind == "messy" else ["sources"])


def _assistant(make_assistant: Maker, kind: str) -> Graph:
    run = Scene(about=ABOUT[kind]).call(make_assistant, _finder(kind), why=[INTERNALS])
    return run.attempted("make_assistant").graph()


def _ask(assistant: Graph, kind: str, sources: list[str], question: str = QUESTION, ran: str = "") -> Run:
    scene = Scene(search=documents(*sources), about=f"{ABOUT[kind]}, and finds {show(sources)}")
    return scene.run(assistant, {"question": question}, INTERNALS, ran=ran)


def _read_hits(miss: Miss) -> bool:
    reads = miss.run.child("research").reads
    return "unchecked" in miss.seen or bool(
        reads and "hits" in (*reads.found, *reads.missed) and not reads.everything
    )


def _expect_answer(assistant: Graph, kind: str, sources: list[str], question: str = QUESTION) -> None:
    run = _ask(assistant, kind, sources, question)
    rewritten = Cause(
        "scratch-overwrites",
        "the finder's own `question` came back into the parent; wrap it, and take only `sources`",
        when=lambda miss: "glaciers blue" in miss.seen,
    )
    run.expect(
        "question", question, rewritten, "a step changes `question`; it should come back as it was asked"
    )
    lines = [f"{number}. {source}" for number, source in enumerate(sources, 1)]
    run.expect(
        "answer",
        "\n".join([question, *(lines or ["No sources."])]).rstrip(),
        rewritten,
        Cause("uses-internals", "`hits` is one finder's internal key; read only `sources`", when=_read_hits),
        Cause(
            "uses-internals",
            "the finder's own `answer` reached your result; take only `sources` from what the finder returns",
            when=lambda miss: "first try" in miss.seen,
        ),
        Cause(
            "carried-over",
            "sources or an answer are kept from an earlier run, outside the state",
            when=lambda miss: not run.searches or miss.seen.count("Blue light") > sources.count("Blue light"),
        ),
        Cause(
            "items-lost",
            "`sources` must pass through the parent's state, and all be listed unchanged",
            when=lambda miss: not all(source.strip() in miss.seen for source in sources),
        ),
        Cause(
            "repeats-dropped",
            "a source that comes twice gets two lines, each with its own number",
            when=lambda miss: any(miss.seen.count(each.strip()) < sources.count(each) for each in sources),
        ),
        Cause(
            "wrong-format",
            "the first line is the question exactly as it was asked; do not strip or change it, or the whole answer",
            when=lambda miss: not miss.seen.startswith(question),
        ),
        Cause(
            "wrong-format",
            "after the question come the sources, unchanged and in order, numbered by position "
            "as `1. `, `2. ` and so on, one on each line; or just `No sources.`",
        ),
        tidy=str.rstrip,
    )
    passed = Cause("not-passed:question", "the finder must be given the question as it is, under `question`")
    run.expect_that("the finder's `question`", set(run.searches), {question}, passed)


def _expect_own_finder(assistant: Graph, kind: str, likely: str, ran: str = "") -> None:
    run = _ask(assistant, kind, ["Old ice", "Blue light"], ran=ran).expect_subgraph("research")
    run.require(
        any(step.name == f"{kind}_step" and step.path[0] == "research" for step in run.trace.steps),
        Cause("argument-ignored", likely),
        expected="the finder that was passed to `make_assistant`",
        saw="another graph ran in `research`",
    )


@swap_module.criterion(points=0.5, gate=True)
def runs_the_finder(make_assistant: Maker) -> None:
    """The assistant runs the finder that it was given, in the node `research`."""
    likely = "the node names a fixed finder; define it inside `make_assistant`, and use `finder`"
    _expect_own_finder(_assistant(make_assistant, "plain"), "plain", likely)


@swap_module.criterion(points=0.5)
def keeps_its_own_finder(make_assistant: Maker) -> None:
    """Several assistants each keep their own finder."""
    likely = (
        "the assistants share a global or a cache; define the node inside `make_assistant`, and use `finder`"
    )
    for kind, assistant in {kind: _assistant(make_assistant, kind) for kind in ABOUT}.items():
        _expect_own_finder(assistant, kind, likely, "one of two assistants, after both were built")


@swap_module.criterion(given=FOUND)
def lists_the_sources(make_assistant: Maker, sources: list[str]) -> None:
    """The answer is the question, then the numbered sources."""
    assistant = _assistant(make_assistant, "plain")
    for question in (QUESTION, " is {ice} blue "):
        _expect_answer(assistant, "plain", sources, question)


@swap_module.criterion(points=2)
def ignores_working_keys(make_assistant: Maker) -> None:
    """A finder's other keys change nothing."""
    _expect_answer(_assistant(make_assistant, "messy"), "messy", ["Red light is absorbed", "Bubbles escape"])


@swap_module.criterion(given=list(ABOUT))
def copes_with_none(make_assistant: Maker, kind: str) -> None:
    """With no sources, the answer says so."""
    assistant = _assistant(make_assistant, kind)
    is_rewritten = _ask(assistant, kind, ["Blue light"]).result.get("question") != QUESTION
    if kind == "plain" or not is_rewritten:  # that fault has cost the last criterion
        _expect_answer(assistant, kind, [])
