"""similar.html: each pair's answers side by side."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from autograder.classroom.course import Course
from autograder.classroom.gradebook.assignments import load_assignments
from autograder.classroom.gradebook.results import Result, each_result, require_assignment
from autograder.classroom.reports.feedback import TEMPLATES
from autograder.classroom.reports.report import SIMILAR_FILE
from autograder.classroom.similar.matching import Answer, Match, matches, pieces
from autograder.exams import ID_CELL, read_exam
from autograder.files import write_whole
from autograder.marking.assignment import Assignment
from autograder.marking.exam import entered_id

SHOWN = 200  # pairs whose answers the page holds; the others are only named


@dataclass(frozen=True)
class Shared:
    question: str
    match: Match
    answers: tuple[Answer, Answer]


@dataclass(frozen=True)
class Pair:
    names: tuple[str, str]
    shared: list[Shared]


def write_similar(course: Course, only: str | None = None) -> list[Pair]:
    """The pair that shares most is first. The caller holds the class's lock."""
    assignments = load_assignments(course)
    require_assignment(only or None, assignments)
    names: dict[str, str] = {}
    found, compared = defaultdict(list), []
    for name in [only] if only else assignments:
        results = [each for each in each_result(course, name, details=True) if each.cells and not each.team]
        names |= {r.student_id: f"{r.name} ({r.student_id})" if r.name else r.student_id for r in results}
        compared += [name] if results else []
        for each in _shared(assignments[name], results):
            found[each.match.students].append(each)
    pairs = [Pair((names[one], names[other]), shared) for (one, other), shared in sorted(found.items())]
    pairs.sort(key=lambda pair: -sum(len(each.match.runs) for each in pair.shared))
    page = TEMPLATES.get_template("similar.html").render(
        title=course.root.name, pairs=pairs, compared=compared, now=datetime.now(), shown=SHOWN, pieces=pieces
    )
    write_whole(course.root / SIMILAR_FILE, page.encode(errors="replace"))
    return pairs


def _shared(assignment: Assignment, results: list[Result]) -> Iterator[Shared]:
    """In an exam, those who drew one variant have its task and program in common, and may well reach its solution."""
    cells = [(master.name, cell) for master in assignment.notebooks for cell in master.cells]
    handout = tuple(cell.released for _, cell in cells)
    is_code = {(notebook, cell.grade_id): cell.kind == "code" for notebook, cell in cells if cell.is_answer}
    exam = read_exam(assignment.exam) if assignment.exam and results else None
    questions: dict[tuple[str, str], dict[str, Answer]] = defaultdict(dict)
    for result in results:
        entered = next((entered_id(cell.answer) for cell in result.cells if cell.cell == ID_CELL), "")
        for cell in result.cells:
            if (key := (cell.notebook, cell.cell)) in is_code and cell.attempted:
                given = handout
                if exam and cell.cell in exam.questions:
                    variant = exam.variant(cell.cell, entered)
                    given = (*handout, variant.task, variant.starter, variant.solution)
                questions[key][result.student_id] = Answer(cell.answer, given, is_code[key])
    for (notebook, question), answers in questions.items():
        title = "/".join(dict.fromkeys([assignment.name, notebook, question]))
        for match in matches(answers):
            yield Shared(title, match, (answers[match.students[0]], answers[match.students[1]]))
