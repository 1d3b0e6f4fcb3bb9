"""Two keys that the parent and the child name differently."""

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, brief, names
from autograder.exercises.lesson10_troubleshooting.repairs import (
    library_of,
    require_module,
    require_value,
    result_of,
    unrepaired,
)
from autograder.model import Document

nothing_arrives = Exercise(
    "nothing-arrives",
    takes={"briefer": Graph},
    hints=[
        "Is the library down? Look at what `find_sources` wrote, and then at the row where the child is entered.",
        "List the keys that the steps of `condenser` read. Which of the parent's keys mean the same? There are two.",
        "Wrap `condenser`: pass `sources` as `passages` and `how_many` as `limit`, and return its `digest`.",
    ],
    why="The library was fine. `sources` and `how_many` were dropped on the way in, since the child calls them "
    "`passages` and `limit`. Neither loss raised: a list with a reducer starts empty, and `limit` has a default. "
    "Other people rely on both sets of names, so a wrapper translates between them.",
)
TITLES = ["Why ice is blue", "How firn forms", "Calving", "Moraines"]
NOTHING = "No sources."


def _brief(briefer: Graph, how_many: int, titles: list[str] = TITLES) -> Run:
    documents = [Document(f"ice-{n}", title, "A text.") for n, title in enumerate(titles)]
    scene = Scene(search=library_of(*documents), about=f"a library that finds {len(titles)} documents")
    return scene.run(briefer, {"question": "glaciers", "how_many": how_many})


def _require_digest(run: Run, titles: list[str]) -> None:
    digest = "\n".join(f"- {title}" for title in titles) or NOTHING
    require_value(run, "digest", digest, "the digest that `condenser` returns should be passed on unchanged")


@nothing_arrives.scenario
def two_points(briefer: Graph) -> Run:
    return _brief(briefer, 2)


@nothing_arrives.criterion(gate=True)
def sources_arrive(two_points: Run) -> None:
    """The sources reach `condenser`, in the node `condense`."""
    child = require_module(two_points, ("condense",), "condenser", "pick", "make_bullets")
    if not {"passages", "limit"} <= set(child.interface.inputs):
        raise NotYet(
            "child-changed",
            run=two_points,
            expected="`condenser` to keep its own names for its keys",
            saw=f"it takes {names(child.interface.inputs)}",
            likely="a rename in the child breaks the other teams that use it; make the repair in the parent",
        )
    passages = child.state.get("passages")
    if child.mounted and not child.went_in and result_of(two_points).get("digest") == NOTHING:
        raise unrepaired(two_points, f"the library finds documents, and the digest still says `{NOTHING!r}`")
    if passages not in (TITLES, TITLES[:2]):
        raise NotYet(
            "wrong-passages" if passages else "nothing-arrives",
            run=two_points,
            expected="`condenser` to work on the titles that were found",
            saw=f"it took `{brief(child.went_in, 160)}`",
            likely="it should get the list in `sources`, once and in order"
            if passages
            else "keys cross by name, and the titles are not offered under the name that its steps read",
        )


@nothing_arrives.criterion()
def as_many_as_asked(briefer: Graph, two_points: Run) -> None:
    """The digest has as many bullets as were asked for."""
    for how_many, run in ((2, two_points), (3, _brief(briefer, 3))):
        if (picked := run.child("condense").state.get("picked")) != TITLES[:how_many]:
            raise NotYet(
                "limit-lost",
                run=run,
                expected=f"`condenser` to pick the first {how_many} sources",
                saw=f"it picked `{brief(picked, 120)}`",
                likely="`how_many` does not reach it either: see which key `pick` reads for that number",
            )
        _require_digest(run, TITLES[:how_many])


@nothing_arrives.criterion()
def callers_are_served(briefer: Graph, two_points: Run) -> None:
    """Callers still get all the `sources`, and are told when there really are none."""
    require_value(
        two_points, "sources", TITLES, "callers read every title that was found, once, in `sources`"
    )
    _require_digest(_brief(briefer, 2, []), [])
