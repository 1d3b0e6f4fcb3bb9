"""A problem: a program, what to do with it, and the outcomes by which an answer is judged."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import count, islice
from random import Random
from typing import Literal

from autograder.checks.judge import quiet
from autograder.drills.cases import build, play, told
from autograder.drills.parts import Style
from autograder.drills.program import Program, compose, neighbours_of
from autograder.drills.topics import TOPICS
from autograder.exams import Example, Outcome

Kind = Literal["predict", "repair", "connect"]
KINDS: tuple[Kind, ...] = ("predict", "repair", "connect")


@dataclass(frozen=True)
class Recipe:
    """What equally hard problems have in common."""

    topic: str
    kind: Kind
    level: int
    fault: str  # empty if none is planted
    style: Style
    neighbour: str

    def program(self, seed: str, *, sound: bool = True) -> Program:
        fault = "" if sound else self.fault
        return compose(self.topic, self.level, self.neighbour, seed, self.style, fault)

    def fits(self, seed: str) -> bool:
        return self.program(seed).fits and self.program(seed, sound=False).fits


@dataclass(frozen=True)
class Problem:
    recipe: Recipe
    seed: str  # of its programs
    sound: Program
    shown: Program  # with the fault, if one is planted
    examples: list[Example]  # what the sound program does; the first and the last show the fault
    symptom: Outcome  # what the shown program does with the first

    @property
    def starter(self) -> str:
        return self.shown.source if self.recipe.kind == "repair" else self.sound.unwired

    @property
    def task(self) -> str:
        """For a repair or a connection, in Markdown."""
        case, outcome = self.examples[0]
        if self.recipe.kind == "connect":
            start = "Build `graph`, a compiled parent, from the given modules and steps. Do not rewrite them."
            return f"{start}\n\n{self.sound.interface}\n\n**Example.** Given {case}: {told(outcome)}."
        return (
            f"This program has one fault. Fix it.\n\n{self.sound.interface}\n\n"
            f"**Symptom.** Given {case}:\n\n- Expected: {told(outcome)}.\n- Now: {told(self.symptom)}."
        )


def choose_recipe(topic: str, kind: Kind, level: int, chance: Random, avoid: Collection[str] = ()) -> Recipe:
    """A neighbour shows its topic done right, so an exam must `avoid` those of its other questions."""
    faults = TOPICS[topic].faults
    fault = chance.choice({"predict": ["", *faults], "repair": [*faults], "connect": [""]}[kind])
    either: Style = TOPICS[topic].to_connect if kind == "connect" else chance.choice(("child", "parent"))
    neighbours = [each for each in neighbours_of(topic) if level == 3 and each not in avoid]
    chance.shuffle(neighbours)
    style = faults[fault].style if fault else either
    recipes = (Recipe(topic, kind, level, fault, style, neighbour) for neighbour in (*neighbours, ""))
    return next(each for each in recipes if not each.neighbour or sum(map(each.fits, "abcdefgh")) >= 6)


def make_problem(
    recipe: Recipe, seed: str, cases: int = 8, suits: Callable[[Program], bool] = lambda program: True
) -> Problem:
    """The first of the seed's programs that is short enough, and whose fault at least two cases show."""
    seeds = filter(recipe.fits, (f"{seed}/{attempt}" for attempt in count()))
    suiting = (each for each in seeds if suits(recipe.program(each, sound=False)))
    with quiet():
        return next(problem for each in suiting for problem in _try(recipe, each, cases))


def _try(recipe: Recipe, seed: str, cases: int) -> Iterator[Problem]:
    sound, shown = recipe.program(seed), recipe.program(seed, sound=False)
    graph = build(sound.source)
    examples = [(case, play(graph.invoke, case, sound.results)) for case in sound.cases(Random(seed), cases)]
    examples.append(examples.pop(0))  # the first has empty lists, and so makes a poor example
    if not recipe.fault:
        telling = max(
            examples[:4], key=lambda example: (len(example[1]), len(str(example[0])))
        )  # most happens in it
        others = [each for each in examples if each is not telling]
        yield Problem(recipe, seed, sound, shown, [telling, *others], telling[1])
        return
    faulty = build(shown.source)
    seen = ((each, play(faulty.invoke, each[0], sound.results)) for each in examples)
    showing = list(islice(((each, outcome) for each, outcome in seen if outcome != each[1]), 2))
    if len(showing) == 2:
        (first, symptom), (last, _) = showing
        others = [each for each in examples if each is not first and each is not last]
        yield Problem(recipe, seed, sound, shown, [first, *others, last], symptom)
