"""The files through which one attempt at a notebook is handed over, watched and read back."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


class AttemptFiles:
    """The worker alone reads `input`, so no notebook enters the warm process."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.input = root / "input"  # a `WorkerInput`, as JSON
        self.report = root / "report"  # a line of JSON for each cell that has ended
        self.progress = root / "progress"  # grows by a byte when the worker is ready, and as each cell ends
        self.interrupt = root / "interrupt"  # the number of the cell that has run out of time
        self.failure = root / "failure"  # why the worker never became ready
        self.scratch = root / "scratch"  # the notebook's home and temporary folder: all that it may write to
        self.work = self.scratch / "work"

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
