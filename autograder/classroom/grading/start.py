"""`course grade`, from the lock to the summary. This module is light, so that the runner starts at once."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from autograder.classroom.course import ClassBusy, Course
from autograder.classroom.grading.request import CannotGrade, Progress, Request, Summary
from autograder.runner import Runner, RunnerError, Settings


def grade_class(course: Course, request: Request, progress: Progress = lambda *_: None) -> Summary:
    with ExitStack() as stack:
        try:
            stack.enter_context(course.locked(wait=False))
        except ClassBusy:
            progress("Waiting for another command in this class", 0, None)
            stack.enter_context(course.locked())
        progress("Reading the class", 0, None)
        runner = stack.enter_context(runner_for(course, request))
        from autograder.classroom.grading.pipeline import (
            run_pipeline,  # loads nbgrader while the runner warms up
        )

        return run_pipeline(course, request, runner, progress)


@contextmanager
def runner_for(course: Course, request: Request) -> Iterator[Runner]:
    settings = Settings(
        jobs=request.jobs or Settings().jobs,
        timeout=course.timeout,
        memory_mb=course.settings.memory_mb,
        confine=request.confine,
        private=(course.root, *(path.resolve() for path in request.paths)),
        readable=course.shared_data,
        warm_up=course.settings.warm_up or None,
        warm_up_folder=str(course.root),
    )
    try:
        with Runner(settings) as runner:
            yield runner
    except RunnerError as error:
        raise CannotGrade(str(error)) from error
