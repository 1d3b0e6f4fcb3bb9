"""Put one question to a learner's research agent, through its pause, and keep what happened."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver

from autograder.checks import Calls, Cause, Function, NotYet, Run, Scene, error_says, in_a_row
from autograder.exercises.lesson11_capstone.cases import QUESTION, Case, library
from autograder.model import Document, Reply, Request

NO_SAVER = Cause(
    "saver-unused",
    "compile with `checkpointer=checkpointer`",
    when=error_says("without checkpointer"),
    saw="the graph does not have the checkpointer that it was given",
)


class _Planning(TypedDict):
    question: str
    sub_questions: list[str]


def is_assessment(request: Request) -> bool:
    return "score" in (request.schema or {}).get("properties", {})


@dataclass
class Inquiry:
    first: Run  # up to the pause, or to the end if there was none
    resumed: Run | None
    planned: list[str | None]  # the questions that the planner got
    searched: dict[int, int]  # for the `id` of each request to the model, how many searches came before it

    @property
    def runs(self) -> list[Run]:
        return [self.first, self.resumed] if self.resumed else [self.first]

    @contextmanager
    def research(self) -> Iterator[Run]:
        """The first run. If it crashed, that explains an objection to it better than the objection does."""
        try:
            yield self.first
        except NotYet:
            self.first.finished()
            raise

    def finished(self) -> Run:
        return self.runs[-1].finished(NO_SAVER)

    def analyses(self) -> Iterator[tuple[list[str], Calls]]:
        """For each round, the searches so far and the model calls of `analysis`."""
        calls = self.first.model("analysis")
        for count in sorted({self.searched[id(call.request)] for call in calls}):
            own = [call for call in calls if self.searched[id(call.request)] == count]
            yield self.first.searches[:count], Calls(self.first, own)


class Agent:
    """What `build_agent` makes of the check's own planner. All the inquiries go to this one graph."""

    def __init__(self, build_agent: Function) -> None:
        self._plan: list[str] = []
        self._planned: list[str | None] = []
        planner = in_a_row(_Planning, {"plan": self._propose}, takes=["question"], returns=["sub_questions"])
        saver = InMemorySaver()
        graph = Scene().build(build_agent, planner, saver, ran="`build_agent(planner, checkpointer)`")
        # Without its saver it still earns what comes before the pause.
        self._graph = graph if graph.checkpointer is saver else graph.copy({"checkpointer": None})

    def _propose(self, state: _Planning) -> dict[str, list[str]]:
        self._planned.append(state.get("question"))
        return {"sub_questions": list(self._plan)}

    def inquire(self, case: Case) -> Inquiry:
        queries: list[str] = []
        searched: dict[int, int] = {}
        assessed: set[int] = set()  # a round is over when an assessment follows new searches

        def search(query: str) -> list[Document]:
            queries.append(query)
            return library(query)

        def script(request: Request) -> Reply:
            searched[id(request)] = len(queries)
            if not is_assessment(request):
                return case.reply
            assessed.add(len(queries))
            return case.assessment(len(assessed))

        self._plan, self._planned = case.rounds[0].queries, []
        scene = Scene(script, search, case.about, limit=40)
        first = scene.run(self._graph, {"question": QUESTION}, may_fail=True, durability="exit")
        resumed = (
            scene.resume(self._graph, case.approve, may_fail=True, durability="exit")
            if first.pauses
            else None
        )
        return Inquiry(first, resumed, self._planned, searched)
