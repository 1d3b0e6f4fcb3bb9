"""What a generated notebook records of itself, by which we later tell our own text from somebody's work."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from autograder.ipynb.reading import cells_of, comparable
from autograder.ipynb.roles import role_of


@dataclass(frozen=True)
class Stamp:
    lesson: str
    cells: tuple[str, ...]  # a digest of each
    tests: tuple[str, ...]  # those of them that are test cells

    def wrote(self, source: str) -> bool:
        return text_digest(source) in self.cells


def text_digest(source: str) -> str:
    return hashlib.sha256(comparable(source).encode()).hexdigest()[:10]


def stamp(notebook: dict[str, Any], lesson: str) -> None:
    digests = _digests(notebook)
    tests = [
        digest for digest, cell in zip(digests, notebook["cells"], strict=True) if role_of(cell) == "test"
    ]
    notebook["metadata"]["course"] = {"lesson": lesson, "cells": " ".join(digests), "tests": " ".join(tests)}


def stamp_of(notebook: Mapping[str, Any]) -> Stamp:
    """An empty stamp if an editor has dropped or damaged it."""
    match notebook:
        case {"metadata": {"course": {"lesson": str(lesson), "cells": str(cells), "tests": str(tests)}}}:
            return Stamp(lesson, tuple(cells.split()), tuple(tests.split()))
    return Stamp("", (), ())


def worked_in(notebook: dict[str, Any]) -> bool:
    """Whether a notebook was edited or run since it was stamped."""
    edited = stamp_of(notebook).cells != _digests(notebook)
    return edited or any(cell.get("outputs") for cell in notebook["cells"])


def _digests(notebook: dict[str, Any]) -> tuple[str, ...]:
    return tuple(text_digest(cell.source) for cell in cells_of(notebook))
