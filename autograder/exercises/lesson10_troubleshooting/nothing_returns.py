"""A result that has two boundaries to cross, and a place in neither state."""

from autograder.checks import LIST_SLIPS, Cause, Exercise, Graph, NotAttempted, Run, Scene, names, texts_of
from autograder.exercises.lesson10_troubleshooting.repairs import module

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
    "now reads `state['doubts']` without `.get`, so losing the key again would raise an error.",
)
CITED = "Ice absorbs red light [ice-1]."
DOUBTS = ["Glaciers hum at night.", "Firn tastes of mint."]
DOUBTFUL = "\n\n".join([DOUBTS[0], CITED, DOUBTS[1]])
DRAFTS = [*texts_of([DOUBTS[0], f"  {DOUBTS[1]} ", CITED, " "], "\n", least=1, most=7), DOUBTFUL]
CORRECTIONS = [[""], [DOUBTS[1]], [f"{CITED}\n\nSnow is warm."], [CITED, DOUBTS[0], CITED]]  # each in turn


def _expect_verdict(run: Run, draft: str, *why: Cause) -> None:
    lines = [line for line in draft.splitlines() if line.strip()]
    doubts = [line for line in lines if "[" not in line]
    if "doubts" in run.result:
        run.expect(
            "doubts", doubts, *why, *LIST_SLIPS, "the checker's list should reach the result unchanged"
        )
    run.expect(
        "status",
        "held" if doubts else "published",
        "`decide` should hold a draft if `doubts` has anything in it, and only then, whatever its old `status` was",
    )
    run.expect("doubts", doubts).expect(
        "draft", "\n".join(lines), "what `tidy_draft` writes should come out of `review` too"
    )


@nothing_returns.scenario
def doubtful(press: Graph) -> Run:
    return Scene().run(press, {"draft": DOUBTFUL})


@nothing_returns.criterion(gate=True)
def doubts_leave_review(doubtful: Run) -> None:
    """`claim_checker` runs inside `review`, and its doubts come out of there."""
    doubtful.expect_steps("review", "decide").expect_steps("tidy_draft", "check_claims", inside=("review",))
    checker = module(doubtful, ("review", "check_claims"), "claim_checker", "split_claims", "flag_uncited")
    review = doubtful.child("review")
    renamed = checker.came_back.get("doubts", DOUBTS) in review.came_back.values()
    left = "doubts" in review.came_back or renamed or review.status == "handed-off"
    nowhere = "doubts" not in (*review.interface.keys, *doubtful.trace.root.interface.keys)
    if not left and nowhere and doubtful.result.get("status") == "published":
        raise NotAttempted("a draft with uncited claims is still published")
    doubtful.require(
        left,
        Cause(
            "key-dropped:review",
            "a key needs a place in every graph on its way up, and `review` does not keep or return this one",
        ),
        expected="`review` to return `doubts`",
        saw=f"it returned only {names(review.came_back)}",
    )


@nothing_returns.criterion()
def doubts_reach_decide(doubtful: Run) -> None:
    """The doubts reach `decide`."""
    given = doubtful.visits("decide")[0].input
    doubtful.expect_that(
        "the `doubts` that `decide` receives",
        given.get("doubts"),
        DOUBTS,
        Cause(
            "key-dropped:press",
            "they now leave `review`, and are dropped at the next boundary",
            when="doubts" not in given,
            saw=f"it received only {names(given)}",
        ),
        *LIST_SLIPS,
        "they should be what `claim_checker` returns for the tidied draft",
    )


@nothing_returns.criterion(given=DRAFTS)
def holds_the_draft(press: Graph, draft: str) -> None:
    """A draft with doubts is held, and the result says why."""
    _expect_verdict(Scene().run(press, {"draft": draft}), draft)


@nothing_returns.criterion(given=CORRECTIONS)
def publishes_a_correction(press: Graph, doubtful: Run, drafts: list[str]) -> None:
    """A corrected draft loses its old doubts, and is checked again."""
    old = doubtful.value("doubts", list)
    linger = Cause(
        "carried-over",
        "a reducer or a wrapper keeps the old doubts; each check should replace the last, even with an empty list",
        when=lambda miss: any(doubt in old for doubt in miss.extra),
    )
    run = doubtful
    for draft in drafts:
        run = Scene().run(press, {**run.result, "draft": draft})
        _expect_verdict(run, draft, linger)
