"""`course exam`: an exam's notebook and variants in source/, and its key in exams/."""

# nbformat ships no complete types.
# mypy: allow-untyped-calls, no-warn-return-any

import re
from collections.abc import Iterator, Sequence

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.classroom.course import Course
from autograder.errors import CourseError
from autograder.exams import ID_CELL, VARIANTS_FILE, Exam, key_path
from autograder.files import write_whole
from autograder.ipynb.check_call import BEGIN_HIDDEN, END_HIDDEN
from autograder.ipynb.roles import SETUP, Role, check_id, claims_of
from autograder.ipynb.writing import KERNEL, write_notebook

STAFF = "instructor"  # whose variants the source notebook solves

_INTRODUCTION = """\
# {name}

Your id chooses your version of each question. Enter your id below: your login, student number or mail address,
as the class's list has it. Work that is done under another id is held for review.

A check here tries a few examples. Grading tries more, and a question earns its points only if all are right.
When you have finished, restart the kernel, run all cells, save, and hand in this notebook."""
_SET_UP = """\
%load_ext autograder
from autograder import check, starter, trace, xray
from autograder.notebook.exam import begin_exam, show_question"""


def require_unused(course: Course, name: str) -> None:
    if not re.fullmatch(r"[^\W_][\w-]*", name):
        raise CourseError(f"{name!r} cannot name an assignment: use letters, digits, - and _.")
    if course.folder("release", name).exists() or any(course.folder("source", name).glob("*.ipynb")):
        raise CourseError(f"The class has an assignment {name} already: choose another name.")
    if course.students_in("submitted", name):
        raise CourseError(f"Work was handed in for an earlier {name}: choose another name.")


def add_exam(course: Course, exam: Exam, points: Sequence[float]) -> None:
    """The notebook is written last, since it is what makes the folder an assignment."""
    notebook = new_notebook(cells=list(_cells(exam, points)), metadata={"kernelspec": KERNEL})
    with course.locked():
        require_unused(course, exam.name)
        folder = course.folder("source", exam.name)
        write_whole(key_path(course.root, exam.name), exam.packed())
        write_whole(folder / VARIANTS_FILE, exam.for_students().packed())
        write_notebook(folder / f"{exam.name}.ipynb", notebook)


def _cells(exam: Exam, points: Sequence[float]) -> Iterator[NotebookNode]:
    yield new_markdown_cell(_INTRODUCTION.format(name=exam.name), id="introduction")
    yield _code(SETUP, _SET_UP)
    yield _answer(ID_CELL, 'student_id = ""', f'student_id = "{STAFF}"')
    yield _code("begin", "begin_exam(student_id)")
    for id, worth in zip(exam.questions, points, strict=True):
        title = id.replace("-", " ")
        yield new_markdown_cell(f"## {title.title()}\n*{worth:g} points*", id=f"task-{id}")
        yield _code(f"show-{id}", f'show_question("{id}")')
        yield _answer(id, f"graph = ...  # your program for {title}", exam.variant(id, STAFF).solution)
        more = f"{BEGIN_HIDDEN}\n# Keep this mark: `course grade` tries the hidden cases here.\n{END_HIDDEN}"
        yield _code(check_id(id), f'{more}\ncheck("{id}", graph, points={worth:g})', "test", worth)


def _answer(id: str, starter: str, solution: str) -> NotebookNode:
    return _code(id, f"### BEGIN SOLUTION\n#: {starter}\n{solution}\n### END SOLUTION", "answer")


def _code(id: str, source: str, role: Role = "locked", points: float = 0) -> NotebookNode:
    return new_code_cell(source, id=id, metadata={"nbgrader": claims_of(role, id, points)})
