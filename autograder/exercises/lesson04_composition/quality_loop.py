"""A parent that returns to research until a rating is good enough."""

from collections.abc import Callable
from functools import partial
from typing import Any

from langgraph.errors import GraphRecursionError

from autograder.checks import (
    Exercise,
    Graph,
    NotAttempted,
    NotYet,
    Run,
    Scene,
    arrows,
    brief,
    current_path,
    marked_reply,
)
from autograder.checks.failures import diagnose
from autograder.exercises.lesson04_composition.calls import calls_in, require_reply, require_sent
from autograder.model import Document, Reply, Request

quality_loop = Exercise(
    "quality-loop",
    takes={"read_score": Callable, "careful": Graph},
    hints=[
        "For `read_score`, find every whole number or decimal first, with its sign, and only then ask which are "
        "in range. For the graph, ask who can count the cycles: `digger` forgets, and a router cannot write.",
        r"`re.findall(r'-?\d*\.?\d+', text)` finds the numbers. Let `rate` write both `score` and a key `cycles` "
        "of the parent's state.",
        "The router after `rate` returns `'research'` if `score < 0.7 and cycles < 3`, and `'respond'` otherwise.",
    ],
    why="The loop belongs to the parent, so its counter does too, and so does `sources`, which `digger` would "
    "otherwise forget. Both ways out lead to `respond`: a weak answer with its score is more use than none. An "
    "unreadable rating counts as 0.5, which asks for more research while the cap bounds the cost. The parser can "
    "still be fooled by `On a scale of 0 to 1…`; lesson 09 asks for structured output instead.",
)
QUESTION = "Why do glaciers look blue?"
IN_RANGE = {
    "0.25": 0.25,
    "Score: 0.9": 0.9,
    "I would give these 0.85.": 0.85,
    "0": 0.0,
    "Rating: 1": 1.0,
    "1.0": 1.0,
    "The 12 sources earn 0.4": 0.4,
    "0.3, though one more source might make it 0.8": 0.3,
}
UNUSABLE = ("Hard to say.", "", "8", "10", "2", "Score: 1.2", "20.9", "-0.8")
SHELF = [
    Document(f"ice-{word}", "Glacier ice", f"Ice is {word}.") for word in ("old", "dense", "blue", "cold")
]


@quality_loop.scenario
def readings(read_score: Callable[[str], Any]) -> dict[str, Any]:
    """What `read_score` returns for each text, or raises."""
    found: dict[str, Any] = {}
    for text in (*IN_RANGE, *UNUSABLE):
        try:
            found[text] = read_score(text)
        except Exception as error:
            found[text] = error
    if all(score is None or score is ... for score in found.values()):
        raise NotAttempted("`read_score` returns nothing yet")
    return found


def _require_reading(readings: dict[str, Any], text: str, score: float, code: str, likely: str) -> None:
    found = readings[text]
    if isinstance(found, int | float) and found == score:
        return
    if isinstance(found, Exception):
        code, likely = "raised", "a reply may hold words, several numbers or none, and each must give a score"
    elif not isinstance(found, int | float):
        code, likely = "not-a-number", "every path must return a number; `float(...)` makes one from text"
    saw = f"it {'raised' if isinstance(found, Exception) else 'returned'} `{brief(found)}`"
    raise NotYet(code, ran=f"`read_score({text!r})`", expected=f"`{score}`", saw=saw, likely=likely)


@quality_loop.criterion()
def finds_the_number(readings: dict[str, Any]) -> None:
    """`read_score` finds the first number from 0 to 1, also among words."""
    likely = (
        "look at every number in the text, with or without a point, and take the first with `0 <= n <= 1`"
    )
    for text, score in IN_RANGE.items():
        _require_reading(readings, text, score, "rating-missed", likely)


@quality_loop.criterion()
def falls_back(readings: dict[str, Any]) -> None:
    """A reply with no number from 0 to 1 counts as 0.5."""
    likely = "read each number whole, with its sign, then test its range; if none is in range, return 0.5"
    for text in UNUSABLE:
        _require_reading(readings, text, 0.5, "no-fallback", likely)


def _rated(careful: Graph, *ratings: str, stock: int = len(SHELF)) -> Run:
    """The model gives one rating for each cycle, and then keeps to the last."""
    searches: list[str] = []

    def search(query: str) -> list[Document]:
        searches.append(query)
        return SHELF[:stock]

    def script(request: Request) -> Reply:
        if current_path()[:1] == ("rate",):
            return ratings[min(len(searches), len(ratings)) - 1]
        return marked_reply(request)

    about = "a model whose ratings are " + ", then ".join(f"`{rating}`" for rating in ratings)
    if stock < len(SHELF):
        about += f", and a library with only {stock} sources"
    run = Scene(script, search, about).run(careful, {"question": QUESTION}, may_fail=True)
    if isinstance(run.error, GraphRecursionError) and len(searches) > 3:
        raise NotYet(
            "runaway",
            run=run,
            expected="three cycles at most",
            saw="it was still going back to `research` when the check stopped it",
            likely="count the cycles in a key of the parent's state, which a node writes and the router tests. "
            "`digger` forgets its `visits`, and `sources` stops growing when the library has no more",
        )
    if run.error:
        raise diagnose(run, run.error)
    return run


@quality_loop.scenario
def good_at_once(careful: Graph) -> Run:
    return _rated(careful, "Score: 0.9")


@quality_loop.scenario
def just_enough(careful: Graph) -> Run:
    return _rated(careful, "0.69", "0.7")


@quality_loop.scenario
def never_good(careful: Graph) -> Run:
    return _rated(careful, "8", "Hard to say.", "0.2", stock=2)


def _require_cycles(run: Run, scores: list[float], code: str, likely: str) -> None:
    """`code` and `likely` explain a wrong number of cycles, once the simpler causes are ruled out."""
    steps = [step for step in run.trace.root.steps if step.name in ("research", "rate", "respond")]
    ran, expected = [step.name for step in steps], [*["research", "rate"] * len(scores), "respond"]
    run.child("research")
    astray = partial(NotYet, run=run, expected=arrows(expected), saw=arrows(ran))
    if missing := [name for name in ("rate", "respond") if name not in ran]:
        raise astray(
            "missing-step", likely=f"no node is named `{missing[0]}`, or this route never leads to it"
        )
    in_turn = len({step.tick for step in steps}) == len(steps)
    if not in_turn or ran != [*["research", "rate"] * ran.count("rate"), "respond"]:
        route = "`research` leads to `rate`, and only a router leaves `rate`: to `research` or to `respond`"
        raise astray("wrong-route", likely=route)
    calls_in(run, "rate")
    for step, score in zip(run.trace.visits("rate"), scores, strict=False):
        if not isinstance(wrote := step.wrote.get("score"), int | float) or wrote != score:
            raise NotYet(
                "wrong-score",
                run=run,
                expected=f"`rate` to write `score` as `{score}`",
                saw=f"it wrote `{brief(step.wrote)}`",
                likely="the state has no key `score`"
                if "score" in step.ignored
                else "`rate` does not pass the reply's `.text` through `read_score`, or `read_score` misreads it",
            )
    if ran != expected:
        raise astray(code, likely=likely)


@quality_loop.criterion()
def goes_on_when_good(good_at_once: Run) -> None:
    """A good rating leads straight to the answer."""
    _require_cycles(good_at_once, [0.9], "wrong-threshold", "only a score below 0.7 goes back to `research`")
    sent = calls_in(good_at_once, "respond")
    needed = [QUESTION, SHELF[0].text]
    require_sent(good_at_once, sent, "the question and the sources", needed, "use `respond` as it was given")
    require_reply(good_at_once, "answer", "respond")


@quality_loop.criterion()
def threshold(just_enough: Run) -> None:
    """0.69 goes back to `research`, and exactly 0.7 does not."""
    likely = "go back when `score < 0.7`; a score of exactly 0.7 is good enough"
    _require_cycles(just_enough, [0.69, 0.7], "wrong-threshold", likely)


@quality_loop.criterion()
def capped(never_good: Run) -> None:
    """If the rating is never good, it answers after three cycles."""
    likely = "count one for each cycle, in the parent's state, and go back only while the count is below 3"
    _require_cycles(never_good, [0.5, 0.5, 0.2], "wrong-cap", likely)


@quality_loop.criterion()
def sources_add_up(just_enough: Run) -> None:
    """Each cycle adds one source, the model rates them all, and the result holds the last score."""
    expected = [str(document) for document in SHELF[: max(len(just_enough.trace.visits("research")), 2)]]
    if (sources := just_enough.value("sources", list)) != expected:
        repeated = len(sources) > len(expected)
        raise NotYet(
            "wrong-sources",
            run=just_enough,
            expected=f"`{brief(expected, 160)}`",
            saw=f"`{brief(sources, 160)}`",
            likely="`digger` returns the whole list, so a reducer on `sources` adds the old ones again"
            if repeated
            else "`digger` must run again, and be handed the `sources` so far",
        )
    facts = [document.text for document in SHELF[:2]]
    calls = calls_in(just_enough, "rate")
    second_cycle = calls[len(calls) // 2 :]
    require_sent(just_enough, second_cycle, "all the sources", facts, "the prompt leaves some of them out")
    if (score := just_enough.value("score", float)) != 0.7:
        raise NotYet(
            "wrong-score",
            run=just_enough,
            expected="the last score, `0.7`, in the result",
            saw=f"`{score}`",
            likely="`score` should be a plain key that each visit to `rate` overwrites",
        )
