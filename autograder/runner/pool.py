"""Running many notebooks at once."""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from queue import SimpleQueue
from threading import Event, Lock
from typing import Self

from autograder.runner import machine
from autograder.runner.attempts import run_job
from autograder.runner.connections import Connection, start_supervisors
from autograder.runner.data import CannotConfineError, Job, Result, RunnerError, Settings


class Runner:
    """A context manager. Entering starts the warm process, or raises CannotConfineError."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._free: SimpleQueue[Connection] = SimpleQueue()
        self._threads = ThreadPoolExecutor(settings.jobs, "runner")
        self._cleanup = ExitStack()
        self._untested, self._testing = settings.confine, Lock()

    def __enter__(self) -> Self:
        machine.require_disk_space()
        if self.settings.confine:
            _require_confinement(self.settings)
        closing = Event()
        for connection in self._cleanup.enter_context(start_supervisors(self.settings, closing)):
            self._free.put(connection)
        self._cleanup.callback(self._threads.shutdown, cancel_futures=True)
        self._cleanup.callback(closing.set)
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

    def _run(self, job: Job) -> Result:
        connection = self._free.get()
        try:
            with self._testing:
                if self._untested:
                    patient = replace(self.settings, timeout=60, notebook_seconds=None)
                    machine.require_ordinary_work(run_job(machine.SELF_TEST, connection, patient))
                    self._untested = False
            return run_job(job, connection, self.settings)
        except OSError as error:
            machine.require_disk_space()
            raise RunnerError(f"A notebook's files cannot be laid out to run it: {error}.") from error
        finally:
            self._free.put(connection)


def _require_confinement(settings: Settings) -> None:
    if sys.platform != "linux":
        raise CannotConfineError("this is not Linux")
    from autograder.runner.confinement import require_support

    require_support(settings)
