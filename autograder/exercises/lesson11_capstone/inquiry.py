"""Put one question to a learner's research agent, through its pause, and keep what happened."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command

from autograder.checks import Graph, NotAttempted, NotYet, Run, Scene
from autograder.checks.failures import diagnose
from autograder.model import Document, Reply, Request

QUESTION = "Should the island build a cable car?"
PLAN = ["cable car cost", "cable car safety"]
COMMON = Document("atlas-1", "Atlas", "The island is steep.")
INVENTED = "[rumour-9]"
REPLY = f"It is safe [safety-1] and popular {INVENTED}. Hills suit it [atlas-1], as tests show [safety-1] {INVENTED}."
CITED = ["safety-1", "atlas-1"]


def follow_ups(round: int) -> list[str]:
    return [f"cable car wind{round}", f"cable car ice{round}"]


def summary(round: int) -> str:
    return f"Scripted summary {round}."


def documents(query: str) -> list[Document]:
    """One that only this query finds, and one that every query does."""
    word = query.rpartition(" ")[2]
    return [Document(f"{word}-1", f"On {word}", f"Scripted fact about {word}."), COMMON]


def is_assessment(request: Request) -> bool:
    return "score" in (request.schema or {}).get("properties", {})


class _Question(TypedDict):
    question: str


class _Plan(TypedDict):
    sub_questions: list[str]


class _Planning(_Question, _Plan):
    pass


@dataclass
class Agent:
    """What `build_agent` made of the check's own planner, and the questions put to that planner."""

    graph: Graph
    planned: list[str | None]


def build(build_agent: Callable[..., Any]) -> Agent:
    planned: list[str | None] = []

    def plan(state: _Planning) -> _Plan:
        planned.append(state.get("question"))
        return {"sub_questions": list(PLAN)}

    builder = StateGraph(_Planning, input_schema=_Question, output_schema=_Plan)
    planner, saver = builder.add_node(plan).add_edge(START, "plan").compile(), InMemorySaver()
    ran = "`build_agent(planner, checkpointer)`"
    graph = Scene().call(build_agent, planner, saver, ran=ran).output
    if graph is None or graph is ...:
        raise NotAttempted("`build_agent` returns nothing")
    if not hasattr(graph, "get_subgraphs"):
        likely = "return `builder.compile(checkpointer=checkpointer)`"
        saw = f"a `{type(graph).__name__}`"
        raise NotYet("not-compiled", ran=ran, expected="a compiled graph", saw=saw, likely=likely)
    return Agent(graph if graph.checkpointer is saver else graph.copy({"checkpointer": None}), planned)


@dataclass
class Inquiry:
    first: Run  # up to the pause, or to the end if there was none
    resumed: Run | None = None
    planned: list[str | None] = field(default_factory=list)

    @property
    def runs(self) -> list[Run]:
        return [self.first, self.resumed] if self.resumed else [self.first]

    def unless_crashed(self, objection: NotYet) -> NotYet:
        """A crash explains why something is missing better than the objection does."""
        return diagnose(self.first, self.first.error) if self.first.error else objection

    def finished(self) -> Run:
        """The last run; an objection if it raised."""
        run = self.runs[-1]
        if run.error and "without checkpointer" in str(run.error):
            raise NotYet(
                "no-checkpointer",
                run=run,
                expected="the paused run to resume",
                saw="the graph does not have the checkpointer that it was given",
                likely="compile with `checkpointer=checkpointer`",
            )
        if run.error:
            raise diagnose(run, run.error)
        return run


def pauses(run: Run) -> list[Any]:
    """What each interrupt of the run shows."""
    return (
        [pause.value for pause in run.output.get("__interrupt__", ())] if isinstance(run.output, dict) else []
    )


def inquire(
    agent: Agent,
    scores: Sequence[float],
    about: str,
    *,
    approve: bool = True,
    gaps: bool = True,
    library: Callable[[str], list[Document]] = documents,
) -> Inquiry:
    """`scores` has one for each round, the last of them repeating; `gaps` is whether follow-ups are offered."""
    searched: set[str] = set()

    def search(query: str) -> list[Document]:
        searched.add(query)
        return library(query)

    def script(request: Request) -> Reply:
        if not is_assessment(request):
            return REPLY
        round = 1
        while searched.intersection(follow_ups(round)):
            round += 1
        return {
            "summary": summary(round),
            "score": scores[min(round, len(scores)) - 1],
            "follow_up_queries": follow_ups(round) if gaps else [],
        }

    agent.planned.clear()
    scene = Scene(script, search, about, limit=40)
    inquiry = Inquiry(scene.run(agent.graph, {"question": QUESTION}, may_fail=True, durability="exit"))
    if pauses(inquiry.first):
        ran = f"your graph on `{QUESTION}`, resumed with `{approve}`"
        inquiry.resumed = scene.run(
            agent.graph, Command(resume=approve), may_fail=True, ran=ran, durability="exit"
        )
    inquiry.planned = list(agent.planned)
    return inquiry
