"""An input that only a rare branch reads, and that the input schema leaves out."""

from typing import NamedTuple

from autograder.checks import (
    Cause,
    Exercise,
    Graph,
    NotAttempted,
    Run,
    Scene,
    documents,
    every_mix_of,
    lists_of,
    look_at,
    mixes_of,
    show,
)
from autograder.exercises.lesson10_troubleshooting.repairs import module

hidden_key = Exercise(
    "hidden-key",
    takes={"front_desk": Graph},
    hints=[
        "Draw the run that works. Which step did not run, and what kind of question leads there? Audit that one.",
        "`refer` reads a key that no step writes. The wrapper has to pass it, and the input schema has to let it in.",
        "Add `contact` to `EnquiryInput`, and pass the `librarian` as `contact`. A `TypedDict` checks nothing, "
        "so have `consult` raise if `'contact' not in state`.",
    ],
    why="`contact` was an undeclared input: only the rare branch read it, and the schema dropped it. A `.get` "
    "would have replaced the crash with a reply that names nobody. Now the schema declares the key, the wrapper "
    "supplies it, and the first step refuses a call without it, so a caller that forgets it fails on its first test.",
)
FACTS = ["Dense ice absorbs red light.", "Firn is old snow.", "Calving is loud."]
NEEDED = {"topic": "glaciers", "contact": "Oskar"}


class Enquiry(NamedTuple):
    question: str
    librarian: str
    found: list[str]


class Omission(NamedTuple):
    key: str
    found: list[str]


ENQUIRIES = [
    *mixes_of(Enquiry, question=["firn", "ice"], librarian=["Mei"], found=lists_of(FACTS, most=2)),
    Enquiry("Sea Ice?", "Ana de la Cruz", []),
]
OMISSIONS = every_mix_of(Omission, key=[*NEEDED, "librarian"], found=[[], FACTS[:1]])


@hidden_key.scenario
def referred(front_desk: Graph) -> Run:
    return Scene(search=[]).run(front_desk, {"question": "glaciers", "librarian": "Oskar"}, may_fail=True)


@hidden_key.criterion(gate=True)
def name_arrives(referred: Run) -> None:
    """The librarian's name reaches the step that needs it, inside `enquire`."""
    if "contact" not in str(referred.error):
        referred.finished()
    child = module(referred, ("enquire",), "enquirer", "consult", "quote", "refer")
    refused = "contact" in child.dropped_in
    if referred.error and "contact" not in child.interface.inputs and not refused:
        raise NotAttempted("some enquiries still end in an error")
    referred.expect_passed(
        ("enquire",),
        "contact",
        "Oskar",
        Cause(
            "too-narrow", "the wrapper passes `contact`, and the child's input schema drops it", when=refused
        ),
        Cause(
            "silent-default",
            "a `.get` or a default hides the error, and the name is still lost",
            when=not referred.error and "contact" not in child.went_in,
        ),
        "the wrapper should pass the parent's `librarian` under the child's name",
    )


@hidden_key.criterion(given=ENQUIRIES)
def both_branches(front_desk: Graph, enquiry: Enquiry) -> None:
    """The reply is right, whether or not the library has something."""
    question, librarian, found = enquiry
    run = Scene(search=documents(*found)).run(front_desk, {"question": question, "librarian": librarian})
    likely = "pass `question` and `librarian` in as they are, and the subgraph's `response` back"
    run.expect("reply", found[0] if found else f"Nothing on {question}. Ask {librarian}.", likely)


@hidden_key.criterion()
def declares_its_needs(referred: Run) -> None:
    """The subgraph's input schema lists just what it needs."""
    wide = Cause(
        "too-wide",
        "give the subgraph an `input_schema` that lists only the keys that a caller must pass",
    )
    look_at("the subgraph's input schema").expect_that(
        "its keys", set(referred.child("enquire").interface.inputs), set(NEEDED), wide
    )


@hidden_key.criterion(given=OMISSIONS)
def fails_loudly(front_desk: Graph, referred: Run, omission: Omission) -> None:
    """A missing key is an error on every path, and no default hides it."""
    key, scene = omission.key, Scene(search=documents(*omission.found))
    if key == "librarian":
        run = scene.run(front_desk, {"question": "glaciers"}, may_fail=True)
        run.expect_error(
            "the parent invents a name, or passes `None`; read `state['librarian']`, without `.get`"
        )
        return
    given = {name: value for name, value in NEEDED.items() if name != key}
    run = scene.run(
        referred.child("enquire").graph, given, may_fail=True, ran=f"the subgraph alone, on {show(given)}"
    )
    late = Cause(
        "fails-late",
        "only the rare branch misses the key; test for it in the first step",
        when=bool(omission.found),
    )
    run.expect_error(late, "a `.get` or a default replaces the missing key, so there is no error", naming=key)
