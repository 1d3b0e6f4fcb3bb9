"""Two keys that the parent and the child name differently."""

from typing import NamedTuple

from autograder.checks import LIST_SLIPS, Cause, Exercise, Graph, Run, Scene, lists_of, mixes_of, names, show
from autograder.exercises.lesson10_troubleshooting.repairs import module, titled, unrepaired

nothing_arrives = Exercise(
    "nothing-arrives",
    takes={"briefer": Graph},
    hints=[
        "Does the library find anything? Look at what `find_sources` wrote, and then at the row "
        "where the child is entered.",
        "List the keys that the steps of `condenser` read. Which of the parent's keys mean the same? There are two.",
        "Wrap `condenser`: pass `sources` as `passages` and `how_many` as `limit`, and return its `digest`.",
    ],
    why="The library was fine. `sources` and `how_many` were dropped on the way in, since the child calls them "
    "`passages` and `limit`. Neither loss raised an error: a list with a reducer starts empty, and "
    "`limit` has a default. "
    "Other people rely on both sets of names, so a wrapper translates between them.",
)
TITLES = ["Why ice is blue", "How firn forms", "Calving", "Moraines"]
NOTHING = "No sources."


class Brief(NamedTuple):
    titles: list[str]  # what the library finds
    how_many: int


BRIEFS = [
    *mixes_of(Brief, titles=lists_of(TITLES, least=1, most=3), how_many=[3, 2, 1]),
    Brief(TITLES * 3, 11),
    Brief(TITLES, 2),
    Brief(TITLES, 0),
]


@nothing_arrives.scenario
def briefed(briefer: Graph, brief: Brief) -> Run:
    scene = Scene(search=titled(brief.titles), about=f"a library that finds {show(brief.titles)}")
    return scene.run(briefer, {"question": "glaciers", "how_many": brief.how_many})


@nothing_arrives.criterion(gate=True)
def sources_arrive(briefer: Graph) -> None:
    """The sources reach `condenser`, in the node `condense`."""
    titles = sorted(TITLES)  # the order has a criterion of its own
    run = briefed(briefer, Brief(titles, 2))
    child = module(run, ("condense",), "condenser", "pick", "make_bullets")
    run.require(
        {"passages", "limit"} <= set(child.interface.inputs),
        Cause(
            "child-changed",
            "a rename in the child breaks the other teams that use it; make the repair in the parent",
        ),
        expected="`condenser` to keep its own names for its keys",
        saw=f"it takes {names(child.interface.inputs)}",
    )
    if child.mounted and not child.went_in and run.result.get("digest") == NOTHING:
        unrepaired(run, f"the library finds documents, and the digest still says `{NOTHING!r}`")
    passages = child.state.get("passages")
    run.require(
        passages in (titles, titles[:2]),
        Cause(
            "names-differ",
            "keys cross by name, and the titles are not offered under the name that its steps read",
            when=not passages,
        ),
        Cause("not-passed:passages", "it should get the list in `sources`, once and in order"),
        expected="`condenser` to work on the titles that were found",
        saw=f"it took {show(child.went_in)}",
    )


@nothing_arrives.criterion(given=BRIEFS)
def as_many_as_asked(briefed: Run, brief: Brief) -> None:
    """The digest has a bullet for each of the first `how_many` sources."""
    wanted = brief.titles[: brief.how_many]
    if not wanted and briefed.result.get("digest") in ("", NOTHING):
        return  # the task does not say how a digest of no points reads
    child = briefed.child("condense")
    lost = Cause(
        "not-passed:limit",
        lambda miss: (
            f"it got {show(child.state['limit'])} as its `limit`; pass `how_many` unchanged, even if it is 0"
            if "limit" in child.state
            else "`how_many` does not reach it: see which key `pick` reads for that number"
        ),
        when=lambda miss: child.state["passages"] == brief.titles,
    )
    likely = "it should get the list in `sources`, whole and in order"
    briefed.expect_that(
        "what `condenser` picks", child.state.get("picked"), wanted, lost, *LIST_SLIPS, likely
    )
    _expect_digest(briefed, wanted)


@nothing_arrives.criterion(given=[Brief([], 2), *BRIEFS])
def callers_are_served(briefed: Run, brief: Brief) -> None:
    """Callers still get all the `sources`, and are told when there really are none."""
    briefed.expect(
        "sources", brief.titles, *LIST_SLIPS, "callers read every title that was found in `sources`"
    )
    if not brief.titles:
        _expect_digest(briefed, [])


def _expect_digest(run: Run, titles: list[str]) -> None:
    digest = "\n".join(f"- {title}" for title in titles) or NOTHING
    run.expect("digest", digest, "the digest that `condenser` returns should be passed on unchanged")
