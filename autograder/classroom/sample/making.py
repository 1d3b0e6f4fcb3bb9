"""`course sample`: a class with made-up students and model-written work, as an LMS would hand it over."""

import json
import random
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from autograder.classroom.course import open_course
from autograder.classroom.lms.sheets import SheetKind
from autograder.classroom.release.new_class import init_class
from autograder.classroom.reports.spreadsheet import Value, csv_bytes
from autograder.classroom.zipping import write_zip
from autograder.ipynb import markup

LESSON = "02_first_subgraph"
NOTEBOOK = f"{LESSON}.ipynb"
DOWNLOADS = "downloads"

_FIRST = "Ada Bo Chidi Dana Émile Farah Goran Hana Iker Jun Kavya Liam Mei Noor Olu Pia Rafael"
_LAST = "Quill Marsh Okoro Weiss Roux Haddad Ilić Sato Núñez Park Rao Ek Lin Aziz Obi Berg Ito Dahl Wu"
_MISHAPS = ("", "copies", "late", "renames", "missing", "cut short", "excused", "late", "two copies")
_EVENING = datetime(2031, 3, 4, 21, 15)


class Student:
    """The first few of every fifty each have a mishap: one thing that happens in a real class."""

    def __init__(self, number: int) -> None:
        self.number, self.id = number, 4021 + number
        self.first, self.last = (names[number % len(names)] for names in (_FIRST.split(), _LAST.split()))
        self.mishap = _MISHAPS[number % 50] if number % 50 < len(_MISHAPS) else ""
        self.hands_in = self.mishap not in ("missing", "excused")


def make_sample(
    folder: Path, lessons: Mapping[str, NotebookNode], size: int, lms: SheetKind
) -> tuple[Path, Path]:
    """Returns the zip of submissions and the sheet. The same size always gives the same class."""
    init_class(folder, lessons)
    course = open_course(folder)
    writer = _Writer(course.folder("source", LESSON) / NOTEBOOK, course.folder("release", LESSON) / NOTEBOOK)
    students = [Student(number) for number in range(size)]
    name, sheet = (_canvas_name, _canvas_sheet) if lms == "canvas" else (_moodle_name, _moodle_sheet)
    archive, grades = folder / DOWNLOADS / "submissions.zip", folder / DOWNLOADS / f"{lms}.csv"
    write_zip(archive, ((name(each, file), work) for each in students for file, work in writer.files(each)))
    grades.write_bytes(csv_bytes(sheet(students)))
    return archive, grades


class _Writer:
    def __init__(self, source: Path, released: Path) -> None:
        self.released = released.read_bytes()
        self.edits = tomllib.loads(Path(__file__).with_name("answers.toml").read_text(encoding="utf-8"))
        self.solutions = {name: markup.solved(markup.answer_cell(source, name)) for name in self.edits}

    def files(self, student: Student) -> Iterator[tuple[str, bytes]]:
        chance = random.Random(student.number)
        work = self._notebook(chance, student.mishap == "copies")
        if student.mishap == "renames":
            yield "my homework (1).ipynb", work
        elif student.mishap == "cut short":
            yield NOTEBOOK, work[:40]
        elif student.mishap == "two copies":
            yield NOTEBOOK, self._notebook(chance, copies=False, stops_after=1)
            yield f"{LESSON}-final.ipynb", work
        elif student.hands_in:
            yield NOTEBOOK, work

    def _notebook(self, chance: random.Random, copies: bool, stops_after: int | None = None) -> bytes:
        skill = chance.uniform(0.45, 1)
        attempted = list(self.edits)[: stops_after or (3 if skill < 0.55 else None)]
        answers = (
            self.solutions if copies else {name: self._answer(name, chance, skill) for name in attempted}
        )
        notebook: dict[str, Any] = json.loads(self.released)
        for cell in notebook["cells"]:
            cell["source"] = answers.get(cell["metadata"].get("nbgrader", {}).get("grade_id"), cell["source"])
        return json.dumps(notebook).encode()

    def _answer(self, name: str, chance: random.Random, skill: float) -> str:
        mistakes = self.edits[name]["mistakes"]
        mistake = chance.choices(mistakes, [0.4**rank for rank in range(len(mistakes))])[0]
        edits = (mistake if chance.random() > skill else []) + chance.choice(self.edits[name]["own_words"])
        answer = self.solutions[name]
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            answer = answer.replace(old, new)
        return answer


def _canvas_name(student: Student, file: str) -> str:
    late = "_LATE" if student.mishap == "late" else ""
    attachment = 880_000 + 2 * student.number + (file == NOTEBOOK)
    return f"{(student.last + student.first).lower()}{late}_{student.id}_{attachment}_{file}"


def _moodle_name(student: Student, file: str) -> str:
    return f"{student.first} {student.last}_{student.id}_assignsubmission_file/{file}"


def _canvas_sheet(students: Sequence[Student]) -> Iterator[Sequence[Value]]:
    assignments = "01 Monolith problem (7309)", "02 First subgraph (7310)", "Course grade (7399)"
    yield "Student", "ID", "SIS User ID", "SIS Login ID", "Section", *assignments, "Current Score"
    yield "    Points Possible", "", "", "", "", "10.00", "10.00", "100.00", "(read only)"
    for each in students:
        ids = str(each.id), f"{70_000 + each.number:08}", f"s{each.id}"
        yield (
            f"{each.last}, {each.first}",
            *ids,
            "Section 1",
            "8.50",
            "EX" * (each.mishap == "excused"),
            "",
            "85.00",
        )


def _moodle_sheet(students: Sequence[Student]) -> Iterator[Sequence[Value]]:
    yield (
        *(
            "Identifier",
            "Full name",
            "Email address",
            "Status",
            "Grade",
            "Maximum Grade",
            "Grade can be changed",
        ),
        *("Last modified (submission)", "Last modified (grade)", "Feedback comments"),
    )
    for each in students:
        time = _EVENING + timedelta(days=each.mishap == "late")
        yield (
            *(f"Participant {each.id}", f"{each.first} {each.last}", f"s{each.id}@example.org"),
            *("Submitted for grading" if each.hands_in else "No submission", "", "10.00", "Yes"),
            *(f"{time:%A}, {time.day} {time:%B %Y}, 9:15 PM" if each.hands_in else "", "", ""),
        )
