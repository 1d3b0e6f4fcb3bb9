"""Mutate every solution and see that the mutants lose points: `python -m benchmarks.mutants [LESSON...]`.

A mutant that still meets its task is listed, with the reason, in `harmless/lessonNN_name.toml` (model-labelled).
The command fails on any other survivor, on a stale entry there, and on a mutant that crashes a criterion.
"""

import sys
import tomllib
from collections import Counter
from pathlib import Path

from benchmarks.mutation import mutants
from tests.exercises.test_exercises import EXERCISES
from tests.exercises.workbench import Lesson, lesson

HARMLESS = Path(__file__).with_name("harmless")


def fate(course: Lesson, id: str, source: str) -> str:
    course.go_to(id)
    try:
        course.run(source)
    except Exception:
        return "did not build"
    status = course.check(id).verdict.status
    return {"passed": "survived", "error": "crashed a criterion"}.get(status, "lost points")


def excuses(name: str, id: str) -> dict[str, str]:
    path = HARMLESS / f"{lesson(name).folder}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")).get(id, {}) if path.exists() else {}


def main(names: list[str]) -> int:
    fates: Counter[str] = Counter()
    faults = []
    for name, id in EXERCISES:
        if names and name not in names:
            continue
        course, harmless, excused = lesson(name), excuses(name, id), set()
        for mutant in mutants(course.solution(id), course.starter(id)):
            outcome = fate(course, id, mutant.source)
            if outcome == "survived" and mutant.change in harmless:
                outcome = "still met the task"
                excused.add(mutant.change)
            elif outcome in ("survived", "crashed a criterion"):
                faults.append(f"{name} [{id}] {outcome}: {mutant.change}")
            fates[outcome] += 1
        faults += [f"{name} [{id}] is listed but did not survive: {c}" for c in harmless.keys() - excused]
    print(*faults, sep="\n")
    print(
        f"{fates.total()} mutants:", ", ".join(f"{count} {outcome}" for outcome, count in fates.most_common())
    )
    breaking = fates["lost points"] + fates["survived"] + fates["crashed a criterion"]
    print(
        f"Of those that build and break their task, {fates['lost points']} of {breaking} lost points (target: all)."
    )
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
