"""Keep a child's working keys from meeting its parent's."""

from typing import TypedDict

from langgraph.graph import START, StateGraph

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, brief, names
from autograder.graphs.interface import interface

narrow_interface = Exercise(
    "narrow-interface",
    takes={"fact_checker": Graph},
    hints=[
        "There are two leaks: something goes in that should not, and something comes out that should not.",
        "List the keys that the two steps read. Cross out those that a step writes first: the rest is the input.",
        "Write two small `TypedDict`s, one with two keys and one with one, and pass them to `StateGraph` as "
        "`input_schema` and `output_schema`.",
    ],
    why="Each schema closes one direction. With only an `output_schema`, the editor's notes would still go in "
    "and count as evidence. With only an `input_schema`, the child's notes and status would still come out and "
    "replace the newsroom's. `needed` has to go in, because `weigh` reads it and no step writes it.",
)
INPUTS, OUTPUTS, SCRATCH = ("claim", "needed"), ("verdict",), ("notes", "status")
STEPS = ["collect_evidence", "weigh"]
NOTES, STATUS = ["Ring the ranger", "Check the date"], "held"


class Newsroom(TypedDict):
    claim: str
    needed: int
    notes: list[str]
    status: str
    verdict: str


def _mount(checker: Graph, needed: int) -> Run:
    newsroom = StateGraph(Newsroom).add_node("fact_check", checker).add_edge(START, "fact_check").compile()
    story = {"claim": "Glaciers move", "needed": needed, "notes": NOTES, "status": STATUS}
    ran = f"your graph, mounted in a newsroom with `{brief(story, 160)}`"
    return Scene(about="a library that finds two sources").run(newsroom, story, ran=ran)


@narrow_interface.scenario
def demanding(fact_checker: Graph) -> Run:
    return _mount(fact_checker, needed=3)


@narrow_interface.criterion(gate=True)
def still_works(fact_checker: Graph) -> None:
    """It takes what its steps need, and still gives a verdict."""
    keys = interface(fact_checker)
    if {*keys.inputs} == {*keys.outputs} == {*INPUTS, *OUTPUTS, *SCRATCH}:
        raise NotAttempted("every key still crosses in both directions, `notes` and `status` included")
    if shut_out := [key for key in INPUTS if key not in keys.inputs]:
        raise NotYet(
            "too-narrow",
            ran="a look at the input schema of `fact_checker`",
            expected="every key that a step reads and no step writes",
            saw=f"it takes {names(keys.inputs)}",
            likely=f"a step reads `{shut_out[0]}`, which only the caller can supply",
        )
    run = _mount(fact_checker, needed=2)
    # At any depth: a narrow graph around the wide one has the same interface.
    if [step.name for step in run.trace.steps if step.name in STEPS] != STEPS:
        run.require_steps(*STEPS, inside=("fact_check",))
    _require_verdict(run, "supported", "two sources are enough where two are needed")


@narrow_interface.criterion()
def counts_only_evidence(demanding: Run) -> None:
    """The editor's notes do not count as evidence."""
    if "notes" in demanding.child("fact_check").went_in:
        raise NotYet(
            "scratch-enters",
            run=demanding,
            expected="the child to start with no `notes`",
            saw=f"`{NOTES}` went in, and the verdict was `{brief(demanding.output.get('verdict'))}`",
            likely="an `output_schema` filters only what leaves; it takes an `input_schema` without `notes` "
            "to keep them out",
        )
    _require_verdict(demanding, "unsupported", "two sources are too few where three are needed")


@narrow_interface.criterion()
def spares_the_parent(demanding: Run) -> None:
    """The newsroom's `notes` and `status` survive."""
    for key, before in (("notes", NOTES), ("status", STATUS)):
        if (after := demanding.output.get(key)) != before:
            raise NotYet(
                "scratch-overwrites",
                run=demanding,
                expected=f"`{key}` to stay `{before!r}`",
                saw=f"it became `{brief(after)}`",
                likely=f"the child returns its own `{key}`; it takes an `output_schema` without that key to stop it",
            )


@narrow_interface.criterion()
def is_narrowest(fact_checker: Graph) -> None:
    """No key crosses that does not have to."""
    keys = interface(fact_checker)
    for verb, declared, needed, reason in (
        ("takes", keys.inputs, INPUTS, "the steps do not need it from a caller"),
        (
            "returns",
            keys.outputs,
            OUTPUTS,
            "the newsroom would treat it as a new write, and does not want it",
        ),
    ):
        if extra := [key for key in declared if key not in needed]:
            raise NotYet(
                "too-wide",
                ran="a look at the schemas of `fact_checker`",
                expected="the narrowest interface that works",
                saw=f"it {verb} {names(declared)}",
                likely=f"`{extra[0]}` need not cross: {reason}",
            )


def _require_verdict(run: Run, expected: str, reason: str) -> None:
    if (verdict := run.value("verdict", str)) != expected:
        raise NotYet(
            "wrong-verdict",
            run=run,
            expected=f"`{expected!r}`: {reason}",
            saw=f"`{brief(verdict)}`",
            likely="a step or the state was changed; only the schemas need to",
        )
