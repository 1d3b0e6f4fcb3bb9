"""Limits that the system itself enforces on a worker. Its supervisor watches the rest."""

import mmap
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform != "win32":
    import resource

FILE_BYTES = 512 << 20
SPARE_BYTES = 16 << 20
MOST_NEW_THREADS = 2000


def apply(memory_mb: int) -> None:
    if sys.platform != "win32":
        _cap(resource.RLIMIT_CORE, 0)
        _cap(resource.RLIMIT_FSIZE, FILE_BYTES)
    if sys.platform == "linux":
        loaded = int(Path("/proc/self/statm").read_bytes().split()[5]) * mmap.PAGESIZE
        _cap(resource.RLIMIT_DATA, loaded + (memory_mb << 20))
        threads = int(Path("/proc/loadavg").read_bytes().split()[3].partition(b"/")[2])
        _cap(resource.RLIMIT_NPROC, threads + MOST_NEW_THREADS)  # it counts all of the user's
        with suppress(OSError):  # if the machine runs short, a notebook goes first
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")


def memory_is_spent() -> bool:
    """Whether a cell has kept so much that the next would fail through no fault of its own."""
    if sys.platform == "linux":
        try:
            mmap.mmap(-1, SPARE_BYTES, mmap.MAP_PRIVATE).close()
        except (OSError, MemoryError):
            return True
    return False


def _cap(limit: int, most: int) -> None:
    _, allowed = resource.getrlimit(limit)
    most = most if allowed == resource.RLIM_INFINITY else min(most, allowed)
    resource.setrlimit(limit, (most, most))
