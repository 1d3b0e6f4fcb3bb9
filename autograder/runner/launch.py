"""The program behind a Runner: `python -m autograder.runner.launch SETTINGS FOLDER ROLE ...`.

As `fork` it warms up once and forks a supervisor for each pair of pipes. As `spawn` it is a single supervisor,
and starts this program again as a `worker` for each notebook.
"""

import gc
import json
import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import autograder
from autograder.runner.attempt_files import AttemptFiles, remove
from autograder.runner.data import Settings
from autograder.runner.processes import Forked, Spawned
from autograder.runner.supervisor import reply, serve


def main(told: str, place: str, role: str, *pipes: str) -> None:
    fields = json.loads(told)
    settings = Settings(**fields | {"private": tuple(map(Path, fields["private"]))})
    if role == "worker":
        from autograder.runner.worker import run_spawned

        run_spawned(settings, AttemptFiles(Path(place)))
        return
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with _own_folder(Path(place), shared=settings.as_user is not None) as folder:
        if role == "fork":
            _fork_supervisors(settings, folder, list(map(int, pipes)))
        else:
            serve(sys.stdin.buffer, 1, folder, partial(_spawn_worker, told), settings)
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


def _fork_supervisors(settings: Settings, folder: Path, pipes: list[int]) -> None:
    connections = list(zip(pipes[::2], pipes[1::2], strict=True))
    gc.disable()  # what is loaded now stays, and a collection would only leave holes in shared pages
    try:
        from autograder.runner.worker import WarmProcess

        warm = WarmProcess(settings, folder)
    except Exception:
        for _, replies in connections:
            with suppress(BrokenPipeError):
                reply(replies, {"failure": traceback.format_exc()})
        return
    gc.freeze()
    gc.set_threshold(10_000)  # most notebooks then end before their first collection
    gc.enable()

    def fork_worker(connection: tuple[int, int], attempt: AttemptFiles, mentioned: list[str]) -> Forked:
        warm.preload(mentioned)
        return Forked(partial(warm.work, attempt), closing=connection)

    for number, connection in enumerate(connections):
        if os.fork() == 0:
            try:
                for end in set(pipes) - set(connection):
                    os.close(end)
                requests, own = os.fdopen(connection[0], "rb", closefd=False), folder / f"supervisor-{number}"
                serve(
                    requests,
                    connection[1],
                    own,
                    partial(fork_worker, connection),
                    settings,
                    list(warm.preloads),
                )
            finally:
                os._exit(0)
    for end in pipes:
        os.close(end)
    for _ in connections:
        os.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
