"""From an LMS download, with its roster, to the upload."""

import zipfile
from types import SimpleNamespace

import pytest

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.grading import decisions
from autograder.classroom.grading.exporting import export_sheet
from autograder.classroom.lms.export import CannotExport
from autograder.errors import CourseError
from tests.sample_class import Work, configure, hand_in, sheet, zipped

CANVAS = """\
Student;ID;SIS User ID;SIS Login ID;Section;hw2 (8);hw1 (7)
    Points Possible;;;;;3,00;10,00
Quill, Ada;11;007;aq;A;1,50;{}
Quill, Ada;12;008;aq2;A;;{}
Marsh, Bo;13;009;bm;A;;EX
Roux, Émile;14;010;er;A;;
Sato, Hana;15;011;hs;A;;4,00
Student, Test;99;;;A;;
"""
MOODLE = """\
Identifier,Full name,Email address,Group,Grade,Maximum Grade,Grade can be changed,Last modified (submission)
Participant {0}1,Ada Quill,aq@example.org,Red,{1},100.00,Yes,"Tuesday, 1 January 2030, 11:30 PM"
Participant {0}2,Ada Quill,aq2@example.org,Red,{2},100.00,Yes,"Wednesday, 2 January 2030, 12:30 AM"
Participant {0}3,Bo_ <b>Marsh,bm@example.org,Blue,,100.00,Yes,-
"""


@pytest.fixture
def save(tmp_path):
    def save(text):
        (tmp_path / "sheet.csv").write_bytes(text.encode())
        return tmp_path / "sheet.csv"

    return save


@pytest.fixture
def export(root, tmp_path):
    def export(lms, path, assignment="hw1"):
        done = export_sheet(open_course(root), lms, path, assignment, tmp_path / "out.csv")
        done = SimpleNamespace(**vars(done.columns[0]), feedback=done.feedback, cautions=done.cautions)
        return done, (tmp_path / "out.csv").read_bytes().decode()

    return export


def ids(results):
    return [result.student_id for result in results]


def test_canvas_round_trip(root, grade, tmp_path, save, export):
    right, partly = Work.solved(root), Work.solved(root, area="def area(r):\n    return 1")
    files = {"quillada_11_501": right, "quillada_LATE_12_502": partly, "marshbo_13_503": right}
    files |= {"satohana_15_505": b"{", "gonegil_16_506": right}
    download = zipped(tmp_path / "c.zip", {f"{name}_shapes.ipynb": work for name, work in files.items()})
    path = save(CANVAS.format("", "1,00"))
    grade(download, roster=path)
    assert {student: (row["name"], row["status"]) for (student, _), row in sheet(root).items()} == {
        "11": ("Ada Quill", "graded"),
        "12": ("Ada Quill", "graded"),
        "13": ("Bo Marsh", "graded"),
        "14": ("Émile Roux", "missing"),
        "15": ("Hana Sato", "unreadable"),
        "16": ("gonegil", "graded"),
    }
    done, text = export("canvas", path)
    assert text == CANVAS.format("7,5", "5,83")
    assert (ids(done.unmatched), ids(done.ungraded)) == (["16"], ["15"])
    assert [person.lms_id for person in done.replaced + done.excused] == ["12", "13"]
    assert all(result.marks_open for result in done.filled)
    with zipfile.ZipFile(done.feedback) as pages:
        assert pages.namelist()[1] == "quillada_12_502_shapes_feedback.html"
        assert pages.read(pages.namelist()[1]) == (root / "feedback/12/hw1/shapes.html").read_bytes()


def test_a_mark_given_since_grading_reaches_the_sheet_and_the_feedback(root, grade, tmp_path, save, export):
    grade(zipped(tmp_path / "c.zip", {"quillada_11_501_shapes.ipynb": Work.solved(root)}))
    with open_gradebook(open_course(root)) as gradebook:
        mark = gradebook.find_grade("style", "shapes", "hw1", "11")
        mark.manual_score, mark.needs_manual_grade = 1, False
        gradebook.db.commit()
    done, text = export("canvas", save(CANVAS.format("", "")))
    assert text == CANVAS.format("8,33", "")
    assert not done.filled[0].marks_open
    with zipfile.ZipFile(done.feedback) as pages:
        assert b"10 / 12" in pages.read(pages.namelist()[0])


def test_work_from_elsewhere_is_matched_by_login_and_never_by_name(root, grade, save, export):
    hand_in(root, "AQ2", Work.solved(root))
    hand_in(root, "Hana Sato", Work.solved(root))
    grade()
    done, text = export("canvas", save(CANVAS.format("", "")))
    assert text == CANVAS.format("", "7,5")
    assert (ids(done.unmatched), ids(done.without_feedback), done.feedback) == (["Hana Sato"], ["AQ2"], None)


def test_a_sheet_joins_nbgraders_own_roster(root, grade, tmp_path, save):
    with open_gradebook(open_course(root)) as gradebook:
        gradebook.add_student("aq", first_name="Adaeze", last_name="Quill")
        gradebook.add_student("zed")
    download = zipped(tmp_path / "c.zip", {"quillada_11_501_shapes.ipynb": Work.solved(root)})
    grade(download, roster=save(CANVAS))
    rows = sheet(root)
    assert (rows["aq", "hw1"]["name"], rows["aq", "hw1"]["score"]) == ("Adaeze Quill", "9")
    assert rows["zed", "hw1"]["status"] == "missing"
    assert ("11", "hw1") not in rows


def test_moodle_round_trip_with_namesakes_and_times(root, grade, tmp_path, save, export):
    configure(root, "c.CourseGrade.timezone = 'Asia/Tokyo'\nc.CourseGrade.due = {'hw1': '2030-01-01'}")
    configure(root, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    files = {f"Ada Quill_{n}_assignsubmission_file/shapes.ipynb": Work.solved(root) for n in (51, 52)}
    path = save(MOODLE.format(5, "", ""))
    grade(zipped(tmp_path / "1.zip", files), roster=path)
    done, text = export("moodle", path)
    assert text == MOODLE.format(5, 75, 0)
    with zipfile.ZipFile(done.feedback) as pages:
        assert pages.namelist()[0].split("_")[1:4] == ["51", "assignsubmission", "file"]

    path = save(MOODLE.format(6, "", ""))
    with pytest.raises(CourseError, match="Is it this assignment's sheet"):
        export("moodle", path)
    second = {"Ada Quill_62_assignsubmission_file/a_write.ipynb": Work(root, "hw2/a_write")}
    grade(zipped(tmp_path / "2.zip", second), roster=path)
    rows = sheet(root)
    assert {student: row["status"] for (student, name), row in rows.items() if name == "hw2"} == {
        "51": "missing",
        "52": "graded",
        "53": "missing",
    }
    assert "<" not in rows["53", "hw2"]["name"]


def test_a_moodle_teams_grade_goes_to_its_members_and_stops_at_the_maximum(
    root, grade, tmp_path, save, export
):
    grade(zipped(tmp_path / "m.zip", {"Red_53_assignsubmission_file/shapes.ipynb": Work.solved(root)}))
    with open_gradebook(open_course(root)) as gradebook:
        gradebook.find_grade("test_area", "shapes", "hw1", "53").extra_credit = 9
        gradebook.db.commit()
    done, text = export("moodle", save(MOODLE.format(5, "", "")))
    assert text == MOODLE.format(5, 100, 100)
    assert done.capped


def test_nothing_is_written_before_grading_or_over_the_sheet(root, tmp_path, save, export):
    path = save(CANVAS)
    with pytest.raises(CannotExport, match="run `course grade` first"):
        export("canvas", path)
    with pytest.raises(CannotExport, match="name a new file"):
        export_sheet(open_course(root), "canvas", path, "hw1", path)
    assert not (tmp_path / "out.csv").exists()


def test_scores_from_before_a_change_are_not_exported(root, grade, save, export):
    hand_in(root, "aq", Work.solved(root))
    grade()
    with open_gradebook(open_course(root)) as gradebook:
        gradebook.update_or_create_grade_cell("test_area", "shapes", "hw1", max_score=10)
    with pytest.raises(CannotExport, match="changed after it was graded"):
        export("canvas", save(CANVAS.format("", "")))
    grade()
    assert export("canvas", save(CANVAS.format("", "")))[1] == CANVAS.format("8,5", "")


def test_a_changed_grade_needs_a_fresh_worksheet(root, grade, tmp_path, save, export):
    grade(zipped(tmp_path / "m.zip", {"Ada Quill_51_assignsubmission_file/shapes.ipynb": Work.solved(root)}))
    path = save(MOODLE.format(5, "", ""))
    assert not export("moodle", path)[0].cautions
    assert "use a fresh one" in export("moodle", path)[0].cautions[-1]
    decisions.mark(open_course(root), "51", "hw1", "why", 2, "Well argued")
    with pytest.raises(CannotExport, match="Download a fresh worksheet"):
        export("moodle", path)
    assert export("moodle", save(MOODLE.format(5, 75, "")))[1] == MOODLE.format(5, 91.67, "")


def test_a_teams_feedback_goes_back_under_the_groups_id(root, grade, tmp_path, save, export):
    path = save(MOODLE.format(5, "", "").replace("Red", "Lab_1: Foxes"))
    grade(
        zipped(tmp_path / "m.zip", {"Lab 1 Foxes_53_assignsubmission_file/x.ipynb": Work.solved(root)}),
        roster=path,
    )
    assert sorted((row["name"], row["score"]) for row in sheet(root).values()) == [
        *[("Ada Quill", "9")] * 2,
        ("Bo_ bMarsh", ""),
    ]
    with zipfile.ZipFile(export("moodle", path)[0].feedback) as pages:
        assert pages.namelist() == ["Lab 1 Foxes_53_assignsubmission_file_shapes_feedback.html"]


def test_an_excused_student_is_not_missing(root, grade, tmp_path, save):
    grade(zipped(tmp_path / "c.zip", {"quillada_11_501_shapes.ipynb": Work(root)}), roster=save(CANVAS))
    assert [sheet(root)[student, "hw1"]["status"] for student in ("13", "14")] == ["excused", "missing"]


@pytest.mark.parametrize("between", ["/", " - "])
def test_brightspace_round_trip(root, grade, tmp_path, save, export, between):
    text = (
        "OrgDefinedId,Username,Last Name,First Name,Exam Points Grade <Numeric MaxPoints:50>,"
        "hw1 Points Grade <Numeric MaxPoints:24 Weight:5>,End-of-Line Indicator\n"
        "#0012345,#aquill,Quill,Ada,40,{},#\n#0012346,#bmarsh,Marsh,Bo,41,{},#\n"
    )
    names = ["40211-7310 - Ada Quill - Mar 4, 2031 1015 AM", "40211-7310 - Ada Quill - Mar 4, 2031 905 PM"]
    names += ["40212-7310 - bmarsh Bo Marsh - Mar 3, 2031 1159 PM"]
    works = Work(root), Work.solved(root), Work(root)
    files = {f"{name}{between}shapes.ipynb": work for name, work in zip(names, works, strict=True)}
    grade(zipped(tmp_path / "b.zip", files | {"index.html": b"<html>"}))
    done, filled = export("brightspace", save(text.format("", "")))
    assert filled == text.format(18, 0)
    with zipfile.ZipFile(done.feedback) as pages:
        assert pages.namelist() == [f"{name}{between}shapes_feedback.html" for name in names[1:]]
