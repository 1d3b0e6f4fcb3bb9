"""The runner for a learner's own notebooks."""

from collections.abc import Iterator
from contextlib import contextmanager

from autograder.classroom.course import GUARD, WARM_UP
from autograder.errors import CourseError
from autograder.runner import Runner, RunnerError, Settings


@contextmanager
def learners_runner() -> Iterator[Runner]:
    """For somebody's own code on their own machine, so unconfined."""
    try:
        with Runner(Settings(confine=False, warm_up=WARM_UP, guard=GUARD)) as runner:
            yield runner
    except RunnerError as error:
        raise CourseError(str(error)) from error
