"""A class that the first release made, and what an upgrade may do to marks. version1_class.zip is that class."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.results import load_results
from autograder.classroom.grading import decisions, fingerprints
from autograder.classroom.grading.exporting import export_sheet
from autograder.classroom.grading.publishing import publish
from autograder.classroom.release.releasing import release
from tests.sample_class import Work, configure, sheet, zipped


@pytest.fixture
def root(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("version1_class.zip")) as archive:
        archive.extractall(tmp_path / "class")
    return tmp_path / "class"


def grades(root):
    return {
        key: (row["name"], row["status"], row["score"], row["late_penalty"])
        for key, row in sheet(root).items()
    }


def scores(root):
    return {key: row["score"] for key, row in sheet(root).items()}


def test_it_opens_with_every_id_mark_comment_and_attempt(root, grade):
    before, files = grades(root), {path: path.read_bytes() for path in root.glob("submitted/*/*/*")}
    assert {(r.student_id, r.assignment): r.status for r in load_results(open_course(root))} == {
        key: row[1] for key, row in before.items()
    }
    publish(open_course(root))
    assert grades(root) == before
    assert grade().graded == 9
    assert grades(root) == before
    assert {path: path.read_bytes() for path in files} == files
    assert "Nearly: return 1." in (root / "feedback/5/ps2/ps2.html").read_text(encoding="utf-8")
    told = "\n".join(decisions.history_of(open_course(root), "311"))
    assert "superseded  ps1.ipynb, from replaced/" in told
    kept = [path.read_bytes() for path in root.glob("history/files/*")]
    assert all(path.read_bytes() in kept for path in root.glob("replaced/*/*/*"))


def test_its_downloads_can_be_given_again_and_its_students_are_known(root, grade, tmp_path):
    before = grades(root)
    files = {
        "leeana_311_7001_ps1.ipynb": next(root.glob("replaced/311/ps1/*")).read_bytes(),
        "leeana_311_7002_ps1.ipynb": (root / "submitted/311/ps1/ps1.ipynb").read_bytes(),
    }
    assert "2 files, 1 counted, 1 superseded" in grade(zipped(tmp_path / "1.zip", files)).taken[0]
    assert grades(root) == before
    grade(zipped(tmp_path / "2.zip", {"Bo Marsh_62_assignsubmission_file/ps2.ipynb": Work(root, "ps2/ps2")}))
    assert grades(root) == before | {("6", "ps2"): ("Bo Marsh", "graded", "0", "0")}


def test_a_corrected_zone_corrects_a_time_from_before_the_upgrade(root, grade):
    publish(open_course(root))
    configure(
        root,
        "c.CourseGrade.timezone = 'Pacific/Auckland'\nc.CourseGrade.due = {'ps1': '2031-03-04T23:59+01:00'}",
    )
    publish(open_course(root))
    assert scores(root)["cy", "ps1"] == "2"


def test_an_assignment_dropped_before_the_upgrade_is_exported_as_if_it_had_stayed(root, grade, tmp_path):
    canvas = tmp_path / "canvas.csv"
    canvas.write_text(
        "Student,ID,Section,ps1 (7)\n" + "".join(f"S {n},{n},,\n" for n in range(311, 315)), "utf-8"
    )
    before, files = grades(root), {path: path.read_bytes() for path in root.glob("submitted/*/*/*")}

    def exported(folder):
        upload = export_sheet(open_course(folder), "canvas", canvas, "ps1", folder / "out.csv")
        return (folder / "out.csv").read_bytes(), list(upload.columns[0].pages), grades(folder)

    kept = shutil.copytree(root, tmp_path / "kept")
    grade()
    expected = exported(root)
    shutil.rmtree(root)
    kept.rename(root)
    for step in ("source", "release"):
        shutil.rmtree(root / step / "ps1")
    assert float(before["cy", "ps1"][3]) > 0
    configure(root, "c.CourseGrade.due = {}")
    assert exported(root) == expected and b"311,,2" in expected[0] and expected[1]
    assert scores(root) == {key: row[2] for key, row in before.items()}
    assert {path: path.read_bytes() for path in files} == files
    decisions.mark(
        open_course(root), "311", "ps1", load_results(open_course(root), "ps1")[0].cells[1].cell, 1, "Half"
    )
    assert scores(root)["311", "ps1"] == "1.25"  # with its extra credit


@pytest.mark.usefixtures("stricter")
def test_an_upgrade_lowers_no_mark_until_the_instructor_asks(root, grade, monkeypatch):
    before = scores(root)
    grade()
    assert scores(root) == before
    release(open_course(root), runner=None)
    configure(root, "c.CourseGrade.memory_mb = 999")
    monkeypatch.setattr(fingerprints, "version", lambda _: "next")
    assert grade().graded == 9
    assert scores(root) == before
    assert "before the course was upgraded" in sheet(root)["hana", "ps1"]["notes"]

    source = root / "source/ps2/ps2.ipynb"
    notebook = json.loads(source.read_bytes())
    notebook["cells"][1]["source"] = "assert ps2() > 0"
    source.write_text(json.dumps(notebook), encoding="utf-8")
    release(open_course(root), runner=None)
    grade()
    assert scores(root) == before | {("311", "ps2"): "0"}
    grade(force=True)
    assert scores(root)["hana", "ps1"] == "0"


@pytest.mark.parametrize(("student", "status"), [("313", "repaired"), ("312", "review")])
def test_a_review_of_a_refused_file_stays_as_it_was(root, grade, student, status):
    """The class has the flag of 313 lowered, and that of 312 raised."""
    folder = root / "submitted" / student / "ps1"
    (folder / "ps1-1.ipynb").unlink()
    refused = "raise PermissionError(13, 'Permission denied')"
    (folder / "ps1.ipynb").write_bytes(bytes(Work(root, "ps1/ps1").write("ps1-answer", refused)))
    path = root / "autograded" / student / "ps1/.record.json"
    notes = [{"kind": "doubt", "text": "Cell ps1-answer was refused a file or the network."}]
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"notes": notes}), encoding="utf-8")
    grade()
    assert "shared_data" in sheet(root)[student, "ps1"]["notes"]
    assert sheet(root)[student, "ps1"]["status"] == status
