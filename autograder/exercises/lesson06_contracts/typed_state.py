"""Validate a child's input in the wrapper, before LangGraph can drop anything."""

from typing import Any, NamedTuple

from pydantic import ValidationError

from autograder.checks import Cause, Exercise, Function, Run, Scene, documents, show

typed_state = Exercise(
    "typed-state",
    takes={"run_search": Function},
    hints=[
        "Who sees a misspelled option first: your model, or something that drops it?",
        "Write a model with `extra='forbid'`, a `Field` for each limit, and the two defaults. Give it the whole of "
        "`options`, not only the keys that you know.",
        "Write two models: one for the options, and one with the fields `query` and `options`. Build the second, "
        "then invoke `searcher` with `{'query': order.query, **order.options.model_dump()}`.",
    ],
    why="The wrapper is the last place where the user's options exist as typed, so that is where the model is "
    "built. It gets the whole dict, which lets `extra='forbid'` see a misspelled key. The options have a model of "
    "their own, so none can replace the question. The child is then given the model's values, "
    "with defaults filled in and conversions made, and not the raw ones.",
)
QUESTION = "Why do glaciers look blue?"
FOUND = documents(*(f"Fact {n}." for n in range(1, 7)))


class Order(NamedTuple):
    options: dict[str, Any]
    question: Any = QUESTION
    likely: str = ""  # if a bad one is served


BAD_VALUES = [
    *(
        Order(
            {"limit": n},
            likely="`limit` needs a lower bound, as in `Field(ge=1)`, and 0 must not become the default",
        )
        for n in (0, -1, "0")
    ),
    *(Order({"limit": n}, likely="`limit` needs an upper bound, as in `Field(le=5)`") for n in (6, "6")),
    *(
        Order({"limit": n}, likely="declare `limit` as an `int`, and give it the value as typed")
        for n in (2.5, "few")
    ),
    *(
        Order(
            {"titles_only": flag}, likely="declare `titles_only` as a `bool`, and give it the value as typed"
        )
        for flag in ("perhaps", 2)
    ),
    *(
        Order(
            {key: empty},
            likely=f"`{empty!r}` is a bad value, but the type allows it, or it is removed before validation",
        )
        for key in ("limit", "titles_only")
        for empty in (None, "")
    ),
    *(
        Order({}, text, "the question goes through the model as it is, as a `str` with `min_length=1`")
        for text in ("", None, 42)
    ),
]
UNKNOWN: list[dict[str, Any]] = [
    {"limit": 2, "title_only": True},
    *({key: "something else"} for key in ("query", "question", "results", "options")),
    {"query": QUESTION},
    {"Limit": 2},
    {"verbose": None},
]
CONVERTED = {"2": 2, "no": False, "yes": True}
GOOD = [
    *(Order({"limit": limit}) for limit in (1, 4, 5, "2")),
    *(Order({"titles_only": flag}) for flag in (True, False, "no", "yes")),
    *(Order({}, question) for question in ("?", "0", " ".join([QUESTION] * 40))),
]


def _search(run_search: Function, order: Order) -> Run:
    scene = Scene(search=lambda query: FOUND if query == order.question else [])
    return scene.call(run_search, {"question": order.question, "options": dict(order.options)}, may_fail=True)


def _expect_served(run: Run, order: Order) -> None:
    options = {key: CONVERTED.get(value, value) for key, value in order.options.items()}
    raw = Cause(
        "raw-values-sent",
        "validation leaves the original dict as it was; send the model's `model_dump()`",
        when=lambda _: any(isinstance(run.trace.root.state.get(key), str) for key in options),
    )
    likely = "the model lacks a default, has too strict a limit (1, 5 and `'?'` are allowed), or is given other names"
    run.finished(Cause("good-input-refused", likely, when=ValidationError), raw).attempted("run_search")
    run.expect(
        "results",
        [
            each.title if options.get("titles_only") else each.text
            for each in FOUND[: options.get("limit", 3)]
        ],
        raw,
        "the question or an option is not passed on as it is, or a default is not the one in the table",
    )


def _expect_refused(run: Run, *why: Cause) -> None:
    refused = isinstance(run.error, ValidationError)
    run.require(
        refused and not run.searches,
        Cause(
            "refused-late",
            "validate first, then invoke `searcher`",
            when=refused,
            saw="it came after the search",
        ),
        Cause(
            "other-error",
            "callers catch `ValidationError`: let a Pydantic model raise the error",
            when=lambda _: run.error and not run.traces,
        ),
        *why,
        expected="a `ValidationError` before any search",
        saw=f"it raised {show(run.error)}" if run.error else f"it returned {show(run.output)}",
    )


@typed_state.criterion(gate=True)
def serves_a_good_request(run_search: Function) -> None:
    """A good request reaches `searcher`."""
    order = Order({"limit": 2, "titles_only": True})
    _expect_served(run := _search(run_search, order), order)
    run.expect_that("the `limit` that `searcher` gets", run.trace.root.state.get("limit", 2), 2)


@typed_state.criterion(given=BAD_VALUES)
def refuses_bad_values(run_search: Function, order: Order) -> None:
    """A bad value is refused before any search."""
    _expect_refused(_search(run_search, order), Cause("bad-value-accepted", order.likely))


@typed_state.criterion(given=UNKNOWN)
def refuses_unknown_keys(run_search: Function, options: dict[str, Any]) -> None:
    """An unknown option is refused, not dropped."""
    run = _search(run_search, Order(options))
    merged = Cause(
        "option-meets-question",
        "the question and the options are merged before they are validated, so one can replace the other; "
        "give the options a model of their own",
        when=lambda _: (
            {"query", "question"} & set(options)
            and isinstance(_search(run_search, Order(UNKNOWN[0])).error, ValidationError)
        ),
    )
    if isinstance(run.error, TypeError):  # a keyword that is given twice
        run.finished(
            merged, Cause("other-error", "callers catch `ValidationError`: let a model raise the error")
        )
    dropped = Cause(
        "dropped-before-validation",
        "LangGraph dropped the key from the graph's input. Build the model yourself, before `invoke`",
        when=lambda _: any(set(options) & set(trace.root.dropped_in) for trace in run.traces),
    )
    likely = (
        "the model needs `extra='forbid'`, and the whole of `options`: it cannot refuse what it never sees"
    )
    _expect_refused(run, merged, dropped, Cause("unknown-key-ignored", likely))


@typed_state.criterion(given=GOOD)
def sends_validated_values(run_search: Function, order: Order) -> None:
    """`searcher` gets every good request: with the defaults, and with validated values, not raw ones."""
    run = _search(run_search, order)
    is_strict = isinstance(run.error, ValidationError) and CONVERTED.keys() & order.options.values()
    if not is_strict or run.searches:  # a strict model converts nothing
        _expect_served(run, order)
