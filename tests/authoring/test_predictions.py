import pytest
from bs4 import BeautifulSoup

from autograder.authoring.source import read_lesson, read_predictions
from autograder.errors import CourseError
from tests.sample_lesson import LESSON

PREDICTION = """\
# %% [markdown] predict="sum"
# What is two and two?
#
# - [ ] `<b>22</b>`
#   if: "22"
#   why: They are numbers,
#   not text.
# - [x] Four
#   if: 4
#   why: They add.
#
# value: shown[0]
"""


def lesson_with(prediction, folder):
    path = folder / "01_sample.py"
    path.write_text(f"{prediction}\n{LESSON}", encoding="utf-8")
    return path


def test_nothing_in_view_tells_which_choice_is_right(tmp_path):
    path = lesson_with(PREDICTION, tmp_path)
    cell = read_lesson(path).cells[0]
    assert (cell.id, cell.metadata) == ("predict-sum", {})
    assert "shown" not in cell.source
    wrong, right = BeautifulSoup(cell.source, "html.parser").find_all("details")
    assert (wrong.attrs, wrong.summary.attrs) == (right.attrs, right.summary.attrs)
    assert (wrong.summary.text, wrong.div.text) == ("<b>22</b>", "✗ Not quite. They are numbers, not text.")
    assert (right.summary.text, right.div.text) == ("Four", "✓ Right. They add.")
    assert read_predictions(path)["predict-sum"].right.value == 4


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("[x]", "[ ]", "before one of them"),
        ("[ ]", "[x]", "before one of them"),
        ('if: "22"', "if: 4", "the same"),
        ("if: 4", "if: shown[0]", "not a Python literal"),
        ("#   why: They add.\n", "", "`why:` line"),
        ("# value: shown[0]\n", "", "ends with `value:`"),
        ("shown[0]", "shown[0", "ends with `value:`"),
    ],
)
def test_a_malformed_prediction_is_named_with_its_fault(tmp_path, right, wrong, complaint):
    with pytest.raises(CourseError, match=rf"01_sample\.py, cell 1.*{complaint}"):
        read_lesson(lesson_with(PREDICTION.replace(right, wrong), tmp_path))
