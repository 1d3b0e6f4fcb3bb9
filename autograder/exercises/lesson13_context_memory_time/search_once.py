"""Keep the searches before a pause from running again, with a task."""

from typing import NamedTuple

from langgraph.checkpoint.memory import InMemorySaver

from autograder.checks import (
    MERGED,
    REORDERED,
    Cause,
    Exercise,
    Function,
    NotAttempted,
    Run,
    Scene,
    error_says,
    show,
)
from autograder.model import Document

search_once = Exercise(
    "search-once",
    takes={"build_reviewer": Function},
    hints=[
        "`review` runs again from its first line after every pause. Which call should give a saved result?",
        "Put `@task` above `first_title`. A call then returns a future, and `.result()` gives its value.",
    ],
    why="The node still starts again after each pause, but each call of the task gets the result that was saved "
    "for it. So nothing is searched twice, and the title that is kept is the one that the reader saw. A dict "
    "outside the graph would look similar, but it would be empty after a restart and shared by all threads.",
)
NOTHING = "unicorns"


class Case(NamedTuple):
    topics: list[str]
    answers: list[bool]  # one for each topic that finds something
    shared: bool = False  # another thread of this graph is paused, with the same topics

    @property
    def titles(self) -> list[str]:
        return [f"Best on {topic}" for topic in self.topics if topic != NOTHING]


CASES = [
    Case([], []),
    *(Case(["ice", "ice"], [first, True]) for first in (True, False)),
    Case(["snow", "snow"], [True, False], shared=True),
    Case(["ice", NOTHING, "Coral"], [True, True]),
]
SKIP = "a topic that finds nothing should be skipped. Test the task's result: a future is always true"


def library(query: str) -> list[Document]:
    ranks = () if query == NOTHING else ("Best", "More")
    return [Document(rank, f"{rank} on {query}", "") for rank in ranks]


@search_once.scenario
def reviewed(build_reviewer: Function, case: Case) -> Run:
    """The last run, with the searches of all the runs."""
    about = f"a library that finds nothing for {show(NOTHING)}" * (NOTHING in case.topics)
    scene = Scene(search=library, about="another thread paused on the same topics" if case.shared else about)
    graph = scene.build(build_reviewer, saver=InMemorySaver())
    if case.shared:
        Scene(search=library).run(graph, {"topics": case.topics}, may_fail=True)
    future = "a value cannot be saved. A task returns a future; call `.result()` on it"
    run = scene.run(
        graph, {"topics": case.topics}, Cause("future-not-read", future, when=error_says("serializable"))
    )
    for title, answer in zip(case.titles, case.answers, strict=True):
        inside = (
            "`interrupt` is inside the task, and a task that pauses runs again; keep only the search there"
        )
        run.expect_pause(
            title,
            Cause("repeated-on-resume", inside, when=run.pauses == [title, title]),
            Cause("wrong-question", SKIP, when=not all(run.pauses)),
        )
        earlier, run = run.searches, scene.resume(graph, answer)
        run.searches = earlier + run.searches
    return run.require(
        not run.pauses,
        Cause("wrong-question", SKIP),
        expected="one pause for each topic that finds something",
        saw=f"another pause, with {show(run.pauses)}",
    )


def expect_one_search_each(run: Run, case: Case) -> None:
    run.expect_searches(
        case.topics,
        Cause(
            "repeated-on-resume",
            "the search is outside the task, or shares a task with `interrupt`, so it is not saved",
            when=lambda miss: miss.repeated,
        ),
        Cause(
            "outside-saver",
            "results are kept outside the thread's checkpoints, or by topic; each item of `topics` needs its own "
            "search, in each thread",
            when=lambda miss: miss.lacking and not miss.extra,
        ),
        any_order=True,
    )


@search_once.criterion(gate=True)
def searches_once(build_reviewer: Function) -> None:
    """A resume does not repeat the search."""
    case = Case(["fjords"], [True])
    run = reviewed(build_reviewer, case)
    if run.searches == case.topics * 2 and not any(step.called_by for step in run.trace.steps):
        raise NotAttempted("one topic with one pause is still searched twice")
    if run.searches:  # an answer that remembers an earlier check makes none; the next criterion finds it
        expect_one_search_each(run, case)


@search_once.criterion(given=CASES)
def one_search_each(reviewed: Run, case: Case) -> None:
    """There is exactly one search for each item in `topics`."""
    expect_one_search_each(reviewed, case)


@search_once.criterion(given=CASES)
def keeps_the_approved(reviewed: Run, case: Case) -> None:
    """`kept` has the approved titles, in order."""
    kept = [title for title, answer in zip(case.titles, case.answers, strict=True) if answer]
    reviewed.expect(
        "kept", kept, REORDERED, MERGED, "a title is kept only if the answer to its pause is `True`"
    )
