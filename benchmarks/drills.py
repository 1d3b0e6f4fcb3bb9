"""Proves generated problems over many seeds, and tries copying in an exam.

python -m benchmarks.drills 10000
python -m benchmarks.drills copying
"""

import re
import sys
import time
from dataclasses import astuple
from multiprocessing import Pool
from statistics import quantiles

from autograder.checks.judge import quiet
from autograder.drills.cases import build, play
from autograder.drills.exam import make_exam, read_question
from autograder.drills.exercise import find_drill
from autograder.drills.stories import HELP_DESK, HOTEL
from autograder.drills.topics import TOPICS
from tests.drills.proof import faults_of, nth_drill


def prove(number):
    start = time.process_time()
    find_drill(nth_drill(number))
    return time.process_time() - start, [f"{nth_drill(number)}: {fault}" for fault in faults_of(number)]


def renamed(source):
    """The program in the other story's names, as a careful copier would change it."""
    ours, theirs = (HOTEL, HELP_DESK) if HOTEL.base in source else (HELP_DESK, HOTEL)
    words = {a: b for a, b in zip(astuple(ours), astuple(theirs), strict=True) if isinstance(a, str)}
    for old, new in zip(ours.rules, theirs.rules, strict=True):  # they are logged
        source = source.replace(f'["{old.replace("_", " ")}"]', f'["{new.replace("_", " ")}"]')
    return re.sub(rf"\b({'|'.join(words)})\b", lambda found: words[found[0]], source)


def copying(topic):
    """Five students' right answers, each tried on the 299 others' variants: how many earn the points."""
    question = read_question(f"{topic}:1", list(TOPICS).index(topic))  # level 1 varies least
    exam = make_exam("exam", [question], 300, seed="benchmark")
    variants = [exam.variant("question-1", f"student{number}") for number in range(300)]
    earned = 0
    with quiet():
        for at, own in enumerate(variants[:5]):
            graphs = {HOTEL.base in code: build(code) for code in (own.solution, renamed(own.solution))}
            for other in variants[:at] + variants[at + 1 :]:
                invoke = graphs[HOTEL.base in other.solution].invoke
                earned += all(play(invoke, case, other.results) == right for case, right in other.examples)
    return earned


def report_proof(pool, count):
    times, faults = zip(*pool.map(prove, range(count)), strict=True)
    print(*(fault for each in faults for fault in each), sep="\n")
    print(f"{count - sum(map(bool, faults))} of {count} problems are sound.")
    median, slow = (1000 * quantiles(times, n=100)[at] for at in (49, 98))
    print(f"CPU to make one: median {median:.0f} ms, 99th percentile {slow:.0f} ms.", flush=True)


def report_copying(pool):
    earned = dict(zip(TOPICS, pool.map(copying, TOPICS, 1), strict=True))
    print(f"A copied answer earned points {sum(earned.values())} times in {5 * 299 * len(TOPICS)}: {earned}")


if __name__ == "__main__":
    with Pool() as pool:
        if sys.argv[1] == "copying":
            report_copying(pool)
        else:
            report_proof(pool, int(sys.argv[1]))
