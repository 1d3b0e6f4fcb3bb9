"""Two children in one step."""

from langgraph.errors import InvalidUpdateError

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, arrows, brief, names
from autograder.checks.failures import diagnose
from autograder.exercises.lesson04_composition.calls import calls_in, require_reply, require_sent

side_by_side = Exercise(
    "side-by-side",
    takes={"debate": Graph},
    hints=[
        "List the keys that each child hands back. Which of them does it have anything to say about?",
        "No key needs a reducer. Give each child an `output_schema` with its one result.",
        "Add an edge from `START` to each child, and join them with "
        "`add_edge(['argue_for', 'argue_against'], 'weigh')`.",
    ],
    why="Each child returns only the key that it owns, so no key has two writers and none needs a reducer. That "
    "also holds when the input brings old values: a child may read them, but cannot hand them back. An edge from "
    "a list of nodes waits for all of them.",
)
SIDES = {"argue_for": "pros", "argue_against": "cons"}
PROPOSAL = "Cover the glacier with blankets."


def _debated(debate: Graph, given: dict[str, str]) -> Run:
    run = Scene().run(debate, given, may_fail=True)
    if isinstance(run.error, InvalidUpdateError) and run.traces:
        first, second = ({key for step in run.trace.visits(node) for key in step.wrote} for node in SIDES)
        if shared := sorted(first & second):
            raise NotYet(
                "parallel-write",
                run=run,
                expected="the two children to write different keys",
                saw=f"both returned {names(shared)}, and LangGraph raised `InvalidUpdateError`",
                likely="a child returns every key of its output schema, even one it only read; narrow what it returns",
            )
    if run.error:
        raise diagnose(run, run.error)
    return run


@side_by_side.scenario
def fresh(debate: Graph) -> Run:
    return _debated(debate, {"proposal": PROPOSAL})


@side_by_side.criterion(gate=True)
def run_together(fresh: Run) -> None:
    """The two subgraphs run in the same step, and then `weigh` runs once."""
    for node in SIDES:
        fresh.child(node)
    sides = [step for node in SIDES for step in fresh.trace.visits(node)]
    ran = arrows(step.name for step in fresh.trace.root.steps)
    if len(sides) != 2 or sides[0].tick != sides[1].tick:
        raise NotYet(
            "not-parallel",
            run=fresh,
            expected="`argue_for` and `argue_against` to run once each, in the same step",
            saw=ran,
            likely="an edge leads from one to the other; give each an edge from the same place",
        )
    if [step.tick > sides[0].tick for step in fresh.trace.visits("weigh")] != [True]:
        raise NotYet(
            "not-joined",
            run=fresh,
            expected="`weigh` to run once, after both",
            saw=ran,
            likely="join the branches with `add_edge(['argue_for', 'argue_against'], 'weigh')`",
        )


@side_by_side.criterion()
def both_are_weighed(fresh: Run) -> None:
    """Both sides reach `weigh` and the result, and the proposal is unchanged."""
    _require_both_sides(fresh)


@side_by_side.criterion(points=2)
def replaces_old_results(debate: Graph) -> None:
    """Given an earlier result as input, it replaces both sides and the verdict."""
    earlier = {"pros": "It is cheap.", "cons": "It is ugly.", "verdict": "Do it."}
    _require_both_sides(_debated(debate, {"proposal": PROPOSAL, **earlier}))


def _require_both_sides(run: Run) -> None:
    replies = {key: calls_in(run, node)[-1].reply.text for node, key in SIDES.items()}
    for key, expected in {**replies, "proposal": PROPOSAL}.items():
        if (value := run.value(key, str)) == expected:
            continue
        writers = [node for node in SIDES for step in run.trace.visits(node) if key in step.wrote]
        if len(writers) > 1:
            code = "reducer-hides-collision"
            likely = f"both children return `{key}`, and a reducer hides the clash; narrow what each returns"
        elif key in run.trace.root.interface.reducers:
            code, likely = "needless-reducer", f"a reducer merges `{key}` with its old value; it needs none"
        else:
            code, likely = (
                "side-lost",
                f"a child runs the wrong function, or does not return `{key}` as written",
            )
        raise NotYet(
            code, run=run, expected=f"`{key}` to be `{expected!r}`", saw=f"`{brief(value)}`", likely=likely
        )
    for node in SIDES:
        require_sent(
            run, calls_in(run, node), "the proposal", [PROPOSAL], "`proposal` does not reach this child"
        )
    require_sent(run, calls_in(run, "weigh"), "both sides", replies.values(), "use `weigh` as it was given")
    require_reply(run, "verdict", "weigh")
