"""Fork a finished thread at a checkpoint inside its child."""

from typing import Any, NamedTuple, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph

from autograder.checks import Cause, Exercise, Function, Run, Scene, counted, in_a_row, key_error, show

fork_inside = Exercise(
    "fork-inside",
    takes={"change_tone": Function},
    hints=[
        "Look at the printed history. Which snapshot has `keep` sections and is about to write another?",
        "Test `past.next == ('write_section',)` first, because the oldest snapshots have no `sections`.",
        "`update_state(past.config, {'tone': tone})` returns a new config. Pass that one to "
        "`graph.invoke(None, ...)`.",
    ],
    why="The snapshot is chosen by what it holds, so the function works for any number of sections. "
    "`update_state` does not change that checkpoint: it adds a new one after it, and returns the new address. "
    "The parent continues from there, so the child writes only the remaining sections.",
)
HEADINGS = ["Ice", "Snow", "Melt", "Sea", "Rock", "Wind", "Lakes", "Maps", "Future"]
CHOOSE = "Choose the child's snapshot whose `next` is `write_section` and that has exactly `keep` sections"


class Report(TypedDict):
    topic: str
    tone: str
    headings: list[str]
    sections: list[str]


class Case(NamedTuple):
    sections: int
    keep: int
    tone: str

    @property
    def wanted(self) -> list[str]:
        headings = enumerate(HEADINGS[: self.sections])
        return [f"{heading} ({'dry' if n < self.keep else self.tone})" for n, heading in headings]


class Forked(NamedTuple):
    run: Run
    work: list[str]  # "outline", or the heading of each section that was written again
    saved: Any  # the parent's latest `sections`


CASES = [Case(1, 0, "warm"), Case(2, 1, "dry"), Case(4, 3, "Very short"), Case(len(HEADINGS), 0, "warm")]


@fork_inside.scenario
def forked(change_tone: Function, case: Case) -> Forked:
    work: list[str] = []

    def outline(state: Report) -> dict[str, Any]:
        work.append("outline")
        return {"headings": HEADINGS[: case.sections], "sections": []}

    def write_section(state: Report) -> dict[str, Any]:
        work.append(heading := state["headings"][len(state["sections"])])
        return {"sections": [*state["sections"], f"{heading} ({state['tone']})"]}

    def after_section(state: Report) -> str:
        return "write_section" if len(state["sections"]) < len(state["headings"]) else END

    child = StateGraph(Report).add_node(outline).add_node(write_section)
    child.add_edge(START, "outline").add_edge("outline", "write_section")
    child.add_conditional_edges("write_section", after_section, ["write_section", END])
    graph, scene = in_a_row(Report, {"child": child.compile(checkpointer=True)}, InMemorySaver()), Scene()
    graph.invoke({"topic": "glaciers", "tone": "dry"}, scene.config)
    work.clear()
    ran = (
        f"`change_tone` with `keep={case.keep}` and the tone {show(case.tone)}, on a report of "
        f"{counted(case.sections, 'section')} in the tone `'dry'`"
    )
    run = scene.call(change_tone, graph, scene.config, case.keep, case.tone, ran=ran, may_fail=True)
    run.finished(
        Cause(
            "wrong-checkpoint",
            "the oldest snapshots have no `sections`, and none of them fitted earlier; test `next` first",
            when=key_error("sections"),
        ),
        Cause(
            "wrong-checkpoint",
            "no snapshot fits what you look for",
            when=lambda miss: isinstance(miss.seen, StopIteration | IndexError),
        ),
    )
    return Forked(run, work, graph.get_state(scene.config).values.get("sections"))


def expect_fork(forked: Forked, case: Case) -> None:
    forked.run.expect_that(
        "the work that the child did again",
        forked.work,
        HEADINGS[case.keep : case.sections],
        Cause(
            "not-forked",
            "your function writes the sections itself, so the thread does not get them. Fork a snapshot, and let "
            "`graph.invoke(None, ...)` write them",
            when=not forked.work and forked.run.output == case.wanted,
        ),
        Cause(
            "not-forked",
            f"the child ran no step. {CHOOSE}, even if that is 0, and continue with `graph.invoke(None, ...)`",
            when=not forked.work,
        ),
        Cause(
            "wrong-checkpoint",
            f"the run starts before `outline`, from a snapshot that is too old or with a new input. {CHOOSE}",
            when="outline" in forked.work,
        ),
        Cause("wrong-checkpoint", f"the fork starts at another section. {CHOOSE}"),
    )
    forked.run.expect_output(
        case.wanted,
        Cause(
            "wrong-shape",
            "return only the `sections` of the result",
            when=isinstance(forked.run.output, dict),
        ),
        Cause(
            "not-forked",
            "this is a replay in the old tone. Continue from the config that `update_state` returns",
            when=lambda miss: all(section.endswith("(dry)") for section in miss.seen),
        ),
    )


@fork_inside.criterion(gate=True)
def forks(change_tone: Function) -> None:
    """With one section kept of three, the child writes the other two in the new tone."""
    result = forked(change_tone, case := Case(3, 1, "warm"))
    result.run.attempted("change_tone")
    expect_fork(result, case)


@fork_inside.criterion(points=2, given=CASES)
def finds_the_moment(forked: Forked, case: Case) -> None:
    """It works for any number of sections and any `keep`."""
    expect_fork(forked, case)


@fork_inside.criterion(given=CASES)
def reaches_the_parent(forked: Forked, case: Case) -> None:
    """The new sections are the parent's latest state."""
    likely = "the fork should be continued by the parent, on the same thread, and be its last run"
    forked.run.expect_that("the parent's saved `sections`", forked.saved, forked.run.output, likely)
