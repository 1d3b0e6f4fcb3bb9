"""Running many notebooks at once."""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from queue import LifoQueue
from threading import Event, Lock
from typing import Self

from autograder.runner import machine
from autograder.runner.attempts import run_job
from autograder.runner.connections import Connection, Launcher
from autograder.runner.data import CannotConfineError, Job, Needs, Result, RunnerError, Settings
from autograder.runner.kernels import Kernel, find_kernel


@dataclass
class _Seat:
    """A place for one notebook at a time. It keeps its supervisor for as long as notebooks need the same."""

    needs: Needs | None = None
    connection: Connection | None = None

    def leave(self) -> None:
        if self.connection:
            self.connection.close()
        self.needs = self.connection = None


class Runner:
    """A context manager. Entering starts the warm process, or raises CannotConfineError."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._free: LifoQueue[_Seat] = LifoQueue()
        self._threads = ThreadPoolExecutor(settings.jobs, "runner")
        self._cleanup, self._processes = ExitStack(), ExitStack()
        self._launchers: dict[Kernel, Launcher] = {}
        self._tested: set[str] = set()  # the kernels on which confinement has let ordinary work through
        self._closing, self._starting, self._testing = Event(), Lock(), Lock()

    def __enter__(self) -> Self:
        machine.require_disk_space()
        if self.settings.confine:
            _require_confinement(self.settings)
        self._cleanup.enter_context(self._processes)
        self._launcher(Kernel())
        for _ in range(self.settings.jobs):
            self._free.put(seat := _Seat())
            self._cleanup.callback(seat.leave)
        self._cleanup.callback(self._threads.shutdown, cancel_futures=True)
        self._cleanup.callback(self._closing.set)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def run(self, jobs: Iterable[Job]) -> Iterator[Result]:
        """Yield results as they finish. `jobs` is read in the caller's thread, only a few ahead."""
        waiting = iter(jobs)
        started: set[Future[Result]] = set()
        while True:
            room = 3 * self.settings.jobs - len(started)
            started.update(self._threads.submit(self._run, job) for job in islice(waiting, room))
            if not started:
                return
            finished = wait(started, return_when=FIRST_COMPLETED).done.pop()
            started.remove(finished)
            yield finished.result()

    def _launcher(self, kernel: Kernel) -> Launcher:
        with self._starting:
            if kernel not in self._launchers:
                self._launchers[kernel] = Launcher(self.settings, kernel, self._closing, self._processes)
            return self._launchers[kernel]

    def _connect(self, seat: _Seat, job: Job) -> Connection:
        if seat.connection is None or (job.cells and seat.needs != job.needs):
            seat.leave()
            launcher = self._launcher(find_kernel(job.needs.kernel) or Kernel())
            seat.needs, seat.connection = job.needs, launcher.connect(job.needs.libraries)
        return seat.connection

    def _run(self, job: Job) -> Result:
        seat = self._free.get()
        try:
            connection = self._connect(seat, job)
            with self._testing:
                if self.settings.confine and seat.needs and seat.needs.kernel not in self._tested:
                    patient = replace(self.settings, timeout=60, notebook_seconds=None)
                    machine.require_ordinary_work(run_job(machine.SELF_TEST, connection, patient))
                    self._tested.add(seat.needs.kernel)
            return run_job(job, connection, self.settings)
        except OSError as error:
            machine.require_disk_space()
            raise RunnerError(f"A notebook's files cannot be laid out to run it: {error}.") from error
        finally:
            self._free.put(seat)


def _require_confinement(settings: Settings) -> None:
    if sys.platform != "linux":
        raise CannotConfineError("this is not Linux")
    from autograder.runner.confinement import require_support

    require_support(settings)
