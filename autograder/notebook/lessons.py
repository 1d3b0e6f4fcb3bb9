"""What the bundled notebooks hold for an exercise. In a class's handout they are the class's, with no solutions."""

from functools import cache
from typing import Literal

from autograder.bundle import bundled
from autograder.ipynb.markup import answer_cells


def starter(exercise: str) -> str | None:
    return _lesson_with(exercise, "notebooks").get(exercise)


def worked_answer(exercise: str) -> str | None:
    return _lesson_with(exercise, "solutions").get(exercise)


def exercises_beside(exercise: str) -> list[str]:
    """The exercises of its lesson, in order."""
    return list(_lesson_with(exercise, "notebooks"))


@cache
def _lesson_with(exercise: str, folder: Literal["notebooks", "solutions"]) -> dict[str, str]:
    lessons = map(answer_cells, sorted(bundled(folder).glob("*.ipynb")))
    return next((answers for answers in lessons if exercise in answers), {})
