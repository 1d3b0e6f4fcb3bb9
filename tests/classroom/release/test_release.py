import errno
import itertools
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.grading.pipeline import run_pipeline
from autograder.classroom.grading.request import Request
from autograder.classroom.release import staging
from autograder.classroom.release.handout import ZIP, handout_at
from autograder.classroom.release.new_class import init_class
from autograder.classroom.release.releasing import DROPPED_MARKS, release
from autograder.errors import CourseError
from tests.sample_lesson import (
    HALF_RIGHT,
    NAME,
    RIGHT,
    cells,
    editing,
    hand_in,
    hidden,
    new_test,
    notebook_in,
    remove,
    rewrite,
    snapshot,
)

CHECK = 'check("double", double, points=4)'


def scores(folder, own_runner):
    summary = run_pipeline(open_course(folder), Request(), own_runner, lambda *_: None)
    return {result.student_id: (result.score, result.max_score) for result in summary.results}


def mark_by_hand(folder, student, points):
    with open_gradebook(open_course(folder)) as gradebook:
        gradebook.find_grade("why", NAME, NAME, student).manual_score = points
        gradebook.db.commit()


def test_a_new_class_hands_out_starters_with_solutions_off(folder):
    released = cells(notebook_in(folder / "release"))
    assert "twice = ..." in released["double"].source
    assert released["setup"].source.startswith("%env COURSE_SOLUTIONS=off\n")
    assert "(../02_other/02_other.ipynb)" in next(iter(released.values())).source
    with open_gradebook(open_course(folder)) as gradebook:
        assert gradebook.find_assignment(NAME).max_score == 7


def test_init_refuses_a_folder_with_files(folder):
    before = snapshot(folder)
    with pytest.raises(CourseError, match="not an empty folder"):
        init_class(folder, {})
    assert snapshot(folder) == before


def test_the_handout_has_no_solution_and_no_hidden_test(folder, own_runner):
    rewrite(notebook_in(folder / "source"), {"check-double": CHECK + hidden("assert double(4321) == 8642")})
    release(open_course(folder), own_runner)
    with zipfile.ZipFile(handout_at(folder / "release").wheel) as wheel:
        packed = {name: wheel.read(name) for name in wheel.namelist()}
    assert not [name for name in packed if "solutions/" in name]
    assert f"autograder/bundled/handout/{NAME}/criteria.py" in packed
    for content in (*packed.values(), *snapshot(folder / "release").values()):
        assert b"double(4321)" not in content and b"return 2 * number" not in content


def test_pip_installs_the_handouts_package_and_it_runs(folder, tmp_path):
    handout, target = handout_at(folder / "release"), tmp_path / "installed"
    *pins, last = (handout.root / "requirements.txt").read_text(encoding="utf-8").splitlines()
    assert any(pin.startswith("langgraph==") for pin in pins)
    assert not any(pin.startswith(("playwright", "-e")) for pin in pins)
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", "-t", target]
    subprocess.run([*pip, last], cwd=handout.root, check=True, capture_output=True)
    code = "from autograder.bundle import bundled; print(*(p.stem for p in bundled('notebooks').iterdir()))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=target, text=True).split() == [NAME]
    assert (handout.root / "start.py").is_file()


@pytest.mark.parametrize(
    ("texts", "complaint"),
    [
        ({"double": HALF_RIGHT}, "solution gets 2 of 4 in check-double. It doubles five. Saw: 7"),
        ({"double": "double = tripel"}, "solution gets 0 of 4 in check-double. In double: NameError"),
        ({"double": f"{RIGHT}\n### BEGIN SOLUTION\n### END SOLUTION"}, "starter gets 4 of 4"),
        ({"check-double": CHECK + hidden("assert double(1) == 3")}, "solution gets 0 of 4.*AssertionError"),
        ({"check-double": "check('double', double"}, "check-double. (Syntax|_IncompleteInput)Error"),
        ({"double": "### BEGIN SOLUTION"}, "cannot be released: ### BEGIN SOLUTION has no"),
    ],
)
def test_a_failed_release_says_why_and_changes_nothing(folder, own_runner, texts, complaint):
    rewrite(notebook_in(folder / "source"), texts)
    before = snapshot(folder)
    with pytest.raises(CourseError, match=complaint):
        release(open_course(folder), own_runner)
    assert snapshot(folder) == before


def test_a_release_that_fails_half_way_is_undone(folder, monkeypatch):
    with editing(notebook_in(folder / "source")) as found:
        found.append(new_test("more", "assert double(3) == 6", 1))
    before, move = snapshot(folder), shutil.move

    def fail_on_the_new_start_script(path, target):
        if path.name == "start.py" and "new" in path.parts[-3:]:
            raise PermissionError
        return move(path, target)

    monkeypatch.setattr(staging.shutil, "move", fail_on_the_new_start_script)
    with pytest.raises(PermissionError):
        release(open_course(folder), runner=None)
    assert snapshot(folder) == before


def test_a_dropped_lesson_leaves_the_handout_and_the_instructors_files_stay(folder):
    shutil.copytree(folder / "source" / NAME, folder / "source" / "02_extra")
    release(open_course(folder), runner=None)
    for name in ("README.md", "syllabus.txt"):
        (folder / "release" / name).write_text("mine", encoding="utf-8")
    shutil.rmtree(folder / "source" / "02_extra")
    assert release(open_course(folder), runner=None).points == {NAME: 7}
    assert not (folder / "release" / "02_extra").exists()
    assert len(list((folder / "release").glob("*.whl"))) == 1
    for name in ("README.md", "syllabus.txt"):
        assert (folder / "release" / name).read_text(encoding="utf-8") == "mine"
    with open_gradebook(open_course(folder)) as gradebook:
        assert [assignment.name for assignment in gradebook.assignments] == [NAME]


def test_edits_after_collection_regrade_and_keep_manual_marks(folder, own_runner):
    source = notebook_in(folder / "source")
    hand_in(folder, "ada", {"double": RIGHT, "why": "It is linear."})
    hand_in(folder, "bo", {"double": HALF_RIGHT})
    assert scores(folder, own_runner) == {"ada": (4, 7), "bo": (2, 7)}
    mark_by_hand(folder, "ada", 2.5)

    with editing(source) as found:
        next(cell for cell in found if cell.id == "check-double").metadata.nbgrader.points = 10
        found.append(new_test("negative", hidden("assert double(-1) == -2"), 1))
    assert release(open_course(folder), own_runner).changes.to_regrade == {NAME}
    assert scores(folder, own_runner) == {"ada": (13.5, 14), "bo": (5, 14)}

    rewrite(source, {"negative": hidden("assert double(2) == 4")})
    release(open_course(folder), own_runner)
    assert scores(folder, own_runner) == {"ada": (13.5, 14), "bo": (6, 14)}

    remove(source, "why", "negative")
    release(open_course(folder), own_runner)
    assert scores(folder, own_runner) == {"ada": (10, 10), "bo": (5, 10)}
    assert (folder / DROPPED_MARKS).read_text(encoding="utf-8") == f"ada, {NAME}, why: manual_score 2.5\n"


def test_a_renamed_notebook_keeps_its_manual_marks(folder, own_runner):
    hand_in(folder, "ada", {"double": RIGHT, "why": "It is linear."})
    scores(folder, own_runner)
    mark_by_hand(folder, "ada", 2.5)
    source = notebook_in(folder / "source")
    rewrite(source, {"check-double": CHECK + hidden("assert double(1) == 2")})
    source.rename(source.with_name("doubling.ipynb"))
    changes = release(open_course(folder), runner=None).changes
    assert (changes.to_regrade, changes.dropped_marks) == ({NAME}, [])
    assert scores(folder, own_runner) == {"ada": (6.5, 7)}


def test_a_graded_lesson_is_not_renamed_by_accident_and_keeps_its_grades_when_withdrawn(folder, own_runner):
    hand_in(folder, "ada", {"double": RIGHT})
    scores(folder, own_runner)
    (folder / "source" / NAME).rename(folder / "source" / "02_extra")
    before = snapshot(folder)
    with pytest.raises(CourseError, match=f"02_extra looks like {NAME} renamed"):
        release(open_course(folder), runner=None)
    assert snapshot(folder) == before

    assert release(open_course(folder), None, [NAME]).changes.kept == [NAME]
    assert release(open_course(folder), runner=None).points == {"02_extra": 7}
    with open_gradebook(open_course(folder)) as gradebook:
        assert gradebook.find_submission(NAME, "ada").score == 4


def test_one_lesson_is_released_while_another_is_half_edited(folder):
    shutil.copytree(folder / "source" / NAME, folder / "source" / "02_extra")
    rewrite(notebook_in(folder / "source"), {"double": "### BEGIN SOLUTION"})
    before = snapshot(folder / "release" / NAME)
    (folder / "release" / NAME / ".env").write_text("KEY=left by an earlier version", encoding="utf-8")
    assert release(open_course(folder), None, ["02_extra"]).points == {"02_extra": 7}
    assert snapshot(folder / "release" / NAME) == before
    assert set(map(str, handout_at(folder / "release").originals())) == {
        f"{lesson}/{file}" for lesson in (NAME, "02_extra") for file in (f"{NAME}.ipynb", "criteria.py")
    }
    with pytest.raises(CourseError, match=f"no assignment '03' to release; it has {NAME}, 02_extra"):
        release(open_course(folder), None, ["03"])


def test_the_zip_holds_nothing_that_a_student_edits(folder):
    with zipfile.ZipFile(folder / ZIP) as archive:
        names = {name.removeprefix("langgraph-subgraphs/") for name in archive.namelist()}
    assert names == {"README.md", "requirements.txt", "start.py", handout_at(folder / "release").wheel.name}


def test_a_class_with_no_lesson_of_ours_gets_no_installer(root, folder):
    for name in ("README.md", "requirements.txt"):
        (root / "release" / name).write_text("mine", encoding="utf-8")
    before = snapshot(root / "release")
    assert release(open_course(root), runner=None).handout == root / "release"
    assert snapshot(root / "release").keys() == before.keys() and not (root / ZIP).exists()
    assert (root / "release/requirements.txt").read_text(encoding="utf-8") == "mine"

    shutil.rmtree(folder / "source")
    shutil.copytree(root / "source", folder / "source")
    release(open_course(folder), runner=None)
    assert sorted(path.name for path in (folder / "release").iterdir()) == ["hw1", "hw2"]
    assert not (folder / ZIP).exists()


def test_a_disk_that_fills_at_any_write_changes_nothing(root, monkeypatch):
    with editing(root / "source/hw1/shapes.ipynb") as found:
        found.append(new_test("more", "assert area(1) > 3", 1))
    before, write = snapshot(root), Path.write_bytes
    for room in itertools.count():
        writes = itertools.count()

        def filling(path, content, room=room, writes=writes):
            if next(writes) < room:
                return write(path, content)
            write(path, content[:5])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(Path, "write_bytes", filling)
        try:
            release(open_course(root), None, ["hw1"])
            break
        except OSError as error:
            assert error.errno == errno.ENOSPC and error.filename
        assert snapshot(root) == before
    assert room == 3


def test_the_next_release_clears_up_after_one_that_was_killed(root):
    before = snapshot(root / "release/hw2")
    (taken := root / staging.SCRATCH / "old/release").mkdir(parents=True)
    (root / "release/hw2").rename(taken / "hw2")
    release(open_course(root), None, ["hw1"])
    assert snapshot(root / "release/hw2") == before
    assert not list(root.glob(".release*"))
