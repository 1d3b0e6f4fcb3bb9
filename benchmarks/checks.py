"""How long a learner waits for a verdict, and for the set-up cell."""

import subprocess
import sys
from statistics import median, quantiles
from time import perf_counter

from tests.exercises.answers import text
from tests.exercises.test_exercises import EXERCISES, SOURCES, answers, summary
from tests.exercises.workbench import lesson

CHECK_TARGET_MS = 200
SETUP_TARGET = 1.25

TIMED_CELL = """
import sys, time
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
start = time.perf_counter()
shell.run_cell(sys.argv[1]).raise_error()
print(time.perf_counter() - start)
"""


def check_times() -> list[tuple[float, str]]:
    """One timing of each answer that the tests know, with its card and the picture in it. Each must repeat."""
    times = []
    for name, id in EXERCISES:
        course, known = lesson(name), answers(name, id)
        solution = course.solution(id)
        wrong = {label: answer for label, (_, answer) in known.wrong.items()}
        for label, answer in (
            {"solution": solution, "starter": course.starter(id)} | known.right | wrong
        ).items():
            course.go_to(id)
            course.run(text(answer, solution))
            start = perf_counter()
            (result := course.check(id))._repr_mimebundle_()
            times.append((1000 * (perf_counter() - start), f"{id} ({label})"))
            if summary(course.attempt(id, text(answer, solution))) != summary(result):
                sys.exit(f"{id} ({label}) gets another verdict when it is checked again.")
    return sorted(times)


def seconds_in_new_shell(cell: str) -> float:
    return float(subprocess.check_output([sys.executable, "-c", TIMED_CELL, cell], encoding="utf-8"))


def setup_times(name: str, repeats: int = 3) -> tuple[float, float]:
    """The set-up cell, and its own LangGraph and LangChain imports with the base class of any chat model."""
    cell = lesson(name).cell("setup").source
    imports = [line for line in cell.splitlines() if line.startswith("from lang") and "(" not in line]
    bare = "\n".join([*imports, "from langchain_core.language_models import BaseChatModel"])
    pairs = [(seconds_in_new_shell(cell), seconds_in_new_shell(bare)) for _ in range(repeats)]
    return min(ours for ours, _ in pairs), min(theirs for _, theirs in pairs)


def main() -> None:
    times = check_times()
    spans = [span for span, _ in times]
    within = sum(span <= CHECK_TARGET_MS for span in spans) / len(spans)
    print(f"{len(times)} checks of {len(EXERCISES)} exercises, card included:")
    print(f"  {within:.1%} within {CHECK_TARGET_MS} ms (target 95%)")
    print(f"  median {median(spans):.0f} ms, 95th percentile {quantiles(spans, n=20)[-1]:.0f} ms")
    print("  slowest:", "; ".join(f"{label} {span:.0f} ms" for span, label in times[:-6:-1]))
    print(f"The set-up cell beside the bare imports, best of three (target {SETUP_TARGET}x):")
    for name in SOURCES:
        ours, bare = setup_times(name)
        print(f"  {name}: {ours:.2f} s beside {bare:.2f} s, {ours / bare:.2f}x")


if __name__ == "__main__":
    main()
