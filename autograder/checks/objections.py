"""The two ways in which a criterion can object."""

from typing import Protocol

from autograder.graphs.runs import Step
from autograder.graphs.trace import Trace


class Played(Protocol):
    """As much of a run as a verdict shows."""

    ran: str
    error: Exception | None
    recorded: list[Trace] | None


class NotYet(Exception):
    """The answer misses a criterion. Text between backticks shows as code.

    `code` names the diagnosis in a word or two. `run` tells what was run and is drawn on the card;
    where nothing was run, `ran` says what was looked at. `step` is where the run went wrong.
    """

    def __init__(
        self,
        code: str,
        *,
        expected: str,
        saw: str,
        likely: str,
        run: Played | None = None,
        ran: str = "",
        step: Step | None = None,
    ) -> None:
        super().__init__(f"{code}: {saw}")
        self.code, self.expected, self.saw, self.likely = code, expected, saw, likely
        self.run, self.step = run, step
        self.ran = ran or (run.ran if run else "")


class NotAttempted(Exception):
    """The answer still does just what its starter does. The message, if any, says what that is."""
