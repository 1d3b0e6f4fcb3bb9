import csv
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.gradebook.results import CellScore, Result
from autograder.classroom.reports.insights import insights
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
    return next(each.parent for each in page(root).select("h3") if each.text.startswith(heading))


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
    assert (
        "unreadable" in section(root, "Who needs").text and "<img src=x>" in section(root, "Who needs").text
    )
    assert not report.select("script, img, link, [src]")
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


def failing(student, *codes):
    criteria = tuple(Outcome("It works.", 1, "failed", code, likely=f"because {code}") for code in codes)
    test = CellScore("nb", "check-x", "test", 0, 2, verdict=Verdict("x", 0, 2, criteria))
    return Result(student, "", "hw", "graded", 2, 0, cells=(CellScore("nb", "x", "answer", 0, 0), test))


def test_a_diagnosis_counts_each_student_once():
    found = insights("hw", [failing("a", "rare", "common"), failing("b", "common", "common")], {})
    assert [(each.code, len(each.students), each.cause) for each in found.diagnoses] == [
        ("common", 2, "because common"),
        ("rare", 1, "because rare"),
    ]


@pytest.mark.parametrize(("score", "band"), [(0, 0), (0.3, 1), (2.99, 9), (3, 9), (5, 9)])
def test_every_score_has_its_band(score, band):
    assert insights("hw", [Result("a", "", "hw", "graded", 3, score)], {}).spread.index(1) == band
