"""The two ways to start a worker, and making sure that nothing it started outlives it."""

import ctypes
import os
import signal
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress

import psutil

from autograder.runner.usage import TICK

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36

if sys.platform == "linux":
    libc = ctypes.CDLL(None, use_errno=True)


class Worker(ABC):
    pid: int
    killed = False

    @abstractmethod
    def ends_within_a_tick(self) -> bool: ...

    @abstractmethod
    def interrupt(self) -> None:
        """Have it look at its attempt's `interrupt` file."""

    def end(self) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
        while _has_children():
            kill_descendants()
            if sys.platform != "win32":
                with suppress(ChildProcessError):
                    os.wait()


class Forked(Worker):
    def __init__(self, work: Callable[[], None], closing: Iterable[int]) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        self.pid = os.fork()
        if self.pid == 0:
            try:
                for descriptor in closing:
                    os.close(descriptor)
                os.setsid()
                signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
                work()
            finally:
                os._exit(0)

    def ends_within_a_tick(self) -> bool:
        signal.sigtimedwait([signal.SIGCHLD], TICK)
        ended, status = os.waitpid(self.pid, os.WNOHANG)
        self.killed = os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGKILL
        return ended != 0

    def interrupt(self) -> None:
        os.kill(self.pid, signal.SIGINT)


class Spawned(Worker):
    def __init__(self, command: list[str]) -> None:
        quiet = subprocess.DEVNULL
        self._process = subprocess.Popen(command, stdin=quiet, stdout=quiet, start_new_session=True)
        self.pid = self._process.pid

    def ends_within_a_tick(self) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(TICK)
        return self._process.returncode is not None

    def interrupt(self) -> None:
        """It looks by itself, since Windows has no signal to send."""

    def end(self) -> None:
        kill_descendants()
        self._process.wait()
        super().end()


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own parent ends, so that none can slip away."""
    if sys.platform == "linux":
        libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def descendants() -> list[psutil.Process]:
    """For a supervisor, its worker and all that it started: on Linux, orphans too."""
    try:
        return list(psutil.Process().children(recursive=True))
    except psutil.Error:
        return []


def kill_descendants() -> None:
    for process in descendants():
        with suppress(psutil.Error):
            process.kill()


def _has_children() -> bool:
    """Whether any child lives on, once those that have ended are collected."""
    if sys.platform == "win32":
        return False
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True
