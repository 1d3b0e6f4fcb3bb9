"""What the planner, the model and the library do for a research agent, and what the task makes of that."""

import re
from typing import NamedTuple

from autograder.checks import show
from autograder.model import Document

QUESTION = "Should the island build a cable car?"
GOOD_ENOUGH, MOST_ROUNDS = 0.7, 3
MARKER = re.compile(r"\[([\w-]+)\]")
COMMON = Document("atlas-1", "Atlas", "The island is steep.")
TWINS = [Document(id, "Survey", "The rock is sound.") for id in ("atlas-12", "rock-2")]
LONG = Document("almanac-3", "Almanac", "It rains a lot. " * 80 + "Winters are calm.")


class Round(NamedTuple):
    queries: list[str]
    score: float  # of the assessment that follows. It offers the next round's queries, if there is one


class Case(NamedTuple):
    rounds: list[Round]
    approve: bool = True
    reply: str = "It is safe [safety-1]."

    @property
    def researched(self) -> list[Round]:
        good = (n for n, round in enumerate(self.rounds, 1) if round.score >= GOOD_ENOUGH)
        return self.rounds[: min(next(good, MOST_ROUNDS), MOST_ROUNDS)]

    @property
    def searches(self) -> list[str]:
        return [query for round in self.researched for query in round.queries]

    @property
    def about(self) -> str:
        rounds = ", then ".join(f"{show(queries)} with a score of {score}" for queries, score in self.rounds)
        empty = any(not library(query) for query in self.searches)
        return f"a plan and follow-up queries of {rounds}" + "; a search for `moon…` finds nothing" * empty

    def assessment(self, number: int) -> dict[str, object]:
        """The model's, after that many rounds."""
        follow_ups = self.rounds[number].queries if number < len(self.rounds) else []
        score = self.rounds[min(number, len(self.rounds)) - 1].score
        return {"summary": summary(number), "score": score, "follow_up_queries": follow_ups}


def summary(round: int) -> str:
    return f"Scripted summary {round}."


def library(query: str) -> list[Document]:
    """Most queries find a document of their own, and one that the others find too."""
    word = query.strip(" ?").lower()
    if word.startswith("moon"):
        return []
    if word == "rock":
        return [*TWINS, LONG]
    return [Document(f"{word}-1", f"On {word}", f"Scripted fact about {word}."), COMMON]


def found(queries: list[str]) -> list[Document]:
    return list(dict.fromkeys(document for query in queries for document in library(query)))


PLAN = ["cost", "safety"]
EASY = Case(
    [Round(PLAN, GOOD_ENOUGH), Round(["wind"], 0.9)],
    reply="It is safe [safety-1] and popular [rumour-9]. Hills suit it [atlas-1], as tests show [safety-1] [rumour-9].",
)
HARD = Case(
    [Round(queries, 0.699) for queries in (PLAN, ["wind", "ice"], ["fog"], ["noise"], ["birds"])],
    reply="Fog is rare [fog-1][cost-1].\nSo is noise [noise-1][cost-10], says wind-1.",
)
REFUSED = Case([Round(PLAN, 0.2), Round(["wind", "ice"], 0.9), Round(["fog"], 0.9)], approve=False)
WIDE = Case(  # no round lists a query twice: the task lets an agent search for it once or twice
    [Round([" Safety? ", "rock", "cost", "birds"], 0.5), Round(["cost", "wind", "ice", "fog"], 1)],
    reply="The rock holds [atlas-12], or so they say [rock-21] [las-1].",
)
STUCK = Case([Round(["cost"], 0.1)], reply="Nobody knows, not even cost-1.")
LATE = Case([Round(["moon"], 0), Round(["wind"], 0.9)], reply="It is safe [safety-1].")
DRIED_UP = Case([Round(["safety"], 0.6), Round(["moon"], 0.3)])
BARREN = Case([Round(["moon", "moonlight"], 0.1)])
CONFIDENT = Case([Round(["moon"], 0.9)])
HOPELESS = Case([Round([f"moon {n}"], 0.1) for n in range(1, 6)])
