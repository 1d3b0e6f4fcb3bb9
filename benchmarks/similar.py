"""Both kinds of error of `course similar` on model-written answers, and its CPU time as a class grows.

python -m benchmarks.similar [--tuning]
"""

import argparse
import random
import time
import tomllib
from collections import Counter
from pathlib import Path

from autograder.classroom.similar.matching import Answer, matches

QUESTIONS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def errors(held_back: bool) -> dict[str, tuple[int, int]]:
    """The pairs that were listed, and all pairs: for each disguise, and for those that are independent."""
    listed, every = Counter[str](), Counter[str]()
    for question in QUESTIONS.values():
        if question.get("held_back", False) != held_back:
            continue
        own, copies = question["independent"], question["copies"]
        texts = [*own, *(each["text"] for each in copies)]
        answers = {
            f"{at:02}": Answer(text, (question["starter"],), not question.get("prose"))
            for at, text in enumerate(texts)
        }
        copied = {(f"{c['of']:02}", f"{at:02}"): c["disguise"] for at, c in enumerate(copies, len(own))}
        every.update(copied.values())
        every["independent"] += len(texts) * (len(texts) - 1) // 2 - len(copied)
        listed.update(copied.get(match.students, "independent") for match in matches(answers))
    return {kind: (listed[kind], every[kind]) for kind in sorted(every)}


def generated(size: int) -> dict[str, Answer]:
    """Lines drawn from the answers above, so that many share common code. Every hundredth is a copy."""
    chance = random.Random(size)
    code = [text for each in QUESTIONS.values() if not each.get("prose") for text in each["independent"]]
    lines = [line for text in code for line in text.splitlines()]
    texts = ["\n".join(chance.sample(lines, 25)) for _ in range(size)]
    return {f"{at:05}": Answer(texts[at - (at % 100 == 1)]) for at in range(size)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tuning", action="store_true", help="only the questions that limits may be chosen on"
    )
    tuning = parser.parse_args().tuning
    for held_back in (False,) if tuning else (False, True):
        print("Held back" if held_back else "Used to choose the limits")
        for kind, (listed, every) in errors(held_back).items():
            print(f"  {kind}: {listed} of {every} pairs listed")
    for size in () if tuning else (300, 1000, 3000, 6000):
        answers, start = generated(size), time.process_time()
        found = [match.students for match in matches(answers)]
        copies = sum(int(one) % 100 == 0 and int(other) == int(one) + 1 for one, other in found)
        seconds = time.process_time() - start
        print(
            f"{size} answers: {seconds:.2f} s, {copies} of {size // 100} copies, {len(found) - copies} other pairs"
        )


if __name__ == "__main__":
    main()
