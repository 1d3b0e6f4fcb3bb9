"""`course grade` beside stock nbgrader, on a class of different, model-written notebooks of one lesson.

python -m benchmarks.grading [--lesson 04_composition] [--size 300] [--large 3000] [--stock-sample 30]
"""

import argparse
import compileall
import io
import json
import os
import pkgutil
import random
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import psutil

import autograder
from autograder import mode
from autograder.classroom.course import open_course
from autograder.classroom.gradebook.assignments import load_assignments
from autograder.classroom.gradebook.results import load_results
from autograder.ipynb import markup
from autograder.ipynb.reading import read_cells
from autograder.marking.repair.notebook import repair
from autograder.runner import Settings

COURSE = [sys.executable, "-m", "autograder.cli"]
NBGRADER = [sys.executable, "-m", "nbgrader"]
FIRST_ID = 1000
KINDS = {"solved": 45, "partly solved": 30, "wrong": 15, "untouched": 10}  # percent of the class


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    megabytes: float  # the peak over all its processes, with shared pages counted once


def make_notebooks(root: Path, lesson: str, count: int) -> list[bytes]:
    """No two are alike, and nor are any two worked answers."""
    source = root / "source" / lesson / f"{lesson}.ipynb"
    released = (root / "release" / lesson / f"{lesson}.ipynb").read_text(encoding="utf-8")
    solutions = {cell.grade_id: cell.source for cell in read_cells(source.read_bytes())}
    notebooks = []
    for number in range(count):
        chance, notebook = random.Random(number), json.loads(released)
        [kind] = chance.choices(list(KINDS), list(KINDS.values()))
        for cell in notebook["cells"]:
            marks = cell["metadata"].get("nbgrader", {})
            if marks.get("solution") and cell["cell_type"] == "code" and kind != "untouched":
                how = (
                    chance.choice(["solved", "solved", "wrong", "left"]) if kind == "partly solved" else kind
                )
                if how != "left":
                    answer = markup.solved(solutions[marks["grade_id"]])
                    answer = spoil(answer, chance) if how == "wrong" else answer
                    cell["source"] = f"draft_{number} = {chance.random()}\n{answer}"
        own = {"cell_type": "code", "id": "own", "metadata": {}, "outputs": [], "execution_count": None}
        notebook["cells"].append(own | {"source": f"print('handed in by student', {number})"})
        notebooks.append(json.dumps(notebook, indent=1).encode())
    return notebooks


def spoil(answer: str, chance: random.Random) -> str:
    """Drop an edge, or have a node return nothing."""
    lines = answer.split("\n")
    whole = [at for at, line in enumerate(lines) if line.rstrip().endswith((")", "}"))]
    slips = [at for at in whole if ".add_edge(" in lines[at] or "return {" in lines[at]]
    at = chance.choice(slips or range(len(lines)))
    indent = lines[at][: len(lines[at]) - len(lines[at].lstrip())]
    lines[at] = indent + ("return {}" if "return" in lines[at] else "pass")
    return "\n".join(lines)


def measure(command: Sequence[str], folder: Path) -> Cost:
    before, start, peak = os.times(), time.perf_counter(), 0
    with psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while True:
            with suppress(psutil.TimeoutExpired):
                if status := process.wait(0.5):
                    sys.exit(f"{' '.join(command)} ended with {status}.")
                break
            with suppress(psutil.Error):
                peak = max(peak, sum(map(_memory, [process, *process.children(recursive=True)])))
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(time.perf_counter() - start, cpu, peak / 2**20)


def _memory(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        memory = process.memory_full_info()
        return int(getattr(memory, "pss", memory.uss))
    return 0


def grade_ours(root: Path, lesson: str, notebooks: Sequence[bytes]) -> Cost:
    """From a Canvas download to the gradebook, feedback and grades.csv."""
    with zipfile.ZipFile(root / "download.zip", "w", zipfile.ZIP_DEFLATED) as download:
        for number, notebook in enumerate(notebooks, FIRST_ID):
            download.writestr(f"student_{number}_{number + 90000}_{lesson}.ipynb", notebook)
    return measure([*COURSE, "grade", "download.zip"], root)


def grade_stock(roots: Sequence[Path], lesson: str, notebooks: Sequence[bytes]) -> float:
    """Seconds for one nbgrader in each of the classes at once, each with its share of the notebooks."""
    for number, notebook in enumerate(notebooks):
        folder = roots[number % len(roots)] / "submitted" / str(FIRST_ID + number) / lesson
        folder.mkdir(parents=True)
        (folder / f"{lesson}.ipynb").write_bytes(notebook)

    def grade(root: Path) -> None:
        for step in ("autograde", "generate_feedback"):
            subprocess.run([*NBGRADER, step, lesson], cwd=root, check=True, capture_output=True)

    start = time.perf_counter()
    with ThreadPoolExecutor(len(roots)) as threads:
        list(threads.map(grade, roots))
    return time.perf_counter() - start


def floor_cpu(warm_up: str, notebooks: list[list[str]]) -> float:
    """CPU seconds a notebook for its cells alone, one after another in this process once it is warm."""
    from IPython.core.interactiveshell import InteractiveShell

    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # errors reach the caller; this is for noise at exit
    os.environ.update({"NBGRADER_EXECUTION": "autograde", mode.HEADLESS: "1"})
    pkgutil.resolve_name(warm_up)()
    shell = InteractiveShell.instance(colors="nocolor")
    shell.display_formatter.active_types = shell.display_formatter.format_types  # as a kernel has them
    spent = []
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        for cells in [notebooks[0], *notebooks]:
            shell.user_ns.clear()
            shell.init_user_ns()
            shell.user_ns.update(__name__="__main__")
            start = time.process_time()
            for cell in cells:
                shell.run_cell(cell)
            spent.append(time.process_time() - start)
    return sum(spent[1:]) / len(notebooks)


def measure_floor(root: Path, lesson: str, notebooks: Sequence[bytes]) -> float:
    """On the very cells that `course grade` runs, so skipped demos do not flatter it."""
    course = open_course(root)
    [master] = load_assignments(course)[lesson].notebooks
    cells = [[cell.source for cell in repair(master, read_cells(each)).running] for each in notebooks]
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return fresh.submit(floor_cpu, course.settings.warm_up, cells).result()


def points(root: Path, lesson: str) -> dict[tuple[str, str], float]:
    results = load_results(open_course(root), lesson)
    return {
        (each.student_id, cell.cell): cell.points
        for each in results
        for cell in each.cells
        if cell.max_points
    }


class Classes:
    """Fresh copies of one class that `course init` made."""

    def __init__(self, scratch: Path) -> None:
        self.model, self.made = scratch / "class", 0
        subprocess.run([*COURSE, "init", str(self.model)], check=True, stdout=subprocess.DEVNULL)

    def new(self) -> Path:
        self.made += 1
        return Path(shutil.copytree(self.model, self.model.with_name(f"class-{self.made}")))


def compare_with_stock(
    classes: Classes, graded: Path, lesson: str, sample: Sequence[bytes], size: int, ours: Cost
) -> None:
    for processes in dict.fromkeys((1, Settings().jobs)):
        roots = [classes.new() for _ in range(processes)]
        seconds = grade_stock(roots, lesson, sample)
        basis = "measured"
        if len(sample) < size:  # start-up is paid once, so only the rest is scaled up
            first = grade_stock([classes.new() for _ in roots], lesson, sample[:processes])
            basis = f"from {len(sample)} notebooks in {seconds:.1f} s and {processes} in {first:.1f} s"
            seconds = first + (seconds - first) * (size - processes) / (len(sample) - processes)
        target = "; target 20x" if processes == 1 else ""
        print(
            f"stock nbgrader, {processes} at a time: {seconds:.0f} s ({basis}): {seconds / ours.seconds:.1f}x{target}"
        )
        theirs = {key: value for root in roots for key, value in points(root, lesson).items()}
        own = points(graded, lesson)
        different = [key for key in theirs if own.get(key) != theirs[key]]
        print(f"  cell scores that differ: {len(different)} of {len(theirs)}; target 0", *different[:5])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lesson", default="04_composition")
    parser.add_argument("--size", type=int, default=300, help="notebooks in the class")
    parser.add_argument("--large", type=int, default=3000, help="notebooks in the large class; 0 for none")
    parser.add_argument(
        "--stock-sample", type=int, help="notebooks that stock nbgrader grades; all by default, 0 for none"
    )
    options = parser.parse_args()
    lesson, size = options.lesson, options.size
    sample = size if options.stock_sample is None else min(options.stock_sample, size)
    if 0 < sample < min(size, 4 * Settings().jobs):
        parser.error("a sample of fewer than four notebooks a core cannot be scaled up")
    compileall.compile_dir(Path(autograder.__file__).parent, quiet=2)

    with tempfile.TemporaryDirectory() as scratch:
        classes = Classes(Path(scratch))
        notebooks = make_notebooks(classes.model, lesson, max(size, options.large))
        ours = grade_ours(graded := classes.new(), lesson, notebooks[:size])
        results = load_results(open_course(graded), lesson)
        mean = sum(each.score or 0 for each in results) / size
        doubtful = sum(each.status != "graded" for each in results)
        print(f"{size} notebooks of {lesson} on {Settings().jobs} cores")
        print(
            f"  mean score {mean:.1f} of {results[0].max_score:g}; {doubtful} with a status other than graded"
        )
        print(f"course grade: {ours.seconds:.1f} s, {ours.cpu:.1f} s of CPU, {ours.megabytes:.0f} MB")
        again = measure([*COURSE, "grade", "download.zip"], graded)
        print(f"  again, with nothing changed: {again.seconds:.1f} s")
        floor = measure_floor(classes.model, lesson, notebooks[:size])
        print(f"the cells alone in a warm process: {floor * 1000:.0f} ms of CPU a notebook")
        print(
            f"  course grade above that: {(ours.cpu / size - floor) * 1000:.0f} ms with start-up; target 50 ms"
        )
        if options.large:
            large = grade_ours(classes.new(), lesson, notebooks[: options.large])
            ratio, allowed = large.seconds / ours.seconds, 1.1 * options.large / size
            print(f"{options.large} notebooks: {large.seconds:.0f} s, {ratio:.1f}x; target {allowed:.1f}x")
            print(f"  peak memory {large.megabytes:.0f} MB; target 1024 MB")
            if options.large > size:
                each = (large.cpu - ours.cpu) / (options.large - size)
                print(f"  each further notebook: {(each - floor) * 1000:.0f} ms of CPU above its cells")
        if sample:
            compare_with_stock(classes, graded, lesson, notebooks[:sample], size, ours)


if __name__ == "__main__":
    main()
