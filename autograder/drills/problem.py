"""A problem: a program, what to do with it, and the outcomes by which an answer is judged."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import Any, Literal

from autograder.checks.judge import quiet
from autograder.drills.cases import Case, Outcome, build, play, told
from autograder.drills.parts import Style
from autograder.drills.program import Program, compose, neighbours_of
from autograder.drills.topics import TOPICS

Kind = Literal["predict", "repair", "connect"]
KINDS: tuple[Kind, ...] = ("predict", "repair", "connect")

Example = tuple[Case, Outcome]


@dataclass(frozen=True)
class Recipe:
    """What equally hard problems have in common."""

    topic: str
    kind: Kind
    level: int
    fault: str  # empty if none is planted
    style: Style
    neighbour: str

    def program(self, seed: str, *, sound: bool = True, style: Style | None = None) -> Program:
        fault = "" if sound else self.fault
        return compose(self.topic, self.level, self.neighbour, seed, style or self.style, fault)

    def fits(self, seed: str) -> bool:
        return self.program(seed).fits and self.program(seed, sound=False).fits


@dataclass(frozen=True)
class Problem:
    recipe: Recipe
    seed: str  # of its programs
    sound: Program
    shown: Program  # with the fault, if one is planted
    examples: list[Example]  # what the sound program does; the first of them shows the fault
    symptom: Outcome  # what the shown program does with the first

    @property
    def starter(self) -> str:
        return self.shown.source if self.recipe.kind == "repair" else self.sound.unwired

    @property
    def task(self) -> str:
        """For a repair or a connection, in Markdown."""
        case, outcome = self.examples[0]
        if self.recipe.kind == "connect":
            start = (
                "Build `graph`, a compiled parent, from the given modules and steps. Leave those as they are."
            )
            return f"{start}\n\n{self.sound.interface}\n\n**Example.** Given {case}: {told(outcome)}."
        return (
            f"This program has one fault. Mend it.\n\n{self.sound.interface}\n\n"
            f"**Symptom.** Given {case}:\n\n- Expected: {told(outcome)}.\n- Now: {told(self.symptom)}."
        )


def choose_recipe(topic: str, kind: Kind, level: int, chance: Random) -> Recipe:
    faults = TOPICS[topic].faults
    fault = chance.choice({"predict": ["", *faults], "repair": [*faults], "connect": [""]}[kind])
    either: Style = TOPICS[topic].to_connect if kind == "connect" else chance.choice(("child", "parent"))
    neighbours = chance.sample(neighbours_of(topic), len(neighbours_of(topic))) if level == 3 else []
    style = faults[fault].style if fault else either
    recipes = (Recipe(topic, kind, level, fault, style, neighbour) for neighbour in (*neighbours, ""))
    return next(each for each in recipes if not each.neighbour or sum(map(each.fits, "abcdefgh")) >= 6)


def make_problem(recipe: Recipe, seed: str, cases: int = 8) -> Problem:
    """The first of the seed's programs that is short enough, and whose fault at least two cases show."""
    with quiet():
        return next(problem for attempt in count() for problem in _try(recipe, f"{seed}/{attempt}", cases))


def _try(recipe: Recipe, seed: str, count: int) -> Iterator[Problem]:
    if not recipe.fits(seed):
        return
    sound, shown = recipe.program(seed), recipe.program(seed, sound=False)
    graph = build(sound.source)
    examples = [(case, play(graph.invoke, case, sound.results)) for case in sound.cases(Random(seed), count)]
    examples.append(examples.pop(0))  # the first has empty lists, and so makes a poor example
    if not recipe.fault:
        telling = max(examples[:4], key=lambda example: len(example[1]))  # one that pauses, if any does
        yield Problem(recipe, seed, sound, shown, _first(telling, examples), telling[1])
        return
    faulty = build(shown.source)
    seen = ((each, play(faulty.invoke, each[0], sound.results)) for each in examples)
    showing: Iterator[tuple[Example, Any]] = ((each, outcome) for each, outcome in seen if outcome != each[1])
    if (first := next(showing, None)) and next(showing, None):
        yield Problem(recipe, seed, sound, shown, _first(first[0], examples), first[1])


def _first(example: Example, examples: list[Example]) -> list[Example]:
    return [example, *(each for each in examples if each is not example)]
