import subprocess
import sys
from datetime import datetime

import pytest

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.database import open_gradebook
from autograder.errors import CourseError
from tests.sample_class import Work, configure, copy_class, hand_in, sheet, zipped

DEADLINES = """
c.CourseGrade.timezone = "America/New_York"
c.CourseGrade.due = {"hw1": "2030-07-01"}
c.CourseGrade.extensions = {"hw1": {"cy": "2030-07-03 12:00"}}
c.CourseGrade.late_percent_per_day = 10
c.AssignLatePenalties.plugin_class = "autograder.classroom.deadlines.PercentPerDay"
"""
TIMES = {"ana": "2030-07-02 03:59:59", "bo": "2030-07-02 04:00:01", "cy": "2030-07-04 16:00:01"}


def hand_in_at(root, times):
    for student, time in times.items():
        hand_in(root, student, Work.solved(root), timestamp=f"{time} UTC")


def penalties(root):
    with open_gradebook(open_course(root)) as gradebook:
        return {
            each.student_id: each.late_submission_penalty for each in gradebook.assignment_submissions("hw1")
        }


def test_stock_autograde_gives_the_same_penalties(root, grade, tmp_path):
    configure(root, DEADLINES + "c.ExecutePreprocessor.timeout = 60")
    hand_in_at(root, TIMES)
    stock = copy_class(root, tmp_path / "stock")
    grade()
    assert penalties(root) == {"ana": 0, "bo": 0.9, "cy": 1.8}
    subprocess.run([sys.executable, "-m", "nbgrader", "autograde", "hw1"], cwd=stock, check=True)
    assert penalties(stock) == penalties(root)


def test_a_changed_deadline_counts_without_running_anything_again(root, grade):
    configure(root, DEADLINES)
    hand_in_at(root, TIMES | {"di": "2031-01-01 00:00:00"})
    grade()
    assert sheet(root)["di", "hw1"]["score"] == "0"
    configure(
        root, "c.CourseGrade.extensions = {'hw1': {'bo': '2030-07-02T00:00:01-04:00', 'b0': '2031-01-01'}}"
    )
    summary = grade()
    assert summary.graded == 0
    assert penalties(root) == {"ana": 0, "bo": 0, "cy": 2.7, "di": 9}
    assert any("'b0', but no student has that id" in remark for remark in summary.remarks)
    configure(root, "c.CourseGrade.extensions = c.CourseGrade.due = {}")
    grade()
    assert set(penalties(root).values()) == {0}


def test_a_date_set_in_formgrader_stays(root, grade):
    configure(root, DEADLINES)
    with open_gradebook(open_course(root)) as gradebook:
        gradebook.update_or_create_assignment("hw2", duedate="2040-01-01 12:00:00 UTC")
    hand_in(root, "cy", Work(root))
    grade()
    with open_gradebook(open_course(root)) as gradebook:
        assert gradebook.find_assignment("hw2").duedate == datetime(2040, 1, 1, 12)


def test_an_unknown_time_costs_nothing_and_is_said(root, grade, tmp_path):
    configure(root, DEADLINES.replace("2030", "2001"))
    summary = grade(zipped(tmp_path / "c.zip", {"quillada_LATE_11_501_shapes.ipynb": Work.solved(root)}))
    assert sheet(root)["11", "hw1"]["score"] == "9"
    said = "whose time is unknown (1). The LMS marks 1 of them late."
    assert said in summary.remarks[-1]
    assert said in (root / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("c.CourseGrade.timezone = ''", "needs a time zone"),
        ("c.CourseGrade.timezone = 'Europe/Atlantis'", "no known time zone"),
        ("c.CourseGrade.due['hw1'] = '03/04/2030'", "is not a date such as"),
        ("c.CourseGrade.due['hw9'] = '2030-01-01'", "names 'hw9'"),
        ("c.CourseGrade.due = {}", "cy has an extension for hw1"),
        ("c.CourseGrade.extensions = {'hw1': {'cy': '2029-07-03'}}", "ends before the due date"),
        ("c.CourseGrade.extensions = {'cy': '2030-07-03'}", "wrong setting"),
        ("c.CourseGrade.extension = {}", "not one of"),
        ("del c.AssignLatePenalties['plugin_class']", "needs the line"),
    ],
)
def test_a_mistake_stops_grading_before_it_begins(root, grade, line, complaint):
    configure(root, DEADLINES + line)
    hand_in(root, "ana", Work(root))
    with pytest.raises(CourseError, match=complaint):
        grade()
    assert not (root / "autograded").exists()
