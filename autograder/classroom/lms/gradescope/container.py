"""Grading one submission inside Gradescope's container. run_autograder runs this module."""

import json
import os
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from autograder.classroom.lms.gradescope.results import results
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.marking.assignment import Assignment
from autograder.marking.exam import doubt_about_id
from autograder.marking.marks import Note, Record
from autograder.marking.running import public_part, run_once
from autograder.marking.submission import Submission, load_submission
from autograder.runner import CannotConfineError, Job, Runner, Settings

PLAN_FILE = "assignment.json"
FILES = "files"
WARM_UP = "warm-up"
EXAM_FILE = "exam.json.xz"
NOBODY = 65534
DEFAULT_MB = 768
OUR_MB = 350  # for this process and the warm one
OUR_SECONDS = 100  # for starting up, and for stopping cells
MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class Plan:
    """All that grading needs of the class. It holds the hidden tests, but no solution and no student."""

    assignment: Assignment  # its files lie in the zip's folder FILES
    timeout: float | None
    memory_mb: int
    warm_up: str | None


PLAN = TypeAdapter(Plan)


def main(home: Path, minutes: float = 10) -> None:
    plan = PLAN.validate_json((home / "source" / PLAN_FILE).read_bytes())
    files = {name: home / "source" / FILES / name for name in plan.assignment.files}
    assignment = replace(
        plan.assignment, files=files, exam=plan.assignment.exam and home / "source" / EXAM_FILE
    )

    def write(content: dict[str, Any]) -> None:
        write_whole(home / "results" / "results.json", json.dumps(content, indent=1).encode())
        (home / "results" / "results.json").chmod(0o600)

    def grade(submission: Submission) -> Record:
        [graded] = run_once(runner, assignment, [submission])
        return graded.record

    try:
        with ExitStack() as stack:
            runner = _start_runner(settings_for(plan, home, minutes), stack)
            submission = load_submission(assignment, "student", home / "submission")
            shown = scored = grade(public_part(submission))
            if assignment.hides_tests:
                write(results(assignment, shown, scored=None))
                scored = grade(submission)
    except CourseError as error:
        write({"score": 0, "output": f"Your work could not be graded. Please tell the staff: {error}"})
        raise SystemExit(str(error)) from error
    if assignment.exam and (doubt := doubt_about_id(scored, _known_as(home))):
        scored = replace(scored, notes=(*scored.notes, Note("doubt", doubt)))
    write(content := results(assignment, shown, scored))
    for doubt in content["extra_data"]["needs_a_look"]:
        print(f"Needs a look: {doubt}")


def _known_as(home: Path) -> list[str]:
    users = json.loads((home / "submission_metadata.json").read_bytes())["users"]
    return [str(user[key]) for user in users for key in ("email", "sid") if user.get(key)]


def settings_for(plan: Plan, home: Path, minutes: float) -> Settings:
    runs = len(plan.assignment.notebooks) * (2 if plan.assignment.hides_tests else 1)
    return Settings(
        jobs=1,
        timeout=plan.timeout,
        memory_mb=max(64, min(plan.memory_mb, _container_mb() - OUR_MB)),
        private=(home / "source", home / "results"),
        warm_up=plan.warm_up,
        warm_up_folder=str(home / "source" / WARM_UP),
        notebook_seconds=max(60 * minutes - OUR_SECONDS, 30 * minutes) / runs,
    )


def _container_mb() -> int:
    """The limit may be set further out, where it cannot be read."""
    for name in MEMORY_LIMITS:
        with suppress(OSError, ValueError):
            if (limit := int(Path(name).read_bytes())) < 1 << 50:
                return limit >> 20
    return DEFAULT_MB


def _start_runner(settings: Settings, stack: ExitStack) -> Runner:
    with suppress(CannotConfineError), ExitStack() as trial:
        runner = trial.enter_context(Runner(settings))
        list(runner.run([Job("nothing", [])]))  # the first job proves that confinement works
        stack.push(trial.pop_all())
        return runner
    print("Landlock does not work in this container, so notebooks run as a user without rights or network.")
    user = NOBODY if sys.platform == "win32" else os.getuid() or NOBODY
    return stack.enter_context(Runner(replace(settings, as_user=user)))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), float(sys.argv[2]))
