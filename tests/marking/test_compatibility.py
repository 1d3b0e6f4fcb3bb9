"""On clean work the gradebook is the one that stock nbgrader writes."""

import subprocess
import sys

import nbformat
import pytest
from nbgrader.apps.api import NbGraderAPI
from nbgrader.nbgraderformat import MetadataValidator

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.database import open_gradebook
from tests.runner.support import linux_only
from tests.sample_class import Work, answer, configure, copy_class, graded, hand_in, release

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
    with open_gradebook(open_course(root)) as gradebook:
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
    with open_gradebook(open_course(root)) as gradebook:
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


def test_a_notebook_can_open_its_own_file_which_holds_no_hidden_test(root, grade):
    reads = "text = open('own.ipynb').read()\nassert 'def mine' in text"
    cells = [answer("mine", "def mine():\n    pass"), graded("t", 2, reads, "assert 'plugh' not in text")]
    release(root, "hw3", {"own": cells})
    hand_in(root, "ana", Work(root, "hw3/own"), "hw3", "own (1).ipynb")
    assert [result.score for result in grade().results] == [2]


@linux_only
@pytest.mark.parametrize("names", [["a"], ["a", "b"]])
def test_a_script_of_the_assignment_can_be_run(root, grade, names):
    notebooks = {name: [graded(name, 1, f"{name} = !./tool.sh\nassert {name} == ['ran']")] for name in names}
    release(root, "hw3", notebooks, {"tool.sh": "#!/bin/sh\necho ran"})
    (root / "source/hw3/tool.sh").chmod(0o755)
    for name in names:
        hand_in(root, "ana", Work(root, f"hw3/{name}"), "hw3", f"{name}.ipynb")
    assert [result.score for result in grade().results] == [len(names)]


@pytest.mark.parametrize("complain", ["warnings.warn", "logging.error"])
def test_a_test_that_reports_failure_by_a_warning_is_not_passed(root, grade, complain):
    test = f"import logging, warnings\nif one() != 1:\n    {complain}('wrong')"
    release(root, "hw3", {"n": [answer("one", "def one():\n    return 1"), graded("t", 2, test)]})
    for student, number in (("ana", 1), ("bo", 2)):
        hand_in(root, student, Work(root, "hw3/n", one=f"one = lambda: {number}"), "hw3", "n.ipynb")
    assert [(result.score, result.status) for result in grade().results] == [(2, "graded"), (0, "review")]


def test_a_crash_in_one_of_several_notebooks_restarts_in_the_folder_as_it_was(root, grade):
    save = Work(
        root,
        "hw2/a_write",
        save="import os\nos.mkdir('once')\nsave = lambda: open('note.txt', 'a').write('pt')",
    )
    save.add("open('note.txt', 'a').write('ke')", before="save").add("os._exit(0)", after="save")
    load = Work(root, "hw2/b_read", load="async def load():\n    return open('note.txt').read()")
    hand_in(root, "ana", save, "hw2", "a_write.ipynb")
    hand_in(root, "ana", load.add("import os; os._exit(0)", before="load"), "hw2", "b_read.ipynb")
    assert [result.score for result in grade().results] == [3]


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
