"""An input that only a rare branch reads, and that the input schema leaves out."""

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, brief, names
from autograder.checks.failures import diagnose
from autograder.exercises.lesson10_troubleshooting.repairs import library_of, require_module, require_value
from autograder.graphs.brief import brief_error
from autograder.model import Document

hidden_key = Exercise(
    "hidden-key",
    takes={"front_desk": Graph},
    hints=[
        "Draw the run that works. Which step is dimmed, and what kind of question leads there? Audit that one.",
        "`refer` reads a key that no step writes. The wrapper has to pass it, and the input schema has to let it in.",
        "Add `contact` to `EnquiryInput`, and pass the `librarian` as `contact`. A `TypedDict` insists on nothing, "
        "so have `consult` raise if `'contact' not in state`.",
    ],
    why="`contact` was an input in all but name: only the rare branch read it, and the schema kept it out. A `.get` "
    "would have swapped the crash for a reply that names nobody. Now the schema declares the key, the wrapper "
    "supplies it, and the first step refuses a call without it, so a forgetful caller fails on its first test.",
)
FOUND = Document("ice-1", "Colour", "Dense ice absorbs red light.")
NEEDED = {"topic": "glaciers", "contact": "Oskar"}


def _scene(*found: Document) -> Scene:
    return Scene(
        search=library_of(*found), about=f"a library that finds {'something' if found else 'nothing'}"
    )


@hidden_key.scenario
def referred(front_desk: Graph) -> Run:
    return _scene().run(front_desk, {"question": "glaciers", "librarian": "Oskar"}, may_fail=True)


@hidden_key.criterion(gate=True)
def name_arrives(referred: Run) -> None:
    """The librarian's name reaches the step that needs it, inside `enquire`."""
    if referred.error and "contact" not in str(referred.error):
        raise diagnose(referred, referred.error)
    child = require_module(referred, ("enquire",), "enquirer", "consult", "quote", "refer")
    if child.went_in.get("contact") == "Oskar":
        return
    declared, refused = "contact" in child.interface.inputs, "contact" in child.dropped_in
    if referred.error and not declared and not refused:
        raise NotAttempted("some enquiries still end in an error")
    if refused:
        code, likely = "not-declared", "the wrapper passes `contact`, and the child's input schema drops it"
    elif referred.error or "contact" in child.went_in:
        code, likely = "not-passed", "the wrapper should pass the parent's `librarian` under the child's name"
    else:
        code, likely = (
            "silent-default",
            "a `.get` or a default has silenced the error, and the name is still lost",
        )
    raise NotYet(
        code,
        run=referred,
        expected="`'Oskar'` to enter the subgraph as `contact`",
        saw=f"it took `{brief(child.went_in, 120)}`",
        likely=likely,
    )


@hidden_key.criterion()
def both_branches(front_desk: Graph, referred: Run) -> None:
    """The reply is right, whether or not the library has something."""
    if referred.error:
        raise diagnose(referred, referred.error)
    likely = "the wrapper should pass `question` and `librarian` in, and the subgraph's `response` back"
    require_value(referred, "reply", "Nothing on glaciers. Ask Oskar.", likely)
    require_value(
        _scene().run(front_desk, {"question": "firn", "librarian": "Mei"}),
        "reply",
        "Nothing on firn. Ask Mei.",
        likely,
    )
    quoted = _scene(FOUND, Document("ice-2", "Firn", "Firn is old snow."))
    require_value(
        quoted.run(front_desk, {"question": "ice", "librarian": "Mei"}), "reply", FOUND.text, likely
    )


@hidden_key.criterion()
def declares_its_needs(referred: Run) -> None:
    """The subgraph's input schema lists just what it needs."""
    if set(inputs := referred.child("enquire").interface.inputs) != set(NEEDED):
        raise NotYet(
            "too-wide",
            ran="a look at the subgraph's input schema",
            expected=names(NEEDED),
            saw=names(inputs),
            likely="a caller cannot tell needs from working keys unless an `input_schema` lists the needs alone",
        )


@hidden_key.criterion()
def fails_loudly(front_desk: Graph, referred: Run) -> None:
    """A missing key is an error on every path, and no default hides it."""
    child = referred.child("enquire").graph
    for key, found in (("contact", ()), ("contact", (FOUND,)), ("topic", (FOUND,))):
        given = {name: value for name, value in NEEDED.items() if name != key}
        run = _scene(*found).run(child, given, may_fail=True, ran=f"the subgraph alone, on `{given}`")
        if run.error and key in str(run.error):
            continue
        if run.error:
            code, likely = "vague-error", "whoever meets this error needs to be told which key to pass"
        elif key == "contact" and found:
            code, likely = "fails-late", "only the rare branch misses the key; test for it in the first step"
        else:
            code, likely = (
                "silent-default",
                "a `.get` or a default stands in for the key, so nobody finds out",
            )
        raise NotYet(code, run=run, expected=f"an error that names `{key}`", saw=_ending(run), likely=likely)
    unstaffed = _scene().run(front_desk, {"question": "glaciers"}, may_fail=True)
    if not unstaffed.error:
        raise NotYet(
            "default-in-parent",
            run=unstaffed,
            expected="an error, since there is no `librarian`",
            saw=_ending(unstaffed),
            likely="the parent makes up a name; read `librarian` with brackets",
        )


def _ending(run: Run) -> str:
    return f"`{brief_error(run.error)}`" if run.error else f"no error, and `{brief(run.output, 160)}`"
