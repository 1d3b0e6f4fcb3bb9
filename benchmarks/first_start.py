"""From a fresh copy to the first cell's result, with empty caches: python -m benchmarks.first_start

Beside start.py stands the usual way: a new environment, `pip install` of the pins with the test tools, and
`compileall`. Both need the network. Name `start` or `pip` to time only that one.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager

ROOT = Path(__file__).resolve().parent.parent
BASE_PYTHON = Path(sys.base_prefix, "python.exe" if os.name == "nt" else "bin/python3")
PYTHON = ".venv/Scripts/python.exe" if os.name == "nt" else ".venv/bin/python"
LAB = ["lab", "--", "--no-browser", "--allow-root", "--port=0"]
READING = 5  # seconds from the server's start until a quick learner has the page, and opens a lesson


def install_with_pip(folder: Path) -> None:
    pins = ["-r", "requirements.txt", "-r", "requirements-test.txt"]
    subprocess.run([BASE_PYTHON, "-m", "venv", ".venv"], cwd=folder, check=True)
    subprocess.run(
        [folder / PYTHON, "-m", "pip", "install", "-q", "--no-compile", *pins], cwd=folder, check=True
    )
    subprocess.run([folder / PYTHON, "-m", "compileall", "-qq", "-j0", "."], cwd=folder, capture_output=True)


def first_cell(folder: Path) -> float:
    """Seconds to start a kernel and run the first lesson's set-up cell."""
    lesson = nbformat.read(min((folder / "notebooks").glob("*.ipynb")), as_version=4)
    manager = KernelManager()
    argv = [str(folder / PYTHON), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    manager._kernel_spec = KernelSpec(argv=argv)
    began = time.perf_counter()
    manager.start_kernel(cwd=folder / "work", stderr=subprocess.DEVNULL)
    try:
        client = manager.blocking_client()
        client.start_channels()
        client.wait_for_ready()
        reply = client.execute_interactive(next(cell.source for cell in lesson.cells if cell.id == "setup"))
        assert reply["content"]["status"] == "ok", reply
        return time.perf_counter() - began
    finally:
        manager.shutdown_kernel(now=True)


def measure(way: str, scratch: Path) -> tuple[float, float, float]:
    """Seconds until JupyterLab serves, seconds for the first cell, and megabytes in .venv."""
    folder = scratch / "course"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "work", "__pycache__"))
    runtime = scratch / "runtime"
    os.environ.update(PIP_CACHE_DIR=str(scratch / "cache"), JUPYTER_RUNTIME_DIR=str(runtime))
    began = time.perf_counter()
    if way == "pip":
        install_with_pip(folder)
    command = [folder / PYTHON, "-m", "autograder.cli"] if way == "pip" else [BASE_PYTHON, "start.py"]
    with (
        (scratch / "log").open("wb") as log,
        subprocess.Popen([*command, *LAB], cwd=folder, stdout=log, stderr=log) as lab,
    ):
        try:
            while not any(runtime.glob("*-open.html")):
                if lab.poll() is not None:
                    sys.exit((scratch / "log").read_text(errors="replace"))
                time.sleep(0.02)
            serving = time.perf_counter() - began
            time.sleep(READING)
            cell = first_cell(folder)
            time.sleep(2 * READING)  # what is still being compiled takes space too
        finally:
            lab.terminate()
    files = (path for path in (folder / ".venv").rglob("*") if path.is_file() and not path.is_symlink())
    return serving, cell, sum(path.stat().st_size for path in files) / 2**20


def main() -> None:
    results = {}
    for way in sys.argv[1:] or ("start", "pip"):
        with TemporaryDirectory() as scratch:
            results[way] = measure(way, Path(scratch))
        print("{:<6} serving after {:.1f} s, first cell {:.1f} s, {:.0f} MB".format(way, *results[way]))
    if len(results) == 2:
        shares = (ours / pips for ours, pips in zip(results["start"], results["pip"], strict=True))
        print(
            "start / pip: time {:.2f} (target 0.20), first cell {:.2f} (1.00), space {:.2f} (0.50)".format(
                *shares
            )
        )


if __name__ == "__main__":
    main()
