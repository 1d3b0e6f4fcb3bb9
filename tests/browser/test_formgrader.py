"""Formgrader's buttons, each followed by an export, with only loopback reachable.

One server shows two classes: one whose config is of format 1, and a plain one that `course` only grades.
"""

import csv
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

import autograder.plugin
from autograder.classroom.course import CONFIG_FILE, open_course
from autograder.classroom.gradebook.results import load_results
from autograder.classroom.grading.request import Request
from autograder.classroom.grading.start import grade_class
from autograder.cli import app
from tests.browser.support import serving
from tests.sample_class import FULL, Work, configure, graded, hand_in
from tests.sample_lesson import editing, snapshot

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Autograde confines students' code")

OLD_CONFIG = (Path(__file__).parents[1] / "classroom/config_format_1.txt").read_text(encoding="utf-8")
EXTENSION = Path(autograder.plugin.__file__).with_name("jupyter_server_config.json")
RIGHT, DOUBTFUL, UNREADABLE, NOSY = "1", "2", "3", "4"


class Instructor:
    def __init__(self, root, page, server):
        self.root, self.page, self.server = root, page, server

    def open(self, path):
        self.page.goto(f"{self.server['url']}formgrader/{path}")

    def press(self, row, button, outcome="success"):
        """Gives the text of the dialog that follows."""
        self.page.locator(
            "tr", has=self.page.locator(f'td[data-order="{row}"]:is(.name, .student-id)')
        ).locator(f".{button} a").click()
        dialog = self.page.locator(".modal.in")
        text = dialog.inner_text()
        assert dialog.get_attribute("id") == f"{outcome}-modal", text
        self.picture(f"{button}-{outcome}")
        self.page.reload()
        return text

    def picture(self, name):
        if folder := os.environ.get("COURSE_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"formgrader-{name}.png"), animations="disabled")

    def open_submission(self, student):
        url = f"{self.server['url']}formgrader/api/student_notebook_submissions/{student}/hw1"
        self.open(f"submissions/{self.page.request.get(url).json()[0]['id']}/")
        self.page.wait_for_function(
            "formgrader.loaded && formgrader.grades.loaded && formgrader.comments.loaded"
        )

    def export(self):
        """The grades that Canvas would get. The pages that go with them hold no hidden test."""
        sheet, out = self.root / "canvas.csv", self.root / "upload.csv"
        people = "".join(f"Student {each},{each},,\n" for each in "1234")
        sheet.write_text(f"Student,ID,Section,hw1 (7)\n{people}", encoding="utf-8")
        command = ["export", "canvas", sheet, "--class", self.root, "--assignment", "hw1", "--out", out]
        done = CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        with zipfile.ZipFile(self.root / "upload-feedback.zip") as archive:
            self.pages = b"".join(map(archive.read, archive.namelist())).decode()
        assert self.pages and "plugh" not in self.pages
        assert not list(self.root.glob("feedback/*/*/.record.json"))
        with out.open(encoding="utf-8-sig") as file:
            return [row["hw1 (7)"] and float(row["hw1 (7)"]) for row in csv.DictReader(file)]

    def status(self, student):
        results = load_results(open_course(self.root), "hw1")
        return next(each.status for each in results if each.student_id == student)


def download(root, to):
    """The nosy student's answer is right only if it can read the source."""
    peek = (
        f"def area(r):\n    try:\n        open({str(root / 'source/hw1/shapes.ipynb')!r}).close()\n"
        "    except OSError:\n        return 1\n    return 0"
    )
    work = {
        RIGHT: Work.solved(root),
        DOUBTFUL: Work.solved(root, total="import b_missing_package\ndef total(numbers):\n    return 0"),
        UNREADABLE: b"{",
        NOSY: Work.solved(root, area=peek),
    }
    with zipfile.ZipFile(to, "w") as archive:
        for student, content in work.items():
            archive.writestr(f"student_{student}_700{student}_shapes.ipynb", bytes(content))
    return to


def test_every_button_leaves_the_class_as_course_would(root, page, tmp_path):
    plain = shutil.copytree(root, root / "plain")
    for each in (root, plain):
        grade_class(open_course(each), Request((download(each, tmp_path / "in.zip"),), assignment="hw1"))
    (exchange := tmp_path / "exchange").mkdir(mode=0o777)
    own = (root / CONFIG_FILE).read_text(encoding="utf-8") + f"c.Exchange.root = {str(exchange)!r}\n"
    own += f"c.Exchange.cache = {str(tmp_path / 'cache')!r}\nc.CourseGrade.warm_up = ''"
    (root / CONFIG_FILE).write_text(OLD_CONFIG + own, encoding="utf-8")
    configure(plain, f"c.Exchange.root = {str(exchange)!r}")

    with serving([sys.executable, "-m", "jupyter_server", f"--config={EXTENSION}"], root, tmp_path) as server:
        page.goto(f"{server['url']}formgrader?token={server['token']}")
        assert "autograder.lessons" not in (root / CONFIG_FILE).read_text(encoding="utf-8")
        instructor = Instructor(root, page, server)
        grades_and_feedback(instructor)
        marks_and_reviews(instructor)
        additions(instructor)
        releases(instructor)
        exchanges(instructor, exchange)

        page.goto(f"{server['url']}formgrader?path={plain}")
        before = (plain / CONFIG_FILE).read_bytes()
        grades_and_feedback(instructor := Instructor(plain, page, server))
        assert (plain / CONFIG_FILE).read_bytes() == before


def grades_and_feedback(instructor):
    expected = [FULL, FULL - 4, "", FULL - 2]
    instructor.open("manage_assignments")
    instructor.press("hw1", "generate-feedback")
    assert instructor.export() == expected
    instructor.open("manage_submissions/hw1")
    assert "unreadable" in instructor.press(UNREADABLE, "autograde")
    assert instructor.export() == expected
    assert f"{FULL - 2} of 12" in instructor.press(NOSY, "autograde")
    assert instructor.export() == expected
    instructor.press(NOSY, "generate-feedback")
    assert instructor.export() == expected


def marks_and_reviews(instructor):
    page = instructor.page
    instructor.open_submission(DOUBTFUL)
    review = page.locator("#review")
    expect(review).to_contain_text("not installed")
    instructor.picture("review")
    for button, status in (("Settle", "repaired"), ("Reopen", "review"), ("Settle", "repaired")):
        review.get_by_role("button", name=button).click()
        expect(review.get_by_role("button", name=button)).to_have_count(0)
        instructor.export()
        assert instructor.status(DOUBTFUL) == status
    instructor.open_submission(DOUBTFUL)
    expect(review).to_contain_text("settled")
    instructor.picture("settled")

    instructor.open_submission(RIGHT)
    expect(review).to_have_count(0)
    why = page.locator(".nbgrader_cell", has=page.locator("#why"))
    for button, score in (("Full credit", FULL + 2), ("No credit", FULL)):
        with page.expect_response("**/api/grade/*"):
            why.get_by_role("button", name=button).click()
        assert instructor.export()[0] == score
    for field, text, saved in (("#why", "1.5", "grade"), ("#why-comment", "Say more.", "comment")):
        page.fill(field, text)
        with page.expect_response(f"**/api/{saved}/*"):
            page.keyboard.press("Escape")  # Formgrader's own key
    assert instructor.export()[0] == FULL + 1.5 and "Say more." in instructor.pages


def additions(instructor):
    page, before = instructor.page, instructor.export()
    for kind, field, name in (("student", ".id", "late-joiner"), ("assignment", ".name", "hw3")):
        instructor.open(f"manage_{kind}s")
        page.get_by_role("link", name=f"Add new {kind}").click()
        page.locator(f".modal.in {field}").fill(name)
        page.get_by_role("button", name="Save").click()
        expect(page.locator("#main-table")).to_contain_text(name)
        assert instructor.export() == before
    assert "No notebooks" in instructor.press("hw3", "assign", "error")


def releases(instructor):
    root = instructor.root
    with editing(root / "source/hw1/shapes.ipynb") as cells:
        cells.append(graded("more", 1, "assert area(1) < 0"))
    instructor.open("manage_assignments")
    before = snapshot(root)
    assert "the solution gets 0 of 1 in more" in instructor.press("hw1", "assign", "error")
    assert snapshot(root) == before
    assert instructor.export()[0] == FULL + 1.5

    with editing(root / "source/hw1/shapes.ipynb") as cells:
        cells[-1].source = "assert area(1) > 3"
    assert "13 points" in instructor.press("hw1", "assign")
    assert "area(1) > 3" in (root / "release/hw1/shapes.ipynb").read_text(encoding="utf-8")
    grade_class(open_course(root), Request())
    assert instructor.export()[0] == FULL + 2.5


def exchanges(instructor, exchange):
    root, page = instructor.root, instructor.page
    grades = instructor.export()

    def press(row, button):
        said = instructor.press(row, button)
        assert instructor.export() == grades
        return said

    press("hw1", "release")
    assert (exchange / "sample/outbound/hw1/shapes.ipynb").is_file()
    handed_in = hand_in(
        root, "5", Work.solved(root), timestamp="2031-03-05 08:00:00 UTC", submission_secret="s"
    )
    shutil.move(handed_in, exchange / "sample/inbound/5+hw1+2031-03-05 08:00:00 UTC")
    press("hw1", "collect")

    page.locator("tr", has_text="hw1").locator(".edit a").click()
    page.fill(".modal-duedate", "2031-03-04T12:00")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("tr", has_text="hw1").first).to_contain_text("2031-03-04")
    configure(root, "c.CourseGrade.late_percent_per_day = 10")

    instructor.open("manage_submissions/hw1")
    assert "9 of 13" in press("5", "autograde")
    press("5", "release-feedback")
    (returned,) = exchange.glob("sample/feedback/*.html")
    assert returned.read_bytes() == (root / "feedback/5/hw1/shapes.html").read_bytes()
    returned.unlink()
    instructor.open("manage_assignments")
    press("hw1", "release-feedback")  # the others' work came from Canvas
    assert returned.is_file()
    press("hw1", "release")  # now it withdraws
    assert not (exchange / "sample/outbound/hw1").exists()
