"""The files through which one attempt at a notebook is handed over, watched and read back."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class AttemptFiles:
    root: Path

    @property
    def input(self) -> Path:
        """A `WorkerInput`, as JSON. The worker alone reads it, so no notebook enters the warm process."""
        return self.root / "input"

    @property
    def report(self) -> Path:
        """A line of JSON for each cell that has ended."""
        return self.root / "report"

    @property
    def progress(self) -> Path:
        """Grows by one byte when the worker is ready, and by one for each cell that has ended."""
        return self.root / "progress"

    @property
    def interrupt(self) -> Path:
        """The number of the cell that has run out of time."""
        return self.root / "interrupt"

    @property
    def failure(self) -> Path:
        """Why the worker never became ready."""
        return self.root / "failure"

    @property
    def scratch(self) -> Path:
        """The notebook's home and temporary folder: all that it may write to."""
        return self.root / "scratch"

    @property
    def work(self) -> Path:
        return self.scratch / "work"

    def running_cell(self) -> int:
        """The number of the cell that is running, or -1 before the first."""
        return self.progress.stat().st_size - 1


@dataclass(frozen=True)
class WorkerInput:
    """What a worker is to do."""

    folder: str
    sources: list[str]  # empty for a cell that brought an earlier attempt down
    optional: list[bool]
    needs: list[int | None]
    unseen: list[int]
    stops: int  # cells that had to be stopped in earlier attempts


def remove(folder: Path) -> None:
    """Delete a folder, even if a notebook has left it without permissions or nested without end."""
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        if sys.platform == "win32":
            shutil.rmtree(folder, ignore_errors=True)
            return
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, os.fspath(folder)], capture_output=True, check=False)
