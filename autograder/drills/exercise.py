"""A problem as an exercise, so that `check`, `hint` and `solution` serve it. Its id says how to make it again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any, cast

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, show
from autograder.drills.cases import build, play, told
from autograder.drills.prediction import Prediction, prediction_for
from autograder.drills.problem import KINDS, Kind, Problem, choose_recipe, make_problem
from autograder.drills.topics import TOPICS
from autograder.exams import Case, Example, Outcome

_ID = re.compile(rf"drill-({'|'.join(TOPICS)})-({'|'.join(KINDS)})-([123])-\w+")


@dataclass(frozen=True)
class Drill:
    exercise: Exercise
    task: str  # in Markdown
    program: str = ""  # to read, where it is not the starter


def drill_id(topic: str, kind: Kind, level: int, seed: int) -> str:
    return f"drill-{topic}-{kind}-{level}-{seed}"


@lru_cache(maxsize=16)
def find_drill(id: str) -> Drill | None:
    if not (named := _ID.fullmatch(id)):
        return None
    recipe = choose_recipe(named[1], cast(Kind, named[2]), int(named[3]), Random(id))
    problem, topic = make_problem(recipe, id), TOPICS[recipe.topic]
    if recipe.kind == "predict":
        asked = prediction_for(problem)
        drill = Drill(_predicting(id, problem, asked), asked.question, problem.shown.source)
        hint = "Write down each side's state after each step."
        cells = "prediction = ...", f"prediction = {asked.answer!r}"
    else:
        drill = Drill(behaving_like(id, problem.examples, problem.sound.results), problem.task)
        hint, cells = topic.wiring_hint, (problem.starter, problem.sound.source)
    exercise, fault = drill.exercise, topic.faults.get(recipe.fault)
    exercise.hints = [topic.idea, fault.hint if fault else hint]
    exercise.why = fault.why if fault else topic.idea
    [answer] = exercise.takes
    exercise.starter, exercise.solution = (f'{cell}\n\ncheck("{id}", {answer})' for cell in cells)
    return drill


def behaving_like(id: str, examples: Sequence[Example], results: Sequence[str]) -> Exercise:
    """An exercise whose `graph` must give these outcomes."""
    exercise = Exercise(id, {"graph": Graph}, hints=[], why="")
    expected = {str(case): outcome for case, outcome in examples}

    @exercise.criterion(given=[case for case, _ in examples])
    def behaves(graph: Graph, case: Case) -> None:
        """It does what the task says, on every input that was tried."""
        outcome, runs = played(graph, case, results)
        if outcome != (wanted := expected[str(case)]):
            calls = zip(runs, outcome, wanted, strict=False)
            wrong, own, right = next((each for each in calls if each[1] != each[2]), (runs[-1], {}, {}))
            key = next((key for key in right if own.get(key) != right[key]), "")
            step = wrong.finished().writer(key)
            ran = f"your graph on {case}"
            likely = "follow the run, step by step, to where a value first goes wrong"
            raise NotYet(
                "wrong-outcome",
                run=wrong,
                step=step,
                ran=ran,
                expected=told(wanted),
                saw=told(outcome),
                likely=likely,
            )

    return exercise


def played(graph: Graph, case: Case, results: Sequence[str]) -> tuple[Outcome, list[Run]]:
    scene, runs = Scene(limit=60), list[Run]()

    def invoke(input: Any, thread: object) -> Any:
        runs.append(run := scene.run(graph, input, may_fail=True))
        if run.error:
            raise run.error
        return run.output

    return play(invoke, case, results), runs


def _predicting(id: str, problem: Problem, asked: Prediction) -> Exercise:
    exercise = Exercise(id, {"prediction": object}, hints=[], why="")

    @exercise.criterion()
    def is_what_happens(prediction: object) -> None:
        """The prediction is what the run gives."""
        if not asked.is_met_by(prediction):
            case = problem.examples[0][0]
            _, runs = played(build(problem.shown.source), case, problem.sound.results)
            raise NotYet(
                "wrong-prediction",
                run=runs[0 if asked.any_order else -1],
                ran=f"the program on {case}",
                expected=f"`{asked.answer!r}`",
                saw=f"you predicted {show(prediction)}",
                likely=exercise.why,
            )

    return exercise
