"""A search loop whose only way out is success."""

from itertools import count
from typing import Any, NamedTuple

from langgraph.errors import GraphRecursionError

from autograder.checks import Cause, Exercise, Graph, InTurn, Run, Scene, documents, mixes_of, show
from autograder.exercises.lesson10_troubleshooting.repairs import unrepaired

never_stops = Exercise(
    "never-stops",
    takes={"oracle": Graph},
    hints=[
        "Draw the run, and see which steps repeat. What has to be true for the loop to end? Can it stay false?",
        "The loop needs a second way out, from a count in the child's own state. A router cannot write to the "
        "state, so a node must do the counting.",
        "Add `searches` to `HuntState` only. Increase it by one in `try_search`, and end in `after_search` at 3.",
    ],
    why="The loop's only exit was success, and that never comes for a topic that the library lacks. A "
    "count gives it an exit that it always reaches. It is private to the child, so each question starts from zero "
    "and every caller is protected. The recursion limit belongs to the caller, and ends a run with an error.",
)
QUESTION = "Why do glaciers look blue?"
FOUND = documents("Dense ice absorbs red light.", "Bubbles scatter light.")
NOTHING = "Nothing found."
CAP = 3
LIMIT = 16
WRONG_CAP = Cause(
    "wrong-cap", "the cap should count searches, the first one and repeats included, and be tested after each"
)

IDLE = Cause(
    "idle-model-call", "the model should be called once between two searches, and not after the last"
)


class Sequel(NamedTuple):
    hit: int  # the search that succeeded for the earlier question; 0 for none
    question: str


def _ask(graph: Graph, given: dict[str, Any], hit: int = 0, rewording: str = "", ran: str = "") -> Run:
    """Only search number `hit` finds anything. No two rewordings are alike, unless one is given."""
    numbers = count(1)
    about = f"a library in which only search {hit} succeeds" if hit else "a library that finds nothing"
    scene = Scene(
        script=lambda request: rewording or f"glacier colour, wording {next(numbers)}",
        search=InTurn(*(FOUND if n == hit else [] for n in range(1, hit + 2))),
        about=about + f", and a model that always replies {show(rewording)}" * bool(rewording),
        limit=LIMIT,
    )
    return scene.run(graph, given, may_fail=True, ran=ran)


def _expect_hunt(run: Run, searches: int, why: Cause) -> None:
    run.finished().expect_searches(searches, why)
    run.expect_model_calls(searches - 1, IDLE)
    wanted = [QUESTION, *(call.said[0] for call in run.calls)]
    run.require(
        all(text in query for text, query in zip(wanted, run.searches, strict=True)),
        Cause(
            "wrong-searches",
            "the first search is for the question, and the model's latest reply should reach the next as `query`",
        ),
        expected=f"searches for {show(wanted)}",
        saw=show(run.searches),
    )


@never_stops.scenario
def hopeless(oracle: Graph) -> Run:
    return _ask(oracle, {"question": QUESTION})


@never_stops.criterion(gate=True)
def ends_by_itself(hopeless: Run) -> None:
    """When nothing is ever found, the subgraph in `hunt` comes to an end by itself."""
    runaway = isinstance(hopeless.error, GraphRecursionError) and len(hopeless.searches) >= LIMIT // 2
    if runaway and any(
        set(c.interface.keys) == {"question", "query", "hits"} for c in hopeless.trace.boundaries
    ):
        unrepaired(hopeless, "a question on which the library has nothing still runs until it is stopped")
    child = hopeless.finished().child("hunt")
    hopeless.require(
        child.status == "done",
        Cause(
            "leans-on-the-limit",
            "the error is hidden, and the loop still has no way out; count the searches in its own state",
        ),
        expected="the subgraph to reach its own end",
        saw=f"it raised `{type(child.error).__name__}`, and the parent caught that",
    )


@never_stops.criterion(given=["", "blue ice", QUESTION])
def gives_up_after_three(oracle: Graph, hopeless: Run, rewording: str) -> None:
    """It gives up after three searches and two rewordings, also when it runs alone."""
    run = _ask(oracle, {"question": QUESTION}, rewording=rewording).finished().expect_searches(CAP, WRONG_CAP)
    run.expect_model_calls(CAP - 1, IDLE)
    run.expect("answer", NOTHING, "`pronounce` should run after the subgraph gives up")
    alone = _ask(
        hopeless.child("hunt").graph, {"question": QUESTION}, ran=f"the subgraph alone, on `{QUESTION}`"
    )
    outside = Cause("cap-outside", "the count should be the subgraph's own, and start from zero each time")
    alone.finished(outside).expect_searches(CAP, outside)


@never_stops.criterion(given=range(1, CAP + 1))
def keeps_a_find(oracle: Graph, hit: int) -> None:
    """It stops at the first search that finds something, even if that is the third."""
    run = _ask(oracle, {"question": QUESTION}, hit)
    _expect_hunt(
        run,
        hit,
        Cause("does-not-stop", "a search that finds something should end the loop")
        if len(run.searches) > hit
        else WRONG_CAP,
    )
    run.expect("answer", FOUND[0].text, "what the last search found should reach `pronounce` in `hits`")


@never_stops.criterion(given=mixes_of(Sequel, hit=[CAP, 0, 1, 2], question=["What is firn?", QUESTION]))
def starts_afresh(oracle: Graph, hopeless: Run, sequel: Sequel) -> None:
    """The next question gets three searches of its own."""
    hopeless.expect_searches(CAP, WRONG_CAP)
    earlier = _ask(oracle, {"question": QUESTION}, sequel.hit).result
    run = _ask(oracle, {**earlier, "question": sequel.question}).finished()
    stale = Cause(
        "carried-over",
        "the count or the `hits` of the last question are still in the state; each question should start without them",
    )
    skipped = Cause(
        "carried-over",
        "an edge or an `if` skips the search when the input has old `hits`; always search first",
        when=not run.searches,
    )
    run.expect_searches(CAP, skipped, stale).require(
        sequel.question in run.searches[0],
        Cause(
            "carried-over", "the old `query` came back in through the parent; keep it private to the subgraph"
        ),
        expected="a search for the new question first",
        saw=show(run.searches[0]),
    ).expect("answer", NOTHING, stale)
