import pytest

from autograder.authoring.build import build, generate, lesson_sources
from autograder.bundle import bundled
from autograder.errors import CourseError
from autograder.ipynb import markup
from autograder.ipynb.writing import notebook_text
from tests.sample_lesson import LESSON, cells

SOURCES = lesson_sources(bundled("solutions"))


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "solutions" / "01_sample.py"
    path.parent.mkdir()
    path.write_text(LESSON, encoding="utf-8")
    return path


@pytest.mark.parametrize("lesson", SOURCES, ids=lambda path: path.stem)
def test_committed_notebooks_are_what_build_writes(lesson):
    for path, notebook in generate(lesson).items():
        assert path.read_text(encoding="utf-8") == notebook_text(notebook), "run `course build`"


def test_every_notebook_has_a_source():
    for folder in ("solutions", "notebooks"):
        assert sorted(path.stem for path in bundled(folder).glob("*.ipynb")) == [
            path.stem for path in SOURCES
        ]


def test_one_source_gives_a_solved_and_a_student_notebook(source):
    solved, student = build([source])
    assert cells(solved)["double"].source == "def double(number):\n    return 2 * number"
    starter = "def double(number):\n    # YOUR CODE HERE\n    twice = ...\n\n    return twice"
    assert cells(student)["double"].source == markup.answer_cell(student, "double") == starter
    assert cells(student)["why"].source == "YOUR ANSWER HERE"
    assert cells(student)["check-double"].metadata.nbgrader.points == 4
    assert cells(student)["setup"].source.startswith("%load_ext autograder\n")
    assert cells(student)["setup"].metadata.editable is False
    assert build([source]) == []


def test_a_changed_source_is_rebuilt(source):
    build([source])
    source.write_text(LESSON.replace("points=4", "points=5"), encoding="utf-8")
    _, student = build([source])
    assert cells(student)["check-double"].metadata.nbgrader.points == 5


@pytest.mark.parametrize("change", [("twice = ...", "twice = 2 * number"), ('"cells": [', "cells")])
def test_work_in_a_notebook_is_never_overwritten(source, change):
    solved, student = build([source])
    student.write_text(student.read_text(encoding="utf-8").replace(*change), encoding="utf-8")
    source.write_text(LESSON.replace("Doubling", "Twice"), encoding="utf-8")
    before = solved.read_bytes(), student.read_bytes()
    with pytest.raises(CourseError, match="worked in"):
        build([source])
    assert (solved.read_bytes(), student.read_bytes()) == before


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("    ### END SOLUTION\n", "", "no ### END SOLUTION"),
        ('answer="double"', 'anwser="double"', "anwser"),
        (' answer="double"', "", "needs answer="),
        (", points=4", "", "points=N"),
        ('check("double"', 'check("triple"', 'must call check."double"'),
        ("#: twice = ...", "#: twice =", "starter is not Python"),
        ('essay="why" points=3', 'essay="why"', "needs points"),
        ('essay="why"', 'essay="double"', "two cells"),
        ('task="double"', 'task="duble"', "task-duble"),
        (' check="double"', "", "no cell with check="),
        (' role="setup"', "", "role="),
    ],
)
def test_a_malformed_source_is_named_with_its_fault(source, right, wrong, complaint):
    source.write_text(LESSON.replace(right, wrong), encoding="utf-8")
    with pytest.raises(CourseError, match=rf"01_sample\.py.*{complaint}"):
        build([source])


def test_lessons_are_chosen_by_number_name_or_path(source):
    for name in ("01", "sample", "01_sample", "solutions/01_sample.py"):
        assert lesson_sources(source.parent, [name]) == [source]
    with pytest.raises(CourseError, match="no lesson '07'"):
        lesson_sources(source.parent, ["07"])
