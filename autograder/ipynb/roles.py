"""What each cell of an assignment is for, and which cells make up an exercise."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Protocol, TypeVar

SETUP = "setup"  # the id of a lesson's first code cell

Role = Literal["answer", "manual", "test", "task", "locked", "plain"]
"""A `manual` answer and a `task` are marked by hand."""


class HasRole(Protocol):
    @property
    def role(self) -> Role: ...


Cell = TypeVar("Cell", bound=HasRole)


def role_of(cell: Mapping[str, Any]) -> Role:
    """The role that a saved cell's nbgrader metadata claims."""
    claims = cell.get("metadata", {}).get("nbgrader", {})
    if claims.get("solution"):
        return "manual" if claims.get("grade") else "answer"
    if claims.get("grade"):
        return "test"
    return "task" if claims.get("task") else "locked" if claims.get("locked") else "plain"


def claims_of(role: Role, grade_id: str, points: float = 0) -> dict[str, Any]:
    """The nbgrader metadata of a cell with this role."""
    return {
        "schema_version": 3,
        "grade_id": grade_id,
        "grade": role in ("test", "manual"),
        "solution": role in ("answer", "manual"),
        "task": role == "task",
        "locked": role in ("test", "task", "locked"),
    } | ({"points": points} if role in ("test", "manual", "task") else {})


def exercises_of(cells: Iterable[Cell]) -> list[list[Cell]]:
    """Each run of answers with the tests below it. A task stands alone, and other cells are left out."""
    groups: list[list[Cell]] = []
    for cell in cells:
        if cell.role in ("plain", "locked"):
            continue
        last = groups[-1][-1] if groups else None
        if last and (cell.role == "test" or last.role == cell.role == "answer") and last.role != "task":
            groups[-1].append(cell)
        else:
            groups.append([cell])
    return groups


def tests_with_answers(cells: Iterable[Cell]) -> list[tuple[Cell, list[Cell]]]:
    """Each test, with the autograded answers of its exercise."""
    return [
        (test, [cell for cell in group if cell.role == "answer"])
        for group in exercises_of(cells)
        for test in group
        if test.role == "test"
    ]


def answers_with_tests(cells: Iterable[Cell]) -> list[tuple[Cell, list[Cell]]]:
    """Each answer, with the tests of its exercise or else of the next one that has any."""
    pairs: list[tuple[Cell, list[Cell]]] = []
    tests: list[Cell] = []
    for group in reversed(exercises_of(cells)):
        tests = [cell for cell in group if cell.role == "test"] or tests
        pairs[:0] = [(cell, tests) for cell in group if cell.role in ("answer", "manual")]
    return pairs


def check_id(exercise: str) -> str:
    """The id of the cell that checks an exercise."""
    return f"check-{exercise}"


def exercise_id(test: str) -> str:
    """The exercise that a test cell's id names. Any other id stands for itself."""
    return test.removeprefix(check_id(""))
