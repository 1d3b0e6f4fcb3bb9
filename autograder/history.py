"""The verdicts that a learner has had, as lines of JSON in their folder. A kernel writes them, the home page reads."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, TypeAdapter, ValidationError

from autograder.verdict import Status, Verdict

RECORDS = ".course"  # the folder for what we note about a learner's work, and the sign that it is theirs
FILE = "history.jsonl"


@dataclass(frozen=True)
class Attempt:
    exercise: str
    answer: str  # `text_digest` of the answer cell that was judged
    status: Status
    points: float
    max_points: float
    codes: tuple[str, ...] = ()  # the diagnoses
    source: Literal["notebook", "course check"] = field(default="notebook", compare=False)
    time: AwareDatetime = field(default_factory=lambda: datetime.now().astimezone(), compare=False)


def attempt_of(verdict: Verdict, answer: str) -> Attempt:
    codes = tuple(outcome.code for outcome in verdict.criteria if outcome.code)
    return Attempt(verdict.exercise, answer, verdict.status, verdict.points, verdict.max_points, codes)


def records_for(folder: Path) -> Path | None:
    """Lessons lie in the learner's folder, or in folders directly inside it."""
    folder = folder.resolve()
    return next(filter(Path.is_dir, (folder / RECORDS, folder.parent / RECORDS)), None)


def read_history(folder: Path) -> list[Attempt]:
    """Oldest first. A damaged line is passed over."""
    records = records_for(folder)
    if records is None or not (records / FILE).is_file():
        return []
    adapter, attempts = TypeAdapter(Attempt), []
    for line in (records / FILE).read_bytes().splitlines():
        with suppress(ValidationError):
            attempts.append(adapter.validate_json(line))
    return attempts


def add_to_history(folder: Path, attempts: Iterable[Attempt]) -> None:
    """Leaves out one that repeats its exercise's last. Outside a learner's folder nothing is written."""
    if records := records_for(folder):
        last = {attempt.exercise: attempt for attempt in read_history(folder)}
        new = (
            asdict(each) | {"time": each.time.isoformat()}
            for each in attempts
            if each != last.get(each.exercise)
        )
        with (
            suppress(OSError),
            (records / FILE).open("a", encoding="utf-8") as file,
        ):  # a full disk spoils no check
            # Each begins its own line, so one that was cut short spoils no other.
            file.write("".join(f"\n{json.dumps(each)}" for each in new))
