"""What an exam's notebook calls. It knows each variant's task and visible examples, and nothing more."""

from typing import Any

from IPython.display import display

from autograder import mode
from autograder.checks.judge import quiet
from autograder.drills.exercise import behaving_like, played
from autograder.errors import CourseError
from autograder.exams import MIME, VARIANTS_FILE, Case, normalize_typed_id, read_exam
from autograder.notebook import catalog
from autograder.notebook.card_parts import code_to_copy
from autograder.prose import markdown_html

_tasks: dict[str, str] = {}


def begin_exam(student_id: object) -> None:
    """Choose the variants of the student with this id, for `show_question` and `check`."""
    if mode.grading() and not mode.headless() and not mode.validating():
        raise CourseError("Only `course grade`, in the class that set this exam, can grade it.")
    if not isinstance(student_id, str | int) or not normalize_typed_id(student_id):
        raise CourseError('Enter your id in the cell above, as in student_id = "ada", and run both cells.')
    exam = read_exam(catalog.notebook_folder() / VARIANTS_FILE)
    for id in exam.questions:
        variant = exam.variant(id, str(student_id))
        catalog.exam_questions[id] = behaving_like(id, variant.visible, variant.results)
        catalog.exam_questions[id].starter, _tasks[id] = variant.starter, variant.task
    print(f"These questions are for {student_id}.")


def show_question(id: str) -> None:
    starter = catalog.find(id).exercise.starter
    task = f"{_tasks[id]}\n\nCopy this into the next cell, and work there."
    shown = {"text/plain": f"{task}\n\n{starter}", "text/html": markdown_html(task) + code_to_copy(starter)}
    display(shown, raw=True)  # type: ignore[no-untyped-call]


def report_outcomes(graph: Any, cases: list[dict[str, Any]], results: list[str]) -> None:
    """In grading, this stands in a check's place. The grader compares the outcomes, outside this process."""
    with quiet():
        outcomes = [played(graph, Case(**case), results)[0] for case in cases]
    display({MIME: {"outcomes": outcomes}}, raw=True)  # type: ignore[no-untyped-call]
