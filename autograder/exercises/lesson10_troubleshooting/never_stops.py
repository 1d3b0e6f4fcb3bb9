"""A search loop whose only way out is success."""

from itertools import count
from typing import Any

from langgraph.errors import GraphRecursionError

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, brief
from autograder.checks.failures import diagnose
from autograder.exercises.lesson10_troubleshooting.repairs import require_value, result_of, unrepaired
from autograder.model import Document

never_stops = Exercise(
    "never-stops",
    takes={"oracle": Graph},
    hints=[
        "Draw the run, and see which steps repeat. What has to be true for the loop to end? Can it stay false?",
        "The loop needs a second way out, from a count in the child's own state. A router cannot write to the "
        "state, so a node must do the counting.",
        "Add `searches` to `HuntState` only. Raise it by one in `try_search`, and end in `after_search` at 3.",
    ],
    why="The loop's only exit was success, which no rewording can bring about for a topic that the library lacks. A "
    "count gives it an exit that is sure to come. It is private to the child, so each question starts from nought "
    "and every caller is protected. The recursion limit belongs to the caller, and ends a run with an error.",
)
QUESTION = "Why do glaciers look blue?"
FOLLOW_UP = "What is firn?"
FOUND = Document("ice-1", "Colour", "Dense ice absorbs red light.")
CAP = 3
LIMIT = 16


def _ask(graph: Graph, given: dict[str, Any], hit: int | None = None, ran: str = "") -> Run:
    """A run in which only search number `hit` finds anything, and no two rewordings are alike."""
    searches, rewordings = count(1), count(1)
    scene = Scene(
        script=lambda request: f"glacier colour, wording {next(rewordings)}",
        search=lambda query: [FOUND] if next(searches) == hit else [],
        about=f"a library in which only search {hit} succeeds" if hit else "a library that finds nothing",
        limit=LIMIT,
    )
    return scene.run(graph, given, may_fail=True, ran=ran)


def _require_searches(run: Run, expected: int, code: str, likely: str) -> None:
    if run.error:
        raise diagnose(run, run.error)
    if len(run.searches) != expected:
        raise NotYet(
            code,
            run=run,
            expected=f"the number of searches to be {expected}",
            saw=f"it was {len(run.searches)}",
            likely=likely,
        )


def _require_cap(run: Run) -> None:
    likely = "the cap should count searches, the first one included, and be tested after each"
    _require_searches(run, CAP, "wrong-cap", likely)


@never_stops.scenario
def found_late(oracle: Graph) -> Run:
    return _ask(oracle, {"question": QUESTION}, hit=CAP)


@never_stops.scenario
def hopeless(oracle: Graph) -> Run:
    return _ask(oracle, {"question": QUESTION})


@never_stops.criterion(gate=True)
def ends_by_itself(hopeless: Run) -> None:
    """When nothing is ever found, the subgraph in `hunt` comes to an end by itself."""
    if hopeless.error:
        runaway = isinstance(hopeless.error, GraphRecursionError) and len(hopeless.searches) >= LIMIT // 2
        if runaway and any(
            set(c.interface.keys) == {"question", "query", "hits"} for c in hopeless.trace.boundaries
        ):
            raise unrepaired(
                hopeless, "a question on which the library has nothing still runs until it is stopped"
            )
        raise diagnose(hopeless, hopeless.error)
    if (child := hopeless.child("hunt")).status != "done":
        raise NotYet(
            "leans-on-the-limit",
            run=hopeless,
            expected="the subgraph to reach its own end",
            saw=f"it raised `{type(child.error).__name__}`, and the parent caught that",
            likely="the error is hidden, and the loop still has no way out; count the searches in its own state",
        )


@never_stops.criterion()
def gives_up_after_three(hopeless: Run) -> None:
    """It gives up after three searches and two rewordings, also when it runs alone."""
    _require_cap(hopeless)
    if len(hopeless.calls) != CAP - 1:
        raise NotYet(
            "wrong-rewordings",
            run=hopeless,
            expected="2 model calls, one before each later search",
            saw=f"there were {len(hopeless.calls)}",
            likely="the model should be called between two searches, and not after the last",
        )
    require_value(hopeless, "answer", "Nothing found.", "`pronounce` should run after the subgraph gives up")
    ran = f"the subgraph alone, on `{ {'question': QUESTION} }`"
    alone = _ask(hopeless.child("hunt").graph, {"question": QUESTION}, ran=ran)
    _require_searches(
        alone, CAP, "cap-outside", "the count should be the subgraph's own, and start anew each time"
    )


@never_stops.criterion()
def keeps_a_find(oracle: Graph, found_late: Run) -> None:
    """It stops at the first find, and a find on the last search counts."""
    for hit, run in ((1, _ask(oracle, {"question": QUESTION}, hit=1)), (CAP, found_late)):
        _require_searches(
            run, hit, "wrong-exit", "it should go on after a miss, up to the cap, and end on a find"
        )
        require_value(
            run, "answer", FOUND.text, "what the last search found should reach `pronounce` in `hits`"
        )
        wanted = [QUESTION, *(call.reply.text for call in run.calls)]
        if not all(text in query for text, query in zip(wanted, run.searches, strict=False)):
            raise NotYet(
                "wrong-query",
                run=run,
                expected="a search for the question, and then for each rewording",
                saw=f"`{brief(run.searches, 160)}`",
                likely="the model's reply does not reach the next search as `query`",
            )


@never_stops.criterion()
def starts_afresh(oracle: Graph, hopeless: Run, found_late: Run) -> None:
    """The next question gets three searches of its own."""
    _require_cap(hopeless)
    again = _ask(oracle, {**result_of(found_late), "question": FOLLOW_UP})
    likely = "the count or the `hits` of the last question are still in force; each should start anew"
    _require_searches(again, CAP, "carried-over", likely)
    if FOLLOW_UP not in again.searches[0]:
        raise NotYet(
            "carried-over",
            run=again,
            expected="a search for the new question first",
            saw=f"`{brief(again.searches[0])}`",
            likely="the old `query` came back in through the parent; keep it private to the subgraph",
        )
    require_value(again, "answer", "Nothing found.", "the `hits` of the last question should be replaced")
