"""Keep the results of parallel children when some of them fail."""

from autograder.checks import LIST_SLIPS, Cause, Exercise, Graph, Run, Scene, key_error, lists_of, show
from autograder.exercises.lesson12_when_things_fail.errors import (
    ERRORS,
    NO_GOTO,
    NOT_HANDLED,
    OTHERS,
    expect_raised,
)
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
DOWN = {"volcanoes": "ConnectionError", "deserts": "ConnectionResetError"}
NOTHING = "unicorns"
SURVEYS = [[NOTHING], *lists_of(["Deserts", "Glaciers", "volcanoes", NOTHING, "Coral"], least=1, most=5)]


def titles(topic: str) -> list[str]:
    return [f"{topic.lower()} {part}" for part in ("today", "in history") if topic != NOTHING]


def play(survey: Graph, topics: list[str], errors: dict[str, str] = DOWN) -> Run:
    def search(query: str) -> list[Document]:
        if query.lower() in errors:
            raise ERRORS[errors[query.lower()]]("the search failed")
        return [Document(title, title, "") for title in titles(query)]

    odd = {topic: f"raises `{error}`" for topic in topics if (error := errors.get(topic.lower()))}
    odd |= {NOTHING: "finds nothing"} if NOTHING in topics else {}
    about = " and ".join(f"{what} for `{topic}`" for topic, what in odd.items())
    about = about and f"a library that {about}"
    return Scene(search=search, about=about).run(survey, {"topics": topics}, may_fail=True)


@partial_results.criterion(gate=True)
def survives_one_failure(tolerant_survey: Graph) -> None:
    """The children run in parallel, and one failure does not end the run."""
    run = play(tolerant_survey, ["coral", "volcanoes", "fjords"]).finished(
        NOT_HANDLED,
        Cause(
            "missing-key",
            "the handler receives the dict in the `Send`, which has only `topic`",
            when=key_error("topics", "failed"),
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
    return play(tolerant_survey, topics).finished(NOT_HANDLED)


@partial_results.criterion(given=SURVEYS)
def sorts_the_topics(surveyed: Run, topics: list[str]) -> None:
    """`notes` has the results and `failed` has the other topics, both in order."""
    failed = [topic for topic in topics if topic.lower() in DOWN]
    notes = [title for topic in topics if topic not in failed for title in titles(topic)]
    surveyed.expect("notes", notes, *LIST_SLIPS, "only a child that worked should add to `notes`")
    empty = "a child that finds nothing has not failed; only a `ConnectionError` should add to `failed`"
    likely = "each failure should add its own topic, as it was given"
    wrongly_failed = NOTHING in surveyed.value("failed", list)
    surveyed.expect("failed", failed, *LIST_SLIPS, empty if wrongly_failed else likely)
    once = "each topic is searched once, with no retry"
    surveyed.expect_searches([topic.lower() for topic in topics], once, any_order=True)


@partial_results.criterion(given=SURVEYS)
def always_reports(surveyed: Run, topics: list[str]) -> None:
    """`report` runs, even if every child failed."""
    surveyed.require(
        "report" in surveyed.result,
        NO_GOTO,
        expected="`report` to run",
        saw=f"the run ended with {show(surveyed.output)}",
    )
    notes, failed = surveyed.value("notes", list), surveyed.value("failed", list)
    surveyed.expect("report", f"{len(notes)} sources, {len(failed)} failed", "`report` should run last")


@partial_results.criterion(given=OTHERS)
def shows_bugs(tolerant_survey: Graph, name: str) -> None:
    """Any other error ends the run."""
    expect_raised(play(tolerant_survey, ["volcanoes"], {"volcanoes": name}), name)
