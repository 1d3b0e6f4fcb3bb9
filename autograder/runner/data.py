"""What the runner is given and what it gives back."""

import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from autograder.errors import CourseError

Output = dict[str, Any]
"""A cell's output, shaped as in nbformat 4. Its content is the student's: never trust it as HTML."""

NO_PIXELS = ""
"""The PNG of a figure that was laid out and not drawn."""

Ending = Literal["finished", "raised", "timed-out", "crashed", "out-of-memory", "skipped"]
"""Only `finished` means that a cell ran to its end. After any other, its last output is an error."""

Callers = tuple[int | str, ...]
"""The cells, by number, and the files in the notebook's folder, by name, whose code was under way."""

Preloads = Mapping[str, Callable[[], object]]
"""What a warm-up may return: costly libraries to load once a notebook mentions the word that is their key."""


class RunnerError(CourseError):
    """Notebooks cannot be run, through a fault of the machine or the settings and not of a student."""


class CannotConfineError(RunnerError):
    """This system cannot keep a notebook away from the user's files and the network."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Students' code cannot be confined here: {reason}. Grade on Linux 5.13 or later (WSL 2 or a "
            "container will do), or pass --unconfined, which lets every submission read and change your "
            "files, keys, solutions and grades, and use the network, as if you had run it yourself."
        )


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@dataclass(frozen=True)
class Settings:
    """How to run a batch. NBGRADER_EXECUTION=autograde and COURSE_HEADLESS=1 are always set."""

    jobs: int = field(default_factory=usable_cores)  # notebooks at a time
    timeout: float | None = 30  # seconds a cell, not counting time spent waiting for a core
    memory_mb: int = 2048  # a notebook
    confine: bool = True
    private: tuple[Path, ...] = ()  # unreadable even if inside a library folder: the class, the submissions
    readable: tuple[Path, ...] = ()  # shared data
    warm_up: str | None = None  # "package.module.function", called once before any notebook is seen
    warm_up_folder: str = ""  # where its module lies, if it is not installed
    notebook_seconds: float | None = None  # by the clock; a cell gets at most half of what is left
    as_user: int | None = None  # confine by this user's file permissions in place of Landlock; for root
    environment: Mapping[str, str] = field(default_factory=dict)  # the caller's own is not passed on
    fork: bool = sys.platform == "linux"  # otherwise each notebook gets a new interpreter


@dataclass(frozen=True)
class Cell:
    """A code cell. One that a student added is `optional`: skipped once several cells had to be stopped."""

    source: str
    optional: bool = False
    needs: int | None = None  # it is skipped unless the cell with this number finished


@dataclass(frozen=True)
class Needs:
    """What a notebook runs on. The instructor's files decide it, and a submission never adds to it."""

    kernel: str = ""  # Jupyter's name for it; with none, or one that is not installed, this Python
    libraries: tuple[str, ...] = ()  # loaded once for all such notebooks: `module`, or `module:name`


@dataclass(frozen=True)
class Job:
    """A notebook's code cells, run in a scratch folder that holds `files`, or else in `folder` itself."""

    key: str
    cells: Sequence[Cell]
    files: Mapping[str, Path | bytes] = field(default_factory=dict)  # relative name -> file or content
    folder: Path | None = None
    reset: bool = False  # before a restart, put `folder` back as it was: never for somebody's own folder
    watched: Sequence[str] = ()  # names of files in the folder, to tell whether the notebook changes them
    needs: Needs = field(default_factory=Needs)
    keeps_files: bool = False  # whether the result holds the files that the notebook wrote
    unseen: Collection[int] = ()  # the cells, by number, whose figures may come back as NO_PIXELS


@dataclass(frozen=True)
class CellResult:
    """Warnings, from `warnings` or `logging`, are kept out of `outputs`, where stderr would cost marks."""

    ending: Ending
    outputs: tuple[Output, ...] = ()
    warnings: tuple[str, ...] = ()
    complaints: tuple[Callers, ...] = ()  # who warned, logged a warning or an error, or wrote to stderr

    def of_type(self, output_type: str) -> list[Output]:
        return [output for output in self.outputs if output["output_type"] == output_type]

    def shown_as(self, mime: str) -> list[Any]:
        """The content of each output that has this MIME type."""
        return [output["data"][mime] for output in self.outputs if mime in output.get("data", ())]

    @property
    def texts(self) -> list[str]:
        """The messages of its errors, and what was printed: a subprocess or thread may tell of one there."""
        return [str(output.get("evalue") or output.get("text") or "") for output in self.outputs]


@dataclass(frozen=True)
class Result:
    key: str
    cells: tuple[CellResult, ...]  # one for each of the job's cells
    changed: tuple[str, ...] = ()  # of the watched files
    written: Mapping[str, bytes] = field(default_factory=dict)  # by relative name
