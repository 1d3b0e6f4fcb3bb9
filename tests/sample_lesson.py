"""A lesson small enough to read, whose exercise has its criteria in a criteria.py."""

import shutil
from contextlib import contextmanager

import nbformat
from nbformat.v4 import new_code_cell

LESSON = """\
# %% [markdown]
# # Doubling
# Next comes [another lesson](02_other.ipynb).

# %% role="setup"
# %load_ext autograder
from autograder import check

# %% tags=["display-only"]
print("a demo")

# %% [markdown] task="double"
# Write `double`.

# %% answer="double"
def double(number):
    ### BEGIN SOLUTION
    #: twice = ...
    #:
    #: return twice
    return 2 * number
    ### END SOLUTION


# %% check="double"
check("double", double, points=4)

# %% [markdown] essay="why" points=3
# Because it is linear.
"""

CRITERIA = '''\
from collections.abc import Callable

from autograder.checks import Exercise, NotAttempted, NotYet

double = Exercise("double", takes={"double": Callable}, hints=["Multiply."], why="It is twice as much.")


def require(double, number):
    if double(number) is ...:
        raise NotAttempted
    if double(number) != 2 * number:
        raise NotYet("wrong", expected=str(2 * number), saw=str(double(number)), likely="it does not multiply")


@double.criterion()
def two(double):
    """It doubles two."""
    require(double, 2)


@double.criterion()
def five(double):
    """It doubles five."""
    require(double, 5)
'''

NAME = "01_sample"
RIGHT = "def double(number):\n    return number + number"
HALF_RIGHT = "def double(number):\n    return number + 2"


def notebook_in(folder):
    return folder / NAME / f"{NAME}.ipynb"


def cells(path):
    return {cell.id: cell for cell in nbformat.read(path, as_version=4).cells}


@contextmanager
def editing(path):
    """Yields a notebook's cells, and saves what was done to them."""
    notebook = nbformat.read(path, as_version=4)
    yield notebook.cells
    nbformat.write(notebook, path)


def rewrite(path, texts):
    """Sets the text of cells, by id."""
    with editing(path) as found:
        for name, text in texts.items():
            next(cell for cell in found if cell.id == name).source = text


def remove(path, *names):
    with editing(path) as found:
        found[:] = [cell for cell in found if cell.id not in names]


def hidden(code):
    return f"\n### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


def new_test(name, code, points):
    marks = {"grade": True, "solution": False, "locked": True, "task": False, "schema_version": 3}
    return new_code_cell(code, id=name, metadata={"nbgrader": marks | {"grade_id": name, "points": points}})


def snapshot(folder):
    """Every file's content and every folder, to show that nothing changed."""
    paths = (path for path in folder.rglob("*") if path.name != ".course.lock")
    return {path: path.read_bytes() if path.is_file() else b"" for path in paths}


def hand_in(folder, student, answers):
    """A student's copy of the released sample lesson, in submitted/."""
    shutil.copytree(folder / "release" / NAME, folder / "submitted" / student / NAME)
    rewrite(notebook_in(folder / "submitted" / student), answers)
