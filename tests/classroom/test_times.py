from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from autograder.classroom.times import days_late, readings
from tests.classroom.test_deadlines import DEADLINES
from tests.sample_class import Work, configure, hand_in

PARIS = ZoneInfo("Europe/Paris")


@pytest.mark.parametrize(
    "text",
    [
        *("2031-03-05 08:00", "2031-03-05 08:00 +01:00", "2031-03-04 23:00 -0800", "2031-03-05T07:00:00Z"),
        *("2031-03-05 07:00:00.000000 UTC", "2031-03-05 09:00 UTC+2", "2031-03-05 16:00 Asia/Tokyo"),
        *("2031-03-05 08:00 CET", "2031/03/05 8:00 am", "2031-03-05-08-00-00", "Mar 5, 2031 800 AM"),
        *("Wednesday, 5 March 2031, 8:00 AM", "5 March, 2031 0800", "Mar 5, 2031 800\u202fAM"),
    ],
)
def test_one_moment_as_people_and_systems_write_it(text):
    assert readings(text, PARIS) == (datetime(2031, 3, 5, 7),)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        *(("05/03/2031 08:00", 2), ("25/03/2031 08:00", 1), ("2031-03-05", 2), ("2031-10-26 02:30", 2)),
        *(
            ("soon", 0),
            ("", 0),
            ("08:00", 0),
            ("March 5 08:00", 0),
            ("31-03-05 08:00", 0),
            ("2031-03-05 08:00 IST", 0),
        ),
    ],
)
def test_what_is_unclear_has_no_single_reading(text, count):
    assert len(readings(text, PARIS)) == count


@pytest.mark.parametrize(
    ("due", "time", "days"),
    [
        ("2031-10-25 17:00", "2031-10-26 17:00", 1),  # 25 hours
        ("2031-03-29 17:00", "2031-03-30 17:30", 2),  # 23 and a half
        ("2031-03-29 17:00", "2031-03-29 17:00", 0),
    ],
)
def test_a_day_late_is_a_calendar_day(due, time, days):
    assert days_late(*readings(time, PARIS), *readings(due, PARIS), PARIS) == days


def test_a_typed_time_is_kept_as_given_and_asked_about_if_unclear(root, grade):
    configure(root, DEADLINES)
    typed = {"ana": "2030-07-01 23:00", "bo": "07/02/2030 09:00", "di": "2030-07-02"}
    folders = [hand_in(root, student, Work.solved(root), timestamp=text) for student, text in typed.items()]
    assert [(r.status, r.score) for r in grade().results] == [("graded", 9), ("review", 9), ("graded", 8.1)]
    assert (folders[1] / "timestamp.txt").read_text(encoding="utf-8") == typed["bo"]
    configure(
        root, "c.CourseGrade.due = {'hw1': '2030-07-01T23:59-04:00'}\nc.CourseGrade.timezone = 'US/Pacific'"
    )
    hand_in(root, "bo", Work.solved(root), timestamp="2030-07-02 09:00")
    summary = grade()
    assert (summary.graded, [(r.status, r.score) for r in summary.results[:2]]) == (0, [("graded", 8.1)] * 2)
