"""Two children in one step."""

from typing import NamedTuple

from langgraph.errors import InvalidUpdateError

from autograder.checks import Cause, Exercise, Graph, Run, Scene, mixes_of, names

side_by_side = Exercise(
    "side-by-side",
    takes={"debate": Graph},
    hints=[
        "List the keys that each child returns. Which of them does it really write?",
        "No key needs a reducer. Give each child an `output_schema` with its one result.",
        "Add an edge from `START` to each child, and join them with "
        "`add_edge(['argue_for', 'argue_against'], 'weigh')`.",
    ],
    why="Each child returns only the key that it owns, so no key has two writers and none needs a reducer. That "
    "also holds when the input brings old values: a child may read them, but cannot return them. An edge from "
    "a list of nodes waits for all of them.",
)
SIDES = ["argue_for", "argue_against"]
WRITERS = {"pros": "argue_for", "cons": "argue_against", "verdict": "weigh"}


class Debate(NamedTuple):
    proposal: str
    old: dict[str, str]  # what is left of an earlier result
    new: dict[str, str]  # what the model says this time


NEW = {"pros": " It Slows the melt.\nIt buys time.\n", "cons": "It sheds Plastic. ", "verdict": "Try it.\n"}
FIRST = Debate(" Cover the Glacier with blankets.\n", {}, NEW)
AGAIN = mixes_of(
    Debate,
    proposal=["Paint the rocks white.", "Make snow."],
    old=[
        {"pros": "Cheap.", "cons": "Ugly.", "verdict": "No."},
        {key: f"Yesterday the {key} ran to a good many more words." for key in NEW},
        {"pros": "Cheap.", "cons": "Ugly.", "verdict": "Do not do it, whatever anybody says in its favour."},
    ],
    new=[NEW, NEW, dict.fromkeys(NEW, "")],
)


def _returned_by_both(run: Run) -> list[str]:
    first, second = ({key for step in run.visits(node) for key in step.wrote} for node in SIDES)
    return sorted(first & second)


@side_by_side.scenario
def debated(debate: Graph, case: Debate) -> Run:
    scene = Scene(replies={node: case.new[key] for key, node in WRITERS.items()})
    run = scene.run(debate, {"proposal": case.proposal, **case.old}, may_fail=True)
    return run.finished(
        Cause(
            "parallel-write",
            "a child returns every key of its output schema, even one it only read; give it a smaller `output_schema`",
            when=lambda miss: isinstance(miss.seen, InvalidUpdateError) and _returned_by_both(run),
            expected="the two children to write different keys",
            saw=lambda _: f"both returned {names(_returned_by_both(run))}, which is an `InvalidUpdateError`",
        )
    )


def _expect_key(run: Run, key: str, wanted: str, case: Debate) -> None:
    run.expect(
        key,
        wanted,
        Cause(
            "reducer-hides-collision",
            f"both children return `{key}`, and a reducer hides the conflict; give each a smaller `output_schema`",
            when=lambda _: key in _returned_by_both(run),
        ),
        Cause(
            "needless-reducer",
            f"a reducer merges `{key}` with its old value; it needs none",
            when=lambda _: key in run.trace.root.interface.reducers,
        ),
        Cause(
            "carried-over",
            f"the old `{key}` is kept: its function is skipped, or a step returns the old value",
            when=lambda miss: miss.seen == case.old.get(key),
        ),
        f"a node runs the wrong function, or does not return `{key}` just as it was written",
    )


def weighs_both_sides(debated: Run, case: Debate) -> None:
    for key in ("pros", "cons"):
        _expect_key(debated, key, case.new[key], case)
    _expect_key(debated, "proposal", case.proposal, case)
    for node in SIDES:
        debated.model(node).expect_sent(
            "the proposal", [case.proposal.strip()], "it does not reach this child"
        )
    _expect_key(debated, "verdict", case.new["verdict"], case)
    sides = [case.new["pros"], case.new["cons"]]
    debated.model("weigh").expect_sent("both sides", sides, "use `weigh` as it was given")


@side_by_side.criterion(gate=True, on=FIRST)
def run_together(debated: Run) -> None:
    """The two subgraphs run in the same step, and then `weigh` runs once."""
    debated.expect_subgraph(*SIDES).expect_together(SIDES)
    debated.expect_once("weigh", f"join the branches with `add_edge({SIDES}, 'weigh')`", after=SIDES)


side_by_side.add(
    "Both sides reach `weigh` and the result, and the proposal is unchanged.", weighs_both_sides, on=FIRST
)
side_by_side.add(
    "Given an earlier result as input, it replaces both sides and the verdict.",
    weighs_both_sides,
    points=2,
    given=AGAIN,
)
