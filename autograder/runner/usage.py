"""Measuring the time and memory that a notebook's processes use."""

import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import psutil

TICK = 0.2  # seconds between looks at a worker
MOST_PROCESSES = 200


class Limits(NamedTuple):
    """What a supervisor holds one attempt to."""

    seconds: list[float | None]  # for each cell
    deadline: float  # a `time.monotonic` for all of them
    memory_mb: int


@dataclass
class LimitsHit:
    """The limits that one attempt ran into."""

    late: list[int] = field(default_factory=list)  # the cells that ran out of time
    out_of_memory: bool = False
    killed: bool = False  # and not by its supervisor


def uses_more_than(processes: list[psutil.Process], megabytes: int) -> bool:
    """Resident sizes are cheap to read but count shared pages again, so an excess is checked by shares."""
    if len(processes) > MOST_PROCESSES:
        return True
    with suppress(psutil.Error):
        if sum(process.memory_info().rss for process in processes) > megabytes << 20:
            sizes = [process.memory_full_info() for process in processes]
            return bool(sum(getattr(size, "pss", size.rss) for size in sizes) > megabytes << 20)
    return False


class Stopwatch:
    """Counts the time that a cell spends computing or sleeping, but not waiting for a core or a disk."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._wall, self._cpu = time.monotonic(), float("inf")  # the first reading sets the mark

    def advance(self, processes: list[psutil.Process]) -> None:
        wall, cpu = time.monotonic(), _cpu_seconds(processes)
        passed, computed = wall - self._wall, cpu - self._cpu
        waited = min(passed, 2 * TICK) * _share_of_waiting(processes)  # a longer gap is a stalled machine
        self.seconds += max(min(computed, passed), waited)
        self._wall, self._cpu = wall, cpu


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    seconds = 0.0
    for process in processes:
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def _share_of_waiting(processes: list[psutil.Process]) -> float:
    """How much of the clock counts. Never none, so that every cell ends."""
    if sys.platform != "linux":
        return 1 / 4  # sleeping cannot be told from queueing for a core
    return 1 / 100 if any(_wants_to_run(process.pid) for process in processes) else 1


def _wants_to_run(pid: int) -> bool:
    try:
        threads = list(Path(f"/proc/{pid}/task").iterdir())
        return any((thread / "stat").read_bytes().rpartition(b") ")[2][:1] in b"RD" for thread in threads)
    except OSError:  # a thread has just ended, so it was running
        return True
