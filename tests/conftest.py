import sys
from dataclasses import replace
from functools import cache

import nbgrader.api
import pytest

from autograder.authoring.source import read_lessons
from autograder.classroom.course import open_course
from autograder.classroom.gradebook.assignments import load_assignments
from autograder.classroom.grading.pipeline import run_pipeline
from autograder.classroom.grading.request import Request
from autograder.classroom.release.new_class import init_class
from autograder.classroom.release.releasing import release
from autograder.marking import running
from autograder.runner import Runner, Settings
from autograder.workspace.running import learners_runner
from tests import sample_class as sample
from tests.sample_lesson import CRITERIA, LESSON, NAME

nbgrader.api.get_alembic_version = cache(nbgrader.api.get_alembic_version)  # it starts a process each time


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A class with two assignments and no work. Tests only read it."""
    root = tmp_path_factory.mktemp("released")
    sample.make_class(root)
    return root


@pytest.fixture(scope="session")
def assignments(released):
    return load_assignments(open_course(released))


@pytest.fixture
def root(released, tmp_path):
    return sample.copy_class(released, tmp_path / "my class")


@pytest.fixture(scope="module")
def runner():
    with Runner(Settings(timeout=2, memory_mb=512, confine=sys.platform == "linux")) as warm:
        yield warm


@pytest.fixture
def grade(root, runner):
    """Grades the class in `root` on a runner that is warm already."""

    def grade(*paths, **options):
        return run_pipeline(open_course(root), Request(paths, **options), runner, lambda *_: None)

    return grade


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Commands look for a learner's work here, and not in the checkout."""
    monkeypatch.setenv("COURSE_HOME", str(tmp_path))


@pytest.fixture(scope="module")
def own_runner():
    """The unconfined runner of `course check`."""
    with learners_runner() as started:
        yield started


@pytest.fixture
def folder(tmp_path):
    """A class with the sample lesson, released."""
    source = tmp_path / f"{NAME}.py"
    source.write_text(LESSON, encoding="utf-8")
    folder = tmp_path / "cours d'été"
    init_class(folder, read_lessons([source]))
    (folder / "source" / NAME / "criteria.py").write_text(CRITERIA, encoding="utf-8")
    release(open_course(folder), runner=None)
    return folder


@pytest.fixture
def stricter(monkeypatch):
    """A course whose checks pass nothing."""
    record = running.Graded.record.fget

    def failing(graded):
        for name, marked in graded.marked.items():
            marks = tuple(replace(each, points=0) if each.role == "test" else each for each in marked.marks)
            graded.marked[name] = replace(marked, marks=marks)
        return record(graded)

    monkeypatch.setattr(running.Graded, "record", property(failing))
