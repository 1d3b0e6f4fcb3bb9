"""The marks in an answer cell, from which both its solution and its starter come.

    ### BEGIN SOLUTION
    #: graph = ...
    graph = builder.compile()
    ### END SOLUTION

Inside a region, the lines that begin with `#:` are the starter and the others are the solution.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path

from autograder.errors import CourseError

PROMPT = "# YOUR CODE HERE"
BLANK = f"...  {PROMPT}"

_BEGIN = re.compile(r"(\s*)#+ *BEGIN SOLUTION\s*")
_END = re.compile(r"\s*#+ *END SOLUTION\s*")
_STARTER_LINE = re.compile(r"(\s*)#:(?: (.*))?")
_CELL_HEADER = re.compile(r"^# %%(.*)\n", re.MULTILINE)


class MarkupError(CourseError):
    """A lesson's source is not written as it must be."""


def has_region(source: str) -> bool:
    return any(_BEGIN.fullmatch(line) for line in source.split("\n"))


def solved(source: str) -> str:
    """The cell as a finished answer, without marks or starter lines."""

    def solution_lines(region: list[str], indent: str) -> list[str]:
        kept = "\n".join(line for line in region if not _STARTER_LINE.fullmatch(line))
        return kept.strip("\n").split("\n")

    return _rewrite_regions(source, solution_lines)


def starter(source: str) -> str:
    """The cell as a learner first sees it."""

    def starter_lines(region: list[str], indent: str) -> list[str]:
        matches = filter(None, map(_STARTER_LINE.fullmatch, region))
        lines = [(match[1] + (match[2] or "")).rstrip() for match in matches]
        return [indent + PROMPT, *lines] if lines else [indent + BLANK]

    return _rewrite_regions(source, starter_lines)


def answer_cells(lesson_path: Path) -> dict[str, str]:
    """The text of each answer cell by its id, in order, from a lesson's source (.py) or a notebook (.ipynb)."""
    text = lesson_path.read_text(encoding="utf-8")
    return _notebook_answers(text) if lesson_path.suffix == ".ipynb" else _script_answers(text)


def answer_cell(lesson_path: Path, exercise_id: str) -> str:
    answers = answer_cells(lesson_path)
    if exercise_id not in answers:
        raise MarkupError(f"{lesson_path.name} has no answer cell for {exercise_id!r}.")
    return answers[exercise_id]


def _script_answers(text: str) -> dict[str, str]:
    answers = {}
    _, *parts = _CELL_HEADER.split(text)
    for header, body in zip(parts[::2], parts[1::2], strict=True):
        if match := re.search(r'\b(answer|essay)="([^"]+)"', header):
            source = re.sub(r"(?m)^# ?", "", body) if match[1] == "essay" else body
            answers[match[2]] = source.strip("\n")
    return answers


def _notebook_answers(text: str) -> dict[str, str]:
    return {
        marks["grade_id"]: "".join(cell["source"])
        for cell in json.loads(text)["cells"]
        if (marks := cell["metadata"].get("nbgrader", {})).get("solution")
    }


def _rewrite_regions(source: str, rewrite: Callable[[list[str], str], list[str]]) -> str:
    lines: list[str] = []
    region: list[str] | None = None
    indent = ""
    for line in source.split("\n"):
        if begin := _BEGIN.fullmatch(line):
            if region is not None:
                raise MarkupError("A solution region begins inside another.")
            region, indent = [], begin[1]
        elif _END.fullmatch(line):
            if region is None:
                raise MarkupError("### END SOLUTION has no ### BEGIN SOLUTION before it.")
            lines += rewrite(region, indent)
            region = None
        elif region is not None:
            region.append(line)
        else:
            lines.append(line)
    if region is not None:
        raise MarkupError("### BEGIN SOLUTION has no ### END SOLUTION after it.")
    return "\n".join(lines)
