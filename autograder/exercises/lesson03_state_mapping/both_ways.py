"""Two plain functions that translate between unrelated states."""

from copy import deepcopy
from typing import Any

from autograder.checks import (
    LIST_SLIPS,
    MERGED,
    REORDERED,
    Cause,
    Exercise,
    Function,
    Miss,
    Run,
    Scene,
    every_mix_of,
    lists_of,
    names,
)

both_ways = Exercise(
    "both-ways",
    takes={"to_finder": Function, "from_finder": Function},
    hints=[
        "Neither function runs a graph. Each takes a dict and returns a new one, written out key by key.",
        "`result['found']` looks like `[{'id': 'bees-1', 'text': '...'}]`, and may be empty.",
        "`' '.join(...)` of an empty list is `''`, which is false, so `or 'Nothing found.'` handles that case.",
    ],
    why="Each function builds a new dict and names every key in it, so nothing crosses by accident: the two "
    "meanings of `status` stay separate. All that the desk knows about the finder is now in two functions that you "
    "can test with plain dicts.",
)
State = dict[str, Any]
QUESTIONS = ["Why is it blue?", "What is a glacier? ", "does it MOVE"]
LONG = "Snow falls.\n" * 100
FOUND = [
    {"id": "ice-7", "text": "Ice flows."},
    {"id": "ice-2", "text": "Firn  is old snow "},
    {"id": "Ice-10", "text": "a berg floats"},
]
DESKS: list[State] = every_mix_of(
    dict, questions=lists_of(QUESTIONS, least=1), hurried=[True, False], status=["open"]
)
DESKS.insert(
    -1,
    {"questions": QUESTIONS * 2, "hurried": False, "status": "closed", "answer": "No.", "citations": ["x"]},
)
DESKS += every_mix_of(dict, questions=[[*QUESTIONS, ""], [*QUESTIONS, LONG]], hurried=[True], status=["open"])
MANY = [{"id": f"ice-{n}", "text": text} for n, text in enumerate(["Ice.", "", LONG, "Ice."] * 3)]
RESULTS: list[State] = every_mix_of(
    dict, query=["ice"], limit=[12], found=[*lists_of(FOUND, most=6), MANY], status=["finished"]
)


def _translated(function: Function, state: State, ordinary: State, *keys: str) -> Run:
    run = Scene().call(function, deepcopy(state))
    edited = "`pop` or an assignment edits a state that others still use; read it and build a new dict"
    run.expect_that("the argument afterwards", run.arguments[0], state, Cause("argument-changed", edited))
    if run.output is None:
        Scene().call(function, deepcopy(ordinary)).attempted(getattr(function, "__name__", "your function"))
    return run.expect_shape(
        f"a dict with {names(keys)}",
        run.result,
        "a graph's input and a node's update are both dicts, and the function must return one in every case",
    )


def _leak(harm: str) -> tuple[Cause, str]:
    return (
        Cause(
            "keys-leak",
            f"the argument's keys are passed on, and {harm}",
            when=lambda miss: "status" in miss.seen,
        ),
        "a key is misspelt, or passed on although the other side has no use for it",
    )


@both_ways.scenario
def inward(to_finder: Function, desk: State) -> Run:
    return _translated(to_finder, desk, DESKS[-1], "query", "limit")


@both_ways.scenario
def outward(from_finder: Function, result: State) -> Run:
    return _translated(from_finder, result, RESULTS[-1], "answer", "citations")


@both_ways.criterion(given=DESKS)
def builds_the_input(inward: Run, desk: State) -> None:
    """`to_finder` gives the right `query` and `limit`."""
    inward.expect(
        "query", desk["questions"][-1], "`questions` is oldest first, and the query is its last item as it is"
    )
    inward.expect(
        "limit", 1 if desk["hurried"] else 3, "the limit is 1 when `hurried` is true, and 3 when it is false"
    )


@both_ways.criterion(given=DESKS)
def keeps_the_desk_out(inward: Run) -> None:
    """No key of the desk goes in."""
    inward.expect_only(["query", "limit"], *_leak("the desk's `status` would be used as the finder's"))


@both_ways.criterion(given=RESULTS)
def builds_the_update(outward: Run, result: State) -> None:
    """`from_finder` gives the right `answer` and `citations`, also when nothing was found."""
    texts, ids = ([item[key] for item in result["found"]] for key in ("text", "id"))
    likely = "join each item's `text` with one space, and use `'Nothing found.'` only when `found` is empty"
    slips = (
        MERGED.because("equal texts are merged, as in a set or a dict, but `answer` needs each of them"),
        REORDERED.because("the texts are sorted, reversed or put in a set before they are joined"),
    )
    seen, wanted = outward.value("answer", str), " ".join(texts) if texts else "Nothing found."
    words = Miss(outward, seen.split(), wanted.split())
    causes = [slip.only_if(slip.fits(words) and words.seen != words.wanted) for slip in slips]
    outward.expect("answer", wanted, *causes, likely)
    likely = "`citations` is a list with each item's `id`, in the order found, and empty if there are none"
    outward.expect("citations", ids, *LIST_SLIPS, likely)


@both_ways.criterion(given=RESULTS)
def keeps_the_finder_in(outward: Run) -> None:
    """No key of the finder comes out."""
    outward.expect_only(["answer", "citations"], *_leak("the finder's `status` would replace the desk's"))
