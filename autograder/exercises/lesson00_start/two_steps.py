"""Two nodes in a row, and a list that both add to."""

from typing import NamedTuple

from autograder.checks import (
    DOUBLED,
    MERGED,
    REORDERED,
    Cause,
    Exercise,
    Graph,
    Run,
    Scene,
    lists_of,
    mixes_of,
)
from autograder.model import Document

two_steps = Exercise(
    "two-steps",
    takes={"counter": Graph},
    hints=[
        "`reading_builder` above has the same shape: two `add_node` calls, three `add_edge` calls, `compile()`.",
        "Both nodes write `log`, and neither may replace what is there. Which list in `ReadingState` kept every item?",
        "Declare `total: int` and `log: Annotated[list[str], operator.add]`. `tally` returns "
        "`{'total': len(state['titles']), 'log': ['tally']}`.",
    ],
    why="`tally` reads `titles`, so the edges must put it after `fetch`, which writes them. `log` has a reducer, "
    "so each node returns only its own entry and LangGraph appends it. `titles` and `total` are each written "
    "by one node, so they need no reducer.",
)


class Case(NamedTuple):
    titles: list[str]  # that the library finds
    log: list[str]  # that is passed in


ORDINARY = Case(["Owls", "Bats", "Moths", "Foxes", "Voles"], ["received", "queued"])
CASES = [
    ORDINARY,
    Case(["Owls", "owls", "Barn owls", ""] * 4, ["", " Asked", *"abcdefghijklmnopqrst"]),
    *mixes_of(Case, titles=lists_of(ORDINARY.titles[:3]), log=lists_of(["queued", "tally", "fetch"])),
]


def _count(counter: Graph, case: Case) -> Run:
    scene = Scene(search=[Document(title.lower(), title, f"{title} hunt at night.") for title in case.titles])
    return scene.run(counter, {"question": "What hunts at night?", "log": case.log}, may_fail=True)


@two_steps.criterion(gate=True)
def fetches_then_tallies(counter: Graph) -> None:
    """It runs `fetch`, then `tally`."""
    run = _count(counter, ORDINARY)
    first = run.trace.root.entry if run.traces else ()
    likely = "an edge leads from `START` to `tally`; the only way into `tally` should be from `fetch`"
    run.require(  # in the wrong order `tally` raises a KeyError, which is only the symptom
        "tally" not in first,
        Cause("side-by-side", likely, when="fetch" in first, saw="both ran at once"),
        Cause("wrong-order", likely),
        expected="`fetch` → `tally`",
        saw="`tally` ran first, before there were any titles",
    )
    run.finished().expect_steps("fetch", "tally")


@two_steps.scenario
def counted(counter: Graph, case: Case) -> Run:
    return _count(counter, case).finished()


@two_steps.criterion(given=CASES)
def counts_the_titles(counted: Run, case: Case) -> None:
    """`total` is the number of titles."""
    likely = "`total` should be the length of `titles`, which has one title for each document found"
    counted.expect_steps("fetch", "tally").expect("total", len(case.titles), likely)
    counted.expect(
        "titles", case.titles, "only `fetch` should write `titles`, and it should stay as you got it"
    )


@two_steps.criterion(given=CASES)
def keeps_the_log(counted: Run, case: Case) -> None:
    """`log` keeps what it had, and gains one entry from each node."""
    counted.expect(
        "log",
        [*case.log, "fetch", "tally"],
        Cause(
            "overwritten",
            "`log` has no reducer that appends, so a write replaces the whole list",
            when=lambda miss: miss.seen in (["tally"], ["fetch", "tally"]) and not miss.merged,
        ),
        DOUBLED.because("a node returns the old entries too, and the reducer appends them again"),
        MERGED.because(
            "the reducer or a node skips an entry that is already in `log`, but repeats must stay"
        ),
        REORDERED.because("the reducer or a node sorts the entries, or puts the new ones first"),
        Cause(
            "items-lost",
            "the reducer or a node cuts, filters or changes the old entries; it should only append",
            when=lambda miss: any(entry not in miss.seen for entry in case.log),
        ),
        "every `return` of a node needs its own name, as in `'log': ['tally']`, even if there are no titles",
    )
