"""Repair a wrapper whose defaults hide a rename, and make the next rename loud."""

from functools import cache
from typing import Any, TypedDict

from autograder.checks import (
    Cause,
    Exercise,
    Function,
    Graph,
    NotAttempted,
    Run,
    Scene,
    in_a_row,
    lists_of,
    show,
)
from autograder.model import Document, search_library

renamed_field = Exercise(
    "renamed-field",
    takes={"make_answerer": Function},
    hints=[
        "Compare the keys that the wrapper reads with `SourceOutput`. `sources` still exists, but does it come out?",
        "`.get` treats two cases alike: the key is empty, and the key is not there. Only the first is normal.",
        "Read both keys as `result['key']`, not with `.get`. `or 'Nothing found.'` can stay, for an empty value.",
    ],
    why="The ids now come back as `references`, and `.get('sources', [])` turned the missing key into an empty "
    "list. `result['references']` raises a `KeyError` that names the key, in the wrapper that must change. "
    "`summary` had the same problem. An empty value is not a missing key, so `or 'Nothing found.'` stays.",
)
QUESTION = "Why do glaciers look blue?"
IDS = ["ice-7", "ice-2", "Firn-1", "ice-9"]


@cache
def _sourcer(summary: str = "summary", references: str = "references") -> Graph:
    """The lesson's module, with these names for its two outputs."""

    def work(state: Any) -> dict[str, Any]:
        found = search_library(state["query"])
        return {summary: found[0].text if found else "", references: [document.id for document in found]}

    declare: Any = TypedDict
    outputs = {summary: str, references: list[str]}
    state = declare("SourceState", {"query": str, "sources": list[Document], **outputs})
    return in_a_row(state, {"work": work}, takes=["query"], returns=list(outputs))


def _summary(id: str) -> str:
    return f"Dense ice absorbs red light.\nSo says {id}. "


def _ask(make_answerer: Function, ids: list[str], **renamed: str) -> Run:
    """The run of the graph, or the failed attempt to build it."""
    found = [Document(id, "Colour", _summary(id)) for id in ids]
    module = "".join(f"a module that has renamed `{old}` to `{new}`" for old, new in renamed.items())
    about = f"{module or 'the module as it is today'}, which finds {show(ids)}"
    scene = Scene(search=lambda query: found if QUESTION in query else [], about=about)
    built = scene.call(make_answerer, _sourcer(**renamed), may_fail=True, ran="`make_answerer(module)`")
    if built.error:
        return built
    return scene.run(built.attempted("make_answerer").graph(), {"question": QUESTION}, may_fail=True)


@renamed_field.criterion(gate=True)
def cites_again(make_answerer: Function) -> None:
    """With today's module, the answer has its citations."""
    run = _ask(make_answerer, IDS[:1]).finished()
    children = run.trace.boundaries
    if run.result.get("citations") == [] and any(
        c.reads and [*c.reads.missed] == ["sources"] for c in children
    ):
        raise NotAttempted("the module finds sources, and `citations` still comes back empty")
    run.require(
        any("work" in child.entry for child in children),
        Cause(
            "argument-ignored",
            "the wrapper should invoke its argument `module`, not the notebook's `sourcer`",
        ),
        expected="the graph to run the module that `make_answerer` was given",
        saw="that module never ran",
    )
    run.expect(
        "citations", IDS[:1], "the wrapper should pass on the list of ids that `SourceOutput` declares"
    )
    run.expect("answer", _summary(IDS[0]).strip(), "`answer` is the module's `summary`", tidy=str.strip)


@renamed_field.criterion(given=lists_of(IDS))
def passes_on_what_is_found(make_answerer: Function, ids: list[str]) -> None:
    """Whatever is found comes back unchanged, and finding nothing is not an error."""
    likely = "an empty value is treated as a missing key; only a key that is not there breaks the contract"
    run = _ask(make_answerer, ids).finished(Cause("empty-refused", likely, when=not ids))
    run.expect("citations", ids, "pass on the module's list as it is: whole, in its order, with any repeats")
    likely = "`answer` is the module's `summary` as it is, or `'Nothing found.'` if that is empty"
    run.expect("answer", _summary(ids[0]) if ids else "Nothing found.", likely)


def _expect_loud(make_answerer: Function, key: str, new_name: str) -> None:
    for ids, likely in (
        (IDS[:2], f"a `.get`, a fallback, an `except` or a mounted child lets the missing `{key}` pass"),
        ([], f"when nothing is found, the wrapper never reads `{key}`"),
    ):
        run = _ask(make_answerer, ids, **{key: new_name})
        run.expect_error(f"{likely}; read `result['{key}']` on every run", naming=key)


@renamed_field.criterion(given=["works_used", "sources", "citations"])  # a wrapper may guess the new name
def ids_renamed(make_answerer: Function, new_name: str) -> None:
    """If the list of ids is renamed again, an error names the key."""
    _expect_loud(make_answerer, "references", new_name)


@renamed_field.criterion(given=["digest", "answer"])
def summary_renamed(make_answerer: Function, new_name: str) -> None:
    """If the other output is renamed, an error names that key."""
    _expect_loud(make_answerer, "summary", new_name)
