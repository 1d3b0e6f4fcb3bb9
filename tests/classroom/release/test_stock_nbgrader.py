"""Unmodified nbgrader with an empty config, on a class made by `course init`."""

import csv
import shutil
import subprocess
import sys
from copy import deepcopy

from nbformat.v4 import new_code_cell

from autograder.authoring.build import lesson_sources
from autograder.authoring.source import read_lessons
from autograder.bundle import bundled
from autograder.classroom.course import CONFIG_FILE, open_course
from autograder.classroom.release.new_class import init_class
from autograder.classroom.release.releasing import release
from autograder.ipynb.roles import role_of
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
    (folder / CONFIG_FILE).write_bytes(b"")
    command = [sys.executable, "-X", "utf8", "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def exported(folder):
    nbgrader(folder, "export")
    with (folder / "grades.csv").open(encoding="utf-8") as sheet:
        scores = {
            (row["student_id"], row["assignment"]): float(row["score"]) for row in csv.DictReader(sheet)
        }
    return {key: score for key, score in scores.items() if folder.joinpath("autograded", *key).is_dir()}


def joined(lessons):
    """All the lessons in one notebook, which forgets its names between them."""
    notebook = deepcopy(next(iter(lessons.values())))
    notebook.cells = []
    for name, lesson in lessons.items():
        for cell in (new_code_cell("%reset -f"), *deepcopy(lesson.cells)):
            cell.id = f"{name[:2]}-{cell.id}"[:64]
            if "nbgrader" in cell.metadata:
                cell.metadata.nbgrader.grade_id = cell.id
            notebook.cells.append(cell)
    return notebook


def validate_and_grade(folder, sources):
    """Starting a kernel is most of the cost, so only the run that must earn points has one for each lesson."""
    lessons = read_lessons(sources)
    init_class(folder, lessons | {"all": joined(lessons)})

    def hand_in_solved(name, to):
        solved = cells(folder / "source" / name / f"{name}.ipynb")
        answers = {key: cell.source for key, cell in solved.items() if role_of(cell) in ("answer", "manual")}
        rewrite(shutil.copytree(folder / "release" / name, to / name) / f"{name}.ipynb", answers)
        return sum(cell.metadata.nbgrader.points for cell in solved.values() if role_of(cell) == "test")

    expected = {("solved", name): hand_in_solved(name, folder / "submitted/solved") for name in lessons}
    assert hand_in_solved("all", folder) == sum(expected.values()) > 0
    shutil.copytree(folder / "release/all", folder / "submitted/untouched/all")

    assert "Success!" in (said := nbgrader(folder, "validate", "all/all.ipynb")), said
    nbgrader(folder, "autograde", "*")
    nbgrader(folder, "generate_feedback", "*", "--student", "solved")
    assert exported(folder) == expected | {("untouched", "all"): 0}
    assert len(list((folder / "feedback" / "solved").glob("*/*.html"))) == len(sources)


def test_every_lesson_validates_and_grades(tmp_path):
    validate_and_grade(tmp_path / "class", lesson_sources(bundled("solutions")))


def test_an_instructors_edits_are_graded_as_course_grades_them(folder):
    with editing(notebook_in(folder / "source")) as found:
        test = next(cell for cell in found if cell.id == "check-double")
        test.metadata.nbgrader.points = 10
        test.source += hidden("assert double(100) > 100")
    release(open_course(folder), runner=None)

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
