"""What must hold for every exercise. Select one lesson with `-k NAME`, as in `-k first_subgraph`."""

import itertools
import re
from importlib import import_module
from typing import get_origin

import pytest

from autograder import audit, check
from autograder.bundle import bundled
from autograder.checks import Scene
from autograder.checks.scene import TRACING
from autograder.graphs.audit import audit_trace
from autograder.notebook.catalog import find
from tests.exercises.answers import text
from tests.exercises.workbench import is_demo, lesson

SOURCES = {
    path.stem[3:]: path.read_text(encoding="utf-8") for path in sorted(bundled("solutions").glob("*.py"))
}
EXERCISES = [
    (name, id) for name, source in SOURCES.items() for id in re.findall(r'# %% answer="(.+?)"', source)
]
every_exercise = pytest.mark.parametrize(("name", "id"), EXERCISES)


def answers(name, id):
    return import_module(f"tests.exercises.answers.{lesson(name).folder}").ANSWERS[id]


def attempt(name, id, answer):
    return lesson(name).attempt(id, text(answer, lesson(name).solution(id)))


def is_quiz(id):
    return list(find(id).exercise.takes) == ["choices"]


def summary(result):
    return result.verdict.points, [(outcome.status, outcome.code) for outcome in result.verdict.criteria]


@every_exercise
def test_the_solution_gets_full_marks_with_no_other_answer_and_no_audit_finding(name, id, monkeypatch):
    runs = []
    play = Scene._play

    def keep(*args):
        TRACING.set(True)
        runs.append(play(*args))
        return runs[-1]

    monkeypatch.setattr(Scene, "_play", keep)
    result = lesson(name).attempt(id, lesson(name).solution(id))
    assert result, str(result)
    traces = [trace for run in runs if not run.error for trace in run.traces]
    assert not [finding for graph in {trace.root.graph for trace in traces} for finding in audit(graph)]
    assert not [finding for trace in traces for finding in audit_trace(trace)]


@every_exercise
def test_the_starter_is_not_attempted(name, id):
    result = lesson(name).attempt(id, lesson(name).starter(id))
    assert {outcome.status for outcome in result.verdict.criteria} == {"not-attempted"}, str(result)
    assert result.verdict.points == 0


@every_exercise
def test_right_answers_in_other_styles_get_full_marks(name, id):
    right = answers(name, id).right
    assert len(right) >= 2 or is_quiz(id)
    for label, answer in right.items():
        result = attempt(name, id, answer)
        assert result, f"{label}: {result}"


@every_exercise
def test_wrong_answers_get_their_diagnosis(name, id):
    wrong = answers(name, id).wrong
    assert len(wrong) >= 3
    for label, (code, answer) in wrong.items():
        result = attempt(name, id, answer)
        failures = [outcome for outcome in result.verdict.criteria if outcome.status == "failed"]
        assert result.verdict.status == "failed" and failures[0].code == code, f"{label}: {result}"
        assert result.verdict.points < result.verdict.max_points
        assert all(f.ran and f.expected and f.saw and f.likely for f in failures), f"{label}: {result}"
    assert summary(lesson(name).check(id)) == summary(result), f"{label}, checked again"


@every_exercise
def test_a_canned_output_fails(name, id):
    canned = answers(name, id).canned
    if canned is None:
        assert is_quiz(id)
    else:
        result = attempt(name, id, canned)
        assert result.verdict.status == "failed", str(result)


@every_exercise
def test_no_demo_passes(name, id):
    course = lesson(name)
    course.restart(filter(is_demo, course.cells))
    demos = [
        value
        for key, value in course.names.items()
        if not key.startswith("_")
        and (not callable(value) or getattr(value, "__module__", "") == course.module.__name__)
    ]
    kinds = find(id).exercise.takes.values()
    fitting = [[demo for demo in demos if isinstance(demo, get_origin(kind) or kind)] for kind in kinds]
    for given in itertools.islice(itertools.product(*fitting), 150):
        result = check(id, *given)
        assert result.verdict.status in ("failed", "not-attempted"), f"{given}: {result}"


@pytest.mark.parametrize("name", SOURCES)
def test_verdicts_hold_whatever_ran_before(name):
    """After the whole lesson, later cells have had their chance to rebind what an earlier answer uses."""
    course = lesson(name)
    course.restart(course.cells)
    for id in reversed([id for owner, id in EXERCISES if owner == name]):
        result = course.check(id)
        assert result, str(result)


@every_exercise
def test_the_task_states_its_difficulty_and_points_and_has_help(name, id):
    exercise = find(id).exercise
    points = lesson(name).cell(f"check-{id}").metadata.nbgrader.points
    assert re.search(rf"### Exercise: {id}\n# \*(Easy|Medium|Hard) · {points:g} points?\*", SOURCES[name])
    assert 2 <= len(exercise.hints) <= 3 and exercise.why
