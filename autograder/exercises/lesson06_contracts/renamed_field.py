"""Repair a wrapper whose defaults hide a rename, and make the next rename loud."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypedDict

from langgraph.pregel import Pregel

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, brief
from autograder.checks.failures import diagnose
from autograder.exercises.lesson06_contracts.modules import one_step
from autograder.graphs.trace import GraphRun
from autograder.model import Document, search_library

renamed_field = Exercise(
    "renamed-field",
    takes={"make_answerer": Callable},
    hints=[
        "Compare the keys that the wrapper reads with `SourceOutput`. `sources` still exists, but does it come out?",
        "`.get` treats two cases alike: the key is empty, and the key is not there. Only the first is normal.",
        "Read both keys with brackets. `or 'Nothing found.'` can stay, since it deals with an empty value.",
    ],
    why="The ids now come back as `references`, and `.get('sources', [])` turned the missing key into a believable "
    "result. Brackets raise a `KeyError` that names the key, in the wrapper that needs changing. `summary` had the "
    "same trap waiting. An empty value is a different matter from a missing key, so its fallback stays.",
)
QUESTION = "Why do glaciers look blue?"
FOUND = [
    Document("ice-7", "Colour", "Dense ice absorbs red light."),
    Document("ice-2", "Firn", "Firn is old snow."),
]


class Query(TypedDict):
    query: str


@cache
def _sourcer(summary: str = "summary", references: str = "references") -> Graph:
    """The lesson's module, with these names for its two outputs."""

    def work(state: Any) -> dict[str, Any]:
        found = search_library(state["query"])
        return {summary: found[0].text if found else "", references: [document.id for document in found]}

    declare: Any = TypedDict
    outputs = {summary: str, references: list[str]}
    state = declare("SourceState", {"query": str, "sources": list[Document], **outputs})
    return one_step(work, state, Query, declare("SourceOutput", outputs))


def _ask(make_answerer: Callable[..., Any], module: Graph, about: str, found: list[Document] = FOUND) -> Run:
    """The run of the graph, or the failed attempt to build it."""
    scene = Scene(search=lambda query: found if QUESTION in query else [], about=about)
    built = scene.call(make_answerer, module, may_fail=True, ran="`make_answerer(module)`")
    if built.error:
        return built
    if built.output is None:
        raise NotAttempted("`make_answerer` returns `None`")
    if not isinstance(built.output, Pregel):
        raise NotYet(
            "wrong-type",
            run=built,
            expected="a compiled graph",
            saw=f"a `{type(built.output).__name__}`",
            likely="`make_answerer` should end by returning `builder.compile()`",
        )
    return scene.run(built.output, {"question": QUESTION}, may_fail=True)


@renamed_field.scenario
def today(make_answerer: Callable[..., Any]) -> Run:
    return _ask(make_answerer, _sourcer(), "today's module")


@renamed_field.criterion(gate=True)
def cites_again(today: Run) -> None:
    """With today's module, the answer has its citations."""
    if today.error:
        raise diagnose(today, today.error)
    children = today.trace.boundaries
    if today.output and today.output.get("citations") == [] and any(map(_missed_sources, children)):
        raise NotAttempted("the module finds sources, and `citations` still comes back empty")
    if not any("work" in child.entry for child in children):
        raise NotYet(
            "module-unused",
            run=today,
            expected="the graph to run the module that `make_answerer` was given",
            saw="that module never ran",
            likely="the wrapper should invoke its argument `module`, not the notebook's `sourcer`",
        )
    _require_result(today, FOUND[0].text, ["ice-7", "ice-2"])


def _missed_sources(child: GraphRun) -> bool:
    return bool(child.reads and list(child.reads.missed) == ["sources"])


@renamed_field.criterion()
def allows_nothing_found(make_answerer: Callable[..., Any]) -> None:
    """Finding nothing is no error."""
    run = _ask(make_answerer, _sourcer(), "a library that finds nothing", found=[])
    if run.error:
        raise NotYet(
            "empty-refused",
            run=run,
            expected="the answer `'Nothing found.'`, with no citations",
            saw=f"it raised `{brief(run.error, 120)}`",
            likely="an empty value is taken for a missing key; only a key that is not there breaks the contract",
        )
    _require_result(run, "Nothing found.", [])


@renamed_field.criterion()
def ids_renamed(make_answerer: Callable[..., Any]) -> None:
    """If the list of ids is renamed again, an error names the key."""
    _require_loud(make_answerer, "references", _sourcer(references="works_used"))


@renamed_field.criterion()
def summary_renamed(make_answerer: Callable[..., Any]) -> None:
    """If the other output is renamed, an error names that key."""
    _require_loud(make_answerer, "summary", _sourcer(summary="digest"))


def _require_result(run: Run, answer: str, citations: list[str]) -> None:
    for key, expected, likely in (
        ("citations", citations, "the wrapper should pass on the list of ids that `SourceOutput` declares"),
        (
            "answer",
            answer,
            "`answer` is the module's `summary` for the question, or `'Nothing found.'` if that is empty",
        ),
    ):
        if (value := run.value(key, object)) != expected:
            raise NotYet(
                f"wrong-{key}",
                run=run,
                expected=f"`{key}` to be `{expected!r}`",
                saw=f"`{brief(value)}`",
                likely=likely,
            )


def _require_loud(make_answerer: Callable[..., Any], key: str, module: Graph) -> None:
    run = _ask(make_answerer, module, f"a module that has renamed `{key}`")
    if run.error is None:
        raise NotYet(
            "silent-default",
            run=run,
            expected=f"an error that names `{key}`",
            saw=f"no error, and the result `{brief(run.output, 160)}`",
            likely=f"a `.get`, an `except` or a mounted child lets the missing `{key}` pass; read it with brackets",
        )
    if key not in str(run.error):
        raise NotYet(
            "vague-error",
            run=run,
            expected=f"an error that names `{key}`",
            saw=f"`{brief(run.error, 120)}`",
            likely="whoever meets this error needs to know which key went missing; a `KeyError` would say",
        )
