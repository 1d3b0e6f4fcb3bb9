"""The program behind a Runner: `python -m autograder.runner.launch SETTINGS FOLDER ROLE ...`.

As `fork` it warms up once, and forks a process for each set of libraries that is asked for. That one loads them
and forks supervisors. As `spawn` it is a single supervisor, and starts this program again as a `worker` for each
notebook.
"""

import gc
import json
import os
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import autograder
from autograder.runner.attempt_files import AttemptFiles, remove
from autograder.runner.data import Settings
from autograder.runner.processes import Forked, Spawned
from autograder.runner.supervisor import reply, serve

MOST_BYTES = 1 << 18  # of a list of libraries


def main(told: str, place: str, role: str) -> None:
    fields = json.loads(told)
    settings = Settings(**fields | {name: tuple(map(Path, fields[name])) for name in ("private", "readable")})
    if role == "worker":
        from autograder.runner.worker import run_spawned

        run_spawned(settings, AttemptFiles(Path(place)))
        return
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with _own_folder(Path(place), shared=settings.as_user is not None) as folder:
        if role == "fork":
            _serve_by_forking(settings, folder)
        else:
            serve(sys.stdin.buffer, 1, folder, partial(_spawn_worker, told))
    os._exit(0)  # unloading the libraries one by one would keep the caller waiting


@contextmanager
def _own_folder(parent: Path, shared: bool) -> Iterator[Path]:
    """A folder for all scratch files, which is also the home that libraries find while they load."""
    folder = Path(tempfile.mkdtemp(prefix="course-run-", dir=parent)).resolve()
    try:
        if shared:
            folder.chmod(0o711)  # with a worker that runs as another user
        os.chdir(folder)
        os.environ.update(HOME=str(folder), USERPROFILE=str(folder))
        if sys.platform == "linux":
            _offer_package(folder / "lib")
        yield folder
    finally:
        os.chdir(parent)
        remove(folder)


def _offer_package(library: Path) -> None:
    """Let a confined notebook's subprocesses import the package without looking into its checkout."""
    library.mkdir()
    (library / autograder.__name__).symlink_to(Path(autograder.__file__).parent)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(library), os.environ.get("PYTHONPATH")]))


def _spawn_worker(told: str, attempt: AttemptFiles, _mentioned: list[str]) -> Spawned:
    return Spawned(
        [sys.executable, "-P", "-m", "autograder.runner.launch", told, str(attempt.root), "worker"]
    )


def _serve_by_forking(settings: Settings, folder: Path) -> None:
    caller = socket.socket(fileno=os.dup(0))
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    gc.disable()  # what is loaded now stays, and a collection would only leave holes in shared pages
    try:
        from autograder.runner.libraries import with_libraries
        from autograder.runner.worker import WarmProcess

        warm = WarmProcess(settings, folder)
    except Exception:
        refuse = partial(_refuse, traceback.format_exc())
        _fork_for_each(caller, lambda _, ends: _fork_for_each(socket.socket(fileno=ends[0]), refuse))
        return
    gc.freeze()

    def load(libraries: list[str], ends: list[int]) -> None:
        with_libraries(warm.shell, libraries, partial(hold, socket.socket(fileno=ends[0])))

    def hold(asking: socket.socket) -> None:
        gc.freeze()
        gc.set_threshold(10_000)  # most notebooks then end before their first collection
        gc.enable()
        _fork_for_each(asking, supervise)

    def supervise(_: list[str], ends: list[int]) -> None:
        def fork_worker(attempt: AttemptFiles, mentioned: list[str]) -> Forked:
            warm.preload(mentioned)
            return Forked(partial(warm.work, attempt), closing=ends)

        requests, own = os.fdopen(ends[0], "rb", closefd=False), folder / f"supervisor-{os.getpid()}"
        serve(requests, ends[1], own, fork_worker, list(warm.preloads))

    _fork_for_each(caller, load)


def _refuse(failure: str, _: list[str], ends: list[int]) -> None:
    with suppress(BrokenPipeError):
        reply(ends[1], {"failure": failure})


def _fork_for_each(asking: socket.socket, work: Callable[[list[str], list[int]], None]) -> None:
    """Give each message's words and descriptors to a fork. Returns once the socket and all the forks have ended."""
    while (message := socket.recv_fds(asking, MOST_BYTES, 2))[0]:
        words, ends, *_ = message
        if os.fork() == 0:
            try:
                asking.close()
                work(json.loads(words), ends)
            finally:
                os._exit(0)
        for end in ends:
            os.close(end)
    with suppress(ChildProcessError):
        while True:
            os.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
