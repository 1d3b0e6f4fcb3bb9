import os
import subprocess
import sys
from random import Random

import pytest

from autograder.checks.judge import judge
from autograder.drills.cases import build
from autograder.drills.exercise import behaving_like, find_drill
from autograder.drills.problem import Recipe, make_problem
from autograder.drills.topics import TOPICS
from tests.drills.proof import SORTS, faults_of, nth_drill

FAULTS = [(name, fault) for name, topic in TOPICS.items() for fault in topic.faults]


@pytest.mark.parametrize("number", Random(0).sample(range(len(SORTS)), 50), ids=nth_drill)
def test_a_problem_can_be_solved_in_two_styles_and_not_by_its_starter(number):
    assert list(faults_of(number)) == []


@pytest.mark.parametrize(("topic", "fault"), FAULTS)
def test_each_fault_changes_what_the_program_does(topic, fault):
    problem = make_problem(Recipe(topic, "repair", 1, fault, TOPICS[topic].faults[fault].style, ""), "seed")
    exercise = behaving_like("drill", problem.examples, problem.sound.results)
    judgement = judge(exercise, [build(problem.starter)])
    assert judgement.verdict.status == "failed" and judgement.trace


def test_an_id_gives_the_same_problem_in_any_process():
    ids = list(map(nth_drill, range(0, len(SORTS), 10)))
    code = f"from autograder.drills.exercise import *; print([find_drill(id).task for id in {ids}])"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == str([find_drill(id).task for id in ids])
