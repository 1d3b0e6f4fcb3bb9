import pytest

from autograder.classroom.grading.upgrades import _meaning
from autograder.ipynb.check_call import CHECK_NAMES, scoring


@pytest.mark.parametrize("name", CHECK_NAMES)
def test_a_test_is_the_same_once_a_release_has_written_its_points_in(name):
    test = f'{name}("wrapper", intake)'
    assert _meaning(scoring(test, 3)) == _meaning(test) != _meaning(test.replace("intake", "other"))
