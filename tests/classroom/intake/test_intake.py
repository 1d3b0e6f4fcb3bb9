import io
import shutil
import zipfile
from datetime import UTC, datetime

import pytest

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.intake import uploads
from autograder.classroom.intake.lms_names import read_name
from autograder.classroom.intake.uploads import Refused
from autograder.marking import submission
from tests.sample_class import FULL, Work, configure, hand_in, zipped


def standing(summary):
    return {(r.student_id, r.assignment): (r.status, r.score) for r in summary.results}


def scores(summary):
    return {r.student_id: r.score for r in summary.results}


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(bytes(content))
    return folder


def inner_zip(files):
    return zipped(io.BytesIO(), files).getvalue()


@pytest.mark.parametrize(
    ("name", "lms_id", "late", "given"),
    [
        ("leeana_311_70002_hw.ipynb", "311", False, "hw.ipynb"),
        ("leeana_LATE_311_70002_hw (1).ipynb", "311", True, "hw (1).ipynb"),
        ("leeana_311_70002_04_composition.ipynb", "311", False, "04_composition.ipynb"),
        ("leeana_7_702_10_capstone.ipynb", "7", False, "10_capstone.ipynb"),
        ("leeana_311_70002_20290101_hw.ipynb", "311", False, "20290101_hw.ipynb"),
        ("group_3_311_70002_hw.ipynb", "311", False, "hw.ipynb"),
        ("müller_jo_311_70002_hw.ipynb", "311", False, "hw.ipynb"),
        ("LATE_anon_Q7x2k_70002_hw.ipynb", "anon_Q7x2k", True, "hw.ipynb"),
        ("leeana_311_text.html", "311", False, "text.html"),
        ("Ana Lee_88_assignsubmission_file_hw.ipynb", "88", False, "hw.ipynb"),
        ("Ana Lee_88_assignsubmission_file_", "88", False, ""),
        ("Ana Lee_88_assignsubmission_file", "88", False, ""),
    ],
)
def test_lms_names(name, lms_id, late, given):
    read = read_name("moodle" if "assignsubmission" in name else "canvas", name)
    assert (read.origin.lms_id, read.origin.late, read.given) == (lms_id, late, given)


@pytest.mark.parametrize(
    ("ana", "bo", "ids"),
    [
        ("leeana_311_70002_x.ipynb", "kimbo_LATE_312_70003_shapes.ipynb", ("311", "312")),
        ("all/leeana_311_70002_x.ipynb", "all/kimbo_312_70003_shapes.ipynb.txt", ("311", "312")),
        ("Ana Lee_88_assignsubmission_file/x.ipynb", "Bo Kim_89_assignsubmission_file/y.IPYNB", ("88", "89")),
        (
            "HW_1_a_lee_attempt_2030-01-02-03-04-05_x.ipynb",
            "HW_1_bkim_attempt_2030-01-02-03-04-05_x.ipynb",
            ("a_lee", "bkim"),
        ),
        ("ana/shapes.ipynb", "bo/work/mine.ipynb", ("ana", "bo")),
        ("submitted/ana/hw1/shapes.ipynb", "submitted/bo/hw1/shapes.ipynb", ("ana", "bo")),
        ("hw1/ana/shapes.ipynb", "hw1/bo/shapes_12_3456_final.ipynb", ("ana", "bo")),
        ("ana+hw1+2030-01-02/shapes.ipynb", "bo+hw1+2030-01-02/shapes.ipynb", ("ana", "bo")),
        ("ana_shapes.ipynb", "Shapes - bo (1).ipynb", ("ana", "bo")),
        ("ana.ipynb", "bo.ipynb", ("ana", "bo")),
        ("ana\\shapes.ipynb", "bo\\shapes.ipynb", ("ana", "bo")),
    ],
)
@pytest.mark.parametrize("packed", [True, False])
def test_students_are_told_by_names_and_assignments_by_content(root, grade, tmp_path, ana, bo, ids, packed):
    files = {ana: Work.solved(root), bo: Work(root), f"__MACOSX/._{ids[0]}.ipynb": b"x", "readme.txt": b"x"}
    source = zipped(tmp_path / "in.zip", files) if packed else written(tmp_path / "in", files)
    summary = grade(source)
    assert scores(summary) == {ids[0]: FULL, ids[1]: 0}
    assert (root / "submitted" / ids[0] / "hw1/shapes.ipynb").read_bytes() == bytes(files[ana])


def test_a_result_keeps_what_the_lms_said(root, grade, tmp_path):
    name = "kimbo_LATE_312_70003_shapes.ipynb"
    [result] = grade(zipped(tmp_path / "in.zip", {name: Work(root)})).results
    assert (result.origin.file_name, result.origin.attachment, result.lms_late) == (name, 70003, True)
    assert (result.submitted_at, result.late_penalty) == (None, 0)


def test_the_latest_attempt_counts_in_whatever_order_it_comes(root, grade, tmp_path):
    first = {"HW_ana_attempt_2030-01-02-03-00-00_a.ipynb": Work(root)}
    second = {
        "HW_ana_attempt_2030-01-02-04-00-00_b.ipynb": Work.solved(root),
        "HW_ana_attempt_2030-01-02-04-00-00.txt": b"Name: Ana Lee (ana)\r\n",
    }
    [result] = grade(zipped(tmp_path / "both.zip", second | first)).results
    assert (result.name, result.score, result.submitted_at) == ("Ana Lee", FULL, None)
    again = grade(zipped(tmp_path / "old.zip", first))
    assert (scores(again), again.graded) == ({"ana": FULL}, 0)
    assert "1 file, 0 counted, 1 superseded, 0 passed over" in again.taken[0]
    configure(root, "c.CourseGrade.timezone = 'Europe/Paris'")
    assert grade(tmp_path / "both.zip").results[0].submitted_at == datetime(2030, 1, 2, 3, tzinfo=UTC)


def test_a_displaced_file_is_kept(root, grade, tmp_path):
    hand_in(root, "311", Work(root), timestamp="2030-01-01 00:00:00 UTC")
    [result] = grade(zipped(tmp_path / "in.zip", {"lee_311_700_shapes.ipynb": Work.solved(root)})).results
    assert (result.status, result.score, result.submitted_at) == ("review", FULL, None)
    assert bytes(Work(root)) in [path.read_bytes() for path in (root / "history/files").iterdir()]


@pytest.mark.parametrize(
    ("later", "score"), [(b"{", FULL), (None, 0)], ids=["broken last attempt", "blank last attempt"]
)
def test_a_suspicious_last_attempt_is_for_review(root, grade, tmp_path, later, score):
    files = {"lee_311_700_shapes.ipynb": Work.solved(root), "lee_311_701_shapes.ipynb": later or Work(root)}
    assert standing(grade(zipped(tmp_path / "in.zip", files))) == {("311", "hw1"): ("review", score)}
    mended = zipped(tmp_path / "new.zip", {"lee_311_702_shapes.ipynb": Work.solved(root)})
    assert standing(grade(mended)) == {("311", "hw1"): ("graded", FULL)}


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("shapes.ipynb", b"", "is empty"),
        ("shapes.ipynb", b'{"cells": [{"cell_type"', "cut short"),
        ("shapes.ipynb", b"<html></html>", "not a notebook"),
        ("shapes.ipynb", b'{"cells": [7]}', "damaged"),
        ("shapes.ipynb", b"[" * 100_000, "not a notebook"),
        ("shapes.pdf", b"%PDF", "only shapes.pdf"),
        ("work.zip", b"PK", "not a zip"),
        ("work.zip", inner_zip({"../shapes.ipynb": b""}), "leaves its folder"),
        ("a.zip", inner_zip({"b.zip": inner_zip({"c.zip": inner_zip({"d.ipynb": b""})})}), "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_has_no_score_and_stops_nobody_else(root, grade, tmp_path, name, content, reason):
    files = {f"lee_311_700_{name}": content, "kim_312_701_shapes.ipynb": Work.solved(root)}
    lee, kim = grade(zipped(tmp_path / "in.zip", files)).results
    assert (lee.status, lee.score, kim.score) == ("unreadable", None, FULL)
    assert reason in " ".join(note.text for note in lee.notes)
    with open_gradebook(open_course(root)) as gradebook:
        assert [each.student_id for each in gradebook.assignment_submissions("hw1")] == ["312"]


def test_a_file_mended_by_hand_outlasts_the_download(root, grade, tmp_path):
    download = zipped(tmp_path / "in.zip", {"lee_311_700_shapes (1).ipynb": b"{"})
    assert scores(grade(download)) == {"311": None}
    mended = written(tmp_path, {"mended.ipynb": Work.solved(root)}) / "mended.ipynb"
    assert scores(grade(mended, student="311")) == {"311": FULL}
    [result] = grade(download).results
    assert (result.status, result.score, result.origin.lms_id) == ("repaired", FULL, "311")


def test_a_mended_file_keeps_the_time_of_the_attempt(root, grade, tmp_path):
    hand_in(root, "ana", b"{", timestamp="2030-01-01 12:00:00 UTC")
    grade()
    mended = written(tmp_path, {"mended.ipynb": Work.solved(root)}) / "mended.ipynb"
    [result] = grade(mended, student="ana").results
    assert (result.score, result.submitted_at) == (FULL, datetime(2030, 1, 1, 12, tzinfo=UTC))


def test_a_students_zip_brings_their_own_files_but_not_the_assignments(root, grade, tmp_path):
    own = {
        "hw/shapes.ipynb": Work.solved(root, total="from lib.mine import total"),
        "hw/lib/mine.py": b"total = sum",
        "hw/numbers.txt": b"1",
        "hw/.ipynb_checkpoints/shapes-checkpoint.ipynb": Work(root),
    }
    download = zipped(tmp_path / "in.zip", {"lee_311_700_hw.zip": inner_zip(own)})
    assert standing(grade(download)) == {("311", "hw1"): ("graded", FULL)}


def test_last_weeks_notebook_does_not_replace_last_weeks_work(root, grade, tmp_path):
    grade(zipped(tmp_path / "1.zip", {"lee_311_700_shapes.ipynb": Work(root)}))
    files = {f"kim_{n}_80{n}_a_write.ipynb": Work(root, "hw2/a_write") for n in (312, 313)}
    summary = grade(zipped(tmp_path / "2.zip", files | {"lee_311_900_shapes.ipynb": Work.solved(root)}))
    assert standing(summary)["311", "hw2"] == ("unreadable", None)
    assert "shapes, of assignment hw1" in " ".join(note.text for r in summary.results for note in r.notes)
    assert scores(grade(assignment="hw1"))["311"] == 0


def test_moodle_students_are_the_same_all_term_and_namesakes_stay_apart(root, grade, tmp_path):
    def download(notebook, *people):
        files = {f"{each}_assignsubmission_file/x.ipynb": Work(root, notebook) for each in people}
        return grade(zipped(tmp_path / "in.zip", files)).results

    download("hw1/shapes", "Ana Lee_1", "Bo Kim_2", "Bo Kim_3")
    later = download("hw2/a_write", "Ana Lee_11")
    assert [(r.student_id, r.origin and r.origin.lms_id, r.status) for r in later] == [
        ("1", "11", "repaired"),
        ("2", None, "missing"),
        ("3", None, "missing"),
    ]


def test_the_roster_names_students_and_the_missing(root, grade, tmp_path):
    with open_gradebook(open_course(root)) as gradebook:
        gradebook.add_student("alee", first_name="Ana", last_name="Lee", lms_user_id="311")
        gradebook.add_student("bkim")
    summary = grade(zipped(tmp_path / "in.zip", {"lee_311_700_shapes.ipynb": Work.solved(root)}))
    assert [(r.student_id, r.name, r.status, r.score) for r in summary.results] == [
        ("alee", "Ana Lee", "graded", FULL),
        ("bkim", "", "missing", None),
    ]


def test_a_single_notebook_needs_an_owner(root, grade, tmp_path):
    path = written(tmp_path, {"shapes (1).ipynb": Work.solved(root)}) / "shapes (1).ipynb"
    with pytest.raises(Refused, match="--student"):
        grade(path)
    with pytest.raises(Refused, match="cannot be a student's id"):
        grade(path, student="../ana")
    assert scores(grade(path, student="ana")) == {"ana": FULL}


def test_student_picks_one_out_of_a_download(root, grade, tmp_path):
    download = zipped(tmp_path / "in.zip", {f"x_{n}_700_shapes.ipynb": Work(root) for n in (311, 312)})
    assert scores(grade(download, student="312")) == {"312": 0}
    with pytest.raises(Refused, match="no work by 999"):
        grade(download, student="999")
    with pytest.raises(Refused, match="work for hw1, and none for hw2"):
        grade(download, assignment="hw2")


def test_submitted_is_read_and_never_changed(root, grade):
    folder = hand_in(root, "ana", Work.solved(root), name="Copy of shapes.ipynb")
    hand_in(root, "ana", Work(root))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert standing(grade(root / "submitted")) == {("ana", "hw1"): ("repaired", FULL)}
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_link_to_the_solution_is_not_followed(root, grade):
    link = hand_in(root, "ana", b"") / "shapes.ipynb"
    link.unlink()
    try:
        link.symlink_to(root / "source/hw1/shapes.ipynb")
    except OSError:
        pytest.skip("this user cannot make links")
    assert standing(grade()) == {("ana", "hw1"): ("unreadable", None)}


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"../up.ipynb": b""}, "leaves its folder, '../up.ipynb'"),
        ({"/etc/x.ipynb": b""}, "leaves its folder"),
        ({"a\\..\\..\\x.ipynb": b""}, "leaves its folder"),
        ({f"{n}.txt": b"" for n in range(6)}, "more than 5 files"),
        ({"big.bin": bytes(2 * uploads.MB)}, "more than 1 MB"),
    ],
)
def test_a_bad_archive_is_refused_by_name_before_anything_is_taken(
    root, grade, tmp_path, monkeypatch, files, reason
):
    monkeypatch.setattr(uploads, "DOWNLOAD", uploads.Limits(files=5, size=uploads.MB))
    good = zipped(tmp_path / "good.zip", {"x_311_700_shapes.ipynb": Work(root)})
    with pytest.raises(Refused, match=f"bad.zip .*{reason}"):
        grade(good, zipped(tmp_path / "bad.zip", files))
    assert not (root / "submitted").exists()


def test_a_zip_that_understates_a_size_is_not_unpacked_past_it(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.ipynb", bytes(uploads.MB))
        archive.infolist()[0].file_size = 10
    [upload] = uploads.unpack(tmp_path / "in.zip", tmp_path)
    assert (upload.path, "damaged" in upload.problem) == (None, True)


def test_a_file_with_the_name_of_the_notebooks_folder_loses_nobody(root, grade, tmp_path):
    files = {"ana/work": b"notes", "ana/work/shapes.ipynb": Work.solved(root)}
    files |= {"bo/shapes.ipynb": Work.solved(root)}
    assert scores(grade(zipped(tmp_path / "all.zip", files))) == {"ana": FULL, "bo": FULL}


def test_the_one_notebook_of_another_assignment_in_a_download_needs_a_look(root, grade, tmp_path):
    files = {f"lee_{n}_90{n}_hw.ipynb": Work.solved(root) for n in (1, 2)}
    download = zipped(tmp_path / "all.zip", files | {"lee_3_903_hw.ipynb": Work(root, "hw2/a_write")})
    for _ in range(2):
        [odd] = [
            each for each in grade(download).results if (each.student_id, each.assignment) == ("3", "hw2")
        ]
        assert odd.status == "review"
        assert any("the others handed in hw1" in note.text for note in odd.notes)


@pytest.mark.parametrize(
    "names",
    [
        {"hw1_team-1.ipynb": "team-1", "hw1_team-2.ipynb": "team-2", "ana_hw1-1.ipynb": "ana"},
        {
            "am/ana/shapes.ipynb": "am-ana",
            "am/bo/shapes.ipynb": "bo",
            "pm/ana/x.ipynb": "pm-ana",
            "pm/di/x.ipynb": "di",
        },
        {"am/ana.ipynb": "ana", "am/bo.ipynb": "bo", "pm/cy.ipynb": "cy"},
        {"रीना/shapes.ipynb": "रीना", "रानी/shapes.ipynb": "रानी"},
        {"ana_2031_10_15.ipynb": "ana_2031_10_15", "bo_2030_11_02.ipynb": "bo_2030_11_02"},
        {"cs_101_2031_fall/ana/shapes.ipynb": "ana", "cs_101_2031_fall/bo/shapes.ipynb": "bo"},
        {"ana/cs_101_555_x.ipynb": "ana", "bo/cs_101_555_x.ipynb": "bo"},
        {"ana_101_555_x.ipynb": "ana_101_555_x", "bo_101_556_x.ipynb": "bo_101_556_x"},
        {
            "o'dell/shapes.ipynb": "o_dell",
            "o?dell/shapes.ipynb": "o_dell-2",
            "Ana/x.ipynb": "Ana",
            "ana/x.ipynb": "ana-2",
        },
    ],
    ids=lambda names: ascii(next(iter(names))),
)
def test_different_names_stay_different_students(root, grade, tmp_path, names):
    files = {name: Work(root).add(f"# {at}") for at, name in enumerate(names)}
    for _ in range(2):
        assert set(scores(grade(zipped(tmp_path / "in.zip", files)))) == set(names.values())
    for name, student in names.items():
        assert (root / "submitted" / student / "hw1/shapes.ipynb").read_bytes() == bytes(files[name])


def test_a_folder_that_may_be_a_section_is_asked_about(root, grade, tmp_path):
    files = dict.fromkeys(("am/ana/shapes.ipynb", "am/bo/shapes.ipynb", "cy/shapes.ipynb"), Work.solved(root))
    files["am/bo/shapes.ipynb"] = Work(root)
    found = standing(grade(zipped(tmp_path / "in.zip", files)))
    assert found == {("am", "hw1"): ("review", FULL), ("cy", "hw1"): ("graded", FULL)}


def test_a_file_past_the_limit_is_refused_by_the_limits_name(root, grade, tmp_path, monkeypatch):
    monkeypatch.setattr(submission, "MAX_FILE", uploads.MB)
    large = {"ana.ipynb": bytes(uploads.MB + 1)}
    with pytest.raises(Refused, match="is larger than 1 MB"):
        grade(written(tmp_path, large) / "ana.ipynb", student="ana")
    ana, _ = grade(zipped(tmp_path / "in.zip", large | {"bo.ipynb": Work(root)})).results
    assert (ana.status, ana.notes[0].text) == ("unreadable", "ana.ipynb is larger than 1 MB.")
    assert "empty" not in str(ana.notes)


def test_a_deleted_folder_stays_deleted_until_it_is_given_again(root, grade, tmp_path):
    grade(download := zipped(tmp_path / "in.zip", dict.fromkeys(("ana.ipynb", "bo.ipynb"), Work(root))))
    shutil.rmtree(root / "submitted/ana")
    grade()
    assert not (root / "submitted/ana").exists()
    grade(download)
    assert (root / "submitted/ana/hw1/shapes.ipynb").is_file()


def test_what_the_exchange_needs_lies_beside_the_pages(root, grade):
    hand_in(root, "ana", Work(root), timestamp="2030-01-01 12:00:00.123456 UTC", submission_secret="abc")
    pages = grade().results[0].feedback[0].parent
    assert {
        path.name: path.read_text(encoding="utf-8") for path in pages.iterdir() if path.suffix != ".html"
    } == {
        "timestamp.txt": "2030-01-01 12:00:00.123456 UTC",
        "submission_secret.txt": "abc",
    }
