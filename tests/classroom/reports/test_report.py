import csv
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.gradebook.results import CellScore, Result
from autograder.classroom.reports.insights import insights
from autograder.classroom.reports.misconceptions import misconceptions
from autograder.verdict import Outcome, Verdict
from tests import sample_class as sample
from tests.sample_class import Work, hand_in

LONG = (
    "def mean(numbers):\n    total = count = 0\n    for number in numbers:\n        total = total + number\n"
    "        count = count + 1\n    if count == 0:\n        return None\n    return total / count"
)


def page(root):
    return BeautifulSoup((root / "report.html").read_bytes(), "html.parser")


def section(root, heading):
    return next(each.parent for each in page(root).select("h2, h3") if each.text.startswith(heading))


def lines(element):
    return [" ".join(" ".join(row.find_all(string=True)).split()) for row in element.select("tr")]


def test_the_report_and_the_points_of_a_class(root, grade):
    hand_in(root, "ana #1", Work.solved(root, why="Mine."))
    hand_in(root, "bo", Work.solved(root, area="def area(r)", total="def total(numbers):\n    return 0"))
    hand_in(root, "cy", Work(root, area="raise ValueError('<script>alert(1)</script>')"))
    hand_in(root, "di", b"{")
    with open_gradebook(open_course(root)) as gradebook:
        gradebook.add_student("ed", first_name="=1+1", last_name="<img src=x>")
    grade()
    report = page(root)
    assert "3 of 5 scored · median 5 and mean 4.7 of 12" in " ".join(report.text.split())
    assert report.select_one(".plot")["aria-label"].endswith("1, 0, 0, 0, 1, 0, 0, 1, 0, 0")
    assert [bar["title"] for bar in report.select(".stack")[2].select("div")] == [
        "full marks: 1",
        "some marks: 1",
        "not attempted: 1",
    ]
    assert "SyntaxError" in section(root, "What to teach").text
    waiting = " ".join(section(root, "What waits").text.split())
    assert (
        "hw1 · 1 to look at · 3 to mark by hand" in waiting
        and "To mark in Formgrader: why 1 ana #1" in waiting
    )
    table = [
        [cell.find(string=True).strip() for cell in row.select("td")[:3]]
        for row in report.select("#students tr")
    ]
    assert table[1:3] + table[4:] == [
        ["ana #1", "75.00", "9"],
        ["bo", "41.67", "5"],
        ["di", "0.00", "unreadable"],
        ["=1+1 <img src=x>", "0.00", "missing"],
    ]
    assert not report.select("img, link, [src]") and len(report.select("script")) == 1
    links = {unquote(a["href"]) for a in report.select("a") if not a["href"].startswith("#")}
    assert "feedback/ana #1/hw1/shapes.html" in links
    assert all((root / link).is_file() for link in links)

    with (root / "points.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    points = {(row["student_id"], row["exercise"]): row["points"] for row in rows}
    assert [points["bo", name] for name in ("area", "shout", "total", "why")] == ["0", "3", "2", "0"]
    assert points["ana #1", "why"] == points["di", "area"] == points["ed", "area"] == ""
    assert rows[-1]["name"].startswith("'=")


def test_a_copied_solution_is_listed_and_keeps_its_score(root, grade):
    cells = [sample.answer("mean", LONG), sample.graded("test_mean", 2, "assert mean([1, 3]) == 2")]
    cells += [
        sample.answer("area", "def area(r):\n    return r"),
        sample.graded("test_area", 1, "assert area(1)"),
    ]
    sample.release(root, "hw3", {"means": cells})
    answers = {"copier": f"# all mine\n{LONG}\n\n", "honest": LONG.replace("total", "running")}
    for student, answer in answers.items():
        work = Work(root, "hw3/means", mean=answer, area="def area(r):\n    return r")
        hand_in(root, student, work, "hw3", "means.ipynb")
    assert [result.score for result in grade().results] == [3, 3]
    assert lines(section(root, "Word for word")) == ["copier mean"]


def failing(student, *codes, exercise="x", assignment="hw"):
    criteria = tuple(Outcome("It works.", 1, "failed", code, likely=f"because {code}") for code in codes)
    test = CellScore(
        "check-x", "test", notebook="nb", points=0, max_points=2, verdict=Verdict("x", 0, 2, criteria)
    )
    return Result(
        student, "", assignment, "graded", 2, 0, cells=(CellScore(exercise, "answer", notebook="nb"), test)
    )


def test_a_misconception_counts_each_student_once_in_a_term_and_says_where_it_is_taught():
    early = [
        failing(each, "doubled:log", "doubled:notes", "wrong-value", exercise="two-agents") for each in "abc"
    ]
    late = [failing(each, "doubled", "wrong-value", "not-live", assignment="later") for each in "ad"]
    faults = insights("hw", early, {}).faults + insights("later", late, {}).faults
    found = misconceptions(faults)
    assert [(each.code, each.students, each.exercises, each.lesson, each.drill) for each in found] == [
        ("doubled", 4, ["two-agents", "x"], "lesson 03", "reducers"),
        ("wrong-value", 3, ["two-agents"], "lesson 03", "reducers"),
        ("wrong-value", 2, ["x"], "later", None),
        ("not-live", 2, ["x"], "lesson 07", None),
    ]
    assert found[0].meaning == "Items are there more often than they were written."
    assert found[1].meaning == "because wrong-value"


def test_a_mark_that_a_person_lowered_is_no_misconception():
    for by_hand in (False, True):
        cells = (
            CellScore("x", "answer", notebook="nb"),
            CellScore("test", "test", notebook="nb", points=1, max_points=2, by_hand=by_hand),
        )
        assert (
            bool(insights("hw", [Result("a", "", "hw", "graded", 2, 1, cells=cells)], {}).faults) != by_hand
        )


@pytest.mark.parametrize(("score", "band"), [(0, 0), (0.3, 1), (2.99, 9), (3, 9), (5, 9)])
def test_every_score_has_its_band(score, band):
    assert insights("hw", [Result("a", "", "hw", "graded", 3, score)], {}).spread.index(1) == band
