"""What `course grade` is asked to do, and what it reports."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.errors import CourseError

if TYPE_CHECKING:
    from autograder.classroom.gradebook.results import Result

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
    keep_marks: bool = False  # those from before an upgrade, even with `force`


@dataclass(frozen=True)
class Summary:
    results: "list[Result]"  # of the assignments and students that were asked for
    graded: int
    unchanged: int
    remarks: tuple[str, ...] = ()
    taken: tuple[str, ...] = ()  # what became of each download's files
