"""two_steps"""

from autograder.checks import Exercise, Graph, NotYet, Run, Scene
from autograder.checks.failures import diagnose
from autograder.model import Document

DOCUMENTS = [Document(f"owl-{n}", f"Owls, part {n}", "Owls hunt at night.") for n in range(1, 6)]

two_steps = Exercise(
    "two-steps",
    takes={"counter": Graph},
    hints=[
        "`reading_builder` above has the same shape: two `add_node` calls, three `add_edge` calls, `compile()`.",
        "Both nodes write `log`, and neither may replace what is there. Which list in `ReadingState` kept it all?",
        "Declare `total: int` and `log: Annotated[list[str], operator.add]`. `tally` returns "
        "`{'total': len(state['titles']), 'log': ['tally']}`.",
    ],
    why="`tally` reads `titles`, so the edges must put it after `fetch`, which writes them. `log` has a reducer, "
    "so each node returns only its own entry and LangGraph appends it. `titles` and `total` have one writer "
    "each and need none.",
)
EARLIER = ["received", "queued"]


@two_steps.scenario
def counted(counter: Graph) -> Run:
    scene = Scene(search=lambda query: list(DOCUMENTS), about="a library that finds five documents")
    run = scene.run(counter, {"question": "When do owls hunt?", "log": EARLIER}, may_fail=True)
    # In the wrong order `tally` raises a KeyError, which is only the symptom.
    if run.traces and "tally" in (first := run.trace.root.entry):
        together = "fetch" in first
        raise NotYet(
            "side-by-side" if together else "wrong-order",
            run=run,
            expected="`fetch` → `tally`",
            saw="both ran at once" if together else "`tally` ran first, before there were any titles",
            likely="an edge leads from `START` to `tally`; the only way into `tally` should be from `fetch`",
        )
    if run.error:
        raise diagnose(run, run.error)
    return run


@two_steps.criterion(gate=True)
def fetches_then_tallies(counted: Run) -> None:
    """It runs `fetch`, then `tally`."""
    counted.require_steps("fetch", "tally")


@two_steps.criterion()
def counts_the_titles(counted: Run, counter: Graph) -> None:
    """`total` is the number of titles."""
    _require_total(counted, len(DOCUMENTS))
    empty = Scene(search=lambda query: [], about="a library that finds nothing")
    _require_total(empty.run(counter, {"question": "Do dragons moult?", "log": []}), 0)


def _require_total(run: Run, expected: int) -> None:
    if (total := run.value("total", int)) != expected:
        raise NotYet(
            "wrong-total",
            run=run,
            expected=f"`total` to be {expected}",
            saw=f"it was {total}",
            likely="`total` should be the length of `titles`, which has one title for each document found",
        )


@two_steps.criterion()
def keeps_the_log(counted: Run) -> None:
    """`log` keeps what it had, and gains one entry from each node."""
    expected, log = [*EARLIER, "fetch", "tally"], counted.value("log", list)
    if log == expected:
        return
    if EARLIER[0] not in log:
        code, likely = "overwritten", "`log` has no reducer that appends, so a write replaces the whole list"
    elif log.count(EARLIER[0]) > 1:
        code, likely = "doubled", "a node returns the old entries too, and the reducer appends them again"
    else:
        code, likely = "wrong-entry", "each node should return its own name, as in `'log': ['tally']`"
    raise NotYet(code, run=counted, expected=f"`{expected}`", saw=f"`{log!s:.200}`", likely=likely)
