"""A parent that returns to research until a rating is good enough."""

from collections.abc import Callable
from itertools import cycle
from typing import Any, NamedTuple

from langgraph.errors import GraphRecursionError

from autograder.checks import (
    DOUBLED,
    Cause,
    Exercise,
    Function,
    Graph,
    Run,
    Scene,
    arrows,
    counted,
    documents,
    show,
)
from autograder.model import Document

quality_loop = Exercise(
    "quality-loop",
    takes={"read_score": Function, "careful": Graph},
    hints=[
        "For `read_score`, start from `numbers_in(text)`; `starter('quality-loop')` shows that function. For the "
        "graph, ask which node can count the cycles: `digger` forgets, and a router cannot write.",
        "Keep the numbers with `0 <= number <= 1`, and return the first, or 0.5 if none is left. Let `rate` write "
        "both `score` and a key `cycles` of the parent's state.",
        "The router after `rate` returns `'research'` if `score < 0.7 and cycles < 3`, and `'respond'` otherwise.",
    ],
    why="The loop belongs to the parent, so its counter does too, and so does `sources`, which `digger` would "
    "otherwise forget. The loop always ends in `respond`: a weak answer with its score is better than none. An "
    "unreadable rating counts as 0.5, which asks for more research while the limit keeps the cost low. `read_score` "
    "still misreads `On a scale of 0 to 1…`; lesson 09 asks for structured output instead.",
)
QUESTION = "Why do glaciers look blue?"
SHELF = documents("Ice is old.", "Ice is dense.", "Ice is blue.", "Ice is cold.")
IN_RANGE = ["0.25", "0", "1", ".9", "1.0", "0.0", "0.05", "1.00", "0.6999"]
OUT_OF_RANGE = ["8", "10", "1.2", "-0.8", "20.9", "1.01", "-1", "-.3", "100"]
WORDINGS = ["Score: {}", "I give these {}.", "Hm.\nScore:{}\nBye", "**{}**, I think", "({})"]
READABLE = [
    *((number, float(number)) for number in IN_RANGE),
    *((words.format(number), float(number)) for words, number in zip(cycle(WORDINGS), IN_RANGE)),
    *((f"Not {bad} but {good}", float(good)) for bad, good in zip(OUT_OF_RANGE, IN_RANGE, strict=True)),
    *(
        (f"{a}, or maybe {b}", float(a))
        for a, b in [("0.3", "0.8"), ("0.8", "0.3"), ("1", "0.4"), ("0", "1")]
    ),
    ("Of 3 sources, 2 are good: 0.4 out of 1", 0.4),
]
UNREADABLE = [
    *("", "Hard to say.", "8/10", "90%"),
    *OUT_OF_RANGE,
    *(words.format(number) for words, number in zip(WORDINGS, OUT_OF_RANGE, strict=False)),
]


def _read(read_score: Callable[[str], Any], text: str) -> Run:
    unread = Cause("raised", "a reply may hold words, several numbers or none; each must give a score")
    return Scene().call(read_score, text, why=[unread])


def _expect_reading(read_score: Callable[[str], Any], text: str, score: float, *why: Cause) -> None:
    run = _read(read_score, text)
    if run.output is None or run.output is ...:
        _read(read_score, "Score: 0.9" if score == 0.5 else "No idea").attempted("read_score")
    likely = "every path must return a number; `float(...)` makes one from text"
    run.expect_output(
        score, Cause("wrong-result-type", likely, when=not isinstance(run.output, int | float)), *why
    )


@quality_loop.criterion(given=READABLE)
def finds_the_number(read_score: Callable[[str], Any], reading: tuple[str, float]) -> None:
    """`read_score` finds the first number from 0 to 1, also among words."""
    text, score = reading
    _expect_reading(
        read_score,
        text,
        score,
        Cause("rating-missed", "`.9` is 0.9, not 9; `numbers_in` reads it correctly", when=text == ".9"),
        Cause(
            "no-fallback",
            "a number outside 0 to 1 is not a score; skip it",
            when=lambda m: not 0 <= m.seen <= 1,
        ),
        Cause(
            "rating-missed", "0 and 1 are scores too; `if` and `or` treat 0 as false", when=text in ("0", "1")
        ),
        Cause(
            "rating-missed",
            "go through all of `numbers_in(text)`, and return the first with `0 <= n <= 1`, without rounding",
        ),
    )


@quality_loop.criterion(given=UNREADABLE)
def falls_back(read_score: Callable[[str], Any], text: str) -> None:
    """A reply with no number from 0 to 1 counts as 0.5."""
    likely = "test each of `numbers_in(text)`; if none is from 0 to 1, return 0.5"
    _expect_reading(read_score, text, 0.5, Cause("no-fallback", likely))


class Review(NamedTuple):
    ratings: dict[str, float]  # the model's reply in each cycle that should run, and its score
    stock: int = len(SHELF)  # how many sources the library has

    @property
    def scores(self) -> list[float]:
        return list(self.ratings.values())


JUST_ENOUGH = Review({"0.699": 0.699, "0.7": 0.7})
LONG_REVIEWS = [
    Review({"0.6": 0.6, "0.4": 0.4, "0.2": 0.2}, stock=2),
    Review({"0": 0, "0.5": 0.5, "1": 1}),
    Review({"8": 0.5, "Hard to say.": 0.5, "0.0": 0}, stock=0),
]


@quality_loop.scenario
def rated(careful: Graph, review: Review) -> Run:
    replies, searches = list(review.ratings), list[str]()

    def search(query: str) -> list[Document]:
        searches.append(query)
        return SHELF[: review.stock]

    about = f"a model whose ratings are {', then '.join(map(show, replies))}, "
    about += f"and a library with {counted(review.stock, 'source')}"
    scene = Scene(search=search, about=about, replies={"rate": lambda _: replies[: len(searches) or 1][-1]})
    return scene.run(careful, {"question": QUESTION}, may_fail=True).finished(
        Cause(
            "runaway",
            "count the cycles in a key of the parent's state, which a node writes and the router tests. "
            "`digger` forgets its `visits`, and `sources` stops growing when the library has no more",
            when=lambda miss: isinstance(miss.seen, GraphRecursionError) and len(searches) > 3,
            expected="three cycles at most",
            saw="it was still going back to `research` when the check stopped it",
        )
    )


def _expect_route(run: Run, scores: list[float], cause: Cause) -> None:
    """`cause` explains a wrong number of cycles, once the simpler faults are ruled out."""
    run.expect_subgraph("research")
    steps = [step for step in run.trace.root.steps if step.name in ("research", "rate", "respond")]
    ran, wanted = [step.name for step in steps], [*["research", "rate"] * len(scores), "respond"]
    in_turn = len({step.tick for step in steps}) == len(steps)
    missing = next((name for name in wanted if name not in ran), "")
    run.require(
        in_turn and ran == [*["research", "rate"] * ran.count("rate"), "respond"] and not missing,
        Cause(
            "missing-step",
            f"no node is named `{missing}`, or this route never leads to it",
            when=bool(missing),
        ),
        Cause(
            "wrong-route",
            "`research` leads to `rate`, and only a router leaves `rate`: back, or to `respond`",
        ),
        expected=arrows(wanted),
        saw=arrows(ran),
    )
    run.model("rate")
    for step, score in zip(run.visits("rate"), scores, strict=False):
        likely = (
            "`rate` does not write `read_score` of this reply's `.text` as it is, or `read_score` misreads it"
        )
        run.expect_written(step, "score", score, likely)
    run.require(ran == wanted, cause, expected=arrows(wanted), saw=arrows(ran))


def _expect_cycles(run: Run, review: Review, cause: Cause) -> None:
    """The searches and the model's calls show a right route, so that only a doubtful one needs a trace."""
    cycles = len(review.ratings)
    seen = len(run.searches), [call.path[0] for call in run.calls], run.result.get("score")
    if seen != (cycles, [*["rate"] * cycles, "respond"], review.scores[-1]):
        _expect_route(run, review.scores, cause)


@quality_loop.criterion()
def goes_on_when_good(careful: Graph) -> None:
    """A good rating leads straight to the answer."""
    run = rated(careful, Review({"Score: 0.9": 0.9}))
    _expect_route(run, [0.9], Cause("wrong-threshold", "only a score below 0.7 goes back to `research`"))
    needed = [QUESTION, SHELF[0].text]
    run.model("respond").expect_sent("the question and the sources", needed, "use `respond` as it was given")
    run.expect_reply("answer", "respond")


@quality_loop.criterion(given=[JUST_ENOUGH])
def threshold(rated: Run, review: Review) -> None:
    """Just below 0.7 goes back to `research`, and exactly 0.7 does not."""
    likely = "go back when `score < 0.7`, without rounding; a score of exactly 0.7 is good enough"
    _expect_cycles(rated, review, Cause("wrong-threshold", likely))


@quality_loop.criterion(given=LONG_REVIEWS)
def capped(rated: Run, review: Review) -> None:
    """While the rating is poor it goes back, and it answers after three cycles."""
    likely = (
        "count one for each cycle, in the parent's state and not in a global, and go back while the count is "
        "below 3, even if the score is 0, or falls, or no source is new"
    )
    _expect_cycles(rated, review, Cause("wrong-cap", likely))
    rated.expect_reply("answer", "respond")


@quality_loop.criterion(given=LONG_REVIEWS[:2])
def sources_add_up(rated: Run, review: Review) -> None:
    """Each cycle adds one source, the model rates them all, and the result holds the last score."""
    cycles = len(rated.searches)
    found = SHELF[: min(max(cycles, 2), review.stock)]
    doubled = "`digger` returns the whole list, so a reducer on `sources` adds the old ones again"
    rated.expect(
        "sources",
        list(map(str, found)),
        DOUBLED.because(doubled),
        "`digger` must run again and be given the `sources` so far, and the parent must keep what it returns",
    )
    calls = rated.model("rate")
    last = calls[-max(1, len(calls) // max(1, cycles)) :]
    last.expect_sent(
        "all the sources", [source.text for source in found], "the prompt leaves some of them out"
    )
    likely = (
        "`score` should be a plain key, which each visit to `rate` overwrites with `read_score` of the reply"
    )
    rated.expect("score", review.scores[: cycles or 1][-1], likely)
