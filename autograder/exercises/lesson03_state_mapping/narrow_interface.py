"""Keep a child's working keys from meeting its parent's."""

from typing import NamedTuple, TypedDict

from autograder.checks import (
    Cause,
    Exercise,
    Graph,
    NotAttempted,
    Run,
    Scene,
    around,
    documents,
    in_a_row,
    look_at,
    names,
)
from autograder.graphs.interface import interface

narrow_interface = Exercise(
    "narrow-interface",
    takes={"fact_checker": Graph},
    hints=[
        "There are two leaks: something goes in that should not, and something comes out that should not.",
        "List the keys that the two steps read. Remove those that a step writes first. The rest is the input.",
        "Write two small `TypedDict`s, one with two keys and one with one, and pass them to `StateGraph` as "
        "`input_schema` and `output_schema`.",
    ],
    why="Each schema controls one direction. With only an `output_schema`, the editor's notes would still go in "
    "and count as evidence. With only an `input_schema`, the child's notes and status would still come out and "
    "replace the newsroom's. `needed` has to go in, because `weigh` reads it and no step writes it.",
)
INPUTS, OUTPUTS, SCRATCH = {"claim", "needed"}, {"verdict"}, {"notes", "status"}
STEPS = ["collect_evidence", "weigh"]
NOTES, STATUS = ["Ring the ranger", "Check the date"], "held"
CHANGED = "a step or the state was changed; change only the input and output schemas"


class Newsroom(TypedDict):
    claim: str
    needed: int
    notes: list[str]
    status: str
    verdict: str


class Evidence(NamedTuple):
    found: int
    needed: int


EVIDENCE = [Evidence(0, 0), Evidence(0, 1), Evidence(6, 6), *(Evidence(2, needed) for needed in around(2))]


@narrow_interface.scenario
def mounted(fact_checker: Graph, evidence: Evidence) -> Run:
    newsroom = in_a_row(Newsroom, {"fact_check": fact_checker})
    story = {"claim": "Glaciers move", "needed": evidence.needed, "notes": NOTES, "status": STATUS}
    scene = Scene(search=documents(*["They do."] * evidence.found))
    return scene.run(newsroom, story, ran=f"your graph, mounted in a newsroom with `{story}`")


@narrow_interface.criterion(gate=True)
def still_works(fact_checker: Graph) -> None:
    """It takes what its steps need, and still gives a verdict."""
    keys = interface(fact_checker)
    if {*keys.inputs} == {*keys.outputs} == INPUTS | OUTPUTS | SCRATCH:
        raise NotAttempted("every key still crosses in both directions, `notes` and `status` included")
    shut_out = sorted(INPUTS - {*keys.inputs})
    look_at("the input schema of `fact_checker`").require(
        not shut_out,
        Cause("too-narrow", f"a step reads {names(shut_out)}, which only the caller can supply"),
        expected="every key that a step reads and no step writes",
        saw=f"it takes {names(keys.inputs)}",
    )
    run = mounted(fact_checker, Evidence(found=3, needed=2))
    # At any depth: a narrow graph around the wide one has the same interface.
    if [step.name for step in run.trace.steps if step.name in STEPS] != STEPS:
        run.expect_steps(*STEPS, inside=("fact_check",))
    run.expect("verdict", "supported", CHANGED)


@narrow_interface.criterion(given=EVIDENCE)
def counts_only_evidence(mounted: Run, evidence: Evidence) -> None:
    """The editor's notes do not count as evidence."""
    entered = Cause(
        "scratch-enters",
        "the editor's `notes` went in. An `output_schema` filters only what leaves; you need an `input_schema` "
        "without `notes` to keep them out",
        when=lambda miss: "notes" in miss.run.child("fact_check").went_in,
    )
    verdict = "supported" if evidence.found >= evidence.needed else "unsupported"
    mounted.expect("verdict", verdict, entered, CHANGED).expect_searches(["Glaciers move"], CHANGED)


@narrow_interface.criterion()
def spares_the_parent(fact_checker: Graph) -> None:
    """The newsroom's `notes` and `status` stay unchanged."""
    run = mounted(fact_checker, Evidence(found=2, needed=3))
    for key, before in (("notes", NOTES), ("status", STATUS)):
        likely = f"the child returns its own `{key}`; you need an `output_schema` without that key to stop it"
        run.expect(key, before, Cause("scratch-overwrites", likely))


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
            "the newsroom does not want it, and would treat it as a new write",
        ),
    ):
        extra = [key for key in declared if key not in needed]
        look_at("the schemas of `fact_checker`").require(
            not extra,
            Cause("too-wide", f"{names(extra[:1])} need not cross: {reason}"),
            expected="the narrowest interface that works",
            saw=f"it {verb} {names(declared)}",
        )
