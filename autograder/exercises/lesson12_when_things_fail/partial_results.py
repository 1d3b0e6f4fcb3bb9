"""Keep the results of parallel children when some of them fail."""

from autograder.checks import LIST_SLIPS, Cause, Exercise, Graph, Run, Scene, lists_of, names, show
from autograder.model import Document

partial_results = Exercise(
    "partial-results",
    takes={"tolerant_survey": Graph},
    hints=[
        "Give `research` an `error_handler`. It runs once for each child that fails.",
        "The handler's `state` is the dict in the `Send`, so it has `topic` and not `topics`. `failed` has a "
        "reducer, so return a list with only that topic.",
        "Return `Command(update={'failed': [state['topic']]}, goto='report')`. Without the `goto`, only a child "
        "that worked leads to `report`.",
    ],
    why="Each `Send` is a separate run of `research`, so each failure gets its own run of the handler, with that "
    "child's input. The handlers and the children that worked all lead to `report` in the same step, so it runs "
    "once. The `goto` matters only when every child fails, which is just when the service is down.",
)
DOWN = ("volcanoes", "deserts")
BUGS = {kind.__name__: kind for kind in (KeyError, PermissionError)}
SURVEYS = [*lists_of(["volcanoes", "Glaciers", "Deserts", "coral"], least=1, most=4), ["Deserts", "Deserts"]]


def titles(topic: str) -> list[str]:
    return [f"{topic.lower()} {part}" for part in ("today", "in history")]


def play(survey: Graph, topics: list[str], error: type[Exception] = ConnectionError) -> Run:
    def search(query: str) -> list[Document]:
        if query.lower() in DOWN:
            raise error("the search failed")
        return [Document(title, title, "") for title in titles(query)]

    down = [topic for topic in dict.fromkeys(topics) if topic.lower() in DOWN]
    about = f"a library that raises `{error.__name__}` for {names(down)}" if down else ""
    return Scene(search=search, about=about).run(survey, {"topics": topics}, may_fail=True)


@partial_results.criterion(gate=True)
def survives_one_failure(tolerant_survey: Graph) -> None:
    """The children run in parallel, and one failure does not end the run."""
    run = play(tolerant_survey, ["coral", "volcanoes", "fjords"]).finished(
        Cause("not-handled", "nothing catches the child's `ConnectionError`", when=ConnectionError),
        Cause(
            "missing-key",
            "the handler receives the dict in the `Send`, which has only `topic`",
            when=lambda miss: isinstance(miss.seen, KeyError) and miss.seen.args[0] in ("topics", "failed"),
        ),
    )
    callers = [step for step in run.trace.root.steps if step.children]
    run.require(
        callers,
        Cause("not-a-subgraph", "each topic should go to `researcher`, mounted or called by a wrapper"),
        expected="a subgraph to run for each topic",
        saw="none ran",
    )
    run.expect_together([callers[0].name] * 3)


@partial_results.scenario
def surveyed(tolerant_survey: Graph, topics: list[str]) -> Run:
    unhandled = Cause("not-handled", "nothing catches the child's `ConnectionError`", when=ConnectionError)
    return play(tolerant_survey, topics).finished(unhandled)


@partial_results.criterion(given=SURVEYS)
def sorts_the_topics(surveyed: Run, topics: list[str]) -> None:
    """`notes` has the results and `failed` has the other topics, both in order."""
    failed = [topic for topic in topics if topic.lower() in DOWN]
    notes = [title for topic in topics if topic not in failed for title in titles(topic)]
    surveyed.expect("notes", notes, *LIST_SLIPS, "only a child that worked should add to `notes`")
    surveyed.expect("failed", failed, *LIST_SLIPS, "each failure should add its own topic, as it was given")
    once = "each topic is searched once, with no retry"
    surveyed.expect_searches([topic.lower() for topic in topics], once, any_order=True)


@partial_results.criterion(given=SURVEYS)
def always_reports(surveyed: Run, topics: list[str]) -> None:
    """`report` runs, even if every child failed."""
    surveyed.require(
        "report" in surveyed.result,
        Cause("handler-ends-run", "a handler does not follow the failed node's edges; give it a `goto`"),
        expected="`report` to run",
        saw=f"the run ended with {show(surveyed.output)}",
    )
    notes, failed = surveyed.value("notes", list), surveyed.value("failed", list)
    surveyed.expect("report", f"{len(notes)} sources, {len(failed)} failed", "`report` should run last")


@partial_results.criterion(given=BUGS)
def shows_bugs(tolerant_survey: Graph, name: str) -> None:
    """Any other error ends the run."""
    hidden = Cause("error-swallowed", "the fallback takes errors that it should not; raise those again")
    play(tolerant_survey, ["coral", "volcanoes"], BUGS[name]).expect_error(hidden, kind=BUGS[name])
