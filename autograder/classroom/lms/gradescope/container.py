"""Grading one submission inside Gradescope's container. run_autograder runs this module."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from autograder.ipynb.master import Master
from autograder.marking.assignment import Assignment
from autograder.marking.marks import Mark, MarkedNotebook, Record
from autograder.marking.running import grade_submission
from autograder.marking.submission import load_submission
from autograder.runner import CannotConfineError, Runner, Settings
from autograder.verdict.render import criteria_lines

PLAN_FILE = "assignment.json"
FILES = "files"
NOBODY = 65534


@dataclass(frozen=True)
class Plan:
    """All that grading needs of the class. It holds the hidden tests, but no solution and no student."""

    assignment: Assignment  # its files lie in the zip's folder FILES
    timeout: float | None
    memory_mb: int
    warm_up: str | None
    guard: str | None


PLAN = TypeAdapter(Plan)


def main(home: Path) -> None:
    plan = PLAN.validate_json((home / "source" / PLAN_FILE).read_bytes())
    files = {name: home / "source" / FILES / name for name in plan.assignment.files}
    assignment = replace(plan.assignment, files=files)
    (home / "results").mkdir(exist_ok=True)
    with (home / "results" / "results.json").open("w", encoding="utf-8") as out, ExitStack() as stack:
        runner = _start_runner(plan, home, stack)

        def grade(version: Assignment) -> Record:
            return grade_submission(runner, load_submission(version, "student", home / "submission")).record

        # Whatever a student reads comes from a run that never held a hidden test, so it cannot carry one.
        public = _without_hidden_tests(assignment)
        shown = grade(public)
        scored = shown if public is assignment else grade(assignment)
        json.dump(results(assignment, scored, shown), out, indent=1)


def _start_runner(plan: Plan, home: Path, stack: ExitStack) -> Runner:
    private = home / "source", home / "results"
    settings = Settings(1, plan.timeout, plan.memory_mb, True, private, plan.warm_up, plan.guard)
    try:
        return stack.enter_context(Runner(settings))
    except CannotConfineError:
        print("This container cannot confine a notebook, so it runs as a user without rights.")
    if sys.platform != "win32" and os.getuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    return stack.enter_context(Runner(replace(settings, confine=False)))


def _without_hidden_tests(assignment: Assignment) -> Assignment:
    if not any(cell.hides_tests for master in assignment.notebooks for cell in master.cells):
        return assignment
    masters = (
        replace(master, cells=tuple(replace(cell, source=cell.released) for cell in master.cells))
        for master in assignment.notebooks
    )
    return replace(assignment, notebooks=tuple(masters))


def results(assignment: Assignment, scored: Record, shown: Record) -> dict[str, Any]:
    """The content of results.json."""
    said = [note.text for note in shown.all_notes if note.kind != "doubt" or not shown.readable]
    tests = [
        test
        for master, full, public in zip(assignment.notebooks, scored.notebooks, shown.notebooks, strict=True)
        for test in _tests(master, full, public, several=len(assignment.notebooks) > 1)
    ]
    cells = (cell for master in assignment.notebooks for cell in master.cells)
    if by_hand := sum(cell.points for cell in cells if cell.role in ("manual", "task")):
        said.append(f"Answers worth {by_hand:g} more are marked by hand.")
    if scored.readable and scored.doubts:
        doubts = "\n".join(sorted(scored.doubts))
        tests.append({"name": "Needs a look", "status": "failed", "output": doubts, "visibility": "hidden"})
    score = round(sum(test.get("score", 0) for test in tests), 6)
    return {"score": score, "output": "\n".join(said), "stdout_visibility": "hidden", "tests": tests}


def _tests(
    master: Master, scored: MarkedNotebook, shown: MarkedNotebook, several: bool
) -> Iterator[dict[str, Any]]:
    cells = {cell.grade_id: cell for cell in master.cells}
    errors: list[str] = []
    for mark, public in zip(scored.marks, shown.marks, strict=True):
        if mark.role != "test":
            errors = [f"Your answer did not run to its end: {public.problem}"] if public.problem else []
            continue
        name = (f"{master.name}: " if several else "") + mark.cell.removeprefix("check-")
        told = "\n".join([*errors, _told(public)]) if shown.found else "This notebook was not handed in."
        points = {"score": mark.points or 0, "max_score": mark.max_points}
        if not cells[mark.cell].hides_tests:
            yield _test(name, mark, told, "visible") | points
            continue
        if cells[mark.cell].shows_code:
            yield _test(f"{name} (the part that you can see)", public, told, "visible")
        yield _test(name, mark, "Includes hidden tests.", "after_published") | points


def _test(name: str, mark: Mark, output: str, visibility: str) -> dict[str, Any]:
    status = "passed" if (mark.points or 0) >= mark.max_points else "failed"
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
    return mark.problem or ("Passed." if (mark.points or 0) >= mark.max_points else "Did not pass in full.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
