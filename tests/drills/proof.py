"""What must hold of every generated problem. The tests take a sample; `python -m benchmarks.drills` takes 10,000."""

from dataclasses import replace
from itertools import product
from random import Random

from autograder.checks.judge import judge
from autograder.drills.cases import build
from autograder.drills.exercise import drill_id, find_drill
from autograder.drills.problem import KINDS, choose_recipe, make_problem
from autograder.drills.program import LEVELS, MAX_LINES
from autograder.drills.topics import TOPICS

SORTS = list(product(TOPICS, KINDS, LEVELS))


def nth_drill(number):
    return drill_id(*SORTS[number % len(SORTS)], number)


def status(exercise, cell):
    """The verdict on a cell that ends in its check."""
    names = {"check": lambda id, answer: names.update(verdict=judge(exercise, [answer]).verdict)}
    exec(cell, names)
    return names["verdict"].status


def faults_of(number):
    topic, kind, level = SORTS[number % len(SORTS)]
    drill = find_drill(id := nth_drill(number))
    exercise, shown = drill.exercise, drill.program or drill.exercise.starter.rpartition("\n\n")[0]
    if len(list(filter(None, shown.splitlines()))) > MAX_LINES:
        yield "it is too long"
    if status(exercise, exercise.solution) != "passed":
        yield "its solution does not pass"
    if status(exercise, exercise.starter) != ("failed" if kind == "repair" else "not-attempted"):
        yield "its starter does not fail"
    if kind == "predict":
        if judge(exercise, ["something else"]).verdict.status != "failed":
            yield "a wrong prediction does not fail"
        return
    problem = make_problem(recipe := choose_recipe(topic, kind, level, Random(id)), id)
    other = (
        replace(recipe, style="child" if recipe.style == "parent" else "parent").program(problem.seed).source
    )
    if other == problem.sound.source or judge(exercise, [build(other)]).verdict.status != "passed":
        yield "an answer in the other style does not pass"
