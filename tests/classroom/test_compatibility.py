"""On clean work the gradebook is the one that stock nbgrader writes."""

import subprocess
import sys

import nbformat
from nbgrader.apps.api import NbGraderAPI
from nbgrader.nbgraderformat import MetadataValidator

from autograder.classroom.course import open_course
from tests.classroom.sample import Work, configure, copy_class, hand_in

PLUGIN = """
from nbgrader.plugins import BasePlugin

class PerHour(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600
"""


def fill(root):
    (root / "late.py").write_text(PLUGIN, encoding="utf-8")
    configure(root, "c.AssignLatePenalties.plugin_class = 'late.PerHour'")
    configure(root, "c.CourseGrade.warm_up = ''")
    with open_course(root).gradebook() as gradebook:
        gradebook.update_or_create_assignment("hw1", duedate="2030-01-01 12:00:00 UTC")
    visible_only = "def shout(text):\n    return 'A!'"
    half = "def total(numbers):\n    return 0"
    hand_in(root, "ana", Work.solved(root, why="Mine."), timestamp="2030-01-01 14:30:00 UTC")
    hand_in(root, "bo", Work.solved(root, shout=visible_only, total=half), numbers="1")
    hand_in(root, "cy", Work(root), timestamp="2030-01-01 13:00:00 UTC")
    save = Work(
        root, "hw2/a_write", save="def save():\n    print('kept', end='', file=open('note.txt', 'w'))"
    )
    load = Work(root, "hw2/b_read", load="async def load():\n    return open('note.txt').read()")
    hand_in(root, "ana", save, "hw2", "a_write.ipynb")
    hand_in(root, "ana", load, "hw2", "b_read.ipynb")
    hand_in(root, "bo", save, "hw2", "a_write.ipynb")


def gradebook_of(root):
    rows = {}
    with open_course(root).gradebook() as gradebook:
        for submission in (each for student in gradebook.students for each in student.submissions):
            for notebook in submission.notebooks:
                key = (submission.student_id, notebook.name)
                rows[key] = (
                    submission.timestamp,
                    notebook.score,
                    notebook.late_submission_penalty,
                    notebook.flagged,
                )
                rows |= {
                    (*key, "grade", g.name): (g.auto_score, g.needs_manual_grade) for g in notebook.grades
                }
                rows |= {(*key, "comment", c.name): c.auto_comment for c in notebook.comments}
    return rows


def test_every_grade_comment_and_penalty_equals_nbgraders(root, grade, tmp_path):
    fill(root)
    stock = copy_class(root, tmp_path / "stock")
    for assignment in ("hw1", "hw2"):
        command = [sys.executable, "-m", "nbgrader", "autograde", assignment]
        run = subprocess.run(command, cwd=stock, check=True, capture_output=True, text=True)
        assert "CourseGrade" not in run.stderr
    results = grade().results
    assert gradebook_of(root) == gradebook_of(stock)
    assert [result.score for result in results] == [6.5, 4, 0, 3, 1, None]


def test_formgrader_takes_the_work_as_autograded(root, grade):
    hand_in(root, "ana", Work.solved(root).forget("metadata"), timestamp="2030-01-01 14:30:00 UTC")
    grade()
    formgrader = NbGraderAPI(open_course(root).directory)
    assert formgrader.get_autograded_students("hw1") == {"ana"}
    assert [each["score"] for each in formgrader.get_notebook_submissions("hw1", "shapes")] == [9]
    notebook = nbformat.read(root / "autograded/ana/hw1/shapes.ipynb", as_version=4)
    nbformat.validate(notebook)
    MetadataValidator().validate_nb(notebook)
    assert "xyzzy" in notebook.cells[8].source
