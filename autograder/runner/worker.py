"""A worker: the process in which one notebook's cells run."""

import gc
import json
import os
import pkgutil
import signal
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from os import getpid, write  # bound now, in case a notebook mocks them
from pathlib import Path
from time import monotonic

import psutil

from autograder.runner import libraries, limits, stubs
from autograder.runner.attempt_files import AttemptFiles, WorkerInput
from autograder.runner.data import CellResult, Ending, Preloads, Settings
from autograder.runner.outputs import Recorder, open_to_append
from autograder.runner.processes import kill_descendants
from autograder.runner.report import Line, encode
from autograder.runner.shell import Shell
from autograder.runner.usage import TICK

MOST_STOPS = 5  # after so many stopped cells, or so long, optional cells are skipped
MOST_SECONDS = 1800
WARM_UP_CELLS = (
    "import os\nprint(os.sep)",
    "def f(x: int):\n    return [x]\nf(1)",
    "%env COURSE_HEADLESS",
    "f()",
)


class WarmProcess:
    """All that can be made ready before any notebook is known."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self.settings = settings
        self.recorder = Recorder()
        self.shell = Shell.create(self.recorder)
        stubs.install(self.shell)
        self.preloads = dict(_warm_up(settings))
        self.shell.warm_up(WARM_UP_CELLS)
        if settings.confine:
            from autograder.runner.confinement import Confinement

            self.confinement = Confinement(settings, also_readable=folder / "lib")

    def preload(self, words: list[str]) -> None:
        for word in self.preloads.keys() & words:
            with suppress(Exception):  # the notebook's own import will say what is wrong
                self.preloads.pop(word)()
            gc.freeze()

    def work(self, attempt: AttemptFiles, supervisor: psutil.Process | None = None) -> None:
        """Run the attempt's cells. This process is good for nothing else afterwards."""
        given = WorkerInput(**json.loads(attempt.input.read_bytes()))
        report, progress = open_to_append(attempt.report), open_to_append(attempt.progress)
        attempt.interrupt.touch()
        interrupter = _Interrupter(os.open(attempt.interrupt, os.O_RDONLY), self.shell)
        try:
            self._set_up(attempt, Path(given.folder))
        except Exception:
            attempt.failure.write_text(traceback.format_exc(), encoding="utf-8")
            return
        if supervisor:
            threading.Thread(target=interrupter.listen, args=[supervisor], daemon=True).start()
        write(progress, b".")
        pid, began, stops = getpid(), monotonic(), given.stops
        unfinished: set[int] = set()
        for number, source in enumerate(given.sources):
            overdue = stops >= MOST_STOPS or monotonic() - began > MOST_SECONDS
            if given.needs[number] in unfinished or (given.optional[number] and overdue):
                line = Line(CellResult("skipped"))
            else:
                interrupter.cell = self.recorder.complaints.cell = number
                self.shell.figures.pixels = number not in given.unseen
                line = self._run(source, interrupter)
            if line.cell.ending != "finished" or not source:
                unfinished.add(number)
            if getpid() != pid:  # the cell forked, and this is the copy
                return
            write(report, encode(line))
            write(progress, b".")
            stops += line.cell.ending == "timed-out"
            if line.fatal:
                return

    def _set_up(self, attempt: AttemptFiles, folder: Path) -> None:
        os.chdir(folder)
        scratch = tempfile.tempdir = str(attempt.scratch)
        os.environ.update(dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"], scratch))
        sys.path.insert(_before_site_packages(), "")
        sys.argv = ["ipykernel_launcher.py"]
        sys.dont_write_bytecode = True
        libraries.reseed()
        self.shell.keep_profile_in(attempt.scratch / ".profile-db")
        self.recorder.capture(attempt.scratch)
        self.recorder.complaints.folder = str(Path.cwd())
        limits.apply(self.settings.memory_mb)
        if self.settings.confine:
            self.confinement.enter(writable=[attempt.scratch, folder])

    def _run(self, source: str, interrupter: "_Interrupter") -> Line:
        threads = threading.active_count()
        stubs.before_cell(source)
        signal.signal(signal.SIGINT, interrupter.on_signal)
        error = self.shell.execute(source)
        ending: Ending = "finished" if error is None else "raised"
        if isinstance(error, MemoryError) or limits.memory_is_spent():
            return Line(CellResult("out-of-memory"), fatal=True)
        if late := interrupter.is_due():
            ending = "timed-out"
        outputs, warnings = self.recorder.take()
        complaints = self.recorder.complaints.take()
        still_running = late and threading.active_count() > threads
        return Line(CellResult(ending, outputs, warnings, complaints), fatal=still_running)


class _Interrupter:
    """Interrupts the cell that the supervisor names, and no later one."""

    def __init__(self, interrupt: int, shell: Shell) -> None:
        self._interrupt, self._shell = interrupt, shell
        self._reading = threading.RLock()
        self.cell = -1

    def is_due(self) -> bool:
        with self._reading:
            os.lseek(self._interrupt, 0, os.SEEK_SET)
            return os.read(self._interrupt, 20) == b"%d" % self.cell

    def on_signal(self, *_: object) -> None:
        if self._shell.executing and self.is_due():
            raise KeyboardInterrupt

    def listen(self, supervisor: psutil.Process) -> None:
        """For a spawned worker, which gets no signal when its time is up or its supervisor dies."""
        signalled, parent = -1, os.getppid()
        while supervisor.is_running() if sys.platform == "win32" else os.getppid() == parent:
            time.sleep(TICK)
            if signalled != self.cell and self.is_due():
                signalled = self.cell
                if sys.platform == "win32":
                    signal.raise_signal(signal.SIGINT)
                else:
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        os._exit(1)


def _warm_up(settings: Settings) -> Preloads:
    if not settings.warm_up:
        return {}
    folder = [settings.warm_up_folder] if settings.warm_up_folder else []
    sys.path += folder  # last, so that a module of the class's hides no library
    try:
        return pkgutil.resolve_name(settings.warm_up)() or {}
    finally:
        sys.path[:] = [each for each in sys.path if each not in folder]


def _before_site_packages() -> int:
    """Where IPython puts the notebook's folder: a file there hides a library, but no standard module."""
    places = (n for n, path in enumerate(sys.path) if Path(path).name in ("site-packages", "dist-packages"))
    return next(places, 0)


def run_spawned(settings: Settings, attempt: AttemptFiles) -> None:
    """Be a spawned worker, which has to warm up by itself."""
    try:
        warm = WarmProcess(settings, attempt.root.parent)
    except Exception:
        attempt.failure.write_text(traceback.format_exc(), encoding="utf-8")
        return
    gc.freeze()
    try:
        warm.work(attempt, supervisor=psutil.Process(os.getppid()))
    finally:
        if sys.platform != "linux":  # where the supervisor cannot find orphans
            with suppress(Exception):
                kill_descendants()
        os._exit(0)
