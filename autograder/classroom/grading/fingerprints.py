"""A digest of everything that a submission's marks depend on, so that only what changed is graded again.

A record's fingerprint is `<version>:<digest>`. The version is that of the course that gave its marks.
"""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from autograder.classroom.course import Course
from autograder.files import digest
from autograder.marking.assignment import Assignment
from autograder.marking.marks import Record
from autograder.marking.needs import kernel_of
from autograder.marking.submission import TIMESTAMP_FILE, handed_in, problem_with


def assignment_fingerprint(course: Course, assignment: Assignment) -> str:
    cells = [
        (
            master.name,
            cell.role,
            cell.kind,
            cell.grade_id,
            cell.source,
            cell.released,
            cell.points,
            sorted(cell.tags),
        )
        for master in assignment.notebooks
        for cell in master.cells
    ]
    files = [(name, digest(path.read_bytes())) for name, path in assignment.files.items()]
    settings = (
        course.timeout,
        course.settings.memory_mb,
        assignment.ignored_stderr,
        sorted(assignment.editable),
    )
    kernels = [kernel_of(assignment, master) for master in assignment.notebooks]
    return digest(
        ascii((cells, files, version(course), settings, kernels, course.settings.shared_data)).encode()
    )


def submission_fingerprint(of_assignment: str, assignment: Assignment, folder: Path) -> str:
    files = [
        (name, problem_with(path) or digest(path.read_bytes()))
        for name, path in handed_in(assignment, folder).items()
        if name != TIMESTAMP_FILE
    ]
    return digest(ascii((of_assignment, files)).encode())


def version(course: Course) -> str:
    """The checks and the grader are part of the test."""
    names = [name for name in (__name__, course.settings.warm_up) if name]
    code = [(name, _package_digest(re.split(r"[.:]", name)[0])) for name in names]
    beside = [digest(path.read_bytes()) for path in course.warm_up_files.values()]
    return digest(ascii([*code, *beside]).encode())[:12]


def version_of(record: Record) -> str:
    return record.fingerprint.rpartition(":")[0]


def digest_of(record: Record) -> str:
    """Empty while the files beside the record are being replaced."""
    return record.fingerprint.rpartition(":")[2]


@cache
def _package_digest(name: str) -> str:
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        return ""
    origin = Path(spec.origin)
    sources = sorted(origin.parent.rglob("*.py")) if spec.submodule_search_locations else [origin]
    return digest(b"\0".join(path.read_bytes() for path in sources if path.is_file()))
