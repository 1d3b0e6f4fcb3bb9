"""An instructor's decisions, made as the notes say to make them."""

import json
import shlex
import sys
from datetime import UTC, datetime
from unittest.mock import patch

import pytest
from typer.testing import CliRunner

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.entering import enter_manual_mark
from autograder.classroom.gradebook.results import load_results
from autograder.classroom.grading import decisions, start
from autograder.classroom.grading.pipeline import run_pipeline
from autograder.classroom.intake import facts
from autograder.cli import app
from autograder.errors import CourseError
from tests.classroom.grading.test_regrading import Killed
from tests.classroom.test_deadlines import DEADLINES
from tests.sample_class import FULL, Work, answer, configure, graded, hand_in, release, sheet, zipped

WRONG_AREA = "def area(r):\n    return 1"


@pytest.fixture
def course(root, runner, monkeypatch):
    """Runs a command line in this process, on the warm runner."""
    monkeypatch.chdir(root)
    monkeypatch.setattr(
        start, "grade_class", lambda one, request, show: run_pipeline(one, request, runner, show)
    )

    def course(line):
        done = CliRunner().invoke(app, shlex.split(line.removeprefix("course ")), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.output

    return course


def command_for(root, student, assignment="hw1"):
    row = sheet(root)[student, assignment]
    assert row["status"] == "review"
    return row["notes"].rpartition("Settle it with: ")[2]


def standing(root, student, assignment="hw1"):
    row = sheet(root)[student, assignment]
    return row["status"], row["score"]


def moodle(tmp_path, work, *people):
    name = "a_write" if "save" in str(work.cells) else "shapes"
    return zipped(
        tmp_path / "in.zip", {f"{each}_assignsubmission_file/{name}.ipynb": work for each in people}
    )


def test_a_choice_settles_a_tie_and_outlives_regrading(root, grade, course, tmp_path):
    partly = Work.solved(root, area=WRONG_AREA)
    grade(first := zipped(tmp_path / "1.zip", {"ana/shapes.ipynb": Work.solved(root)}))
    grade(second := zipped(tmp_path / "2.zip", {"ana/shapes.ipynb": partly}))
    course(command_for(root, "ana"))
    assert standing(root, "ana")[0] == "graded"
    for download, score in (("1.zip", FULL), ("2.zip", FULL - 2)):
        [attempt] = (
            line.split()[0] for line in course("history ana").splitlines() if f"from {download}" in line
        )
        course(f"decide choose ana hw1 {attempt} --why 'She asked for {download}'")
        grade(second, first, force=True)
        assert standing(root, "ana") == ("graded", str(score))
    assert "Why: She asked for 1.zip" in course("history ana")


def test_a_file_given_with_student_counts_whatever_came_later(root, grade, tmp_path):
    download = zipped(tmp_path / "in.zip", {"lee_311_702_shapes.ipynb": Work.solved(root)})
    for name in ("lee_311_701_shapes.ipynb", "mine.ipynb"):
        (tmp_path / name).write_bytes(bytes(Work.solved(root, area=WRONG_AREA).add(f"# {name}")))
        grade(download)
        assert grade(tmp_path / name, student="311").results[0].score == FULL - 2
        assert name.encode() in (root / "submitted/311/hw1/shapes.ipynb").read_bytes()
        assert [(each.score, each.doubts) for each in grade(download).results] == [(FULL - 2, ())]


def test_a_file_given_with_student_from_submitted_counts_and_keeps_their_other_files(root, grade):
    own = Work.solved(root, area="from mine import area").add("# the second try")
    folder = hand_in(root, "ana", Work.solved(root, area=WRONG_AREA))
    (folder / "mine.py").write_text("def area(r):\n    return 0", encoding="utf-8")
    hand_in(root, "ana", own, name="other.ipynb")
    assert grade().results[0].score == FULL - 2
    assert grade(folder / "other.ipynb", student="ana").results[0].score == FULL


def test_late_without_a_time_is_asked_and_a_time_settles_it(root, grade, course, tmp_path):
    configure(root, DEADLINES)
    grade(download := zipped(tmp_path / "c.zip", {"lee_LATE_311_700_shapes.ipynb": Work.solved(root)}))
    command = command_for(root, "311")
    for text, complaint in (("03/07/2030 09:00", "two ways"), ("soon", "not one moment")):
        with pytest.raises(CourseError, match=complaint):
            course(command.replace("YYYY-MM-DD HH:MM", text))
    assert "graded, 8.1 of 12" in course(command.replace("YYYY-MM-DD HH:MM", "2030-07-02 09:00"))
    [result] = grade(download, force=True).results
    assert (result.score, result.submitted_at) == (8.1, datetime(2030, 7, 2, 13, tzinfo=UTC))
    configure(root, "c.CourseGrade.timezone = 'Asia/Tokyo'")
    assert grade().results[0].submitted_at == datetime(2030, 7, 2, 0, tzinfo=UTC)


def test_a_mark_and_a_settled_review_outlive_regrading(root, grade, course):
    hand_in(root, "ana lee", Work.solved(root).move("area", 99))
    grade()
    course(command_for(root, "ana lee") + " --why 'It is hers'")
    course("decide mark 'ana lee' hw1 test_area 0.5 --why 'Hard-coded'")
    grade(force=True)
    assert standing(root, "ana lee") == ("repaired", "7.5")
    told = course("history 'ana lee'")
    assert "mark test_area | 2 to 0.5. Why: Hard-coded" in told and "Why: It is hers" in told


def test_a_mark_is_reopened_when_its_answer_changes_and_the_score_does_not(root, grade, course):
    hand_in(root, "ana", Work.solved(root))
    grade()
    for cell in ("test_area", "test_total"):
        course(f"decide mark ana hw1 {cell} 0.5 --why 'Hard-coded'")
    hand_in(root, "ana", Work.solved(root, area="def area(r):\n    return math.pi * r * r"))
    assert [cell.cell for cell in grade().results[0].cells if cell.open and cell.by_hand] == ["test_area"]


def test_a_student_reads_only_the_last_reason_for_a_mark_and_the_command_says_so(root, grade, course):
    hand_in(root, "ana", Work.solved(root).move("area", 99))
    grade()
    course("decide accept ana hw1 --why 'She was ill'")
    course("decide mark ana hw1 test_area 1 --why 'A slip of mine'")
    printed = course("decide mark ana hw1 test_area 1 --why 'Hard-coded'")
    assert "feedback now gives this reason: Hard-coded" in printed
    page = (root / "feedback/ana/hw1/shapes.html").read_text(encoding="utf-8")
    assert [each in page for each in ("Hard-coded", "A slip of mine", "She was ill")] == [True, False, False]


def test_a_mark_for_one_member_is_not_given_to_the_whole_team(root, grade, course, tmp_path):
    (tmp_path / "sheet.csv").write_text(
        "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 1,Ana Lee,Red,,12\n"
        "Participant 2,Bo Ek,Red,,12\n",
        encoding="utf-8",
    )
    grade(moodle(tmp_path, Work.solved(root), "Red_31"), roster=tmp_path / "sheet.csv")
    with pytest.raises(CourseError, match="give the id 31"):
        course("decide mark 1 hw1 test_area 0 --why 'Absent'")
    assert standing(root, "2") == ("graded", str(FULL))
    for line in ("mark 31 hw1 test_area 0 --why 'Copied'", "time 1 hw1 '2030-01-01 10:00'"):
        assert course(f"decide {line}").count(f"graded, {FULL - 2} of") == 2


def test_of_two_attempts_in_no_order_the_fuller_counts_whatever_its_name(root, grade, tmp_path):
    files = {"shapes.ipynb": Work(root, area=WRONG_AREA), "final.ipynb": Work.solved(root)}
    grade(zipped(tmp_path / "in.zip", {f"ana/{name}": work for name, work in files.items()}))
    assert standing(root, "ana") == ("review", str(FULL))


def test_no_text_runs_on_after_a_command_in_the_notes(root, grade, tmp_path):
    configure(root, DEADLINES)
    files = {"lee_LATE_311_700_shapes.ipynb": Work.solved(root).move("area", 99)}
    grade(zipped(tmp_path / "c.zip", files | {"ek_312_701_shapes.ipynb": bytes(Work(root))[:40]}))
    assert [line.partition("with: ")[2] for line in sheet(root)["311", "hw1"]["notes"].splitlines()] == [
        "course decide time 311 hw1 'YYYY-MM-DD HH:MM'",
        "course decide accept 311 hw1",
    ]
    assert sheet(root)["312", "hw1"]["notes"].endswith(": course grade FILE --student 312")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("history nobody", "no student 'nobody'"),
        ("decide accept ana hw1", "no open review"),
        ("decide accept ana hw2", "handed in nothing"),
        ("decide accept ana hw9", "no assignment 'hw9'"),
        ("decide choose ana hw1 abc", "no attempt 'abc'"),
        ("decide mark ana hw1 test_area 3 --why x", "0 to 2 points"),
        ("decide mark ana hw1 test_area nan --why x", "0 to 2 points"),
        ("decide mark ana hw1 nope 1 --why x", "shapes/test_area"),
        ("decide join ana ana", "one student already"),
        ("files other.zip", "No download named other.zip"),
    ],
)
def test_a_mistake_changes_nothing(root, grade, course, line, complaint):
    hand_in(root, "ana", Work.solved(root))
    grade()
    before = (root / "history/facts.json").read_bytes()
    with pytest.raises(CourseError, match=complaint):
        course(line)
    assert (root / "history/facts.json").read_bytes() == before


def test_joining_and_parting_move_the_work_with_its_marks(root, grade, course, tmp_path):
    grade(moodle(tmp_path, Work.solved(root), "Wei Wang_1", "Wei Wang_2"))
    grade(moodle(tmp_path, Work(root, "hw2/a_write"), "Wei Wang_11"))
    course("decide mark 11 hw2 test_save 1 --why 'Nearly'")
    with pytest.raises(CourseError, match="two people"):
        course("decide join 1 2")
    assert command_for(root, "11", "hw2") == "course decide join 11 1"
    assert "with the id 2" in course("decide join 11 2")
    assert {key: row["score"] for key, row in sheet(root).items() if key[1] == "hw2"} == {
        ("1", "hw2"): "",
        ("2", "hw2"): "1",
    }
    assert not [each for each in load_results(open_course(root)) if each.doubts]
    course("decide part 2 moodle:hw2:11")
    assert (standing(root, "2", "hw2"), standing(root, "11", "hw2")[1]) == (("missing", ""), "1")
    assert not (root / "feedback/2/hw2").exists()


def test_a_namesake_who_turns_up_undoes_a_join_by_name(root, grade, tmp_path):
    grade(moodle(tmp_path, Work.solved(root), "Wei Wang_1"))
    grade(moodle(tmp_path, Work(root, "hw2/a_write"), "Wei Wang_11"))
    assert set(sheet(root)) == {("1", "hw1"), ("1", "hw2")}
    grade(moodle(tmp_path, Work.solved(root), "Wei Wang_2"))
    assert (standing(root, "1", "hw2")[0], standing(root, "11", "hw2")) == ("missing", ("review", "0"))


def test_every_file_of_a_download_is_accounted_for(root, course, tmp_path):
    files = {
        f"HW_ana_attempt_2030-01-0{day}-03-00-00_shapes.ipynb": Work.solved(root).add(f"{day}")
        for day in "12"
    }
    zipped(root / "in.zip", files | {"__MACOSX/._x": b"", "notes.txt": b"", "whose.ipynb": Work(root)})
    printed = course("grade in.zip")
    assert "in.zip, read as Blackboard: 5 files, 1 counted, 1 superseded, 3 passed over." in printed
    assert "whose.ipynb was left out" in printed
    fates = [line.split()[0] for line in course("files in.zip").splitlines()[1:]]
    assert fates == ["superseded", "counted", "passed", "passed", "passed"]


@pytest.mark.parametrize(("stop", "stands"), [("before", False), ("after", True)])
def test_a_mark_that_is_cut_off_stands_whole_or_not_at_all(root, grade, course, stop, stands):
    def killed(*given):
        if stop == "after":
            enter_manual_mark(*given)
        raise Killed

    hand_in(root, "ana", Work.solved(root))
    grade()
    with patch.object(decisions, "enter_manual_mark", killed), pytest.raises(Killed):
        course("decide mark ana hw1 test_area 0.5 --why 'Hard-coded'")
    for _ in range(2):
        assert grade().results[0].score == FULL - 1.5 * stands
        assert course("history ana").count("Why: Hard-coded") == stands
        assert ("Hard-coded" in (root / "feedback/ana/hw1/shapes.html").read_text("utf-8")) == stands


@pytest.mark.skipif(sys.platform == "win32", reason="a folder's name cannot hold a colon")
def test_a_worksheet_serves_an_assignment_with_a_colon_in_its_name(root, grade, tmp_path):
    cells = [answer("one", "def one():\n    return 1"), graded("test_one", 2, "assert one() == 1")]
    release(root, "Lab 1: Foxes", {"shapes": cells})
    configure(root, "c.CourseGrade.timezone = 'UTC'")
    (tmp_path / "sheet.csv").write_text(
        "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (submission)\n"
        "Participant 1,Ana Lee,Red,,2,2030-07-02 09:00\nParticipant 2,Bo Ek,Red,,2,2030-07-02 09:00\n",
        encoding="utf-8",
    )
    download = moodle(tmp_path, Work(root, "Lab 1: Foxes/shapes", one="def one():\n    return 1"), "Red_31")
    results = grade(download, roster=tmp_path / "sheet.csv", assignment="Lab 1: Foxes").results
    handed_in = datetime(2030, 7, 2, 9, tzinfo=UTC)
    assert [(r.student_id, r.score, r.submitted_at) for r in results] == [(n, 2, handed_in) for n in "12"]


@pytest.mark.skipif(sys.platform == "win32", reason="a folder's name cannot hold a colon")
def test_a_worksheet_is_not_measured_against_an_assignment_whose_name_begins_alike(root, grade, tmp_path):
    release(
        root, "hw1: more", {"shapes": [answer("one", "one = 1"), graded("test_one", 2, "assert one == 1")]}
    )
    hand_in(root, "cy", Work.solved(root))
    grade(
        moodle(tmp_path, Work(root, "hw1: more/shapes", one="one = 1"), "Ana Lee_31"), assignment="hw1: more"
    )
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("Identifier,Full name,Grade,Maximum Grade\nParticipant 7,Ana Lee,,2\n", encoding="utf-8")
    results = grade(roster=sheet, assignment="hw1").results
    assert [(r.student_id, r.status) for r in results] == [("31", "missing"), ("cy", "graded")]


def test_a_decision_keeps_who_made_it_and_when(root, grade, course):
    hand_in(root, "ana", Work.solved(root))
    grade()
    with patch("getpass.getuser", return_value="rosa"), patch.object(facts, "datetime") as clock:
        clock.now.return_value.astimezone.return_value = datetime(2030, 7, 2, 9, tzinfo=UTC)
        course("decide mark ana hw1 test_area 1 --why 'Hard-coded'")
    assert "2030-07-02 09:00:00+00:00, rosa: mark test_area" in course("history ana")


def test_a_decision_stored_without_its_maker_is_not_put_down_to_the_reader(root, grade, course):
    hand_in(root, "ana", Work.solved(root))
    grade()
    course("decide mark ana hw1 test_area 1 --why 'Hard-coded'")
    stored = json.loads((path := root / "history/facts.json").read_bytes())
    del stored["decisions"][0]["who"], stored["decisions"][0]["when"]
    path.write_text(json.dumps(stored), encoding="utf-8")
    grade()
    assert "no time recorded, no user recorded: mark test_area" in course("history ana")
