import sys

import pytest

from autograder.classroom.assignments import load_assignments
from autograder.classroom.course import open_course
from autograder.classroom.grading import Request
from autograder.classroom.pipeline import run_pipeline
from autograder.runner import Runner, Settings
from tests.classroom import sample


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


@pytest.fixture(scope="package")
def runner():
    with Runner(Settings(timeout=2, memory_mb=512, confine=sys.platform == "linux")) as warm:
        yield warm


@pytest.fixture
def grade(root, runner):
    """Grades the class in `root` on a runner that is warm already."""

    def grade(*paths, **options):
        return run_pipeline(open_course(root), Request(paths, **options), runner, lambda *_: None)

    return grade
