"""Starting the warm process with a clean environment, and talking to its supervisors."""

import json
import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from threading import Event, Lock
from typing import IO, Any

from autograder.runner.attempt_files import AttemptFiles, remove
from autograder.runner.data import Cell, RunnerError, Settings
from autograder.runner.kernels import Kernel, equipped
from autograder.runner.usage import Limits, LimitsHit

MOST_SETS = 2  # of libraries, kept loaded at a time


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

    def run(self, attempt: AttemptFiles, cells: Sequence[Cell], limits: Limits) -> LimitsHit:
        """Have a worker run the attempt."""
        mentioned = [word for word in self._handshake["words"] if any(word in cell.source for cell in cells)]
        with suppress(BrokenPipeError):
            self._requests.write(json.dumps([str(attempt.root), limits, mentioned]).encode() + b"\n")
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


class Launcher:
    """Starts supervisors on one kernel. They end, and clear up, when their connection closes for whatever reason."""

    def __init__(self, settings: Settings, kernel: Kernel, closing: Event, cleanup: ExitStack) -> None:
        """Every connection has to be closed before `cleanup` is."""
        private = tuple(path.resolve() for path in (*settings.private, Path.home()))
        self._settings = replace(settings, private=private)
        if not kernel.is_ours and (settings.warm_up or "").startswith("autograder."):
            self._settings = replace(self._settings, warm_up=None)  # it is for the lessons, which run on ours
        self._kernel, self._closing, self._cleanup = cleanup.enter_context(equipped(kernel)), closing, cleanup
        self._loaded: dict[tuple[str, ...], socket.socket] = {}  # the one used last is last
        self._turn = Lock()
        if settings.fork:
            self._warm, theirs = _socket_pair()
            with theirs:
                self._start("fork", stdin=theirs, stdout=subprocess.DEVNULL)
            cleanup.callback(self._close)

    def connect(self, libraries: tuple[str, ...]) -> Connection:
        """A new supervisor. Only one that forks can load the libraries ahead."""
        with self._turn:
            if not self._settings.fork:
                supervisor = self._start("spawn", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                assert supervisor.stdin and supervisor.stdout
                return Connection(supervisor.stdin, supervisor.stdout, self._closing)
            requests, replies = os.pipe(), os.pipe()
            _send(self._holding(libraries), [], [requests[0], replies[1]])
            return Connection(os.fdopen(requests[1], "wb"), os.fdopen(replies[0], "rb"), self._closing)

    def _holding(self, libraries: tuple[str, ...]) -> socket.socket:
        """The fork of the warm process that has loaded just these."""
        if (ours := self._loaded.pop(libraries, None)) is None:
            ours, theirs = _socket_pair()
            _send(self._warm, libraries, [theirs.detach()])
        self._loaded[libraries] = ours
        if len(self._loaded) > MOST_SETS:
            self._loaded.pop(next(iter(self._loaded))).close()
        return ours

    def _start(self, role: str, **pipes: Any) -> subprocess.Popen[bytes]:
        """In a session of its own, so that it outlives a killed caller just long enough to clear up."""
        told = json.dumps(asdict(replace(self._settings, environment={})), default=str)
        process = subprocess.Popen(
            [*self._kernel.python, "-P", "-m", "autograder.runner.launch", told, tempfile.gettempdir(), role],
            env={**self._kernel.environment(), **self._settings.environment},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            **pipes,
        )
        self._cleanup.callback(process.wait)
        return process

    def _close(self) -> None:
        for each in (*self._loaded.values(), self._warm):
            each.close()


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair(type=socket.SOCK_SEQPACKET)


def _send(to: socket.socket, words: Sequence[str], descriptors: list[int]) -> None:
    """Give the descriptors away. If their receiver has gone, the connection that they belong to says so."""
    with suppress(ConnectionError):
        socket.send_fds(to, [json.dumps(words).encode()], descriptors)
    for each in descriptors:
        os.close(each)
