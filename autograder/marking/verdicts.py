"""Reading a check's verdict from a cell's output. The student's process wrote it, so nothing is assumed."""

import math
from dataclasses import fields, replace
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from autograder.ipynb.reading import well_formed
from autograder.runner import CellResult
from autograder.verdict import MIME, Outcome, Verdict

MAX_CRITERIA = 50
MAX_TEXT = 2_000
MAX_PICTURE = 300_000

_VERDICT = TypeAdapter(Verdict)
Part = TypeVar("Part", Verdict, Outcome)


def verdicts_in(cell: CellResult) -> list[Verdict] | None:
    """None if one of them is not a verdict."""
    verdicts = [read_verdict(data) for data in cell.shown_as(MIME)]
    return None if None in verdicts else list(filter(None, verdicts))


def read_verdict(data: object) -> Verdict | None:
    """The verdict, cut to size; None if it is not one."""
    try:
        verdict = _VERDICT.validate_python(data)
    except ValidationError:
        return None
    numbers = (verdict.points, verdict.max_points, *(outcome.weight for outcome in verdict.criteria))
    if len(verdict.criteria) > MAX_CRITERIA or not all(map(math.isfinite, numbers)):
        return None
    picture = well_formed(verdict.picture) if len(verdict.picture) <= MAX_PICTURE else ""
    return replace(_cut(verdict), criteria=tuple(map(_cut, verdict.criteria)), picture=picture)


def _cut(part: Part) -> Part:
    values = {field.name: getattr(part, field.name) for field in fields(part)}
    return replace(part, **{name: shortened(v) for name, v in values.items() if isinstance(v, str)})  # type: ignore[arg-type]


def shortened(text: str) -> str:
    return well_formed(text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + "…")
