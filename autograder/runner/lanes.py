"""Starting the warm process with a clean environment, and talking to its keepers."""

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
from autograder.runner.data import Cell, RunnerError, Settings
from autograder.runner.desk import Desk, remove
from autograder.runner.meter import Watched

PASSED_ON = {"COMSPEC", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "PATHEXT", "SYSTEMROOT", "TZ"}
ALWAYS_SET = {
    mode.HEADLESS: "1",
    "NBGRADER_EXECUTION": "autograde",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "OMP_NUM_THREADS": "1",  # the cores are shared out by notebook
    "OPENBLAS_NUM_THREADS": "1",
    "PIP_DRY_RUN": "1",  # for a pip that a shell script starts
    "PIP_NO_INDEX": "1",
    "PYTHONHASHSEED": "0",  # a regrade meets sets in the same order
}


class Lane:
    """The caller's end of one keeper, which runs one notebook at a time."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes], closing: Event) -> None:
        self._requests, self._replies, self._closing = requests, replies, closing
        self._greeting: dict[str, Any] = {}
        self._numbers = count()

    @contextmanager
    def desk(self) -> Iterator[Desk]:
        self._greeting = self._greeting or self._reply()
        desk = Desk(Path(self._greeting["folder"], str(next(self._numbers))))
        desk.work.mkdir(parents=True)
        try:
            yield desk
        finally:
            if not self._closing.is_set():  # else its worker may still run, and the keeper clears up
                remove(desk.root)

    def attempt(self, desk: Desk, cells: Sequence[Cell], limits: list[float | None]) -> Watched:
        """Have the order on the desk carried out, with a time limit for each cell."""
        mentioned = [word for word in self._greeting["words"] if any(word in cell.source for cell in cells)]
        with suppress(BrokenPipeError):
            self._requests.write(json.dumps([str(desk.root), limits, mentioned]).encode() + b"\n")
            self._requests.flush()
        return Watched(**self._reply())

    def _reply(self) -> dict[str, Any]:
        while (line := self._replies.readline()) and not self._closing.is_set():
            if line.strip():  # blank lines are the keeper's pulse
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
def open_lanes(settings: Settings, closing: Event) -> Iterator[list[Lane]]:
    """One lane for each job. Keepers end, and clear up, when their lane closes for whatever reason."""
    private = (*settings.private, Path.home())
    settings = replace(settings, private=tuple(path.resolve() for path in private))
    with ExitStack() as cleanup:
        start = _forking if settings.fork else _spawning
        lanes = [Lane(requests, replies, closing) for requests, replies in start(settings, cleanup)]
        for lane in lanes:
            cleanup.callback(lane.close)
        yield lanes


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
        keeper = _start(settings, ["spawn"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        cleanup.callback(keeper.wait)
        assert keeper.stdin and keeper.stdout
        yield keeper.stdin, keeper.stdout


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
