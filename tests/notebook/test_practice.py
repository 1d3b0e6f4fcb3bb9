import re

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.drills.exercise import find_drill
from autograder.errors import CourseError
from autograder.history import RECORDS, Attempt, add_to_history, read_history
from autograder.notebook import session
from autograder.notebook.practice import practice


@pytest.fixture
def shell(tmp_path, monkeypatch):
    (tmp_path / RECORDS).mkdir()
    for name, value in {"folder": tmp_path, "runs": [], "running": None}.items():
        monkeypatch.setattr(session, name, value)
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}), user_ns={})
    session.watch(shell)
    shell.run_cell("from autograder import check")
    yield shell
    shell.restore_sys_module_state()


def drill_in(note):
    return find_drill(re.search(r"drill-[\w-]+", note.text)[0]).exercise


def test_it_chooses_what_went_wrong_in_a_lesson(shell, tmp_path):
    add_to_history(tmp_path, [Attempt("wrapper", "", "passed", 3, 3), Attempt("fan-out", "", "failed", 1, 5)])
    first, second = drill_in(practice()), drill_in(practice())
    assert first.id.startswith("drill-send-predict-1-") and first.id != second.id


def test_running_a_broken_starter_is_no_try(shell, tmp_path):
    drill = drill_in(practice("loops", kind="repair"))
    assert not shell.run_cell(drill.starter).result
    assert shell.run_cell(drill.solution).result
    assert [attempt.status for attempt in read_history(tmp_path)] == ["passed"]


@pytest.mark.parametrize("asked", [{"topic": "graphs"}, {"kind": "guess"}, {"level": 4}])
def test_an_unknown_choice_lists_the_known(asked):
    with pytest.raises(CourseError, match="there are"):
        practice(**asked)


@pytest.mark.parametrize("level", [2, 2.0])
def test_a_level_is_any_number_that_equals_one(shell, level):
    assert drill_in(practice("loops", kind="repair", level=level)).id.startswith("drill-loops-repair-2-")
