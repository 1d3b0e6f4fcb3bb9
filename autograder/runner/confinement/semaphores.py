"""Locks and values for `multiprocessing` that need no /dev/shm, which every program on the machine shares."""

import _multiprocessing
import ctypes
import mmap
from multiprocessing import heap
from typing import Any

from autograder.runner.processes import libc

_Named: Any = _multiprocessing.SemLock
_pages: list[mmap.mmap] = []  # a lock lives only as long as its page


class _Unnamed:
    """A semaphore in memory that the notebook shares with its forks."""

    SEM_VALUE_MAX = _Named.SEM_VALUE_MAX

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        _pages.append(page := mmap.mmap(-1, mmap.PAGESIZE))
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        libc.sem_init(ctypes.c_void_p(address), 1, value)
        return _Named._rebuild(address, kind, maxvalue, None)


def keep_in_memory() -> None:
    vars(_multiprocessing)["SemLock"] = _Unnamed
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]  # it then takes the temporary folder
