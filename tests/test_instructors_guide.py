"""Follows docs/instructors.md from top to bottom: runs each command, and makes each edit that it shows."""

import csv
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.database import open_gradebook

GUIDE = (Path(__file__).parent.parent / "docs" / "instructors.md").read_text(encoding="utf-8")
LESSON, OWN = "02_first_subgraph", "03_state_mapping"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the guide grades confined")


class Reader:
    def __init__(self, folder):
        self.folder, self.printed = folder, {}

    def run(self, line):
        program, *arguments = shlex.split(line)
        if program == "cd":
            self.folder /= arguments[0]
            for lesson in self.folder.glob("source/*"):  # dropping lessons, as the guide says, saves time
                if lesson.name not in (LESSON, OWN):
                    shutil.rmtree(lesson)
            return
        assert program == "course"
        command = [sys.executable, "-m", "autograder.cli", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        key = " ".join(arguments[:2])
        self.printed[f"{key} 2" if key in self.printed else key] = done.stdout
        if "upload.csv" in arguments:
            self.mark_by_hand()

    def mark_by_hand(self):
        with open_gradebook(open_course(self.folder)) as gradebook:
            gradebook.find_grade("check-mount-it", LESSON, LESSON, "4022").manual_score = 0.5
            gradebook.db.commit()

    def write(self, code, notebook):
        """A block's first line names its file, or the kind of cell that it is."""
        title = code.partition("\n")[0].removeprefix("# ")
        if title.endswith(".py"):
            with (self.folder / title).open("a", encoding="utf-8") as file:
                file.write(code)
            return
        name, points = re.search(r'id "(.+)"(?: and (\d+) points)?', title).groups()
        marks = {"schema_version": 3, "grade_id": name, "solution": not points}
        marks |= {"grade": bool(points), "locked": bool(points)} | ({"points": int(points)} if points else {})
        lesson = nbformat.read(self.folder / notebook, as_version=4)
        lesson.cells.append(new_code_cell(code.partition("\n")[2].strip(), metadata={"nbgrader": marks}))
        nbformat.write(lesson, self.folder / notebook)

    def table(self, name, key):
        with (self.folder / name).open(encoding="utf-8-sig", newline="") as file:
            return {row[key]: row for row in csv.DictReader(file) if row.get("assignment", LESSON) == LESSON}


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    reader = Reader(tmp_path_factory.mktemp("term"))
    for block in re.finditer(r"^```(\w+)\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL):
        if block[1] == "sh":
            for line in block[2].splitlines():
                reader.run(line)
        else:
            reader.write(block[2], re.findall(r"`(source/\S+\.ipynb)`", GUIDE[: block.start()])[-1])
    return reader


def test_the_sample_class_shows_every_status_and_something_to_teach(term):
    summary = term.printed["grade downloads/submissions.zip"]
    assert "5 graded, 1 repaired, 3 review, 1 unreadable, 1 missing, 1 excused" in summary
    report = (term.folder / "report.html").read_text(encoding="utf-8")
    assert "<b>flattened</b>" in report
    assert "Word for word as in the solutions <small>1</small>" in report


def test_the_upload_has_the_grades_and_says_what_is_open(term):
    column = "02 First subgraph (7310)"
    upload = term.table("upload.csv", "ID")
    assert [upload[student][column] for student in ("4022", "4025", "4027")] == ["10", "", "EX"]
    assert "4029" in term.printed["grade downloads/submissions.zip"].partition("Needs a look")[2]
    assert "a review is open (1): 4028" in term.printed["export canvas"]
    assert "whose time is unknown" in term.printed["export canvas"]
    with zipfile.ZipFile(term.folder / "upload-feedback.zip") as pages:
        assert len(pages.namelist()) == 9


def test_the_added_test_regrades_and_keeps_a_manual_mark(term):
    assert term.printed["grade"].startswith("Graded 10 submissions.")
    copier = term.table("grades.csv", "student_id")["4022"]
    assert float(copier["score"]) == float(copier["max_score"]) - 2.5
    assert "odd-spacing" in (term.folder / "feedback/4022" / LESSON / f"{LESSON}.html").read_text(
        encoding="utf-8"
    )


def test_the_term_ends_in_one_sheet_with_totals(term):
    upload, totals = term.table("term.csv", "ID"), term.table("totals.csv", "student_id")
    copier = term.table("grades.csv", "student_id")["4022"]
    percent = round(100 * float(copier["score"]) / float(copier["max_score"]), 2)
    assert float(upload["4022"]["Course grade (7399)"]) == float(totals["4022"]["total"]) == percent
    assert upload["4027"]["Course grade (7399)"] == ""
    assert f"To come: {OWN}" in term.printed["export canvas 2"]


def test_the_handout_has_the_own_exercise_without_its_secrets(term):
    handout = term.folder / "release"
    assert sorted(path.name for path in handout.iterdir() if path.is_dir()) == [LESSON, OWN]
    assert (handout / OWN / "criteria.py").is_file()
    notebook = (handout / OWN / f"{OWN}.ipynb").read_text(encoding="utf-8")
    assert "shouter = ..." in notebook and "STRASSE" not in notebook
    with zipfile.ZipFile(term.folder / "autograder.zip") as archive:
        assert b"STRASSE" in archive.read("assignment.json")
