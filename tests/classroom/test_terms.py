"""Each grade of a random term equals the model's or is asked about, and a clean term raises no question."""

from itertools import count

import pytest

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.assignments import load_assignments
from tests.classroom.terms import KINDS, Deriving, Running, make_class, play
from tests.sample_class import copy_class


@pytest.fixture(scope="module")
def term_class(tmp_path_factory):
    root = make_class(tmp_path_factory.mktemp("terms"))
    return root, load_assignments(open_course(root))


@pytest.mark.parametrize("seed", [*range(6 * len(KINDS)), 136, 210, 330, 490, 5613, 5882])
def test_a_term_that_is_derived(term_class, tmp_path, seed):
    assert play(seed, term_class[0], tmp_path, lambda: Deriving(*term_class))["right"]


@pytest.mark.parametrize("seed", [2, 9])
def test_a_term_through_the_whole_pipeline(term_class, runner, tmp_path, seed):
    copies = (copy_class(term_class[0], tmp_path / f"class{n}") for n in count())
    assert play(seed, term_class[0], tmp_path, lambda: Running(next(copies), runner))["right"]
