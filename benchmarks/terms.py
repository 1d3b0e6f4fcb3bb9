"""Plays random terms against a plain model of who handed in what, and counts the grades that differ unasked.

python -m benchmarks.terms [--terms 1000] [--whole 8] [--first 0]
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.assignments import load_assignments
from autograder.errors import CourseError
from autograder.runner import Runner, Settings
from tests.classroom.terms import Deriving, Running, make_class, play


def fresh_class(root: Path, folder: Path, runner: Runner) -> Running:
    return Running(shutil.copytree(root, Path(tempfile.mkdtemp(dir=folder), "class")), runner)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--terms", type=int, default=1000)
    parser.add_argument("--whole", type=int, default=8, help="further terms in which the notebooks run")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    tally, failed, start = Counter[str](), 0, time.process_time()
    with tempfile.TemporaryDirectory() as scratch, Runner(Settings()) as runner:
        root = make_class(Path(scratch))
        deriving = partial(Deriving, root, load_assignments(open_course(root)))
        for number in range(options.terms + options.whole):
            with tempfile.TemporaryDirectory() as folder:
                grader = (
                    deriving if number < options.terms else partial(fresh_class, root, Path(folder), runner)
                )
                try:
                    tally += play(options.first + number, root, Path(folder), grader)
                except (AssertionError, CourseError) as error:
                    failed += 1
                    print(f"seed {options.first + number}: {str(error)[:400]}")
    print(f"{options.terms} terms derived and {options.whole} run whole: {failed} failed; target 0")
    print(f"  {tally['right']} grades equal the model's with no question; {tally['asked']} were asked about")
    print(f"  {time.process_time() - start:.0f} s of CPU, without the notebooks")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
