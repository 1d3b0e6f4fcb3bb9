"""A parent that takes any module with one interface."""

from collections.abc import Callable
from typing import Any, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.pregel import Pregel

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, brief
from autograder.checks.failures import diagnose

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
    "nodes close over `finder`, so each assistant keeps its own.",
)
QUESTION = "Why do glaciers look blue?"
FOUND = {
    "plain": ["Old ice", "Blue light", "Dense snow"],
    "messy": ["Red light is absorbed", "Bubbles escape"],
    "empty": [],
}
ABOUT = {
    "plain": "a finder that returns only `sources`",
    "messy": "a finder that uses `question`, `hits` and `answer` as working keys",
    "empty": "a finder that finds nothing",
}
Assistants = dict[str, Graph]  # by the kind of finder


class Sources(TypedDict):
    sources: list[str]


class FinderState(Sources):
    question: str
    hits: list[str]
    answer: str


def _finder(kind: str) -> Graph:
    def consult(state: FinderState) -> dict[str, Any]:
        sources = list(FOUND[kind]) if state.get("question") == QUESTION else []
        return {"question": "glaciers blue", "hits": ["unchecked"], "answer": "first try", "sources": sources}

    builder = StateGraph(FinderState, output_schema=None if kind == "messy" else Sources)
    return builder.add_node(f"{kind}_step", consult).add_edge(START, f"{kind}_step").compile()


@swap_module.scenario
def assistants(make_assistant: Callable[[Graph], Any]) -> Assistants:
    """All are built before any runs, so that one which forgets its own finder shows."""
    built = {}
    for kind, about in ABOUT.items():
        finder = _finder(kind)
        made = Scene(about=about).call(make_assistant, finder, may_fail=True, ran="`make_assistant(finder)`")
        if isinstance(made.error, KeyError):
            raise _internals(made, f"it looked for `{made.error}`, which this finder does not have")
        if made.error:
            raise diagnose(made, made.error)
        if made.output is None or made.output is ...:
            raise NotAttempted("`make_assistant` returns nothing yet")
        if not isinstance(made.output, Pregel):
            raise NotYet(
                "not-compiled",
                run=made,
                expected="a compiled graph",
                saw=f"it returned a `{type(made.output).__name__}`",
                likely="end with `return builder.compile()`",
            )
        built[kind] = made.output
    return built


def _internals(run: Run, saw: str) -> NotYet:
    return NotYet(
        "uses-internals",
        run=run,
        expected="the assistant to rely only on `question` going in and `sources` coming out",
        saw=saw,
        likely="that name belongs to one finder's insides; run the finder whole, and read only `sources`",
    )


def _ask(assistants: Assistants, kind: str) -> Run:
    run = Scene(about=ABOUT[kind]).run(assistants[kind], {"question": QUESTION}, may_fail=True)
    if not run.error:
        return run
    if isinstance(run.error, KeyError) and run.error.args in (("hits",), ("find_hits",), ("find_titles",)):
        raise _internals(run, f"it read `{run.error.args[0]}`, which this finder does not offer")
    raise diagnose(run, run.error)


def _require_answer(run: Run, kind: str) -> None:
    lines = [f"{number}. {source}" for number, source in enumerate(FOUND[kind], 1)]
    expected = "\n".join([QUESTION, *(lines or ["No sources."])])
    if (question := run.value("question", str)) != QUESTION or "glaciers blue" in run.value("answer", str):
        raise NotYet(
            "question-overwritten",
            run=run,
            expected=f"the question as it was asked, `{QUESTION!r}`",
            saw=f"`question` is `{brief(question)}`, and `answer` is `{brief(run.output.get('answer'))}`",
            likely="the finder's own `question` came back into the parent; wrap it, and take only `sources`",
        )
    if (answer := run.value("answer", str)).strip() == expected:
        return
    child = run.child("research")
    if child.reads and "hits" in (*child.reads.found, *child.reads.missed) and not child.reads.everything:
        raise _internals(run, f"it read `hits`, and answered `{brief(answer, 120)}`")
    if child.went_in.get("question") != QUESTION:
        code, likely = (
            "question-not-passed",
            "the finder must be given the question as it is, under `question`",
        )
    elif not all(source in answer for source in FOUND[kind]):
        code, likely = "sources-lost", "`sources` must pass through the parent's state, and all be listed"
    else:
        code = "wrong-format"
        likely = "after the question come `1. `, `2. ` and so on, one on each line; or just `No sources.`"
    raise NotYet(code, run=run, expected=f"`{expected!r}`", saw=f"`{brief(answer, 160)}`", likely=likely)


@swap_module.scenario
def plainly(assistants: Assistants) -> Run:
    return _ask(assistants, "plain")


@swap_module.criterion(gate=True)
def runs_its_own_finder(plainly: Run) -> None:
    """Each assistant runs the finder that it was given, in the node `research`."""
    plainly.child("research")
    if not any(step.name == "plain_step" and step.path[0] == "research" for step in plainly.trace.steps):
        raise NotYet(
            "wrong-finder",
            run=plainly,
            expected="the finder that was passed to `make_assistant`",
            saw="another graph ran in `research`",
            likely="the node names a fixed or a global finder; define it inside `make_assistant`, on the parameter",
        )


@swap_module.criterion()
def lists_the_sources(plainly: Run) -> None:
    """The answer is the question, then the numbered sources."""
    _require_answer(plainly, "plain")


@swap_module.criterion(points=2)
def ignores_working_keys(assistants: Assistants) -> None:
    """A finder's other keys change nothing."""
    _require_answer(_ask(assistants, "messy"), "messy")


@swap_module.criterion()
def copes_with_none(assistants: Assistants) -> None:
    """With no sources, the answer says so."""
    _require_answer(_ask(assistants, "empty"), "empty")
