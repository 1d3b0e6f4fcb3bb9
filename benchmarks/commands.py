"""How long the commands take, each as a new process: python -m benchmarks.commands

It times the installed course, so run `python start.py --help` first, and run it with .venv's Python.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.bundle import bundled

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = Path(sys.executable).parent
COURSE = SCRIPTS / "course"


def run(*command: str | Path, status: int = 0) -> float:
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != status:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - began


def until_serving(scratch: Path, *command: str | Path) -> float:
    """Seconds until JupyterLab writes the page that it would open a browser on."""
    with TemporaryDirectory() as runtime:
        environment = os.environ | {"JUPYTER_RUNTIME_DIR": runtime}
        arguments = [*command, "--no-browser", "--allow-root", "--port=0"]
        quiet = subprocess.DEVNULL
        began = time.perf_counter()
        with subprocess.Popen(arguments, cwd=scratch, env=environment, stdout=quiet, stderr=quiet) as lab:
            while not any(Path(runtime).glob("*-open.html")):
                if lab.poll() is not None:
                    sys.exit(f"{command} did not start JupyterLab.")
                time.sleep(0.01)
            seconds = time.perf_counter() - began
            lab.terminate()
    return seconds


def median(measure: Callable[[], float], runs: int = 3) -> float:
    return statistics.median(measure() for _ in range(runs))


def show(what: str, seconds: float, target: float | None = None, peer: str = "") -> None:
    goal = "" if target is None else f"target {target:.2f} s, {'met' if seconds <= target else 'MISSED'}"
    print(f"{what:<44}{seconds:6.2f} s  {goal}  {peer}".rstrip(), flush=True)


def time_start(scratch: Path) -> None:
    if not (ROOT / ".venv" / "course-install.txt").exists():
        print("python start.py: not timed, because it did not make this checkout's .venv")
        return
    plain = median(partial(until_serving, scratch, SCRIPTS / "jupyter", "lab"), 5)
    ours = median(partial(until_serving, scratch, sys.executable, ROOT / "start.py", "lab", "work", "--"), 5)
    show("python start.py, until serving", ours, 1.2 * plain, f"jupyter lab {plain:.2f} s")


def time_learner(scratch: Path) -> None:
    solved = shutil.copytree(bundled("solutions"), scratch / "solved")
    untouched = shutil.copytree(bundled("notebooks"), scratch / "untouched")
    lessons = sorted(solved.glob("*.ipynb"))
    show(f"course check, {len(lessons)} solved lessons", median(partial(run, COURSE, "check", solved)), 10)
    show("course check, all untouched", median(partial(run, COURSE, "check", untouched, status=1)), 10)
    peer = f"jupyter execute {median(partial(run, SCRIPTS / 'jupyter', 'execute', lessons[0])):.2f} s"
    show("course check, one lesson", median(partial(run, COURSE, "check", lessons[0])), peer=peer)
    show("course update, all lessons", median(partial(run, COURSE, "update", untouched)))


def time_instructor(scratch: Path) -> None:
    folders = (scratch / f"class-{number}" for number in range(3))
    show("course init", median(lambda: run(COURSE, "init", next(folders))))
    show(
        "course release, with its proof",
        median(partial(run, COURSE, "release", "--class", scratch / "class-0")),
    )


def main() -> None:
    peer = f"python -c pass {median(partial(run, sys.executable, '-c', 'pass'), 9):.2f} s"
    show("course --help", median(partial(run, COURSE, "--help"), 9), 0.3, peer)
    with TemporaryDirectory() as scratch:
        for measure in (time_start, time_learner, time_instructor):
            measure(Path(scratch))


if __name__ == "__main__":
    main()
