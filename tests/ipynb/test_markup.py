import pytest

from autograder.ipynb import markup
from tests.sample_lesson import LESSON

NESTED = """\
def route(state):
    ### BEGIN SOLUTION
    #: if ...:
    #:     return "stop"
    #:

    # the cap comes first
    return "stop"
    ### END SOLUTION
graph = None
### BEGIN SOLUTION
graph = build()
### END SOLUTION"""


def test_the_solution_has_neither_marks_nor_starter_lines():
    assert markup.solved(NESTED) == (
        'def route(state):\n    # the cap comes first\n    return "stop"\ngraph = None\ngraph = build()'
    )


def test_the_starter_keeps_its_indentation_and_never_raises():
    assert markup.starter(NESTED) == (
        'def route(state):\n    # YOUR CODE HERE\n    if ...:\n        return "stop"\n\n'
        "graph = None\n...  # YOUR CODE HERE"
    )


@pytest.mark.parametrize(
    "source",
    [
        "### BEGIN SOLUTION\nx",
        "x\n### END SOLUTION",
        "### BEGIN SOLUTION\n### BEGIN SOLUTION\n### END SOLUTION",
    ],
)
def test_unpaired_marks_are_refused(source):
    with pytest.raises(markup.MarkupError):
        markup.starter(source)


def test_answers_are_found_by_id(tmp_path):
    lesson = tmp_path / "01_sample.py"
    lesson.write_text(LESSON, encoding="utf-8", newline="\r\n")
    assert markup.solved(markup.answer_cell(lesson, "double")) == "def double(number):\n    return 2 * number"
    assert markup.answer_cell(lesson, "why") == "Because it is linear."
    with pytest.raises(markup.MarkupError, match="triple"):
        markup.answer_cell(lesson, "triple")
