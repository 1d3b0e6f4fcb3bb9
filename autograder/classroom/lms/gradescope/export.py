"""`course export gradescope`: one assignment, the pins and this package, as an autograder zip."""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.classroom.course import Course
from autograder.classroom.gradebook.assignments import load_assignments
from autograder.classroom.gradebook.results import require_assignment
from autograder.classroom.lms.gradescope.container import EXAM_FILE, FILES, PLAN, PLAN_FILE, WARM_UP, Plan
from autograder.classroom.release.handout import WHEELS, write_installer
from autograder.classroom.zipping import write_zip
from autograder.exams import read_exam
from autograder.marking.assignment import Assignment

SCRIPTS = {"setup.sh": "setup.sh", "run_autograder": "run_autograder.sh"}


def export_gradescope(course: Course, name: str, out: Path) -> Assignment:
    with course.locked():
        assignments = load_assignments(course)
        require_assignment(name, assignments)
        assignment = assignments[name]
        files = {f"{FILES}/{each}": path.read_bytes() for each, path in assignment.files.items()}
        files |= {f"{WARM_UP}/{each}": path.read_bytes() for each, path in course.warm_up_files.items()}
        files |= _installer(course.folder("release", name))
        if assignment.exam:
            files[EXAM_FILE] = read_exam(assignment.exam).for_graders().packed()
    settings = course.settings
    packed = replace(
        assignment, files={each: Path() for each in assignment.files}, exam=assignment.exam and Path()
    )
    plan = Plan(packed, course.timeout, settings.memory_mb, settings.warm_up or None)
    write_zip(out, (files | {PLAN_FILE: PLAN.dump_json(plan)}).items(), executable=SCRIPTS)
    return assignment


def _installer(released: Path) -> dict[str, bytes]:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    scripts = {
        name: Path(__file__).with_name(file).read_text(encoding="utf-8") for name, file in SCRIPTS.items()
    }
    files = {name: text.replace("@PYTHON@", python).encode() for name, text in scripts.items()}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_installer(folder, filter(Path.is_dir, [released]))
        return files | {
            path.name: path.read_bytes() for path in (folder / "requirements.txt", *folder.glob(WHEELS))
        }
