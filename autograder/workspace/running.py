"""The runner for a learner's own notebooks."""

from autograder.classroom.course import WARM_UP
from autograder.runner import Runner, Settings


def learners_runner() -> Runner:
    """For somebody's own code on their own machine, so unconfined."""
    return Runner(Settings(confine=False, warm_up=WARM_UP))
