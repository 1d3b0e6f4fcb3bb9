"""What the home page says. version1_lesson.ipynb is model-written work in a notebook of format version 1."""

import json
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_output

from autograder.bundle import bundled
from autograder.history import FILE, RECORDS, Attempt, add_to_history, read_history
from autograder.ipynb.stamps import text_digest
from autograder.workspace.folder import prepare
from autograder.workspace.pages import home_page
from autograder.workspace.standing import standing_of
from autograder.workspace.update import update
from tests.sample_lesson import cells, editing, rewrite

FIRST, SECOND = "00_start.ipynb", "01_monolith_problem.ipynb"


@pytest.fixture
def work(tmp_path):
    (tmp_path / RECORDS).mkdir()
    for name in (FIRST, SECOND):
        shutil.copy(bundled("notebooks") / name, tmp_path)
    return tmp_path


@pytest.fixture
def old_work(work):
    shutil.copy(Path(__file__).with_name("version1_lesson.ipynb"), work / FIRST)
    return work


def checked(work, exercise, answer, status):
    rewrite(work / FIRST, {exercise: answer})
    add_to_history(work, [Attempt(exercise, text_digest(answer), status, 2 if status == "passed" else 1, 2)])


def first_lesson(work):
    return [(each.state, each.points) for each in standing_of(work).lessons[0].exercises]


def test_a_verdict_holds_only_for_the_answer_that_earned_it(work):
    assert first_lesson(work) == [("not begun", 0)] * 2
    checked(work, "two-steps", "good", "passed")
    checked(work, "loop-until", "fair", "failed")
    assert first_lesson(work) == [("passed", 3), ("not yet", 2)]
    rewrite(work / FIRST, {"two-steps": "good ("})
    assert first_lesson(work)[0] == ("not checked", 0)
    rewrite(work / FIRST, {"two-steps": "good  \n"})
    assert first_lesson(work)[0] == ("passed", 3)
    (work / FIRST).unlink()
    list(prepare(work))
    assert first_lesson(work) == [("not begun", 0)] * 2


def test_continue_goes_to_where_the_learner_stopped(work):
    def place():
        resume = standing_of(work).resume
        return resume.path, resume.cell

    assert place() == (FIRST, "")
    checked(work, "two-steps", "fair", "failed")
    (work / "Untitled.ipynb").write_text(
        '{"cells": [{"cell_type": "code", "source": "1"}]}', encoding="utf-8"
    )
    assert place() == (FIRST, "task-two-steps")
    checked(work, "two-steps", "good", "passed")
    ids = list(cells(work / FIRST))
    assert place() == (FIRST, ids[ids.index("check-two-steps") + 1])
    checked(work, "loop-until", "good", "passed")
    assert place() == (SECOND, "")


def test_work_from_before_there_was_a_history_shows_its_saved_cards(old_work):
    before = first_lesson(old_work)
    assert [state for state, _ in before] == ["passed", "not yet"] and before[0][1] == 3
    assert "course update" in standing_of(old_work).problems[0]
    update(old_work)
    assert first_lesson(old_work) == before
    assert "predict-result-keys" in cells(old_work / FIRST)
    assert standing_of(old_work).resume.cell == "task-loop-until"
    assert standing_of(old_work).problems == []


@pytest.mark.parametrize(
    "later",
    [{"execution_count": 99}, {"outputs": [new_output("error", ename="E", evalue="", traceback=[])]}],
)
def test_a_saved_card_is_not_believed_after_its_answer_ran_again_or_failed(old_work, later):
    with editing(old_work / FIRST) as found:
        next(cell for cell in found if cell.id == "two-steps").update(later)
    assert first_lesson(old_work)[0] == ("not checked", 0)


def test_the_history_passes_over_repeats_and_damage(work):
    attempt = Attempt("two-steps", "abc", "failed", 1, 3, ("no-reducer",))
    (work / RECORDS / FILE).write_bytes(b'{"exercise": 1}\n\xff\n{"exercise": "cut sh')
    add_to_history(work, [attempt])
    add_to_history(work, [attempt])
    assert read_history(work) == [attempt]


def test_the_page_names_a_damaged_notebook_and_keeps_names_as_text(work):
    (work / SECOND).write_text('{"cells": [', encoding="utf-8")
    name = "it's &amp; mine.ipynb"
    (work / FIRST).rename(work / name)
    page = BeautifulSoup(home_page(work), "html.parser")
    assert f"{SECOND} cannot be used" in page.find(role="alert").text
    assert json.loads(page.find(class_="continue")["data-commandlinker-args"])["path"] == name
