"""Proves generated problems over many seeds, and times them: `python -m benchmarks.drills [COUNT]`."""

import sys
import time
from multiprocessing import Pool
from statistics import quantiles

from autograder.drills.exercise import find_drill
from tests.drills.proof import faults_of, nth_drill


def prove(number):
    start = time.process_time()
    find_drill(nth_drill(number))
    return time.process_time() - start, [f"{nth_drill(number)}: {fault}" for fault in faults_of(number)]


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 10_000
    with Pool() as pool:
        times, faults = zip(*pool.map(prove, range(count)), strict=True)
    print(*(fault for each in faults for fault in each), sep="\n")
    print(f"{count - sum(map(bool, faults))} of {count} problems are sound.")
    median, slow = (1000 * quantiles(times, n=100)[at] for at in (49, 98))
    print(
        f"CPU to make one: median {median:.0f} ms, 99th percentile {slow:.0f} ms, most {1000 * max(times):.0f} ms."
    )
