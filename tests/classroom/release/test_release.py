import shutil
import subprocess
import sys
import zipfile

import pytest

from autograder.classroom.course import open_course
from autograder.classroom.grading.pipeline import run_pipeline
from autograder.classroom.grading.request import Request
from autograder.classroom.release import releasing
from autograder.classroom.release.handout import handout_at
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
)

CHECK = 'check("double", double, points=4)'


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".course.lock")
    return {path: path.read_bytes() for path in files}


def scores(folder, own_runner):
    summary = run_pipeline(open_course(folder), Request(), own_runner, lambda *_: None)
    return {result.student_id: (result.score, result.max_score) for result in summary.results}


def mark_by_hand(folder, student, points):
    with open_course(folder).gradebook() as gradebook:
        gradebook.find_grade("why", NAME, NAME, student).manual_score = points
        gradebook.db.commit()


def test_a_new_class_hands_out_starters_with_solutions_off(folder):
    released = cells(notebook_in(folder / "release"))
    assert "twice = ..." in released["double"].source
    assert released["setup"].source.startswith("%env COURSE_SOLUTIONS=off\n")
    assert "(../02_other/02_other.ipynb)" in next(iter(released.values())).source
    with open_course(folder).gradebook() as gradebook:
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
        ({"check-double": "check('double', double"}, "cannot be released"),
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
        if path.name == "start.py" and path.parent.name == "new":
            raise PermissionError
        return move(path, target)

    monkeypatch.setattr(releasing.shutil, "move", fail_on_the_new_start_script)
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
    with open_course(folder).gradebook() as gradebook:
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


def test_a_lesson_dropped_after_collection_keeps_its_grades(folder, own_runner):
    hand_in(folder, "ada", {"double": RIGHT})
    scores(folder, own_runner)
    (folder / "source" / NAME).rename(folder / "source" / "02_extra")
    assert release(open_course(folder), own_runner).changes.kept == [NAME]
    with open_course(folder).gradebook() as gradebook:
        assert gradebook.find_submission(NAME, "ada").score == 4
