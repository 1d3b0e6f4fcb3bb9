"""What a second run does: after a change, after marking by hand, after a kill, beside another run."""

import shutil
import subprocess
import sys
import time
from datetime import timedelta
from itertools import count
from pathlib import Path

import pytest

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.gradebook.results import load_results
from autograder.classroom.grading.pipeline import run_pipeline
from autograder.classroom.grading.request import Request
from tests import sample_class as sample
from tests.sample_class import FULL, Work, configure, hand_in, sheet, zipped

COMMAND = [
    sys.executable,
    "-m",
    "autograder.cli",
    "grade",
    *([] if sys.platform == "linux" else ["--unconfined"]),
]


def test_only_what_changed_is_graded_again(root, grade):
    hand_in(root, "ana", Work(root))
    hand_in(root, "bo", Work(root))
    assert grade().graded == 2
    hand_in(root, "bo", Work(root))  # written anew, the same
    assert grade().graded == 0
    hand_in(root, "bo", Work.solved(root))
    summary = grade()
    assert (summary.graded, summary.unchanged, summary.results[1].score) == (1, 1, FULL)
    assert grade(force=True).graded == 2


def stricter_test(cells):
    cells[5].source = "assert area(0) == 1"


def more_points(cells):
    cells[5].metadata.nbgrader.points = 5


@pytest.mark.parametrize(("edit", "score"), [(stricter_test, FULL - 2), (more_points, FULL + 3)])
def test_a_released_change_to_a_test_regrades(root, grade, edit, score):
    hand_in(root, "ana", Work.solved(root))
    grade()
    edit(cells := sample.shapes())
    sample.release(root, "hw1", {"shapes": cells})
    [result] = grade().results
    assert (result.score, result.status) == (score, "graded")


def test_a_changed_data_file_regrades(root, grade):
    hand_in(root, "ana", Work.solved(root))
    grade()
    (root / "source/hw1/numbers.txt").write_text("1 2", encoding="utf-8")
    assert grade().results[0].score == FULL - 2


def test_an_unreleased_change_is_pointed_out(root, grade):
    hand_in(root, "ana", Work.solved(root))
    assert grade().remarks == ()
    source = root / "source/hw1/shapes.ipynb"
    source.write_bytes(source.read_bytes().replace(b"area(0) == 0", b"area(0) == 1"))
    assert "course release" in grade().remarks[0]


def test_grading_needs_no_release_folder(root, grade):
    hand_in(root, "ana", Work.solved(root, shout="def shout(text):\n    raise ValueError(text + 'q')"))
    shutil.rmtree(root / "release")
    [result] = grade().results
    assert (result.score, result.status) == (FULL - 3, "graded")
    page = result.feedback[0].read_text(encoding="utf-8")
    assert "ValueError: aq" in page and "xyzzy" not in page


def mark_by_hand(root):
    with open_gradebook(open_course(root)) as gradebook:
        for cell, points in (("why", 1.5), ("style", 1)):
            mark = gradebook.find_grade(cell, "shapes", "hw1", "ana")
            mark.manual_score, mark.needs_manual_grade = points, False
        gradebook.find_grade("test_area", "shapes", "hw1", "ana").extra_credit = 0.25
        gradebook.find_comment("why", "shapes", "hw1", "ana").manual_comment = "Well <argued>."
        gradebook.db.commit()


def test_manual_marks_and_comments_outlast_a_regrade(root, grade):
    hand_in(root, "ana", Work.solved(root, why="Mine."))
    assert grade().results[0].marks_open
    mark_by_hand(root)
    assert load_results(open_course(root))[0].score == FULL + 2.75
    [result] = grade(force=True).results
    assert (result.score, result.marks_open) == (FULL + 2.75, False)
    assert "Well &lt;argued&gt;." in result.feedback[0].read_text(encoding="utf-8")

    hand_in(root, "ana", Work.solved(root, why="Second thoughts."))
    [result] = grade().results
    assert (result.score, [cell.cell for cell in result.cells if cell.open]) == (FULL + 2.75, ["why"])
    mark_by_hand(root)
    assert not grade().results[0].marks_open


def test_lowering_formgraders_flag_settles_a_review(root, grade):
    hand_in(root, "ana", Work.solved(root).move("area", 99))
    assert grade().results[0].status == "review"
    with open_gradebook(open_course(root)) as gradebook:
        notebook = gradebook.find_submission_notebook("shapes", "hw1", "ana")
        assert notebook.flagged
        notebook.flagged = False
        gradebook.db.commit()
    assert grade(force=True).results[0].status == "repaired"
    hand_in(root, "ana", Work(root).move("area", 99))
    assert grade().results[0].status == "review"


def test_deadlines_and_extensions_count_without_running_anything(root, grade):
    configure(root, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    hand_in(root, "ana", Work.solved(root), timestamp="2030-01-01 13:00:00 UTC")
    hand_in(root, "bo", Work.solved(root), timestamp="some time")
    grade()
    with open_gradebook(open_course(root)) as gradebook:
        gradebook.update_or_create_assignment("hw1", duedate="2030-01-01 12:00:00 UTC")
    summary = grade()
    assert [(r.status, r.score, r.late_penalty) for r in summary.results] == [
        ("graded", 0, FULL),
        ("review", FULL, 0),
    ]
    with open_gradebook(open_course(root)) as gradebook:
        gradebook.find_submission("hw1", "ana").extension = timedelta(hours=2)
        gradebook.db.commit()
    later = grade()
    assert (summary.graded, later.graded, later.results[0].score) == (0, 0, FULL)


def test_damaged_work_put_over_graded_work_leaves_its_score_for_review(root, grade):
    hand_in(root, "ana", Work.solved(root))
    grade()
    hand_in(root, "ana", b"{")
    [result] = grade().results
    assert (result.status, result.score) == ("review", FULL)
    assert b"{" in [path.read_bytes() for path in (root / "history/files").iterdir()]


def test_a_chosen_file_that_is_unreadable_loses_the_old_score_and_page(root, grade, tmp_path):
    hand_in(root, "ana", Work.solved(root))
    [page] = grade().results[0].feedback
    (tmp_path / "shapes.ipynb").write_bytes(b"{")
    [result] = grade(tmp_path / "shapes.ipynb", student="ana").results
    assert (result.score, page.exists(), sheet(root)["ana", "hw1"]["score"]) == (None, False, "")


class Killed(BaseException):
    pass


def test_a_run_stopped_at_any_write_is_finished_by_the_next(root, runner, tmp_path, monkeypatch):
    def grade(folder, source):
        run_pipeline(open_course(folder), Request((source,)), runner, lambda *_: None)
        return (folder / "grades.csv").read_bytes(), (folder / "feedback/311/hw1/shapes.html").read_bytes()

    grade(root, zipped(tmp_path / "1.zip", {"a_311_700_shapes.ipynb": Work(root)}))
    files = {"a_311_701_x.ipynb": Work.solved(root).move("area", 99), "b_312_702_shapes.ipynb": b"{"}
    second = zipped(tmp_path / "2.zip", files)
    expected = grade(sample.copy_class(root, tmp_path / "whole"), second)
    replace = Path.replace
    for allowed in count():
        folder, writes = sample.copy_class(root, tmp_path / str(allowed)), count()

        def replace_until_killed(path, target, allowed=allowed, writes=writes, folder=folder):
            if path.is_relative_to(folder) and next(writes) == allowed:
                raise Killed
            return replace(path, target)

        monkeypatch.setattr(Path, "replace", replace_until_killed)
        try:
            grade(folder, second)
            break
        except Killed:
            assert grade(folder, second) == expected
    assert allowed > 8


def test_a_killed_run_and_two_at_once_leave_one_right_gradebook(root, tmp_path):
    slow = Work.solved(root).add("import time; time.sleep(0.2)")
    download = zipped(tmp_path / "in.zip", {f"s_{n}_700_shapes.ipynb": slow for n in range(300, 308)})
    with subprocess.Popen([*COMMAND, download], cwd=root, stdout=subprocess.DEVNULL) as first:
        while first.poll() is None and not list(root.glob("autograded/*/hw1/.record.json")):
            time.sleep(0.02)
        first.kill()
    runs = [subprocess.Popen([*COMMAND, download], cwd=root, stdout=subprocess.PIPE, text=True) for _ in "ab"]
    printed = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0]
    assert sum("Graded 0 submissions; 8 had not changed" in text for text in printed) >= 1
    assert all("hw1: 8 graded; mean 9 of 12" in text for text in printed)
    assert [row["score"] for row in sheet(root).values()] == ["9"] * 8
