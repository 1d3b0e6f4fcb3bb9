"""two_phases"""

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, brief
from autograder.model import Document

QUESTION = "Why do glaciers look blue?"

two_phases = Exercise(
    "two-phases",
    takes={"report_writer": Graph},
    hints=[
        "You need three states. For each subgraph, list what it reads and what it writes.",
        "No step of the parent uses `facts`, but how else would they get from `research` to `writing`?",
        "The parent's state has `topic`, `facts` and `report`. With only a topic as input, no step may read "
        "`facts` or `report` before they are written.",
    ],
    why="The parent's state is the only road between its children, so it lists `facts` although it never reads "
    "them. `bullets` is needed only while writing, and stays in that child. No step reads a key before an "
    "earlier one has written it, which is why a topic is enough as input.",
)
FACTS = ["Old ice holds few bubbles.", "Dense ice absorbs red light.", "Blue light scatters back out."]


@two_phases.scenario
def reported(report_writer: Graph) -> Run:
    documents = [Document(f"ice-{n}", "Glacier ice", fact) for n, fact in enumerate(FACTS)]
    scene = Scene(search=lambda query: documents if "glaciers" in query else [])
    return scene.run(report_writer, {"topic": "glaciers"})


@two_phases.criterion(gate=True)
def two_subgraphs(reported: Run) -> None:
    """Given only a topic, it runs the subgraphs `research` and `writing`."""
    reported.require_steps("research", "writing")
    reported.child("research")
    reported.child("writing")


@two_phases.criterion()
def facts_cross(reported: Run) -> None:
    """The facts that `research` finds reach `writing`."""
    if (found := reported.child("research").state.get("facts")) != FACTS:
        raise NotYet(
            "wrong-facts",
            run=reported,
            expected=f"`research` to write `facts` as `{brief(FACTS, 120)}`",
            saw=f"`{brief(found, 120)}`",
            likely="`facts` should hold the `.text` of each document that `search_library(topic)` returns",
        )
    if FACTS not in (arrived := reported.child("writing").went_in).values():
        raise NotYet(
            "facts-lost",
            run=reported,
            expected="the facts to enter `writing`",
            saw=f"it received `{brief(arrived)}`",
            likely="the parent's state or the writing state has no `facts`, so the key was dropped on the way",
        )


@two_phases.criterion()
def writes_the_report(reported: Run) -> None:
    """The report has the topic, then a line for each fact."""
    _require_report(reported, "\n".join(["glaciers", *(f"- {fact}" for fact in FACTS)]))


@two_phases.criterion()
def copes_with_no_facts(report_writer: Graph) -> None:
    """With no facts, the report is just the topic."""
    scene = Scene(search=lambda query: [], about="a library that finds nothing")
    _require_report(scene.run(report_writer, {"topic": "unicorns"}), "unicorns")


def _require_report(run: Run, expected: str) -> None:
    if (report := run.value("report", str)).strip() != expected:
        raise NotYet(
            "wrong-report",
            run=run,
            expected=f"`{expected!r}`",
            saw=f"`{brief(report, 160)}`",
            likely="the lines are built or joined differently, or the facts did not arrive exactly once",
        )
