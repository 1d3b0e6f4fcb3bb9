"""A result that has two boundaries to cross, and a place in neither state."""

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, brief, names
from autograder.exercises.lesson10_troubleshooting.repairs import require_module, require_value, result_of

nothing_returns = Exercise(
    "nothing-returns",
    takes={"press": Graph},
    hints=[
        "Find the row of the trace where the doubts are written, and read on to the row where they are dropped.",
        "How many boundaries lie between `flag_uncited` and `decide`? Trace again after each change.",
        "Both `ReviewState` and `PressState` need `doubts`. With no reducer, each check replaces the last.",
    ],
    why="The checker did its job, and `review` dropped the result because its state had no `doubts`. `press` would "
    "have dropped it next. A key needs a place in every state on its way up, even where no step uses it. `decide` "
    "now reads it with brackets, so the next loss is an error and not a publication.",
)
CITED = "Ice absorbs red light [ice-1]."
DOUBTS = ["Glaciers hum at night.", "Firn tastes of mint."]
LINES = [DOUBTS[0], CITED, DOUBTS[1]]


@nothing_returns.scenario
def doubtful(press: Graph) -> Run:
    return Scene().run(press, {"draft": "\n\n".join(LINES)})


@nothing_returns.criterion(gate=True)
def doubts_leave_review(doubtful: Run) -> None:
    """`claim_checker` runs inside `review`, and its doubts come out of there."""
    doubtful.require_steps("review", "decide")
    doubtful.require_steps("tidy_draft", "check_claims", inside=("review",))
    checker = require_module(
        doubtful, ("review", "check_claims"), "claim_checker", "split_claims", "flag_uncited"
    )
    review = doubtful.child("review")
    renamed = checker.came_back.get("doubts", DOUBTS) in review.came_back.values()
    if "doubts" in review.came_back or renamed or review.status == "handed-off":
        return
    nowhere = "doubts" not in (*review.interface.keys, *doubtful.trace.root.interface.keys)
    if nowhere and result_of(doubtful).get("status") == "published":
        raise NotAttempted("a draft with uncited claims is still published")
    raise NotYet(
        "lost-in-review",
        run=doubtful,
        expected="`review` to return `doubts`",
        saw=f"it returned only {names(review.came_back)}",
        likely="a key needs a place in every graph on its way up, and `review` does not keep or return this one",
    )


@nothing_returns.criterion()
def doubts_reach_decide(doubtful: Run) -> None:
    """The doubts reach `decide`."""
    given = doubtful.trace.visits("decide")[0].input
    if (doubts := given.get("doubts")) != DOUBTS:
        raise NotYet(
            "lost-in-press" if doubts is None else "other-doubts",
            run=doubtful,
            expected=f"`decide` to receive `doubts` as `{DOUBTS}`",
            saw=f"it received only {names(given)}" if doubts is None else f"`{brief(doubts, 160)}`",
            likely="they now leave `review`, and are dropped at the next boundary"
            if doubts is None
            else "they should be what `claim_checker` makes of the tidied draft, each once",
        )


@nothing_returns.criterion()
def holds_the_draft(doubtful: Run) -> None:
    """A doubtful draft is held, and the result says why."""
    require_value(doubtful, "status", "held", "`decide` should hold a draft if `doubts` has anything in it")
    require_value(doubtful, "doubts", DOUBTS, "the checker's list should reach the result unchanged")
    require_value(
        doubtful, "draft", "\n".join(LINES), "what `tidy_draft` writes should come out of `review` too"
    )


@nothing_returns.criterion()
def publishes_a_correction(press: Graph, doubtful: Run) -> None:
    """A corrected draft loses its old doubts, and is published."""
    doubtful.value("doubts", list)
    corrected = Scene().run(press, {**result_of(doubtful), "draft": CITED})
    require_value(
        corrected, "doubts", [], "a reducer keeps the old doubts; each check should replace the last"
    )
    require_value(
        corrected, "status", "published", "`decide` should publish a draft whose `doubts` are empty"
    )
