"""The term's misconceptions, ranked by how many students showed each, with where each is taught."""

import tomllib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from autograder.classroom.gradebook.results import Result
from autograder.classroom.reports.insights import Fault
from autograder.mastery import SUBJECTS, topic_of
from autograder.relations import grouped

CATCH_ALLS = ("raised", "wrong-choice", "wrong-value")  # each means something else in each exercise


@dataclass(frozen=True)
class Misconception:
    code: str
    meaning: str
    students: int
    examples: list[Result]
    exercises: list[str]  # the one where it showed most is first
    lesson: str
    drill: str | None  # a topic of `practice`


def misconceptions(faults: Iterable[Fault]) -> list[Misconception]:
    alike = grouped(
        ((f.code, () if _is_one_idea(f) else (f.result.assignment, f.exercise)), f) for f in faults
    )
    return sorted(map(_misconception, alike.values()), key=lambda each: -each.students)


def _is_one_idea(fault: Fault) -> bool:
    return fault.is_named and fault.code not in CATCH_ALLS


def _misconception(faults: list[Fault]) -> Misconception:
    """A code that no lesson brings in is taught where its commonest exercise's topic is, or that exercise."""
    first = faults[0]
    places = [place for place, _ in Counter((f.result.assignment, f.exercise) for f in faults).most_common()]
    lesson, meaning = _codes().get(first.code, ("", "")) if _is_one_idea(first) else ("", "")
    topic = topic_of(places[0][1]) if first.is_named else None
    number = lesson or (topic and SUBJECTS[topic].lesson)
    students = {fault.result.student_id: fault.result for fault in faults}
    return Misconception(
        first.code,
        f"{meaning[0].upper()}{meaning[1:]}."
        if meaning
        else Counter(f.cause for f in faults).most_common(1)[0][0],
        len(students),
        list(students.values())[:3],
        list(dict.fromkeys(exercise for _, exercise in places)),
        f"lesson {number}" if number else places[0][0],
        topic,
    )


@cache
def _codes() -> dict[str, tuple[str, str]]:
    """For each of the course's diagnoses: the number of the lesson that brings it in, if one does, and its meaning."""
    sections = tomllib.loads((files("autograder") / "exercises" / "codes.toml").read_text(encoding="utf-8"))
    return {
        code: ("".join(filter(str.isdigit, section.partition("_")[0])), meaning)
        for section, codes in sections.items()
        for code, meaning in codes.items()
    }
