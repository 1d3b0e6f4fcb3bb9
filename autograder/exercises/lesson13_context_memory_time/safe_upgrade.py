"""Release a new version of a child without losing the threads that are paused in the old one."""

from typing import NamedTuple, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from autograder.checks import Cause, Exercise, Function, Run, Scene, in_a_row, key_error, mixes_of, show

safe_upgrade = Exercise(
    "safe-upgrade",
    takes={"build_version_2": Function},
    hints=[
        "An old checkpoint says that `approve` runs next. A node does not need an edge that leads to it.",
        "Build the four nodes in a row, and add `approve` as a fifth, with an edge to `publish`.",
        "An old thread never ran `add_label`, so read the label with `state.get('label', 'GENERAL')`.",
    ],
    why="No edge leads to `approve`, so new threads never visit it, but an old checkpoint still finds it by name. "
    "Its edge joins the new path at `publish`, which has a default for the label. When no thread waits at "
    "`approve` any more, you can delete the node and the default.",
)


class Article(TypedDict, total=False):
    topic: str
    text: str
    approved: bool


def draft(state: Article) -> Article:
    return {"text": f"An older article on {state['topic']}"}


def approve(state: Article) -> Article:
    return {"approved": interrupt(state["text"])}


OLD_CHILD = in_a_row(Article, {"draft": draft, "approve": approve})  # version 1, as far as its pause


class Case(NamedTuple):
    topic: str
    approved: bool

    @property
    def text(self) -> str:
        return f"An article on {self.topic}"

    def outcome(self, label: str) -> str:
        return f"published in {label}" if self.approved else "rejected"


CASES = mixes_of(Case, topic=["ice", "Coral reefs"], approved=[False, True])


def new_thread(build: Function, case: Case) -> tuple[Run, Run]:
    scene = Scene()
    graph = scene.build(build, saver=InMemorySaver())
    paused = scene.run(graph, {"topic": case.topic})
    if not paused.pauses:  # a pause with another question can be resumed, and costs one criterion
        paused.expect_pause(case.text)
    return paused, scene.resume(graph, case.approved)


@safe_upgrade.criterion(gate=True)
def has_the_new_steps(build_version_2: Function) -> None:
    """A new thread runs `draft`, `add_label`, `editor_review` and `publish`."""
    paused, resumed = new_thread(build_version_2, Case("fjords", True))
    paused.expect_steps("draft", "add_label", "editor_review", inside=("child",))
    resumed.expect_steps("editor_review", "publish", inside=("child",))


@safe_upgrade.criterion(given=CASES)
def publishes_new_threads(build_version_2: Function, case: Case) -> None:
    """A new thread shows its text to the editor, and is published with its label, or rejected."""
    paused, resumed = new_thread(build_version_2, case)
    other = Cause("wrong-question", "`editor_review` should give `interrupt` the `text`, as `approve` does")
    paused.expect_pause(case.text, other)
    resumed.expect_steps("editor_review", "publish", inside=("child",))
    resumed.expect(
        "outcome", case.outcome(case.topic.upper()), "`publish` should read `approved` and `label`"
    )


@safe_upgrade.criterion(points=2, given=CASES)
def finishes_old_threads(build_version_2: Function, case: Case) -> None:
    """A thread that is paused in version 1 finishes with one answer."""
    scene, saver = Scene(), InMemorySaver()
    in_a_row(Article, {"child": OLD_CHILD}, saver).invoke({"topic": case.topic}, scene.config)
    ran = f"your graph, resumed with `{case.approved}` on a thread about {show(case.topic)} that version 1 paused"
    likely = "an old thread is past `add_label`, so it has no `label`; read it with a default"
    no_label = Cause("no-default", likely, when=key_error("label"))
    run = scene.run(
        scene.build(build_version_2, saver=saver), Command(resume=case.approved), no_label, ran=ran
    )
    run.require(
        not run.pauses,
        Cause("asked-again", "`approve` has the editor's answer already; its edge should lead to `publish`"),
        expected="the thread to finish",
        saw=f"it paused again, with {show(run.pauses)}",
    )
    run.require(
        "outcome" in run.result,
        Cause(
            "old-node-gone",
            "the checkpoint waits at `approve`, and the new child has no node with that name",
            when=lambda miss: not miss.run.visits("child", "approve"),
        ),
        Cause("missing-step", "`approve` ran, but it does not lead to `publish` after this answer"),
        expected="an `outcome`",
        saw=f"the run ended with {show(run.output)}",
    )
    refusal = "the editor's `False` is lost, or `publish` does not read `approved` when there is no `label`"
    likely = "an old thread has no `label`, so use `GENERAL`" if case.approved else refusal
    run.expect("outcome", case.outcome("GENERAL"), likely)
    run.expect("text", f"An older article on {case.topic}", "the approved text should not be drafted again")
