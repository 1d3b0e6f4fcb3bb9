"""What Formgrader's page for one submission is told about a review. templates/review/ shows it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.classroom.course import CONFIG_FILE, LOCK_FILE, open_course
from autograder.classroom.gradebook.flags import flags_of
from autograder.classroom.gradebook.results import FLAGGED, REVIEWED, result_of
from autograder.classroom.records import read_record
from autograder.errors import CourseError
from autograder.plugin.classes import folder_of


@dataclass(frozen=True)
class Review:
    reasons: list[str]
    flags: dict[str, bool]  # Formgrader's own, by the id of each of the submission's notebooks


def review_of(resources: Mapping[str, Any]) -> Review | None:
    """None if there is nothing to settle."""
    folder = Path(resources["metadata"]["path"])
    roots = [each for each in folder.parents if (each / LOCK_FILE).exists() or (each / CONFIG_FILE).exists()]
    record = read_record(folder)
    if record is None or not roots:
        return None
    reasons = sorted(record.doubts)
    try:
        work = open_course(folder_of(roots[0])), resources["assignment_id"], resources["student"]
        flags, result = flags_of(*work), result_of(*work)
    except CourseError as error:  # the page is still good for marking
        return Review([*reasons, str(error)], {})
    settled = (note.text.removeprefix(REVIEWED) for note in result.notes if note.text.startswith(REVIEWED))
    reasons = sorted({*result.doubts, *settled} - {FLAGGED})
    if not reasons and any(flags.values()):
        reasons = ["It was flagged in Formgrader."]
    return Review(reasons, flags) if reasons else None


def has_maths(markdown: str) -> bool:
    return re.search(r"\$[^$]+\$|\\[(\[]|\\begin\{", markdown) is not None
