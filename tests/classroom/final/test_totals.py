"""Totals beside a plain model, and from the config to the LMS's sheet."""

import csv
import random
import shutil
from fractions import Fraction
from itertools import combinations

import pytest
from typer.testing import CliRunner

from autograder.classroom.course import open_course
from autograder.classroom.final.scheme import Scheme
from autograder.classroom.final.totals import totals_of
from autograder.classroom.gradebook.results import CellScore, Result
from autograder.classroom.grading import decisions
from autograder.classroom.grading.exporting import export_sheet
from autograder.classroom.grading.publishing import publish
from autograder.classroom.reports.spreadsheet import rounded
from autograder.cli import app
from autograder.errors import CourseError
from tests import sample_class as sample
from tests.sample_class import Work, configure, hand_in, sheet, zipped

SCORED = ("graded", "review", "unmarked", "early", "excused with work")
FATES = (*SCORED, "graded", "graded", "missing", "unreadable", "excused", "not due", "ungraded")
OPEN = ("review", "unmarked", "early", "unreadable", "not due", "ungraded")


def result(student, name, most, fate, points):
    return Result(
        student,
        "",
        name,
        fate if fate in ("review", "unreadable", "excused") else "graded" if fate in SCORED else "missing",
        most,
        float(points) + 1 if fate in SCORED else None,
        late_penalty=1,
        cells=(CellScore("why", "manual", notebook="nb", points=0, max_points=1, open=fate == "unmarked"),),
        excused=fate.startswith("excused"),
        not_due=fate in ("early", "not due"),
        ungraded=fate == "ungraded",
    )


def by_hand(scheme, maxima, work):
    """In exact fractions, trying every way to drop. `work` has each assignment's fate and points."""
    total = weights = 0
    for group in scheme["groups"].values():
        counted = []
        for name in set(group["assignments"]) & work.keys():
            fate, points = work[name]
            if fate in ("not due", "ungraded") or not maxima[name]:
                continue
            if fate.startswith("excused") or fate in ("missing", "unreadable"):
                rule = scheme["excused" if fate.startswith("excused") else "missing"]
                if rule == "skip":
                    continue
                points = Fraction(rule, 100) * maxima[name]
            counted.append((points / maxima[name], 1) if group["equal"] else (points, maxima[name]))
        if counted:
            ways = combinations(counted, max(1, len(counted) - group["drop_lowest"]))
            total += group["weight"] * max(sum(p for p, _ in way) / sum(m for _, m in way) for way in ways)
            weights += group["weight"]
    return int(10_000 * total / weights + Fraction(1, 2)) / 100 if weights else None


def test_generated_classes_get_the_totals_of_a_plain_model():
    for seed in range(300):
        chance = random.Random(seed)
        cuts = sorted(chance.choices(range(0, 101, 5), k=chance.randrange(3)))
        groups = {}
        for at, (low, high) in enumerate(zip([0, *cuts], [*cuts, 100], strict=True)):
            names = [f"g{at}_{n}" for n in range(chance.randint(1, 7))]
            options = {"drop_lowest": chance.randrange(len(names)), "equal": chance.random() < 0.3}
            groups[f"group {at}"] = {"assignments": names, "weight": high - low, **options}
        scheme = {
            "groups": groups,
            "missing": chance.choice([0, 0, 50, "skip"]),
            "excused": chance.choice(["skip", 100]),
        }
        maxima = {
            n: chance.choice([0, 1, 3, 8, 10, 16, 100]) for g in groups.values() for n in g["assignments"]
        }
        begun = [name for name in maxima if chance.random() < 0.85]
        work = {
            f"s{n}": {
                a: (chance.choice(FATES), Fraction(chance.randint(0, 11 * maxima[a]), 10)) for a in begun
            }
            for n in range(8)
        }
        results = [result(s, a, maxima[a], *each) for s, own in work.items() for a, each in own.items()]
        graded = {a for own in work.values() for a, (fate, _) in own.items() if fate in SCORED}
        weighted = {name for group in groups.values() if group["weight"] for name in group["assignments"]}
        totals = totals_of(Scheme(**scheme), chance.sample(results, len(results)), list(maxima))
        assert set(totals.to_come) == weighted - graded, seed
        assert len(totals.students) == 8 * bool(begun)
        for total in totals.students:
            own = {name: each for name, each in work[total.student_id].items() if name in graded}
            assert (total.percent and rounded(total.percent)) == by_hand(scheme, maxima, own), seed
            assert bool(total.open) == any(own[a][0] in OPEN and maxima[a] for a in weighted & graded), seed


def test_the_drop_that_helps_most_need_not_be_the_lowest():
    results = [
        Result("a", "", *each)
        for each in [("x", "graded", 100, 50), ("y", "graded", 2, 0), ("z", "graded", 20, 20)]
    ]
    scheme = Scheme(groups={"All": {"assignments": ["*"], "weight": 100, "drop_lowest": 1}})
    [total] = totals_of(scheme, results, ["x", "y", "z"]).students
    assert (total.dropped, rounded(total.percent)) == (["x"], 90.91)


def one_group(**options):
    return f"groups = {{'A': { ({'assignments': ['hw*'], 'weight': 100} | options) }}}"


@pytest.mark.parametrize(
    ("setting", "says"),
    [
        (one_group(weight=0.6), "add up to 0.6, not to 100"),
        (one_group(weight=-1), "greater than or equal to 0"),
        (one_group(weight=float("nan")), "weight"),
        (one_group(drop=1), "not one of assignments, weight, drop_lowest, equal"),
        (one_group(drop_lowest=1.5), "valid integer"),
        (one_group(assignments="hw1"), "valid list"),
        (one_group(assignments=[]), "at least 1 item"),
        ("missing = 'zero'", 'percentage from 0 to 100, or "skip"'),
        ("excused = True", 'percentage from 0 to 100, or "skip"'),
        ("weights = {}", "not one of groups, missing, excused, excuse"),
    ],
)
def test_a_senseless_scheme_is_refused(root, setting, says):
    configure(root, f"nan = float('nan')\nc.FinalGrade.{setting}")
    with pytest.raises(CourseError, match=says):
        publish(open_course(root))


@pytest.mark.parametrize(
    ("groups", "says"),
    [
        ([(["hw*"], 50, 0), (["hw2"], 50, 0)], "has hw2 in both"),
        ([(["hw1", "old"], 100, 0)], "no place for hw2"),
        ([(["hw1", "hw_2", "old"], 100, 0)], "no place for hw2"),
        ([(["*"], 100, 0)], "no place for old, which was withdrawn"),
        ([(["hw*", "old"], 100, 3)], "it has 3 and drops 3"),
    ],
)
def test_a_scheme_that_does_not_fit_the_class_gives_no_totals(groups, says):
    names = ["hw1", "hw2", "old"]
    scheme = {
        str(at): {"assignments": a, "weight": w, "drop_lowest": d} for at, (a, w, d) in enumerate(groups)
    }
    totals = totals_of(
        Scheme(groups=scheme), [Result("a", "", n, "graded", 1, 1) for n in names], names, ["old"]
    )
    assert says in totals.problem and totals.students[0].percent is None


GROUPS = {"A": {"assignments": ["q*"], "weight": 60}, "B": {"assignments": ["exam"], "weight": 40}}
SCHEME = f"c.FinalGrade.groups = {GROUPS}"
CANVAS = """\
Student,ID,Section,Quiz one (1),Total (4),exam (3),q2 (2)
Points Possible,,,10,50,100,8
"Quill, Ada",11,,{},{},{},{}
"Marsh, Bo",12,,{},{},{},EX
"Roux, Em",13,,{},{},{},{}
"Sato, Hana",14,,,{},,
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    root = tmp_path_factory.mktemp("released")
    (root / "nbgrader_config.py").write_text(sample.CONFIG, encoding="utf-8")
    for name, most in {"q1": 4, "q2": 8, "exam": 20}.items():
        cells = [
            sample.answer(name, f"def {name}():\n    return 1"),
            sample.graded(f"test_{name}", most, f"{name}()"),
        ]
        sample.release(root, name, {name: cells})
    return root


def earning(root, name, points):
    return Work(root, f"{name}/{name}", **{name: f"def {name}():\n    return {points}"})


@pytest.fixture
def canvas(root, grade, tmp_path):
    """A graded term, and its empty sheet."""
    configure(root, SCHEME)
    points = {"q1": {11: 4, 12: 1, 13: 2}, "q2": {11: 2, 12: 8}, "exam": {11: 15, 12: 20, 13: 10}}
    for at, (name, scores) in enumerate(points.items()):
        files = {f"x_{s}_{at + 1}{s}_{name}.ipynb": earning(root, name, each) for s, each in scores.items()}
        grade(zipped(tmp_path / f"{name}.zip", files))
    (path := tmp_path / "canvas.csv").write_text(CANVAS.replace("{}", ""), encoding="utf-8")
    return path


def totals(root, column="total"):
    with (root / "totals.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student_id"]: row[column] for row in csv.DictReader(file)}


def test_one_export_fills_the_term_and_the_totals_follow_the_config(root, canvas, tmp_path):
    out = tmp_path / "out.csv"

    def export(*options):
        command = ["export", "canvas", canvas, "--class", root, "--out", out, *options]
        return CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False).output

    assert "NOT WRITTEN, as no column is named for it: q1" in export()
    whole = "--column", "q1=Quiz one", "--total", "Total"
    assert "NOT FINAL" not in export(*whole)
    assert out.read_text("utf-8") == CANVAS.format(10, 30, 75, 2, 2.5, 27.5, 100, 5, 15, 50, "", 0)
    assert totals(root) == {"11": "60", "12": "55", "13": "30", "14": "0"}
    for options, says in {
        ("--total", "exam"): "that of exam",
        ("--column", "q1=Total", "--total", "Total"): "Both",
    }.items():
        with pytest.raises(CourseError, match=says):
            export(*options)

    configure(root, "c.CourseGrade.timezone = 'UTC'\nc.CourseGrade.due = {'q2': '2020-01-01'}")
    configure(root, "c.CourseGrade.extensions = {'q2': {'13': '2999-01-01'}}")
    assert "NOT FINAL, see totals.csv and the lists above (1): 13" in export(*whole)
    assert (totals(root)["13"], totals(root, "not_final")["13"]) == ("50", "q2: not due yet")

    configure(root, "c.FinalGrade.excuse = {'q2': [13, 11], 'exam': ['14']}\nc.FinalGrade.missing = 25")
    assert "NOT FINAL" not in export(*whole)
    assert totals(root) == {"11": "90", "12": "55", "13": "50", "14": "25"}
    assert sheet(root)["13", "q2"]["status"] == "excused"

    for step in ("source", "release"):
        shutil.rmtree(root / step / "q1")
    with pytest.raises(CourseError, match="q1, which was withdrawn"):
        export(*whole)
    assert set(totals(root).values()) == {""}
    configure(root, SCHEME.replace("'q*'", "'q*', 'q1'").replace("'exam'", "'exam', 'final'"))
    assert "NO TOTAL IS FINAL. To come: final." in export(*whole)
    assert totals(root) == {"11": "90", "12": "55", "13": "50", "14": "25"}

    configure(root, "c.FinalGrade.excuse = {'q2': ['nobody']}")
    with pytest.raises(CourseError, match="no student has that id"):
        export(*whole)


def test_work_that_matches_nobody_gives_nobody_a_final_zero(root, grade, tmp_path):
    configure(root, SCHEME)
    for student, name in [("aq", "q1"), ("aq", "exam"), ("bm", "q1"), ("stranger", "exam")]:
        hand_in(root, student, earning(root, name, 4), name, f"{name}.ipynb")
    grade()
    text = (
        "Username,Last Name,First Name,q1 Points Grade <Numeric MaxPoints:8>,exam Points Grade,"
        "Course Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator\n"
        "#aq,Quill,Ada,{},{},{},#\n#bm,Marsh,Bo,{},,{},#\n#er,Roux,Em,,,,#\n"
    )
    (path := tmp_path / "d2l.csv").write_text(text.replace("{}", ""), encoding="utf-8")
    upload = export_sheet(open_course(root), "brightspace", path, None, tmp_path / "out.csv", total="Course")
    assert (tmp_path / "out.csv").read_text("utf-8") == text.format(8, 4, 68, 8, 60)
    assert [each.status for each in upload.total.filled] == ["graded", "review"]
    assert [each.student_id for each in upload.total.unmatched] == ["stranger"]


def test_a_teams_work_counts_for_each_member_and_the_team_has_no_total(root, grade, tmp_path):
    def worksheet(first, group):
        rows = [
            f"Participant {first + n},{name},{name[0]}@example.org,{group},,4.00,Yes"
            for n, name in enumerate(["Ada Q", "Bo M"])
        ]
        header = "Identifier,Full name,Email address,Group,Grade,Maximum Grade,Grade can be changed"
        (path := tmp_path / f"{first}.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
        return path

    team = {"Red_90_assignsubmission_file/q1.ipynb": earning(root, "q1", 3)}
    grade(zipped(tmp_path / "1.zip", team), roster=worksheet(51, "Red"))
    alone = {"Ada Q_61_assignsubmission_file/q2.ipynb": earning(root, "q2", 6)}
    grade(zipped(tmp_path / "2.zip", alone), roster=worksheet(61, ""))
    assert totals(root) == {"51": "75", "52": "25"}
    configure(root, "c.FinalGrade.excuse = {'q1': ['52']}")
    decisions.mark(open_course(root), "90", "q1", "test_q1", 0, "Not their own")
    assert totals(root) == {"51": "50", "52": "0"}
    assert [("It is excused." in sheet(root)[each, "q1"]["notes"]) for each in ("51", "52")] == [False, True]
