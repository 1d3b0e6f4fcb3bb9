"""A verdict as plain data: what a check writes into a cell's output, and what a grader reads back."""

from dataclasses import dataclass
from typing import Literal

MIME = "application/vnd.autograder.verdict+json"

Status = Literal["passed", "failed", "not-attempted", "blocked", "error"]


@dataclass(frozen=True)
class Outcome:
    """How one criterion ended. The status `error` is a fault of the check, never of the learner."""

    label: str
    weight: float
    status: Status
    code: str = ""  # the diagnosis, such as "flattened"; a class report counts these
    ran: str = ""
    expected: str = ""
    saw: str = ""
    likely: str = ""
    frames: str = ""  # the learner's own part of a traceback


@dataclass(frozen=True)
class Verdict:
    exercise: str
    points: float
    max_points: float
    criteria: tuple[Outcome, ...]
    picture: str = ""  # SVG of the run behind the first failure
    version: int = 1

    @property
    def first_unmet(self) -> Outcome | None:
        return next((outcome for outcome in self.criteria if outcome.status != "passed"), None)

    @property
    def status(self) -> Status:
        statuses = {outcome.status for outcome in self.criteria}
        worst_first: tuple[Status, ...] = ("error", "failed", "not-attempted", "blocked")
        return next((status for status in worst_first if status in statuses), "passed")
