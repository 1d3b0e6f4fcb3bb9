"""Validate a child's input in the wrapper, before LangGraph can drop anything."""

from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from autograder.checks import Exercise, NotAttempted, NotYet, Run, Scene, brief
from autograder.checks.failures import diagnose
from autograder.model import Document

typed_state = Exercise(
    "typed-state",
    takes={"run_search": Callable},
    hints=[
        "Who sees a misspelt option first: your model, or something that drops it?",
        "Write a model with `extra='forbid'`, a `Field` for each limit, and the two defaults. Give it the whole of "
        "`options`, not keys that you pick out.",
        "Write two models: one for the options, and one with the fields `query` and `options`. Build the second, "
        "then invoke `searcher` with `{'query': order.query, **order.options.model_dump()}`.",
    ],
    why="The wrapper is the last place where the reader's options exist as typed, so that is where the model is "
    "built. It gets the whole dict, which lets `extra='forbid'` see a misspelt key. The options have a model of "
    "their own, so none can pose as the question. The child is then given the model's values, "
    "with defaults filled in and conversions made, and not the raw ones.",
)
QUESTION = "Why do glaciers look blue?"
FOUND = [Document(f"ice-{n}", f"Title {n}", f"Fact {n}.") for n in range(1, 7)]
Wrapper = Callable[..., Any]


def _search(run_search: Wrapper, options: dict[str, Any], question: str = QUESTION) -> Run:
    state = {"question": question, "options": dict(options)}
    scene = Scene(search=lambda query: FOUND if query == question else [])
    return scene.call(run_search, state, may_fail=True, ran=f"`run_search({state})`")


@typed_state.criterion(gate=True)
def serves_good_requests(run_search: Wrapper) -> None:
    """A good request reaches `searcher`, with defaults for what is left out."""
    _require_results(_search(run_search, {"limit": 1, "titles_only": True}), ["Title 1"])
    _require_results(_search(run_search, {"limit": 5}, "?"), [document.text for document in FOUND[:5]])
    _require_results(_search(run_search, {}), [document.text for document in FOUND[:3]])


@typed_state.criterion()
def refuses_bad_values(run_search: Wrapper) -> None:
    """A bad value is refused before any search."""
    for options, question, likely in (
        ({"limit": 0}, QUESTION, "`limit` needs a lower bound of 1, as in `Field(ge=1)`"),
        ({"limit": 6}, QUESTION, "`limit` needs an upper bound of 5, as in `Field(le=5)`"),
        ({"limit": 2.5}, QUESTION, "`limit` should be declared as an `int`"),
        ({"titles_only": "perhaps"}, QUESTION, "`titles_only` should be declared as a `bool`"),
        ({}, "", "the question goes through the model too, with `Field(min_length=1)`"),
    ):
        _require_refusal(_search(run_search, options, question), "bad-value-accepted", likely)


@typed_state.criterion()
def refuses_unknown_keys(run_search: Wrapper) -> None:
    """An unknown option is refused, not dropped."""
    run = _search(run_search, {"limit": 2, "title_only": True})
    if any("title_only" in trace.root.dropped_in for trace in run.traces):
        code = "dropped-before-validation"
        likely = (
            "LangGraph dropped `title_only` from the graph's input. Build the model yourself, before `invoke`"
        )
    else:
        code = "unknown-key-ignored"
        likely = "the model needs `extra='forbid'`, and the whole of `options`: it cannot refuse what it never sees"
    _require_refusal(run, code, likely)
    for key in ("query", "question"):
        run = _search(run_search, {key: "something else"})
        if not isinstance(run.error, ValidationError):
            raise NotYet(
                "option-meets-question",
                run=run,
                expected=f"a `ValidationError`, since `{key}` is no option",
                saw=f"it raised `{brief(run.error, 120)}`" if run.error else "the request was served",
                likely="the question and the options are merged before they are validated, so one can replace "
                "the other; give the options a model of their own",
            )


@typed_state.criterion()
def sends_validated_values(run_search: Wrapper) -> None:
    """`searcher` gets the validated values, not the raw ones."""
    run = _search(run_search, {"limit": "2", "titles_only": "no"})
    if isinstance(run.error, ValidationError) and not run.searches:
        return  # a strict model converts nothing
    expected = [document.text for document in FOUND[:2]]
    served = isinstance(run.output, dict) and run.output.get("results") == expected
    sent = run.traces[-1].root.state if run.traces and not served else {}
    if raw := [key for key in ("limit", "titles_only") if isinstance(sent.get(key), str)]:
        raise NotYet(
            "raw-values-sent",
            run=run,
            expected="`searcher` to get `2` and `False`, or a `ValidationError`",
            saw=f"its `{raw[0]}` was the text `{sent[raw[0]]!r}`",
            likely="validation leaves the original dict as it was; send the model's `model_dump()`",
        )
    _require_results(run, expected)


def _require_results(run: Run, expected: list[str]) -> None:
    if isinstance(run.error, ValidationError):
        problem = run.error.errors()[0]
        raise NotYet(
            "good-request-refused",
            run=run,
            expected="this request to be served",
            saw=f"a `ValidationError` on `{'.'.join(map(str, problem['loc']))}`: {problem['msg']}",
            likely="the model lacks a default, has a limit too tight (1 and 5 are allowed), or is given other names",
        )
    if run.error:
        raise diagnose(run, run.error)
    if run.output is None and not run.traces:
        raise NotAttempted("`run_search` returns `None`")
    sent = run.trace.root.went_in
    if (results := run.value("results", list)) != expected:
        raise NotYet(
            "wrong-results",
            run=run,
            expected=f"`results` to be `{expected}`",
            saw=f"`{brief(results, 120)}`, after `searcher` got `{brief(sent, 160)}`",
            likely="the question or an option is not passed on, or a default is not the one in the table",
        )


def _require_refusal(run: Run, code: str, likely: str) -> None:
    refused = isinstance(run.error, ValidationError)
    if refused and not run.searches:
        return
    saw = f"it raised `{brief(run.error, 120)}`" if run.error else f"it returned `{brief(run.output)}`"
    if refused:
        code, saw, likely = (
            "validated-late",
            "it came after the search",
            "validate first, then invoke `searcher`",
        )
    elif run.error and not run.traces:
        code, likely = "other-error", "callers catch `ValidationError`: let a Pydantic model do the refusing"
    raise NotYet(code, run=run, expected="a `ValidationError` before any search", saw=saw, likely=likely)
