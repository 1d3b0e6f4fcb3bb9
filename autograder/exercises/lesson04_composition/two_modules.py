"""Two modules that work alone, and under one parent."""

from typing import Any

from autograder.checks import Cause, Exercise, Graph, Run, Scene, marked_reply, names, show
from autograder.model import Reply, Request

two_modules = Exercise(
    "two-modules",
    takes={"analyst": Graph, "writer": Graph, "briefing": Graph},
    hints=[
        "Finish `analyst` and run it alone before you start on `writer`. Each needs a key of its own to carry "
        "the first step's reply to the second step.",
        "As with `analysis_module` above, an `output_schema` with one key keeps everything else inside.",
        "`briefing` needs four keys: `question`, `sources`, `report`, and `assessment`, which travels from one "
        "child to the other. The key points and the first draft are not among them.",
    ],
    why="Each module reads only what its interface promises, so it runs on hand-written input and a fault can be "
    "traced to one of them. The key points and the first draft never leave, so nothing outside can come to "
    "depend on them. The parent lists `assessment` only to carry it from `analyst` to `writer`.",
)
QUESTION = "Why do glaciers look Blue?"
LONG = "\n".join(f"Core {depth} is denser than the one above." for depth in range(1, 30))
SOURCES = ["Old ice holds few bubbles.", "Ice.", "Red light is absorbed."]
MANY = [*SOURCES, LONG, *(f"Sample {n} is blue." for n in range(1, 10))]
ASSESSMENT = f"The evidence is Strong.\n{LONG}"
LEFT_OUT = "the prompt leaves it out or cuts it short, or the state has no key that carries it to this step"


def _at_length(request: Request) -> Reply:
    reply = marked_reply(request)
    return reply and f"First, {reply}.\n\n{LONG}\nLast, {reply}."


def _alone(name: str, module: Graph, given: dict[str, Any], first: str) -> Run:
    run = Scene(_at_length).run(module, given, may_fail=True, ran=f"`{name}` alone, on {show(given)}")
    return run.finished(
        Cause(
            "needs-more",
            "that key is not in this module's interface, so the module cannot run alone",
            when=lambda miss: miss.seen.args[0] in run.visits(first)[0].reads.missed.keys() - given.keys(),
            expected=f"`{name}` to run on {names(given)} alone",
            saw=lambda miss: f"`{first}` also reads `{miss.seen.args[0]}`",
        )
    )


def _expect_chain(run: Run, first: str, second: str, given: list[str], result: str) -> None:
    opening = run.model(first).expect_sent("its input", "\n".join(given).splitlines(), LEFT_OUT)
    lines = opening.reply.splitlines()
    cut = Cause(
        "not-the-reply",
        f"`{first}` does not write the whole `.text` of its reply to a key of the state",
        when=lambda _: not all(line in str(run.visits(first)[0].wrote) for line in lines),
    )
    run.model(second).expect_sent(f"the reply from `{first}`", lines, cut, LEFT_OUT)
    run.expect_reply(result, second)


@two_modules.scenario
def analysed(analyst: Graph) -> Run:
    run = _alone("analyst", analyst, {"sources": SOURCES[:1]}, "extract")
    return run.expect_steps("extract", "evaluate")


@two_modules.scenario
def written(writer: Graph) -> Run:
    run = _alone("writer", writer, {"question": QUESTION, "assessment": ASSESSMENT}, "draft")
    return run.expect_steps("draft", "refine")


@two_modules.criterion(given=[[], MANY])
def analyst_works_alone(analyst: Graph, analysed: Run, sources: list[str]) -> None:
    """Alone, `analyst` turns the sources into key points, and those into an assessment."""
    _expect_chain(analysed, "extract", "evaluate", SOURCES[:1], "assessment")
    run = _alone("analyst", analyst, {"sources": sources}, "extract")
    _expect_chain(run, "extract", "evaluate", sources, "assessment")


@two_modules.criterion()
def writer_works_alone(written: Run) -> None:
    """Alone, `writer` turns the question and assessment into a draft, and that into a report."""
    _expect_chain(written, "draft", "refine", [QUESTION, ASSESSMENT], "report")


@two_modules.criterion()
def return_one_key(analysed: Run, written: Run) -> None:
    """Each module returns only its result."""
    for run, key in ((analysed, "assessment"), (written, "report")):
        run.value(key, str)
        run.expect_only(
            [key], f"a graph returns its whole state; give it an `output_schema` with only `{key}`"
        )


@two_modules.criterion()
def work_together(briefing: Graph) -> None:
    """`briefing` runs both modules, and carries the assessment from one to the other."""
    question = "Why is the Dead Sea salty?"
    run = Scene(_at_length).run(briefing, {"question": question, "sources": MANY})
    run.expect_steps("analyse", "write")
    run.expect_steps("extract", "evaluate", inside=("analyse",))
    run.expect_steps("draft", "refine", inside=("write",))
    run.expect_passed(
        ("analyse",), "sources", MANY, "the parent must list `sources`, and pass on all of them"
    )
    needed = [question, *run.model("analyse", "evaluate").reply.splitlines()]
    run.model("write", "draft").expect_sent("the question and the assessment", needed, LEFT_OUT)
    run.expect_reply("report", "write", "refine")
