import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from autograder.bundle import bundled
from autograder.classroom.course import open_course
from autograder.classroom.release.handout import handout_at
from autograder.classroom.release.releasing import release
from autograder.errors import CourseError
from autograder.workspace.folder import prepare
from autograder.workspace.update import update
from tests.sample_lesson import CRITERIA, NAME, RIGHT, cells, editing, notebook_in, remove, rewrite

NEW_ANSWER = (
    "### BEGIN SOLUTION\n#: double = ...  # a better starter\ndouble = lambda n: 2 * n\n### END SOLUTION"
)
DEMO = 'print("a demo")'


@pytest.fixture
def mine(folder, tmp_path):
    work = shutil.copytree(folder / "release", tmp_path / "student") / "work"
    list(prepare(work))
    return notebook_in(work)


def fetch(folder, mine):
    """Releases the instructor's edits and updates the student's handout from them."""
    release(open_course(folder), runner=None)
    done = update(mine.parent.parent, folder / "release")
    nbformat.validate(nbformat.read(mine, as_version=4))
    return done


def texts(path):
    return [cell.source for cell in cells(path).values()]


def replace_text(path, old, new):
    with editing(path) as found:
        next(cell for cell in found if cell.source == old).source = new


def test_a_fix_arrives_and_all_work_is_kept_with_a_backup(folder, mine):
    rewrite(mine, {"double": RIGHT, "why": "Linéaire ✓"})
    with editing(mine) as found:
        found.insert(5, new_code_cell("double(7)", outputs=[new_output("stream", text="14")]))
        found.insert(0, new_markdown_cell("My notes"))
    before = mine.read_bytes()
    source = notebook_in(folder / "source")
    rewrite(source, {"task-double": "Write `double`, please.", "double": NEW_ANSWER})
    replace_text(source, DEMO, "print('fixed')")
    (source.parent / "criteria.py").write_text(CRITERIA + "# fixed\n", encoding="utf-8")

    done = fetch(folder, mine)

    released = texts(notebook_in(folder / "release"))
    assert texts(mine) == ["My notes", *released[:4], RIGHT, "double(7)", released[5], "Linéaire ✓"]
    assert list(cells(mine).values())[6].outputs[0].text == "14"
    assert notebook_in(done.backups).read_bytes() == before
    assert done.new_starters == ["double"]
    assert (mine.parent / "criteria.py").read_text(encoding="utf-8").endswith("# fixed\n")
    [wheel] = mine.parents[2].glob("*.whl")
    assert wheel.name == handout_at(folder / "release").wheel.name
    assert wheel.name in (wheel.parent / "requirements.txt").read_text(encoding="utf-8")
    again = update(wheel.parent)
    assert not (again.changed or again.added or again.new_package or again.backups.exists())


def test_an_untouched_notebook_becomes_the_new_one(folder, mine):
    rewrite(notebook_in(folder / "source"), {"double": NEW_ANSWER})
    remove(notebook_in(folder / "source"), "why")
    fetch(folder, mine)
    assert cells(mine) == cells(notebook_in(folder / "release"))


def test_an_answer_to_a_dropped_exercise_becomes_the_learners_own_cell(folder, mine):
    rewrite(mine, {"double": RIGHT})
    remove(notebook_in(folder / "source"), "task-double", "double", "check-double")
    fetch(folder, mine)
    assert (cells(mine)["double"].source, cells(mine)["double"].metadata) == (RIGHT, {})
    assert "check-double" not in cells(mine)


def test_an_edited_demo_is_kept_beside_the_new_one(folder, mine):
    replace_text(mine, DEMO, "print('mine')")
    assert not fetch(folder, mine).changed
    replace_text(notebook_in(folder / "source"), DEMO, "print('fixed')")
    fetch(folder, mine)
    assert texts(mine)[2:4] == ["print('mine')", "print('fixed')"]


def test_changed_and_deleted_cells_come_back_and_what_was_written_there_stays(folder, mine):
    original = texts(mine)
    rewrite(mine, {"check-double": RIGHT})
    remove(mine, "setup")
    fetch(folder, mine)
    assert texts(mine) == [*original[:5], RIGHT, *original[5:]]


def test_an_answer_in_a_new_cell_is_not_undone_by_its_starter(folder, mine):
    with editing(mine) as found:
        found[4] = new_code_cell(RIGHT)
    fetch(folder, mine)
    assert texts(mine).index(RIGHT) == list(cells(mine)).index("double") + 1


def test_both_copies_of_a_pasted_answer_are_kept(folder, mine):
    rewrite(mine, {"double": RIGHT})
    with editing(mine) as found:
        found.insert(5, new_code_cell("double = abs", metadata=found[4].metadata))
    fetch(folder, mine)
    assert texts(mine)[4:6] == [RIGHT, "double = abs"]


def test_an_answer_that_repeats_a_demo_is_kept(folder, mine):
    rewrite(mine, {"double": DEMO})
    fetch(folder, mine)
    assert cells(mine)["double"].source == DEMO


def test_a_new_lesson_is_added(folder, mine):
    extra = shutil.copytree(folder / "source" / NAME, folder / "source" / "02_extra")
    (extra / f"{NAME}.ipynb").rename(extra / "02_extra.ipynb")
    assert [path.name for path in fetch(folder, mine).added] == ["02_extra.ipynb", "criteria.py"]


def test_a_renamed_lesson_gets_no_blank_one_beside_it(folder, mine):
    rewrite(mine, {"double": RIGHT})
    renamed = mine.rename(mine.with_name("mine.ipynb"))
    assert fetch(folder, renamed).added == []
    assert cells(renamed)["double"].source == RIGHT


@pytest.mark.parametrize("unpacked_over", [False, True])
def test_an_edited_file_stays_until_the_class_changes_it(folder, mine, unpacked_over):
    def take_release():
        if not unpacked_over:
            return fetch(folder, mine)
        release(open_course(folder), runner=None)
        shutil.copytree(folder / "release", mine.parents[2], dirs_exist_ok=True)
        return update(mine.parent.parent)

    theirs, own = (notebook.with_name("helpers.py") for notebook in (notebook_in(folder / "source"), mine))
    theirs.write_bytes(b"first")
    assert take_release().added == [own]
    own.write_bytes(b"edited")
    assert not take_release().changed and own.read_bytes() == b"edited"
    theirs.write_bytes(b"second")
    done = take_release()
    assert (done.replaced, own.read_bytes()) == ([own], b"second")
    assert (done.backups / NAME / "helpers.py").read_bytes() == b"edited"
    own.write_bytes(b"edited again")
    assert not update(mine.parent.parent).changed


def test_it_works_from_the_new_handout_too_but_never_backwards(folder, mine, monkeypatch):
    rewrite(notebook_in(folder / "source"), {"task-double": "New"})
    release(open_course(folder), runner=None)
    with pytest.raises(CourseError, match="older"):
        update(folder / "release", mine.parents[2])
    monkeypatch.setenv("COURSE_HOME", str(folder / "release"))
    assert update(mine).changed == [mine]


def test_a_damaged_notebook_and_an_instructors_source_are_left_alone(folder, mine):
    mine.write_text('{"cells": [', encoding="utf-8")
    for path in (mine, notebook_in(folder / "source")):
        before = path.read_bytes()
        assert [each.path for each in update(path).passed_over] == [path]
        assert path.read_bytes() == before


def test_a_self_learner_keeps_every_answer_of_every_lesson(tmp_path):
    work = shutil.copytree(bundled("solutions"), tmp_path / "work")
    before = {path: texts(path) for path in work.glob("*.ipynb")}
    for path in before:
        remove(path, "setup")
    assert len(update(work).changed) == len(before)
    assert {path: texts(path) for path in before} == before
    assert not update(work).changed
