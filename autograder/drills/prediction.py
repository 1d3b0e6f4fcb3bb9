"""A question about what a program does, and its answer from a real run."""

from dataclasses import dataclass
from random import Random
from typing import Any

from autograder.checks.judge import quiet
from autograder.drills.cases import ABSENT, build, new_thread, plain
from autograder.drills.problem import Problem

ERROR = "error"


@dataclass(frozen=True)
class Prediction:
    question: str
    answer: Any
    any_order: bool = False

    def is_met_by(self, guess: Any) -> bool:
        if self.any_order and isinstance(guess, list | tuple | set | frozenset):
            return bool(sorted(map(str, guess)) == self.answer)
        return bool(plain(guess) == self.answer)


def prediction_for(problem: Problem) -> Prediction:
    """Where a fault is planted, the question is about what it changes."""
    chance = Random(problem.seed)
    case, sound = problem.examples[0]
    last = problem.symptom[-1]
    start = f"`graph` is invoked with {case}."
    seen = _keys_seen(problem, problem.shown.source)
    if problem.recipe.fault:
        in_sound = _keys_seen(problem, problem.sound.source)
        seen = {node: keys for node, keys in seen.items() if in_sound.get(node, keys) != keys}
    if seen and chance.random() < 0.4:
        node = chance.choice(sorted(seen))
        question = f"Which keys does `state` hold when `{node}` first runs? Answer with a list."
        return Prediction(f"{start} {question}", seen[node], any_order=True)
    keys = problem.sound.results
    key = next((key for key in keys if last.get(key) != sound[-1].get(key)), keys[0])
    question = f"What is `{key}` in the {'last ' if len(case.inputs) + len(case.replies) > 1 else ''}result?"
    texts = " Give each message as its text." if key == "messages" else ""
    otherwise = f'If there is no such key, answer `"{ABSENT}"`. If a call raises, answer `"{ERROR}"`.'
    return Prediction(f"{start} {question}{texts} {otherwise}", ERROR if "raises" in last else last[key])


def _keys_seen(problem: Problem, source: str) -> dict[str, list[str]]:
    """What each function inside a child is first given, in the first call. Nothing if that call raises."""
    seen: dict[str, list[str]] = {}
    if "raises" not in problem.symptom[0]:
        given = plain(problem.examples[0][0].inputs[0])
        with quiet():
            for inside, task in build(source).stream(
                given, new_thread(), stream_mode="tasks", subgraphs=True
            ):
                if inside and "input" in task:
                    seen.setdefault(task["name"], sorted(task["input"]))
    return seen
