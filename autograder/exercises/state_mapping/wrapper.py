"""Carry a value into a child with other names, and its results back."""

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, brief, names
from autograder.checks.failures import diagnose
from autograder.graphs.trace import GraphRun

wrapper = Exercise(
    "wrapper",
    takes={"intake": Graph},
    hints=[
        "Run `cleaner.invoke({'input_text': '<p>Hi</p>'})` alone. Which of its keys does the parent care about?",
        "The dict that you pass to `invoke` has the child's names. The dict that you return has the parent's.",
        "Start with `result = cleaner.invoke({'input_text': state['raw_data']})`. `was_html` is a comparison on "
        "one key of `result`.",
    ],
    why="The two states share no name, so mounting would connect nothing. The wrapper renames `raw_data` on the "
    "way in and `output_text` on the way out. It can also convert: the child counts tags, and the parent only "
    "wants to know whether there were any. Neither state had to change.",
)
PAGE, PAGE_TEXT = "Old ice<br>looks   blue. ", "Old ice looks blue."
NOTE, NOTE_TEXT = " 2 <  3, says the  glacier", "2 < 3, says the glacier"


@wrapper.scenario
def page(intake: Graph) -> Run:
    run = Scene().run(intake, {"raw_data": PAGE}, may_fail=True)
    for child in run.trace.boundaries:
        if "input_text" in child.interface.inputs and child.went_in.get("input_text") != PAGE:
            raise _nothing_in(run, child)
    if run.error:
        raise diagnose(run, run.error)
    return run


@wrapper.scenario
def note(intake: Graph) -> Run:
    return Scene().run(intake, {"raw_data": NOTE})


@wrapper.criterion(gate=True)
def goes_in(page: Run) -> None:
    """`raw_data` reaches `cleaner` as `input_text`."""
    if page.trace.visits("clean") and not page.trace.boundaries:
        raise NotYet(
            "child-not-run",
            run=page,
            expected="`clean` to run `cleaner`",
            saw="no graph ran inside it",
            likely="the wrapper has no `cleaner.invoke(...)` yet",
        )
    if (child := page.child("clean")).went_in.get("input_text") != PAGE:
        raise _nothing_in(page, child)


@wrapper.criterion()
def comes_back(page: Run, note: Run) -> None:
    """The finished text comes back as `clean_data`."""
    for run, expected in ((page, PAGE_TEXT), (note, NOTE_TEXT)):
        if "clean_data" not in (run.output or {}):
            returned = [key for step in run.trace.visits("clean") for key in (*step.wrote, *step.ignored)]
            raise NotYet(
                "one-way",
                run=run,
                expected="`clean_data` in the result",
                saw=f"`clean` returned {names(returned)}",
                likely="the way back needs translating too: the parent keeps only the names that it lists",
            )
        if (text := run.output["clean_data"]) != expected:
            raise NotYet(
                "wrong-text",
                run=run,
                expected=f"`clean_data` to be `{expected!r}`",
                saw=f"`{brief(text)}`",
                likely="`invoke` returns the child's whole state, and the finished text is its `output_text`",
            )


@wrapper.criterion()
def tells_html(page: Run, note: Run) -> None:
    """`was_html` says whether any tag was removed."""
    for run, expected, tags in ((page, True, "one tag was"), (note, False, "no tag was")):
        if (told := run.value("was_html", object)) is not expected:
            raise NotYet(
                "wrong-flag",
                run=run,
                expected=f"`was_html` to be `{expected}`, since {tags} removed",
                saw=f"`{brief(told)}`",
                likely="the child's `tags_removed` is a count; the parent wants to know if it is above zero",
            )


def _nothing_in(run: Run, child: GraphRun) -> NotYet:
    return NotYet(
        "nothing-in",
        run=run,
        expected=f"the child to receive `input_text` as `{PAGE!r}`",
        saw=f"it was offered `{brief(child.input, 120)}`",
        likely="a mounted child gets keys by name only; add the wrapper as the node, not `cleaner`"
        if child.mounted
        else "pass `invoke` a dict with the child's name as the key and `state['raw_data']` as the value",
    )
