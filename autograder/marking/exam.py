"""Marking an exam: the student's process is given inputs, and what it gives back is compared here."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import cache

from autograder.exams import ID_CELL, MIME, Exam, Variant, normalize_typed_id
from autograder.ipynb.roles import exercise_id
from autograder.marking.forgery.syntax import statements
from autograder.marking.marks import MarkedNotebook, Note, Record
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired
from autograder.runner import CellResult


def entered_id(source: str) -> str:
    """The id that a cell gives, read without running it."""
    for statement in reversed(statements(source)):
        match statement:
            case ast.Assign([ast.Name("student_id")], ast.Constant(str() | int() as typed)):
                return str(typed).strip()
    return ""


def id_in(record: Record) -> str:
    marks = (mark for notebook in record.notebooks for mark in notebook.marks)
    return next((entered_id(mark.answer) for mark in marks if mark.cell == ID_CELL), "")


def doubt_about_id(record: Record, known_as: Iterable[str]) -> str:
    """Empty unless an exam was done under an id that is not known to be the student's."""
    entered = id_in(record)
    own = {normalize_typed_id(form) for name in known_as for form in (name, name.partition("@")[0])}
    if not entered or normalize_typed_id(entered) in own:
        return ""
    return f"The exam was done under the id {entered[:60]!r}, which is not known as this student's."


def asking_for_outcomes(notebook: Repaired, exam: Exam) -> Repaired:
    """Each check is replaced by a call that reports what the graph does with its variant's inputs."""
    sources = {}
    for cell, _, variant in _checks(notebook, exam):
        cases = [asdict(case) for case, _ in variant.examples]
        call = f"report_outcomes(graph, {cases}, {variant.results})"
        sources[cell] = f"from autograder.notebook.exam import report_outcomes\n{call}"
    return notebook.with_sources(sources)


def compared(
    marked: MarkedNotebook, notebook: Repaired, ran: Mapping[Placed, CellResult], exam: Exam
) -> MarkedNotebook:
    """A question earns its points only if every outcome is right."""
    marks, doubts = {mark.cell: mark for mark in marked.marks}, []
    for cell, question, variant in _checks(notebook, exam):
        if cell not in ran:
            continue
        test = marks[cell.grade_id]
        is_right = ran[cell].shown_as(MIME) == [{"outcomes": [outcome for _, outcome in variant.examples]}]
        marks[test.cell] = replace(test, points=test.max_points if is_right else 0, verdict=None)
        if is_right or question not in marks:
            continue
        if _is_another(marks[question].answer, variant, exam.questions[question]):
            doubt = f"The answer to {question} is to another variant than that of the id entered."
            doubts.append(Note("doubt", doubt))
    notes = [*marked.notes, *doubts]
    if not _student(notebook):  # which explains all else that went wrong
        notes = [note for note in notes if note.kind != "doubt"]
        if any(mark.attempted for mark in marked.marks if mark.cell in exam.questions):
            notes.append(Note("doubt", "No id was entered, so nothing says which variants were answered."))
    return replace(marked, marks=tuple(marks.values()), notes=tuple(notes))


def _student(notebook: Repaired) -> str:
    return next((entered_id(cell.source) for cell in notebook.cells if cell.grade_id == ID_CELL), "")


def _checks(notebook: Repaired, exam: Exam) -> Iterator[tuple[Placed, str, Variant]]:
    """Each test of a question, with the student's variant. An instructor may have added tests of their own."""
    student = _student(notebook)
    for cell in notebook.cells:
        if cell.role == "test" and (question := exercise_id(cell.grade_id)) in exam.questions:
            yield cell, question, exam.variant(question, student)


def _is_another(answer: str, own: Variant, variants: list[Variant]) -> bool:
    """Whether the answer holds most of another variant's starter, and more of it than of its own."""
    lines = _lines(answer)

    def kept(variant: Variant) -> float:
        return len(lines & _lines(variant.starter)) / len(_lines(variant.starter))

    most = max(map(kept, variants))
    return most > 0.75 and most > kept(own) + 0.05


@cache
def _lines(source: str) -> frozenset[str]:
    return frozenset(line for line in map(str.strip, source.splitlines()) if line and line[0] != "#")
