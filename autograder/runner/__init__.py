"""Runs notebooks' cells, each notebook in a process of its own: warm start, limits and confinement.

    with Runner(Settings(private=(class_folder,))) as runner:  # starts warming up at once
        for result in runner.run(jobs):  # in the order in which they finish
            ...

A cell that loops, crashes or takes all the memory costs only itself: the later cells still run, on the
state that the earlier ones built. Calls such as `input()`, `exit()` and `%pip install` cost nothing.
"""

from autograder.runner.attempts import fill_folder
from autograder.runner.data import (
    NO_PIXELS,
    CannotConfineError,
    Cell,
    CellResult,
    Job,
    Needs,
    Output,
    Preloads,
    Result,
    RunnerError,
    Settings,
)
from autograder.runner.pool import Runner

__all__ = [
    "NO_PIXELS",
    "CannotConfineError",
    "Cell",
    "CellResult",
    "Job",
    "Needs",
    "Output",
    "Preloads",
    "Result",
    "Runner",
    "RunnerError",
    "Settings",
    "fill_folder",
]
