"""The audit raises no false alarm on the worked answers."""

from autograder import audit
from autograder.checks import Scene
from autograder.checks.scene import TRACING
from autograder.graphs.audit import audit_trace
from tests.exercises.test_exercises import every_exercise
from tests.exercises.workbench import lesson


@every_exercise
def test_a_solution_has_no_finding(name, id, monkeypatch):
    runs = []
    play = Scene._play

    def keep(*args):
        TRACING.set(True)
        runs.append(play(*args))
        return runs[-1]

    monkeypatch.setattr(Scene, "_play", keep)
    assert lesson(name).attempt(id, lesson(name).solution(id))
    for trace in (trace for run in runs if not run.error for trace in run.traces):
        assert not list(audit(trace.root.graph))
        assert not list(audit_trace(trace))
