"""`course grade`, from the lock to the summary. This module is light, so that the runner starts at once."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.classroom.course import ClassBusy, Course
from autograder.errors import CourseError
from autograder.runner import Runner, RunnerError, Settings

if TYPE_CHECKING:
    from autograder.classroom.results import Result

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, how much of it is done, and out of how much if that is known."""


class CannotGrade(CourseError):
    pass


@dataclass(frozen=True)
class Request:
    paths: tuple[Path, ...] = ()  # with none, submitted/ is graded
    assignment: str | None = None
    student: str | None = None
    jobs: int | None = None
    confine: bool = True
    force: bool = False  # grade unchanged work too
    roster: Path | None = None  # an LMS sheet


@dataclass(frozen=True)
class Summary:
    results: "list[Result]"  # of the assignments and students that were asked for
    graded: int
    unchanged: int
    remarks: tuple[str, ...] = ()


def grade_class(course: Course, request: Request, progress: Progress = lambda *_: None) -> Summary:
    with ExitStack() as stack:
        try:
            stack.enter_context(course.locked(wait=False))
        except ClassBusy:
            progress("Waiting for another command in this class", 0, None)
            stack.enter_context(course.locked())
        progress("Reading the class", 0, None)
        runner = stack.enter_context(runner_for(course, request))
        from autograder.classroom.pipeline import run_pipeline  # loads nbgrader while the runner warms up

        return run_pipeline(course, request, runner, progress)


@contextmanager
def runner_for(course: Course, request: Request) -> Iterator[Runner]:
    settings = Settings(
        jobs=request.jobs or Settings().jobs,
        timeout=course.timeout,
        memory_mb=course.settings.memory_mb,
        confine=request.confine,
        private=(course.root, *(path.resolve() for path in request.paths)),
        warm_up=course.settings.warm_up or None,
        guard=course.settings.guard or None,
    )
    try:
        with Runner(settings) as runner:
            yield runner
    except RunnerError as error:
        raise CannotGrade(str(error)) from error
