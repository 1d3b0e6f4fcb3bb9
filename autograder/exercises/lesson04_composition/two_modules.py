"""Two modules that work alone, and under one parent."""

from typing import Any

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, brief, names
from autograder.checks.failures import diagnose
from autograder.exercises.lesson04_composition.calls import calls_in, require_reply, require_sent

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
    why="Each module reads only what its interface promises, so it runs on made-up input and a fault can be "
    "traced to one of them. The key points and the first draft never leave, so nothing outside can come to "
    "depend on them. The parent lists `assessment` only to carry it from `analyst` to `writer`.",
)
QUESTION = "Why do glaciers look blue?"
SOURCES = ["Old ice holds few bubbles.", "Dense ice absorbs red light."]
ASSESSMENT = "The evidence on absorption is strong."
LEFT_OUT = "the prompt leaves it out, or the module's state has no key that carries it to this step"


def _alone(name: str, module: Graph, given: dict[str, Any], *steps: str) -> Run:
    run = Scene().run(module, given, may_fail=True, ran=f"`{name}` alone, on `{brief(given, 160)}`")
    if isinstance(run.error, KeyError) and run.traces:
        for step in run.trace.steps:
            for key in step.reads.missed:
                if step.name == steps[0] and run.error.args == (key,) and key not in given:
                    raise NotYet(
                        "needs-more",
                        run=run,
                        expected=f"`{name}` to run on {names(given)} alone",
                        saw=f"`{step.name}` also reads `{key}`",
                        likely=f"`{key}` is not in this module's interface, so it only works beside its neighbours",
                    )
    if run.error:
        raise diagnose(run, run.error)
    run.require_steps(*steps)
    return run


def _require_chain(run: Run, first: str, second: str, given: list[str], result: str) -> None:
    opening = calls_in(run, first)
    require_sent(run, opening, "its input", given, LEFT_OUT)
    require_sent(run, calls_in(run, second), f"the reply from `{first}`", [opening[-1].reply.text], LEFT_OUT)
    require_reply(run, result, second)


@two_modules.scenario
def analysed(analyst: Graph) -> Run:
    return _alone("analyst", analyst, {"sources": SOURCES}, "extract", "evaluate")


@two_modules.scenario
def written(writer: Graph) -> Run:
    return _alone("writer", writer, {"question": QUESTION, "assessment": ASSESSMENT}, "draft", "refine")


@two_modules.criterion()
def analyst_works_alone(analysed: Run) -> None:
    """Alone, `analyst` turns the sources into key points, and those into an assessment."""
    _require_chain(analysed, "extract", "evaluate", SOURCES, "assessment")


@two_modules.criterion()
def writer_works_alone(written: Run) -> None:
    """Alone, `writer` turns the question and assessment into a draft, and that into a report."""
    _require_chain(written, "draft", "refine", [QUESTION, ASSESSMENT], "report")


@two_modules.criterion()
def return_one_key(analysed: Run, written: Run) -> None:
    """Each module returns only its result."""
    for run, key in ((analysed, "assessment"), (written, "report")):
        run.value(key, str)
        if extra := [other for other in run.output if other != key]:
            raise NotYet(
                "keys-leak",
                run=run,
                expected=f"only `{key}` in the result",
                saw=f"it also has {names(extra)}",
                likely=f"a graph returns its whole state unless it has an `output_schema`; give it one with `{key}`",
            )


@two_modules.criterion()
def work_together(briefing: Graph) -> None:
    """`briefing` runs both modules, and carries the assessment from one to the other."""
    question, source = "Why is the sea salty?", "Rivers wash minerals out of rock."
    run = Scene().run(briefing, {"question": question, "sources": [source]})
    run.require_steps("analyse", "write")
    run.require_steps("extract", "evaluate", inside=("analyse",))
    run.require_steps("draft", "refine", inside=("write",))
    dropped = "the parent's state has no key for it, or the prompt leaves it out"
    require_sent(run, calls_in(run, "analyse", "extract"), "the sources", [source], dropped)
    needed = [question, calls_in(run, "analyse", "evaluate")[-1].reply.text]
    require_sent(run, calls_in(run, "write", "draft"), "the question and the assessment", needed, dropped)
    require_reply(run, "report", "write", "refine")
