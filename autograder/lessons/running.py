"""What the runner must load to run this course's notebooks. It is named, because we never import it."""

from collections.abc import Iterator
from contextlib import contextmanager

from autograder.errors import CourseError
from autograder.runner import Runner, RunnerError, Settings

WARM_UP = "autograder.notebook.grading:warm_up"
GUARD = "autograder.notebook.grading:guard"


@contextmanager
def learners_runner() -> Iterator[Runner]:
    """For somebody's own code on their own machine, so unconfined."""
    try:
        with Runner(Settings(confine=False, warm_up=WARM_UP, guard=GUARD)) as runner:
            yield runner
    except RunnerError as error:
        raise CourseError(str(error)) from error
