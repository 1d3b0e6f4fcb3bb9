"""A parent that takes any module with one interface."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypedDict

from langgraph.graph import START, StateGraph

from autograder.checks import Cause, Exercise, Graph, Miss, Run, Scene, documents, lists_of, show
from autograder.model import search_library

swap_module = Exercise(
    "swap-module",
    takes={"make_assistant": Callable},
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
    "spare": "a finder that is not run",
}
Assistants = dict[str, Graph]  # by the kind of finder
INTERNALS = Cause(
    "uses-internals",
    "that name belongs to one finder's internals; run the finder whole, and read only `sources`",
    when=lambda miss: (
        isinstance(miss.seen, KeyError) and miss.seen.args[0] in ("hits", "find_hits", "find_titles")
    ),
)


class Sources(TypedDict):
    sources: list[str]


class FinderState(Sources):
    question: str
    hits: list[str]
    answer: str


@cache
def _finder(kind: str) -> Graph:
    def consult(state: FinderState) -> dict[str, Any]:
        sources = [document.text for document in search_library(state.get("question", ""))]
        return {"question": "glaciers blue", "hits": ["unchecked"], "answer": "first try", "sources": sources}

    builder = StateGraph(FinderState, output_schema=None if kind == "messy" else Sources)
    return builder.add_node(f"{kind}_step", consult).add_edge(START, f"{kind}_step").compile()


@swap_module.scenario
def assistants(make_assistant: Callable[[Graph], Any]) -> Assistants:
    """All are built before any runs, so that one which keeps the first finder or the last shows."""
    made = {
        kind: Scene(about=about).call(make_assistant, _finder(kind), may_fail=True)
        for kind, about in ABOUT.items()
    }
    return {kind: run.finished(INTERNALS).attempted("make_assistant").graph() for kind, run in made.items()}


def _ask(assistants: Assistants, kind: str, sources: list[str], question: str = QUESTION) -> Run:
    scene = Scene(search=documents(*sources), about=f"{ABOUT[kind]}, and finds {show(sources)}")
    return scene.run(assistants[kind], {"question": question}, may_fail=True).finished(INTERNALS)


def _read_hits(miss: Miss) -> bool:
    reads = miss.run.child("research").reads
    return "unchecked" in miss.seen or bool(
        reads and "hits" in (*reads.found, *reads.missed) and not reads.everything
    )


def _expect_answer(assistants: Assistants, kind: str, sources: list[str], question: str = QUESTION) -> None:
    run = _ask(assistants, kind, sources, question)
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
            "the finder's `answer` is an internal key",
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
            "after the question as it was asked come the sources, unchanged and in order, numbered by position "
            "as `1. `, `2. ` and so on, one on each line; or just `No sources.`",
        ),
        tidy=str.rstrip,
    )
    passed = Cause("not-passed:question", "the finder must be given the question as it is, under `question`")
    run.expect_that("the finder's `question`", set(run.searches), {question}, passed)


@swap_module.criterion(gate=True)
def runs_its_own_finder(assistants: Assistants) -> None:
    """Each assistant runs the finder that it was given, in the node `research`."""
    run = _ask(assistants, "plain", ["Old ice", "Blue light"])
    run.child("research")
    run.require(
        any(step.name == "plain_step" and step.path[0] == "research" for step in run.trace.steps),
        Cause(
            "argument-ignored", "the node names a fixed or a global finder; define it inside `make_assistant`"
        ),
        expected="the finder that was passed to `make_assistant`",
        saw="another graph ran in `research`",
    )


@swap_module.criterion(given=FOUND)
def lists_the_sources(assistants: Assistants, sources: list[str]) -> None:
    """The answer is the question, then the numbered sources."""
    _expect_answer(assistants, "plain", sources)


@swap_module.criterion(points=2)
def ignores_working_keys(assistants: Assistants) -> None:
    """A finder's other keys change nothing."""
    _expect_answer(assistants, "messy", ["Red light is absorbed", "Bubbles escape"], " is ice blue ")


@swap_module.criterion(given=["plain", "messy"])
def copes_with_none(assistants: Assistants, kind: str) -> None:
    """With no sources, the answer says so."""
    if (
        kind == "plain" or _ask(assistants, kind, []).result.get("question") == QUESTION
    ):  # else: the last criterion
        _expect_answer(assistants, kind, [])
