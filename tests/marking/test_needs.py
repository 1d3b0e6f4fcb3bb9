from dataclasses import replace
from pathlib import Path

import pytest

from autograder.marking.needs import libraries_of, needs_of
from autograder.marking.submission import Submission


@pytest.mark.parametrize(
    ("code", "libraries"),
    [
        ("%time 1\nimport a as b, c.d; import e  # f", "a c.d e"),
        ("from a.b import (\n    c,  # d, e\n    f as g,\n)\nfrom . import h", "a.b:c a.b:f"),
        ("import pandas as pd\ntable.plot.bar()", "pandas matplotlib.pyplot"),
        ("import os\nos.environ['KERAS_BACKEND'] = 'jax'\nimport keras", "os"),
        ("import a\nassert 'a' not in sys.modules", ""),
        ("import a\nremote = 'google.colab' in sys.modules", "a"),
    ],
)
def test_what_is_loaded_ahead(code, libraries):
    assert libraries_of([code]) == tuple(libraries.split())


@pytest.mark.parametrize(
    ("own", "libraries"),
    [("mine.py", ("numpy",)), ("numpy.py", ()), ("numpy/__init__.py", ()), ("matplotlibrc", ())],
)
def test_a_file_beside_the_notebook_comes_before_a_library(assignments, own, libraries):
    assignment = replace(assignments["hw1"], libraries=("numpy", "utils:f"), files={"utils.py": Path()})
    work = Submission(assignment, "ana", (), {**assignment.files, own: Path()}, ())
    assert needs_of(work, assignment.notebooks[0]).libraries[1:] == libraries  # after the grader's own
