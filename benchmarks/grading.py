"""`course grade` beside stock nbgrader on the same cores, for four assignments and model-written submissions.

    pip install pandas matplotlib scikit-learn
    python -m benchmarks.grading [--only NAME...] [--sizes 12 300] [--stock-sample 12]

Ours is timed from a Canvas zip to feedback, and stock from submitted/ through `autograde` and `generate_feedback`,
with one process and one class for each core. Past the sample, stock's time is scaled, with start-up counted once.
"""

import argparse
import compileall
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import psutil

import autograder
from autograder.classroom.course import open_course
from autograder.classroom.gradebook.results import load_results
from autograder.ipynb import markup
from autograder.ipynb.reading import read_cells
from autograder.runner import Settings
from benchmarks.assignments import Homework, data_science, plain_python, several_notebooks

COURSE = [sys.executable, "-m", "autograder.cli"]
NBGRADER = [sys.executable, "-m", "nbgrader"]
CORES = Settings().jobs
FIRST_ID = 1000
ALONE_SAMPLE = 6
KINDS = {"solved": 45, "partly solved": 30, "wrong": 15, "untouched": 10}  # percent of the class
HOMEWORK = {
    "plain_python": plain_python,
    "data_science": data_science,
    "several_notebooks": several_notebooks,
}
LESSON = "04_composition"
LIBRARIES = ("pandas", "matplotlib", "sklearn")
ENVIRONMENT = os.environ | {
    "OMP_NUM_THREADS": "1",  # else stock's processes fight for the cores
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONDONTWRITEBYTECODE": "",  # else each of its kernels compiles the libraries again
}

Work = dict[str, bytes]  # one student's notebooks, by file name
Spoil = Callable[[str, str, random.Random], str]  # from an answer's id and text to a wrong answer


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    megabytes: float = 0  # the peak over all its processes, with shared pages counted once


class Classes:
    """Fresh copies of one class, in which the assignment is released."""

    def __init__(self, scratch: Path, name: str) -> None:
        self.name, self.model, self.made = name, scratch / name / "class", 0
        self.spoil: Spoil = spoil_graph
        if name in HOMEWORK:
            homework = HOMEWORK[name]()
            homework.write(self.model / "source" / name)
            (self.model / "nbgrader_config.py").write_text("c = get_config()\n", encoding="utf-8")
            self.spoil = partial(spoil_homework, homework)
            run([*NBGRADER, "generate_assignment", name], self.model)
        else:
            run([*COURSE, "init", str(self.model)], scratch)

    def new(self) -> Path:
        self.made += 1
        return Path(shutil.copytree(self.model, self.model.with_name(f"class-{self.made}")))

    def work(self, number: int) -> Work:
        """No two are alike, and nor are any two worked answers."""
        chance = random.Random(number)
        [kind] = chance.choices(list(KINDS), list(KINDS.values()))
        released = sorted((self.model / "release" / self.name).glob("*.ipynb"))
        return {path.name: self._notebook(path, kind, chance) for path in released}

    def _notebook(self, released: Path, kind: str, chance: random.Random) -> bytes:
        source = read_cells((self.model / "source" / self.name / released.name).read_bytes())
        solutions, notebook = (
            {cell.grade_id: cell.source for cell in source},
            json.loads(released.read_bytes()),
        )
        for cell in notebook["cells"]:
            marks = cell["metadata"].get("nbgrader", {})
            how = (
                chance.choice(["solved", "solved", "wrong", "untouched"]) if kind == "partly solved" else kind
            )
            if not marks.get("solution") or how == "untouched":
                continue
            cell["source"] = solution = solutions[marks["grade_id"]]
            if cell["cell_type"] == "code":
                answer = (
                    re.sub(r".*### (BEGIN|END) SOLUTION\n?", "", solution)
                    if self.name in HOMEWORK
                    else markup.solved(solution)
                )
                answer = self.spoil(marks["grade_id"], answer, chance) if how == "wrong" else answer
                cell["source"] = f"draft = {chance.random()}\n{answer}"
        own = {"cell_type": "code", "id": "own", "metadata": {}, "outputs": [], "execution_count": None}
        notebook["cells"].append(own | {"source": f"print('handed in', {chance.random()})"})
        return json.dumps(notebook, indent=1).encode()


def spoil_homework(homework: Homework, name: str, answer: str, _: random.Random) -> str:
    return answer.replace(*homework.slips[name])


def spoil_graph(_: str, answer: str, chance: random.Random) -> str:
    """Drop an edge, or have a node return nothing."""
    lines = answer.split("\n")
    whole = [at for at, line in enumerate(lines) if line.rstrip().endswith((")", "}"))]
    slips = [at for at in whole if ".add_edge(" in lines[at] or "return {" in lines[at]]
    at = chance.choice(slips or range(len(lines)))
    indent = lines[at][: len(lines[at]) - len(lines[at].lstrip())]
    lines[at] = indent + ("return {}" if "return" in lines[at] else "pass")
    return "\n".join(lines)


def run(command: Sequence[str], folder: Path) -> None:
    ended = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    if ended.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{ended.stderr[-2000:]}")


def measure(commands: Callable[[Path], None], roots: Sequence[Path]) -> Cost:
    """In all the classes at once."""
    before, start, peak = os.times(), time.perf_counter(), 0
    with ThreadPoolExecutor(len(roots)) as threads:
        running = [threads.submit(commands, root) for root in roots]
        while wait(running, timeout=2).not_done:
            peak = max(peak, sum(map(_memory, psutil.Process().children(recursive=True))))
        for each in running:
            each.result()
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(time.perf_counter() - start, cpu, peak / 2**20)


def _memory(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        memory = process.memory_full_info()
        return int(getattr(memory, "pss", memory.uss))
    return 0


def grade_ours(classes: Classes, size: int) -> tuple[Cost, Path]:
    root = classes.new()
    with zipfile.ZipFile(root / "download.zip", "w", zipfile.ZIP_DEFLATED) as download:
        for number in range(size):
            for at, (name, notebook) in enumerate(classes.work(number).items()):
                download.writestr(f"student_{FIRST_ID + number}_{900000 + 10 * number + at}_{name}", notebook)
    return measure(partial(run, [*COURSE, "grade", "download.zip"]), [root]), root


def grade_stock(classes: Classes, size: int, processes: int) -> tuple[Cost, list[Path]]:
    roots = [classes.new() for _ in range(processes)]
    for root in roots:  # a class of ours would hand these two commands over to `course grade`
        (root / "nbgrader_config.py").write_text("c = get_config()\n", encoding="utf-8")
    for number in range(size):
        folder = roots[number % len(roots)] / "submitted" / str(FIRST_ID + number) / classes.name
        folder.mkdir(parents=True)
        for name, notebook in classes.work(number).items():
            (folder / name).write_bytes(notebook)

    def commands(root: Path) -> None:
        for step in ("autograde", "generate_feedback"):
            run([*NBGRADER, step, classes.name], root)

    cost = measure(commands, roots)
    assert not [record for root in roots for record in root.glob("autograded/*/*/.record.json")]
    return cost, roots


def points(roots: Sequence[Path], name: str) -> dict[tuple[str, str, str], float]:
    return {
        (each.student_id, cell.notebook, cell.cell): cell.points
        for root in roots
        for each in load_results(open_course(root), name)
        for cell in each.cells
        if cell.max_points
    }


def stock_cost(classes: Classes, sample: int, processes: int) -> tuple[Callable[[int], Cost], list[Path]]:
    """What stock takes for a class of any size, from the sample and from one submission for each process."""
    whole, roots = grade_stock(classes, sample, processes)
    first, _ = grade_stock(classes, processes, processes)
    if first.seconds >= whole.seconds:
        sys.exit("The machine is too busy: stock took longer for fewer submissions.")

    def scaled(size: int) -> Cost:
        more = (size - sample) / (sample - processes)
        return Cost(
            whole.seconds + more * (whole.seconds - first.seconds), whole.cpu + more * (whole.cpu - first.cpu)
        )

    return scaled, roots


def rows(classes: Classes, sizes: Sequence[int], sample: int) -> Iterator[str]:
    grade_stock(classes, 1, 1)  # so that bytecode is compiled and files are cached, for both
    stock, roots = stock_cost(classes, sample, CORES)
    theirs = points(roots, classes.name)
    for size in sizes:
        ours, root = grade_ours(classes, size)
        seconds, cpu = stock(size).seconds, stock(size).cpu
        basis = "" if size == sample else f", scaled from {sample}"
        own = points([root], classes.name)
        compared = [key for key in theirs if int(key[0]) - FIRST_ID < size]
        different = [key for key in compared if own.get(key) != theirs[key]]
        results = load_results(open_course(root), classes.name)
        yield (
            f"| {classes.name} | {size} | {ours.seconds:.1f} s | {seconds:.0f} s{basis} "
            f"| **{seconds / ours.seconds:.1f}x** | {ours.cpu:.1f} s, {cpu:.0f} s: {cpu / ours.cpu:.1f}x "
            f"| {len(different)} of {len(compared)}{''.join(f' {key}' for key in different[:3])} "
            f"| {sum(each.status != 'graded' for each in results)} | {ours.megabytes:.0f} MB |"
        )
    if classes.name not in HOMEWORK:
        seconds = stock_cost(classes, ALONE_SAMPLE, 1)[0](size).seconds
        yield (
            f"| the same, with stock in one process (target 25x) | {size} | {ours.seconds:.1f} s "
            f"| {seconds:.0f} s, scaled from {ALONE_SAMPLE} | **{seconds / ours.seconds:.1f}x** | | | | |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", default=[*HOMEWORK, LESSON], help="assignments or lessons")
    parser.add_argument(
        "--sizes", nargs="+", type=int, help="by default 12 and 300, and 200 for data science"
    )
    parser.add_argument(
        "--stock-sample", type=int, default=max(12, 3 * CORES), help="submissions that stock grades"
    )
    options = parser.parse_args()
    if options.stock_sample < 3 * CORES:
        parser.error("a sample of fewer than three submissions a core cannot be scaled up")
    if not all(map(find_spec, LIBRARIES)):
        parser.error("the assignments need: pip install pandas matplotlib scikit-learn")
    compileall.compile_dir(Path(autograder.__file__).parent, quiet=2)

    print(f"On {CORES} cores. The target is 20x, with no cell score different.\n")
    print(
        "| Assignment | Submissions | Ours | Stock | Ratio | In CPU | Scores differing | Not `graded` | Memory |"
    )
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only:
            sizes = options.sizes or ([12, 200, 300] if name == "data_science" else [12, 300])
            for row in rows(Classes(Path(scratch), name), sizes, options.stock_sample):
                print(row, flush=True)


if __name__ == "__main__":
    main()
