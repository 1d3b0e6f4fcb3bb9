"""An exam as plain data: what its handout holds, what only the class holds, and whose each variant is."""

import hashlib
import lzma
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from autograder.errors import CourseError

VARIANTS_FILE = "variants.json.xz"  # beside the notebook, without any secret
KEYS_FOLDER = "exams"  # in the class folder
ID_CELL = "student-id"
MIME = "application/vnd.autograder.outcomes+json"

Outcome = list[dict[str, Any]]  # for each call: its results, or what it paused with, or the error it raised


@dataclass(frozen=True)
class Case:
    """Calls of a graph on one thread."""

    inputs: list[dict[str, Any]]
    replies: list[Any]  # to pauses

    def __str__(self) -> str:
        calls = ", then ".join(f"`{each}`" for each in self.inputs)
        thread = " on the same thread" if len(self.inputs) > 1 else ""
        return calls + thread + "".join(f", resumed with `{reply}` if it pauses" for reply in self.replies)


Example = tuple[Case, Outcome]


@dataclass(frozen=True)
class Variant:
    task: str  # in Markdown
    starter: str
    results: list[str]  # the keys of the output that count
    visible: list[Example]
    hidden: tuple[Example, ...] = ()
    solution: str = ""

    @property
    def examples(self) -> tuple[Example, ...]:
        return (*self.visible, *self.hidden)


@dataclass(frozen=True)
class Exam:
    name: str
    salt: str  # public; it only spreads the ids over the variants
    questions: dict[str, list[Variant]]  # by the id of the answer's cell
    seed: str = ""
    version: Literal[1] = 1

    def variant(self, question: str, student_id: str) -> Variant:
        student = normalize_typed_id(student_id)
        drawn = hashlib.sha256(f"{self.salt}/{question}/{student}".encode()).hexdigest()
        return self.questions[question][int(drawn, 16) % len(self.questions[question])]

    def for_graders(self) -> "Exam":
        return self._without(solution="")

    def for_students(self) -> "Exam":
        return self._without(solution="", hidden=())

    def _without(self, **blanks: Any) -> "Exam":
        questions = {id: [replace(each, **blanks) for each in all] for id, all in self.questions.items()}
        return replace(self, questions=questions, seed="")

    def packed(self) -> bytes:
        return lzma.compress(TypeAdapter(Exam).dump_json(self), preset=2)


def normalize_typed_id(typed: object) -> str:
    """The same for an id in any case, with spaces around it, or with its leading zeros lost. It picks the variant."""
    text = unicodedata.normalize("NFKC", str(typed)).strip().casefold().lstrip("#")
    return text.lstrip("0") or text


def key_path(class_folder: Path, name: str) -> Path:
    return class_folder / KEYS_FOLDER / f"{name}.json.xz"


def read_exam(path: Path) -> Exam:
    try:
        return _unpacked(path.read_bytes())
    except (FileNotFoundError, lzma.LZMAError, ValidationError):
        raise CourseError(f"{path} is missing or damaged, and the exam cannot do without it.") from None


@lru_cache(maxsize=4)
def _unpacked(content: bytes) -> Exam:
    return TypeAdapter(Exam).validate_json(lzma.decompress(content))
