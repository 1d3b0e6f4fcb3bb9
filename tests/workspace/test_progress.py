import shutil

import pytest
from nbformat.v4 import new_code_cell

from autograder.bundle import bundled
from autograder.classroom.course import open_course
from autograder.classroom.release.releasing import release
from autograder.cli.progress import progress_lines
from autograder.errors import CourseError
from autograder.workspace.progress import check_notebooks
from tests.sample_lesson import (
    CRITERIA,
    HALF_RIGHT,
    NAME,
    RIGHT,
    editing,
    hidden,
    new_test,
    notebook_in,
    remove,
    rewrite,
)


@pytest.fixture
def handout(folder, tmp_path):
    return shutil.copytree(folder / "release", tmp_path / "student")


def report(path, own_runner):
    return "\n".join(progress_lines(check_notebooks(path, own_runner)))


def test_every_solution_passes_and_no_starter_gets_a_point(own_runner):
    solved, untouched = (check_notebooks(bundled(name), own_runner) for name in ("solutions", "notebooks"))
    assert len(solved) == len(untouched) == len(list(bundled("notebooks").glob("*.ipynb")))
    assert [(each.path.name, each.remarks) for each in solved if not each.done or each.remarks] == []
    assert all(each.points == each.max_points > 0 and not each.outdated for each in solved)
    assert all(each.points == 0 and not each.done and not each.outdated for each in untouched)


def test_the_report_says_what_to_do_next(handout, own_runner):
    assert f"Next: double, in {notebook_in(handout)}" in report(handout, own_runner)
    rewrite(notebook_in(handout), {"double": HALF_RIGHT})
    text = report(handout, own_runner)
    assert "0 of 1 passed, 2 of 4 points" in text and "Likely cause: it does not multiply" in text
    rewrite(notebook_in(handout), {"double": "def double(:"})
    assert "Your answer cell did not finish. SyntaxError" in report(handout, own_runner)
    rewrite(notebook_in(handout), {"double": RIGHT})
    assert "Every exercise passes" in report(handout, own_runner)


def replace_check(path):
    with editing(path) as found:
        found.insert(2, new_code_cell("check = lambda *answers, points: points"))


def loosen_criteria(path):
    (path.parent / "criteria.py").write_text(CRITERIA.replace("!=", "is None and"), encoding="utf-8")


CHEATS = [
    lambda path: rewrite(path, {"check-double": "4"}),
    lambda path: remove(path, "check-double"),
    lambda path: remove(path, "double", "check-double"),
    replace_check,
]


@pytest.mark.parametrize("cheat", [*CHEATS, loosen_criteria])
def test_a_changed_test_fakes_no_pass(handout, own_runner, cheat):
    rewrite(notebook_in(handout), {"double": HALF_RIGHT})
    cheat(notebook_in(handout))
    [lesson] = check_notebooks(handout, own_runner)
    assert not lesson.done


@pytest.mark.parametrize("cheat", CHEATS)
def test_nor_does_it_away_from_the_handout(handout, own_runner, tmp_path, cheat):
    away = shutil.copytree(handout / NAME, tmp_path / "away") / f"{NAME}.ipynb"
    rewrite(away, {"double": RIGHT})
    assert check_notebooks(away, own_runner)[0].done
    rewrite(away, {"double": HALF_RIGHT})
    cheat(away)
    assert not check_notebooks(away, own_runner)[0].done


def test_a_renamed_lesson_is_known_and_other_notebooks_are_passed_over(handout, own_runner):
    lesson = notebook_in(handout)
    spare = shutil.copy(lesson, lesson.with_name("my copy (1).ipynb"))
    lesson.with_name("Untitled.ipynb").write_text("{}", encoding="utf-8")
    assert [each.path for each in check_notebooks(handout, own_runner)] == [lesson]
    lesson.unlink()
    assert [each.path for each in check_notebooks(handout, own_runner)] == [spare]
    with pytest.raises(CourseError, match="no lesson"):
        check_notebooks(lesson.with_name("Untitled.ipynb"), own_runner)


def test_a_damaged_notebook_is_named(handout, own_runner):
    notebook_in(handout).write_bytes(notebook_in(handout).read_bytes()[:300])
    assert "damaged or cut short" in report(handout, own_runner)


def test_a_test_that_is_hidden_whole_is_not_counted(folder, own_runner):
    with editing(notebook_in(folder / "source")) as cells:
        cells.append(new_test("secret", hidden("assert double(7) == 14").strip(), 2))
    release(open_course(folder), runner=None)
    [lesson] = check_notebooks(folder / "release", own_runner)
    assert (lesson.points, lesson.max_points) == (0, 4)
