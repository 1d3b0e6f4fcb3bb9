"""Carry a value into a child with other names, and its results back."""

import re

from autograder.checks import Cause, Exercise, Graph, Run, Scene, counted, names, texts_of

wrapper = Exercise(
    "wrapper",
    takes={"intake": Graph},
    hints=[
        "Run `cleaner.invoke({'input_text': '<p>Hi</p>'})` alone. Which of its keys does the parent need?",
        "The dict that you pass to `invoke` has the child's names. The dict that you return has the parent's.",
        "Start with `result = cleaner.invoke({'input_text': state['raw_data']})`. `was_html` is a comparison on "
        "one key of `result`.",
    ],
    why="The two states share no name, so mounting would connect nothing. The wrapper renames `raw_data` on the "
    "way in and `output_text` on the way out. It can also convert: the child counts tags, and the parent only "
    "wants to know whether there were any. Neither state had to change.",
)
TAG = re.compile("<[^>]*>")  # as in the lesson's `cleaner`
PAGES = [
    *texts_of(["Old  ice ", "<br>", "<b>Blue</b>"], ""),
    "2 < 3",
    "3 > 2 < 4",
    "<>",
    "1 < 2\n3 > 2",
    "Ice &amp; snow",
    "Névé is old snow. " * 300 + "<P>",
]


@wrapper.criterion(gate=True)
def goes_in(intake: Graph) -> None:
    """`raw_data` reaches `cleaner` as `input_text`."""
    page = "Old ice<br>looks   blue. "
    run = Scene().run(intake, {"raw_data": page}, may_fail=True)
    if not run.trace.boundaries:  # a child that crashes for want of its input is only the symptom
        run.finished()
    mounted = "a mounted child gets keys by name only; add the wrapper as the node, not `cleaner`"
    run.expect_passed(
        ("clean",),
        "input_text",
        page,
        Cause("names-differ", mounted, when=run.child("clean").mounted),
        "pass `invoke` a dict with the child's name as the key and `state['raw_data']` as the value",
    ).finished()


@wrapper.scenario
def cleaned(intake: Graph, page: str) -> Run:
    return Scene().run(intake, {"raw_data": page})


@wrapper.criterion(given=PAGES)
def comes_back(cleaned: Run, page: str) -> None:
    """The finished text comes back as `clean_data`."""
    cleaned.require(
        cleaned.trace.boundaries,
        Cause("not-a-subgraph", "an `if` or a router skips `cleaner` for this text"),
        expected="`cleaner` to run on every text",
        saw="it did not run",
    )
    if "clean_data" not in cleaned.result:
        returned = [key for step in cleaned.visits("clean") for key in (*step.wrote, *step.ignored)]
        cleaned.require(
            "output_text" not in returned,
            Cause(
                "one-way", "the result must be translated too: the parent keeps only the names that it lists"
            ),
            expected="`clean_data` in the result",
            saw=f"`clean` returned {names(returned)}",
        )
    likely = (
        "the finished text is `output_text` in the child's result. Return that unchanged, even if it is empty"
    )
    cleaned.expect("clean_data", " ".join(TAG.sub(" ", page).split()), likely)


@wrapper.criterion(given=PAGES)
def tells_html(cleaned: Run, page: str) -> None:
    """`was_html` says whether any tag was removed."""
    tags = len(TAG.findall(page))
    likely = (
        f"`cleaner` removes {counted(tags, 'tag')} from this text. `was_html` should say only whether its "
        "`tags_removed` is above zero"
    )
    cleaned.expect("was_html", tags > 0, likely)
