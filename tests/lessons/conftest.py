import pytest

from autograder.classroom.course import open_course
from autograder.lessons.new_class import init_class
from autograder.lessons.release import release
from autograder.lessons.running import learners_runner
from tests.lessons.sample import CRITERIA, LESSON, NAME


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Commands look for a learner's work here, and not in the checkout."""
    monkeypatch.setenv("COURSE_HOME", str(tmp_path))


@pytest.fixture(scope="module")
def runner():
    with learners_runner() as started:
        yield started


@pytest.fixture
def folder(tmp_path):
    """A class with the sample lesson, released."""
    source = tmp_path / f"{NAME}.py"
    source.write_text(LESSON, encoding="utf-8")
    folder = tmp_path / "cours d'été"
    init_class(folder, [source])
    (folder / "source" / NAME / "criteria.py").write_text(CRITERIA, encoding="utf-8")
    release(open_course(folder), runner=None)
    return folder
