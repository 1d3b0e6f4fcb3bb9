"""Starting the warm process with a clean environment, and talking to its supervisors."""

import json
import os
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from threading import Event
from typing import IO, Any

from autograder import mode
from autograder.runner.attempt_files import AttemptFiles, remove
from autograder.runner.data import Cell, RunnerError, Settings
from autograder.runner.usage import LimitsHit

PASSED_ON = {"COMSPEC", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "PATHEXT", "SYSTEMROOT", "TZ"}
ALWAYS_SET = {
    mode.HEADLESS: "1",
    "NBGRADER_EXECUTION": "autograde",
    "JOBLIB_MULTIPROCESSING": "0",  # its processes need /dev/shm; with this, n_jobs=-1 runs in turn
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "OMP_NUM_THREADS": "1",  # the cores are shared out by notebook
    "OPENBLAS_NUM_THREADS": "1",
    "PIP_DRY_RUN": "1",  # for a pip that a shell script starts
    "PIP_NO_INDEX": "1",
    "PYTHONHASHSEED": "0",  # a regrade meets sets in the same order
}


class Connection:
    """The caller's end of one supervisor, which runs one notebook at a time."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes], closing: Event) -> None:
        self._requests, self._replies, self._closing = requests, replies, closing
        self._handshake: dict[str, Any] = {}
        self._numbers = count()

    @contextmanager
    def new_attempt(self) -> Iterator[AttemptFiles]:
        self._handshake = self._handshake or self._reply()
        attempt = AttemptFiles(Path(self._handshake["folder"], str(next(self._numbers))))
        attempt.work.mkdir(parents=True)
        try:
            yield attempt
        finally:
            if not self._closing.is_set():  # else its worker may still run, and the supervisor clears up
                remove(attempt.root)

    def run(
        self, attempt: AttemptFiles, cells: Sequence[Cell], limits: list[float | None], deadline: float
    ) -> LimitsHit:
        """Have a worker run the attempt, with a time limit for each cell and a `time.monotonic` for all."""
        mentioned = [word for word in self._handshake["words"] if any(word in cell.source for cell in cells)]
        with suppress(BrokenPipeError):
            self._requests.write(
                json.dumps([str(attempt.root), limits, deadline, mentioned]).encode() + b"\n"
            )
            self._requests.flush()
        return LimitsHit(**self._reply())

    def _reply(self) -> dict[str, Any]:
        while (line := self._replies.readline()) and not self._closing.is_set():
            if line.strip():  # blank lines are the supervisor's heartbeat
                reply: dict[str, Any] = json.loads(line)
                if "failure" in reply:
                    raise RunnerError(f"The process that runs notebooks did not start:\n{reply['failure']}")
                return reply
        raise RunnerError("The process that runs notebooks was stopped. Run the command again.")

    def close(self) -> None:
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()


@contextmanager
def start_supervisors(settings: Settings, closing: Event) -> Iterator[list[Connection]]:
    """One connection for each job. Supervisors end, and clear up, when their connection closes for whatever reason."""
    private = (*settings.private, Path.home())
    settings = replace(settings, private=tuple(path.resolve() for path in private))
    with ExitStack() as cleanup:
        start = _forking if settings.fork else _spawning
        connections = [
            Connection(requests, replies, closing) for requests, replies in start(settings, cleanup)
        ]
        for connection in connections:
            cleanup.callback(connection.close)
        yield connections


def _forking(settings: Settings, cleanup: ExitStack) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    pipes = [(os.pipe(), os.pipe()) for _ in range(settings.jobs)]
    theirs = [end for requests, replies in pipes for end in (requests[0], replies[1])]
    quiet = subprocess.DEVNULL
    warm = _start(settings, ["fork", *map(str, theirs)], pass_fds=theirs, stdin=quiet, stdout=quiet)
    cleanup.callback(warm.wait)
    for end in theirs:
        os.close(end)
    for requests, replies in pipes:
        yield os.fdopen(requests[1], "wb"), os.fdopen(replies[0], "rb")


def _spawning(settings: Settings, cleanup: ExitStack) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    for _ in range(settings.jobs):
        supervisor = _start(settings, ["spawn"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        cleanup.callback(supervisor.wait)
        assert supervisor.stdin and supervisor.stdout
        yield supervisor.stdin, supervisor.stdout


def _start(settings: Settings, arguments: list[str], **pipes: Any) -> subprocess.Popen[bytes]:
    """In a session of its own, so that it outlives a killed caller just long enough to clear up."""
    told = json.dumps(asdict(replace(settings, environment={})), default=str)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "autograder.runner.launch", told, tempfile.gettempdir(), *arguments],
        env=_clean_environment() | dict(settings.environment),
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **pipes,
    )


def _clean_environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name.upper() in PASSED_ON}
    if libraries := os.environ.get("PYTHONPATH"):
        kept["PYTHONPATH"] = os.pathsep.join(str(Path(p).resolve()) for p in libraries.split(os.pathsep))
    programs = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    return kept | ALWAYS_SET | {"PATH": programs, "PYTHONUSERBASE": site.getuserbase()}
