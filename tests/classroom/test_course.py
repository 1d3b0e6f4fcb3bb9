import pytest

from autograder.classroom.course import ClassBusy, NotAClass, open_course
from autograder.classroom.gradebook.results import UnknownAssignment
from autograder.classroom.grading.request import CannotGrade
from tests.sample_class import FULL, Work, configure


def test_a_folder_that_is_no_class_is_refused(tmp_path):
    with pytest.raises(NotAClass, match="--class"):
        open_course(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("line", "reason"), [("c.oops(", "SyntaxError"), ("c.CourseGrade.guard = 3", "guard")]
)
def test_a_broken_config_is_named(root, line, reason):
    configure(root, line)
    with pytest.raises(NotAClass, match=f"nbgrader_config.py .*{reason}"):
        open_course(root)


@pytest.mark.parametrize(
    ("line", "seconds"), [("", 2), ("c.Execute.timeout = 9", 9), ("c.ExecutePreprocessor.timeout = -1", None)]
)
def test_the_timeout_is_the_classs_own(root, line, seconds):
    configure(root, line)
    assert open_course(root).timeout == seconds


def test_the_classs_own_folder_names_are_used(root, grade):
    configure(
        root, "c.CourseDirectory.submitted_directory = 'in'\nc.CourseDirectory.feedback_directory = 'out'"
    )
    (root / "in/ana/hw1").mkdir(parents=True)
    (root / "in/ana/hw1/shapes.ipynb").write_bytes(bytes(Work.solved(root)))
    assert grade().results[0].score == FULL
    assert (root / "out/ana/hw1/shapes.html").is_file()


def test_nothing_to_grade_and_a_wrong_assignment_are_explained(root, grade):
    with pytest.raises(CannotGrade, match="no work in"):
        grade()
    with pytest.raises(UnknownAssignment, match="it has hw1, hw2"):
        grade(assignment="hw3")


def test_a_damaged_gradebook_is_named(root, grade):
    (root / "gradebook.db").write_bytes(b"not a database" * 20)
    with pytest.raises(NotAClass, match="gradebook"):
        grade()


def test_one_command_at_a_time_writes_to_a_class(root):
    with open_course(root).locked(), pytest.raises(ClassBusy), open_course(root).locked(wait=False):
        pass
