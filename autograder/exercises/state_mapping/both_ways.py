"""Two plain functions that translate between unrelated states."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, NamedTuple

from autograder.checks import Exercise, NotAttempted, NotYet, Run, Scene, brief, names

both_ways = Exercise(
    "both-ways",
    takes={"to_finder": Callable, "from_finder": Callable},
    hints=[
        "Neither function runs a graph. Each takes a dict and returns a new one, written out key by key.",
        "`result['found']` looks like `[{'id': 'bees-1', 'text': '...'}]`, and may be empty.",
        "`' '.join(...)` of no texts is `''`, which is false, so `or 'Nothing found.'` covers that case.",
    ],
    why="Each function builds a new dict and names every key in it, so nothing crosses by accident: the two "
    "meanings of `status` never meet. All that the desk knows about the finder is now in two functions that you "
    "can test with plain dicts.",
)

QUESTIONS = ["What is a glacier?", "Why is it blue?", "Does it move?"]
FOUND = [{"id": "ice-7", "text": "Ice flows."}, {"id": "ice-2", "text": "Firn is old snow."}]
CAUSES = {
    "query": "`questions` is oldest first, and the query is only its last item",
    "limit": "the limit is 1 when `hurried` is true, and 3 when it is false",
    "answer": "join each item's `text` with one space, and use `'Nothing found.'` only when `found` is empty",
    "citations": "`citations` is a list with each item's `id`, in the order found, and empty if there are none",
}


class Translation(NamedTuple):
    run: Run
    expected: dict[str, Any]


@both_ways.scenario
def inward(to_finder: Callable[..., Any]) -> list[Translation]:
    hurried = {"questions": QUESTIONS, "hurried": True, "status": "open"}
    patient = {"questions": QUESTIONS[:1], "hurried": False, "status": "open"}
    return [
        _translate(to_finder, hurried, {"query": QUESTIONS[-1], "limit": 1}),
        _translate(to_finder, patient, {"query": QUESTIONS[0], "limit": 3}),
    ]


@both_ways.scenario
def outward(from_finder: Callable[..., Any]) -> list[Translation]:
    result = {"query": QUESTIONS[-1], "limit": 3, "status": "finished"}
    some = {"answer": "Ice flows. Firn is old snow.", "citations": ["ice-7", "ice-2"]}
    return [
        _translate(from_finder, {"found": FOUND, **result}, some),
        _translate(from_finder, {"found": [], **result}, {"answer": "Nothing found.", "citations": []}),
    ]


@both_ways.criterion()
def builds_the_input(inward: list[Translation]) -> None:
    """`to_finder` gives the right `query` and `limit`."""
    _require_values(inward)


@both_ways.criterion()
def keeps_the_desk_out(inward: list[Translation]) -> None:
    """No key of the desk goes in."""
    _require_nothing_else(inward, "parent-keys-leak", "the ticket's `status` would pass for the search's")


@both_ways.criterion()
def builds_the_update(outward: list[Translation]) -> None:
    """`from_finder` gives the right `answer` and `citations`, also when nothing was found."""
    _require_values(outward)


@both_ways.criterion()
def keeps_the_finder_in(outward: list[Translation]) -> None:
    """No key of the finder comes out."""
    _require_nothing_else(outward, "child-keys-leak", "the search's `status` would overwrite the ticket's")


def _translate(function: Callable[..., Any], given: dict[str, Any], expected: dict[str, Any]) -> Translation:
    argument = deepcopy(given)
    run = Scene().call(function, argument)
    if argument != given:
        raise NotYet(
            "argument-changed",
            run=run,
            expected="the argument to stay as it was",
            saw=f"it became `{brief(argument, 160)}`",
            likely="`pop` or an assignment edits a state that others still use; read it and build a new dict",
        )
    if run.output is None:
        raise NotAttempted(f"`{getattr(function, '__name__', 'your function')}` returns `None`")
    if not isinstance(run.output, dict) or not run.output:
        raise NotYet(
            "not-a-dict",
            run=run,
            expected=f"a dict with {names(expected)}",
            saw=f"`{brief(run.output)}`",
            likely="a graph's input and a node's update are both dicts from key names to values",
        )
    return Translation(run, expected)


def _require_values(translations: list[Translation]) -> None:
    for run, expected in translations:
        for key, wanted in expected.items():
            if (value := run.value(key, object)) != wanted:
                raise NotYet(
                    f"wrong-{key}",
                    run=run,
                    expected=f"`{key}` to be `{wanted!r}`",
                    saw=f"`{brief(value)}`",
                    likely=CAUSES[key],
                )


def _require_nothing_else(translations: list[Translation], code: str, harm: str) -> None:
    for run, expected in translations:
        if extra := [key for key in run.output if key not in expected]:
            raise NotYet(
                code,
                run=run,
                expected=f"only {names(expected)}",
                saw=f"also {names(extra)}",
                likely=f"the argument's keys are passed on, and {harm}"
                if "status" in extra
                else "a key is misspelt, or passed on although the other side has no use for it",
            )
