import pytest

from autograder import check, hint, solution, starter
from autograder.errors import CourseError
from autograder.notebook import catalog, commands
from autograder.notebook.commands import CheckFailed
from autograder.verdict import MIME
from tests.exercises.workbench import lesson

CRITERIA = '''
from autograder.checks import Exercise

own = Exercise("own", {"answer": object}, hints=["a", "b"], why="")
impostor = Exercise("mount-it", {"answer": object}, hints=[], why="")

@own.criterion()
@impostor.criterion()
def anything(answer):
    """Anything goes."""
'''


def test_the_plain_text_of_a_result_is_its_points():
    bundle = check("mount-it", ..., points=3)._repr_mimebundle_()
    assert bundle["text/plain"] == "0.0"
    assert "not attempted" in bundle["text/html"]
    assert bundle[MIME]["exercise"] == "mount-it"


def test_a_failed_check_shows_the_learners_run():
    course = lesson("first_subgraph")
    result = course.attempt("mount-it", "assistant = note_taker")
    assert "data:image/svg+xml" in result._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize(
    "cell",
    ["{}\nassert True", "{};", "verdict = {}", "print({})", "bool({})", "if True:\n    {}", "[{}]"],
)
def test_in_grading_a_failure_that_is_not_the_cells_result_raises(cell, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    course = lesson("first_subgraph")
    course.go_to("mount-it")
    with pytest.raises(CheckFailed):
        course.run(cell.format('check("mount-it", ...)'))
    assert float(course.run('é = 1; check(\n"mount-it", ...)  # fine;')) == 0


def test_validate_gets_the_reason_as_an_error(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    with pytest.raises(CheckFailed, match="not attempted"):
        lesson("first_subgraph").attempt("mount-it", "assistant = ...")


def test_hints_come_one_at_a_time():
    commands._hints_given.clear()
    assert "Hint 2" not in hint("mount-it").text
    assert "Hint 2 of 2" in hint("mount-it").text
    assert "Hint 2 of 2" in hint("mount-it").text


def test_the_worked_answer_and_the_starter():
    assert 'add_node("research", note_taker)' in solution("mount-it").text
    assert "assistant = ..." in starter("mount-it").text
    assert "note_taker" not in starter("mount-it").text


@pytest.mark.parametrize("setting", [("COURSE_SOLUTIONS", "off"), ("NBGRADER_EXECUTION", "autograde")])
def test_worked_answers_are_off_in_a_class_and_in_grading(setting, monkeypatch):
    monkeypatch.setenv(*setting)
    assert "note_taker" not in solution("mount-it").text


def test_criteria_beside_a_notebook_add_exercises_but_replace_none(tmp_path, monkeypatch):
    (tmp_path / "criteria.py").write_text(CRITERIA, encoding="utf-8")
    monkeypatch.setattr(catalog, "_notebook_folder", tmp_path)
    assert check("own", 1)
    with pytest.raises(CourseError, match="an id of its own"):
        check("mount-it", 1)


@pytest.mark.parametrize(
    ("args", "advice"), [(["mount"], "no exercise 'mount'"), (["mount-it"], "assistant")]
)
def test_a_mistaken_call_is_explained(args, advice):
    with pytest.raises(CourseError, match=advice):
        check(*args)
