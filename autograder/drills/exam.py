"""Make an exam: for each question, many variants with the same kind of fault, at the same size."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count, islice
from random import Random
from statistics import median_low
from typing import Any, cast

from autograder.drills.problem import Kind, Recipe, choose_recipe, make_problem
from autograder.drills.topics import TOPICS
from autograder.errors import CourseError
from autograder.exams import Exam, Variant

VISIBLE, HIDDEN = 3, 8


@dataclass(frozen=True)
class Question:
    topic: str
    level: int
    points: float
    kind: Kind


def read_question(text: str, number: int) -> Question:
    """`TOPIC[:LEVEL[:POINTS[:KIND]]]`. Repairs and connections take turns unless the kind is given."""
    parts = text.lower().split(":")
    topic, level, points, kind, *rest = (
        parts + ["", "2", "5", "repair" if number % 2 else "connect"][len(parts) :]
    )
    if topic not in TOPICS:
        raise CourseError(f"There is no topic {topic!r}; there are {', '.join(TOPICS)}.")
    is_points = points.replace(".", "", 1).isdecimal() and float(points) > 0
    if rest or level not in ("1", "2", "3") or not is_points or kind not in ("repair", "connect"):
        raise CourseError(
            f"{text!r} is not a question such as {topic}:2:5:repair: a level from 1 to 3, its points, "
            "and repair or connect."
        )
    return Question(topic, int(level), float(points), cast(Kind, kind))


def make_exam(
    name: str,
    questions: Sequence[Question],
    variants: int,
    seed: str = "",
    each: Callable[..., Iterable[Any]] = map,
) -> Exam:
    """`each` is `map`, or one that uses several processes."""
    seed, made = seed or secrets.token_hex(16), {}
    for number, question in enumerate(questions, 1):
        recipe = choose_recipe(
            question.topic,
            question.kind,
            question.level,
            Random(f"{seed}/{number}"),
            [each.topic for each in questions],
        )
        seeds = [f"{seed}/{number}/{at}" for at in range(variants)]
        sizes = (recipe.program(each, sound=False).size for each in filter(recipe.fits, map(str, count())))
        size = median_low(islice(sizes, 25))
        made[f"question-{number}"] = list(each(_variant, [recipe] * variants, seeds, [size] * variants))
    return Exam(name, Random(f"{seed}/salt").randbytes(8).hex(), made, seed)


def _variant(recipe: Recipe, seed: str, size: int) -> Variant:
    problem = make_problem(recipe, seed, VISIBLE + HIDDEN, lambda program: abs(program.size - size) <= 1)
    visible, hidden = problem.examples[:VISIBLE], tuple(problem.examples[VISIBLE:])
    return Variant(
        problem.task, problem.starter, problem.sound.results, visible, hidden, problem.sound.source
    )
