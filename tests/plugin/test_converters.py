"""nbgrader's own commands in a class of ours. Formgrader's buttons are in tests/browser/test_formgrader.py."""

import subprocess
import sys
from contextlib import nullcontext

import pytest
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.classroom.course import CONFIG_FILE, open_course
from autograder.classroom.gradebook.results import load_results
from autograder.classroom.grading import fingerprints, start
from autograder.plugin.config import handover_settings
from tests.sample_class import FULL, Work, configure, hand_in
from tests.sample_lesson import editing, snapshot

CALL = "from autograder.plugin.config import configure\nconfigure(c, lessons=False)"


@pytest.fixture
def ours(root, runner, monkeypatch):
    monkeypatch.setattr(start, "runner_for", lambda *_, **__: nullcontext(runner))
    configure(root, CALL)
    hand_in(root, "ana", Work.solved(root))
    hand_in(root, "bo", Work(root))
    return root


def convert(kind, root, settings=None, **options):
    config = open_course(root).config
    config.merge(Config(settings or {}))
    config.CourseDirectory.assignment_id = "hw1"
    kind(CourseDirectory(config=config), config=config, **options).start()


def scores(root):
    return {each.student_id: each.score for each in load_results(open_course(root), "hw1")}


def test_the_command_grades_as_course_does_with_the_options_given(root, tmp_path):
    """The config lies outside the class, and names it."""
    own = (root / CONFIG_FILE).rename(tmp_path / CONFIG_FILE)
    configure(own.parent, f"{CALL}\nc.CourseDirectory.root = {str(root)!r}")
    slow = "import time\ntime.sleep(2.5)\ndef area(r):\n    return 0"  # the config allows two seconds
    hand_in(root, "ana", Work.solved(root, area=slow))
    hand_in(root, "bo", Work(root))
    command = ["autograde", "hw1", "--student", "ana", "--ExecutePreprocessor.timeout=60"]
    done = subprocess.run(
        [sys.executable, "-m", "nbgrader", *command], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0 and f"hw1, ana: graded, {FULL} of 12." in done.stderr, done.stderr
    assert (root / "feedback/ana/hw1/shapes.html").is_file() and not (root / "autograded/bo").exists()


def test_excluded_students_and_the_instructors_hooks_are_respected(ours):
    called = []
    hook = lambda **about: called.append(about["assignment"])  # noqa: E731
    settings = {"CourseDirectory": {"student_id_exclude": "bo"}}
    convert(Autograde, ours, settings, pre_convert_hook=hook, post_convert_hook=hook)
    assert scores(ours) == {"ana": FULL, "bo": None} and called == ["hw1", "hw1"]


@pytest.mark.parametrize(
    ("kind", "settings", "complaint"),
    [
        (Autograde, {"Execute": {"enabled": False}}, "--no-execute"),
        (GenerateAssignment, {"GenerateAssignment": {"no_database": True}}, "--no-db"),
        (GenerateAssignment, {"CourseDirectory": {"notebook_id": "shapes"}}, "--notebook"),
    ],
)
def test_an_option_that_cannot_be_honoured_changes_nothing(ours, kind, settings, complaint):
    (ours / "source/hw1/other.ipynb").write_text("{}", encoding="utf-8")
    before = snapshot(ours)
    with pytest.raises(NbGraderException, match=complaint):
        convert(kind, ours, settings, force=True)
    assert snapshot(ours) == before


def test_the_button_lowers_no_mark_after_an_upgrade(ours, grade, monkeypatch, request):
    convert(Autograde, ours)
    request.getfixturevalue("stricter")
    monkeypatch.setattr(fingerprints, "version", lambda _: "next")
    convert(Autograde, ours, force=True)
    assert scores(ours)["ana"] == FULL
    grade(force=True)
    assert scores(ours)["ana"] == 0


def test_a_busy_class_is_left_alone(ours):
    before = snapshot(ours)
    with open_course(ours).locked(), pytest.raises(NbGraderException, match="Another command"):
        convert(Autograde, ours, force=True)
    assert snapshot(ours) == before


def test_without_force_a_released_assignment_stays(ours):
    with editing(ours / "source/hw1/shapes.ipynb") as found:
        found[0].source = "# Not ready"
    before = snapshot(ours)
    convert(GenerateAssignment, ours)
    assert snapshot(ours) == before


def test_the_servers_settings_take_over_only_once_course_has_graded(root, grade):
    settings = handover_settings()
    settings.HTMLExporter.template_name = "feedback"  # as Formgrader's button sets it
    hand_in(root, "ana", Work.solved(root))
    page = root / "feedback/ana/hw1/shapes.html"
    convert(Autograde, root, settings)
    convert(GenerateFeedback, root, settings)
    assert "plugh" in page.read_text(encoding="utf-8")  # nbgrader's own page, with the hidden test
    grade()
    convert(GenerateFeedback, root, settings, force=True)
    assert "plugh" not in page.read_text(encoding="utf-8")
