"""The content of Gradescope's results.json. What shows at once comes from the run without hidden tests."""

from collections.abc import Iterator
from typing import Any

from autograder.ipynb.master import Master
from autograder.ipynb.roles import exercise_id, tests_with_answers
from autograder.marking.assignment import Assignment
from autograder.marking.marks import Mark, MarkedNotebook, Record
from autograder.verdict.render import criteria_lines

UNFINISHED = "Grading was cut off before the hidden tests had run. Please tell the staff."


def results(assignment: Assignment, shown: Record, scored: Record | None) -> dict[str, Any]:
    """`scored` is the run with the hidden tests, or None until it has ended."""
    said = [note.text for note in shown.all_notes if note.kind != "doubt" or not shown.readable]
    doubts = shown.doubts | (scored.doubts if scored else set())
    tests: list[dict[str, Any]] = []
    for at, master in enumerate(assignment.notebooks):
        prefix = f"{master.name}: " if len(assignment.notebooks) > 1 else ""
        points = {mark.cell: mark.points or 0 for mark in scored.notebooks[at].marks} if scored else {}
        tests += _tests(master, shown.notebooks[at], points, prefix)
    cells = (cell for master in assignment.notebooks for cell in master.cells)
    if by_hand := sum(cell.points for cell in cells if cell.role in ("manual", "task")):
        said.append(f"Answers worth {by_hand:g} more are marked by hand.")
    return {
        "score": round(sum(test.get("score", 0) for test in tests), 6),
        "output": "\n".join(said if scored else [UNFINISHED, *said]),
        "stdout_visibility": "hidden",
        "tests": tests,
        "extra_data": {"needs_a_look": sorted(doubts)},  # a hidden test would hide the student's total
    }


def _tests(
    master: Master, shown: MarkedNotebook, scored: dict[str, float], prefix: str
) -> Iterator[dict[str, Any]]:
    cells = {cell.grade_id: cell for cell in master.cells}
    for mark, answers in tests_with_answers(shown.marks):
        name, cell = prefix + exercise_id(mark.cell), cells[mark.cell]
        errors = [f"Your answer did not run to its end: {each.problem}" for each in answers if each.problem]
        told = "\n".join([*errors, _told(mark)]) if shown.found else "This notebook was not handed in."
        if not cell.hides_text:
            yield _test(name, not mark.lost_points, told, "visible") | _points(mark.points or 0, mark)
            continue
        if cell.shows_code:
            yield _test(f"{name} (the part that you can see)", not mark.lost_points, told, "visible")
        points = scored.get(mark.cell, 0)
        yield _test(name, points >= mark.max_points, "Includes hidden tests.", "after_published") | _points(
            points, mark
        )


def _points(points: float, mark: Mark) -> dict[str, float]:
    return {"score": points, "max_score": mark.max_points}


def _test(name: str, passed: bool, output: str, visibility: str) -> dict[str, Any]:
    status = "passed" if passed else "failed"
    return {
        "name": name,
        "status": status,
        "output": output,
        "output_format": "text",
        "visibility": visibility,
    }


def _told(mark: Mark) -> str:
    if mark.verdict:
        return "\n".join(criteria_lines(mark.verdict))
    return mark.problem or ("Did not pass in full." if mark.lost_points else "Passed.")
