"""Two children, and a parent that carries a key from one to the other."""

from autograder.checks import LIST_SLIPS, LOST, Cause, Exercise, Graph, Run, Scene, documents, lists_of, show

two_phases = Exercise(
    "two-phases",
    takes={"report_writer": Graph},
    hints=[
        "You need three states. For each subgraph, list what it reads and what it writes.",
        "No step of the parent uses `facts`, but the facts must get from `research` to `writing`. Through which state?",
        "The parent's state has `topic`, `facts` and `report`. With only a topic as input, no step may read "
        "`facts` or `report` before they are written.",
    ],
    why="Values pass between children only through the parent's state, so it lists `facts` although it never reads "
    "them. `bullets` is needed only while writing, and stays in that child. No step reads a key before an "
    "earlier one has written it, which is why a topic is enough as input.",
)
TOPIC = "glaciers of Peru"
FACTS = ["Old ice holds few bubbles.", " dense ice  absorbs RED light", "- 2 C is warm, for ice."]
SHELVES = lists_of(
    [
        *FACTS,
        "Firn is snow.",
        "Bergs calve.",
        *(f"Layer {n}." for n in range(6)),
        "Ice flows. " * 30 + "Slowly.",
    ],
    least=1,
)


@two_phases.scenario
def reported(report_writer: Graph, facts: list[str]) -> Run:
    found, about = documents(*facts), f"a library that finds {show(facts) if facts else 'nothing'}"
    scene = Scene(search=lambda query: found if TOPIC.lower() in query.lower() else [], about=about)
    return scene.run(report_writer, {"topic": TOPIC})


@two_phases.criterion(gate=True, on=FACTS)
def two_subgraphs(reported: Run) -> None:
    """Given only a topic, it runs the subgraphs `research` and `writing`."""
    reported.expect_steps("research", "writing").expect_subgraph("research", "writing")


@two_phases.criterion(given=[FACTS[:1], FACTS[1:], FACTS[:1] * 2, FACTS * 4])
def facts_cross(reported: Run, facts: list[str]) -> None:
    """The facts that `research` finds reach `writing`."""
    two_subgraphs(reported)
    research, writing = reported.child("research"), reported.child("writing")
    likely = "`facts` should hold the `.text` of each document that `search_library(topic)` returns"
    found = research.state.get("facts")
    reported.expect_that("`facts` in `research`", found, facts, *LIST_SLIPS, likely, step=research.caller)
    reported.require(
        facts in writing.went_in.values(),
        Cause(
            "key-dropped", "the parent's state or the writing state has no `facts`, so the key was dropped"
        ),
        expected="the facts to enter `writing`",
        saw=f"it received {show(writing.went_in)}",
        step=writing.caller,
    )


def _topic_changer(run: Run) -> str:
    changers = (
        step for step in run.trace.steps if not step.children and step.wrote.get("topic", TOPIC) != TOPIC
    )
    return next((step.name for step in changers), "")


@two_phases.criterion(given=SHELVES)
def writes_the_report(reported: Run, facts: list[str]) -> None:
    """The report has the topic, then a line for each fact."""
    reported.expect_that(
        "the lines of `report`",
        reported.value("report", str).strip().split("\n"),
        [TOPIC, *(f"- {fact}" for fact in facts)],
        *LIST_SLIPS,
        LOST,
        Cause(
            "wrong-format",
            lambda miss: (
                f"`{_topic_changer(reported)}` writes a changed `topic`, which later steps then read"
            ),
            when=lambda miss: miss.seen[0] != TOPIC and _topic_changer(reported),
        ),
        Cause(
            "wrong-format",
            "the first line should be the topic alone, exactly as it was given",
            when=lambda miss: miss.seen[0] != TOPIC,
        ),
        Cause(
            "wrong-format",
            "something is added after the topic even when there are no facts, such as a first `- `",
            when=not facts,
        ),
        Cause(
            "wrong-format",
            "after the topic, each line should be `- ` and one unchanged fact, and nothing else",
        ),
        step=reported.writer("report"),
    )


@two_phases.criterion(on=[])
def copes_with_no_facts(reported: Run) -> None:
    """With no facts, the report is just the topic."""
    two_subgraphs(reported)
    reported.require(
        reported.searches,
        Cause("wrong-searches", "`research` should get its facts from `search_library(topic)`"),
        expected="a search for the topic",
        saw="the library was not searched",
    )
    writes_the_report(reported, [])
