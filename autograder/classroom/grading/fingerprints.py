"""A digest of everything that a submission's marks depend on, so that only what changed is graded again."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from autograder.classroom.course import Course
from autograder.classroom.records import origins_file
from autograder.files import digest
from autograder.marking.assignment import Assignment
from autograder.marking.submission import handed_in, problem_with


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
    hooks = (course.settings.warm_up, course.settings.guard)
    code = [_package_digest(re.split(r"[.:]", name)[0]) for name in (__name__, *hooks) if name]
    settings = (
        course.timeout,
        course.settings.memory_mb,
        assignment.ignored_stderr,
        sorted(assignment.editable),
    )
    return digest(ascii((cells, files, hooks, code, settings)).encode())


def submission_fingerprint(of_assignment: str, assignment: Assignment, folder: Path) -> str:
    paths = handed_in(assignment, folder) | {"": origins_file(folder)}
    files = [
        (name, problem_with(path) or digest(path.read_bytes()))
        for name, path in paths.items()
        if path.is_file()
    ]
    return digest(ascii((of_assignment, files)).encode())


@cache
def _package_digest(name: str) -> str:
    """The checks and the grader are part of the test: a new version of either regrades."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        return ""
    origin = Path(spec.origin)
    sources = sorted(origin.parent.rglob("*.py")) if spec.submodule_search_locations else [origin]
    return digest(b"\0".join(path.read_bytes() for path in sources if path.is_file()))
