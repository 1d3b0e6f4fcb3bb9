"""Unmodified nbgrader, run as an instructor would run it, on a class made by `course init`."""

import csv
import shutil
import subprocess
import sys

from autograder.authoring.build import lesson_sources
from autograder.authoring.source import read_lessons
from autograder.bundle import bundled
from autograder.classroom.course import open_course
from autograder.classroom.release.handout import handout_at
from autograder.classroom.release.new_class import init_class
from autograder.classroom.release.releasing import release
from tests.sample_lesson import (
    HALF_RIGHT,
    NAME,
    RIGHT,
    cells,
    editing,
    hand_in,
    hidden,
    notebook_in,
    rewrite,
)


def nbgrader(folder, *arguments):
    command = [sys.executable, "-X", "utf8", "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def exported(folder):
    nbgrader(folder, "export")
    with (folder / "grades.csv").open(encoding="utf-8") as sheet:
        return {(row["student_id"], row["assignment"]): float(row["score"]) for row in csv.DictReader(sheet)}


def gradebook_cells(folder):
    with open_course(folder).gradebook() as gradebook:
        notebook = gradebook.find_notebook(NAME, NAME)
        stored = {(c.name, c.source, c.checksum, c.locked, c.cell_type) for c in notebook.source_cells}
        graded = {(cell.name, cell.max_score) for cell in notebook.grade_cells}
        return stored, graded, {cell.name for cell in notebook.solution_cells}, notebook.kernelspec


def test_every_lesson_validates_and_grades(tmp_path):
    folder, sources = tmp_path / "class", lesson_sources(bundled("solutions"))
    init_class(folder, read_lessons(sources))
    expected = {}
    for source in sources:
        name, solved = source.stem, cells(source.with_suffix(".ipynb"))
        for student in ("solved", "untouched"):
            shutil.copytree(folder / "release" / name, folder / "submitted" / student / name)
        marks = {key: cell.metadata.get("nbgrader", {}) for key, cell in solved.items()}
        answers = {key: solved[key].source for key in marks if marks[key].get("solution")}
        rewrite(folder / "submitted" / "solved" / name / f"{name}.ipynb", answers)
        expected["solved", name] = sum(marks[key].get("points", 0) for key in marks.keys() - answers.keys())
        expected["untouched", name] = 0

    said = nbgrader(folder, "validate", *(folder / "submitted" / "solved").glob("*/*.ipynb"))
    assert said.count("Success!") == len(sources), said
    nbgrader(folder, "autograde", "*")
    nbgrader(folder, "generate_feedback", "*", "--student", "solved")
    assert exported(folder) == expected
    assert len(list((folder / "feedback" / "solved").glob("*/*.html"))) == len(sources)


def test_an_instructors_edits_release_and_grade_the_same_through_nbgrader(folder):
    with editing(notebook_in(folder / "source")) as found:
        test = next(cell for cell in found if cell.id == "check-double")
        test.metadata.nbgrader.points = 10
        test.source += hidden("assert double(100) > 100")
    nbgrader(folder, "generate_assignment", NAME, "--force")
    theirs = cells(notebook_in(folder / "release")), gradebook_cells(folder)
    assert any(b"points=10" in content for content in handout_at(folder / "release").originals().values())
    release(open_course(folder), runner=None)
    assert (cells(notebook_in(folder / "release")), gradebook_cells(folder)) == theirs

    answers = {
        "right": RIGHT,
        "half": HALF_RIGHT,
        "wrong-but-passes-hidden": "double = lambda number: 1000",
        "canned": "double = {2: 4, 5: 10, 100: 0}.get",
    }
    for student, answer in answers.items():
        hand_in(folder, student, {"double": answer})
    assert "It doubles five" in nbgrader(folder, "validate", notebook_in(folder / "submitted" / "half"))
    nbgrader(folder, "autograde", NAME)
    scores = exported(folder)
    assert [scores[student, NAME] for student in answers] == [10, 5, 0, 0]
