"""What the bundled notebooks hold for an exercise. In a class's handout they are the class's, with no solutions."""

from functools import cache
from typing import Literal

from autograder import mode
from autograder.bundle import bundled
from autograder.checks import Exercise
from autograder.ipynb.markup import answer_cells


def starter(exercise: Exercise) -> str | None:
    return exercise.starter or _lesson_with(exercise.id, "notebooks").get(exercise.id)


def worked_answer(exercise: Exercise) -> str | None:
    """A class turns off those of its lessons. A drill earns no marks, so it keeps its own."""
    if exercise.solution or not mode.solutions_allowed():
        return exercise.solution or None
    return _lesson_with(exercise.id, "solutions").get(exercise.id)


def exercises_beside(exercise: str) -> list[str]:
    """The exercises of its lesson, in order."""
    return list(_lesson_with(exercise, "notebooks"))


@cache
def _lesson_with(exercise: str, folder: Literal["notebooks", "solutions"]) -> dict[str, str]:
    lessons = map(answer_cells, sorted(bundled(folder).glob("*.ipynb")))
    return next((answers for answers in lessons if exercise in answers), {})
