"""Whose a file is does not depend on what the assignment is called."""

from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.classroom.intake.layouts import find_owners
from autograder.classroom.intake.uploads import Upload
from autograder.ipynb.master import Master
from autograder.marking.assignment import Assignment

WORDS = st.sampled_from(["lab", "HW", "2", "10", "作业", "Füchse"])
DRESSED = st.builds(
    str.format, st.sampled_from(["{}", "({})", "[{}]", "#{}", "{}!", "{}:", "{}++", "'{}'"]), WORDS
)
TITLES = st.builds(str.join, st.sampled_from(" _-"), st.lists(DRESSED, min_size=1, max_size=3))
PATHS = [
    "{who}_{title}.ipynb",
    "{title} - {who}.ipynb",
    "{who} {title} (1).ipynb",
    "{who}_{title}.zip/{title}.ipynb",
    "{who}/{title}.ipynb",
    "{title}/{who}/{title}.ipynb",
    "{who}/{title}/{title}.ipynb",
]


@pytest.mark.parametrize("path", PATHS)
@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(TITLES)
@example("lab (2)")
def test_a_title_leaves_nothing_in_a_students_name(path, title):
    people = ["ana", "bo.ek", "李明"]
    uploads = [Upload(tuple(path.format(who=who, title=title).split("/")), Path(who)) for who in people]
    assignments = {title: Assignment(title, (Master(title, title, ()),))}
    _, files = find_owners(Path("in.zip"), uploads, assignments, (), several=False)
    assert [each.origin.lms_id for each in files] == people
