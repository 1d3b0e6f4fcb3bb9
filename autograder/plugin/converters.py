"""nbgrader's three converters, handed over to `course release` and `course grade`.

The commands and Formgrader's buttons all build the same converters, and no setting replaces one. Their hooks
come too late, after the old results are deleted. The exporter is a setting, and is built just before any file
is touched: so ours gives its converter another `convert_notebooks`.
"""

# nbgrader and nbconvert ship no complete types.
# mypy: allow-untyped-calls

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbgrader.converters import Autograde, BaseConverter, GenerateAssignment, NbGraderException

from autograder.classroom.course import Course, open_course
from autograder.classroom.gradebook.results import Result
from autograder.classroom.grading.publishing import publish
from autograder.classroom.grading.request import Request
from autograder.classroom.grading.start import grade_class, runner_for
from autograder.classroom.release.releasing import release
from autograder.classroom.release.sources import notebooks_in
from autograder.classroom.release.summary import release_summary
from autograder.errors import CourseError
from autograder.plugin.classes import folder_of, is_ours

Work = dict[str, list[str]]  # the students that a command names, by assignment
Job = Callable[[Course, BaseConverter, Work], Iterable[str]]  # gives the lines of its log


class Notebooks(NotebookExporter):
    def __init__(self, parent: BaseConverter, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        _hand_over(parent, _release if isinstance(parent, GenerateAssignment) else _grade)


class Feedback(HTMLExporter):
    def __init__(self, parent: BaseConverter, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        _hand_over(parent, _write_feedback)


def _hand_over(converter: BaseConverter, job: Job) -> None:
    if is_ours(converter.coursedir, converter.config):
        folder = folder_of(Path(converter.coursedir.root))
        converter.convert_notebooks = partial(_run, job, converter, folder)


def _run(job: Job, converter: BaseConverter, folder: Path) -> None:
    try:
        course = open_course(folder, getattr(converter.parent, "cli_config", None))
        with course.locked(wait=False):  # waiting would freeze all of JupyterLab
            pass
        converter.notebooks = sorted(path for paths in converter.assignments.values() for path in paths)
        converter.run_pre_convert_hook()
        for line in job(course, converter, _work_of(converter)):
            converter.log.info("%s", "".join(each if each.isprintable() else "\n" for each in line))
        converter.run_post_convert_hook()
    except (CourseError, OSError) as error:
        converter.log.error("%s", error)
        raise NbGraderException(str(error)) from None


def _work_of(converter: BaseConverter) -> Work:
    work: Work = {}
    for notebook, *_ in converter.assignments.values():
        named = converter.init_single_notebook_resources(notebook)["nbgrader"]
        if named["student"] not in converter.coursedir.student_id_exclude.split(","):
            work.setdefault(named["assignment"], []).append(named["student"])
    return dict(sorted(work.items()))


def _release(course: Course, converter: GenerateAssignment, work: Work) -> Iterator[str]:
    if converter.no_database:
        raise CourseError("A release of this class always updates the gradebook: leave out --no-db.")
    if any(len(found) < len(notebooks_in(Path(folder))) for folder, found in converter.assignments.items()):
        raise CourseError("An assignment of this class is released whole: leave out --notebook.")
    names = [name for name in work if converter.force or not course.folder("release", name).exists()]
    yield from (
        f"{name} is released already; --force releases it anew." for name in work if name not in names
    )
    if names:
        with runner_for(course, Request(confine=False)) as runner:
            yield from release_summary(release(course, runner, names))
        for name in names:
            converter.set_permissions(name, ".")


def _grade(course: Course, converter: Autograde, work: Work) -> Iterator[str]:
    if converter.config.Execute.get("enabled") is False:
        raise CourseError("In this class, a student's saved outputs earn nothing: leave out --no-execute.")
    everybody = converter.coursedir.student_id == "*" and not converter.coursedir.student_id_exclude
    for name, students in work.items():
        folders = () if everybody else tuple(course.folder("submitted", name, each) for each in students)
        # Formgrader's button always forces, so that is no wish to lower marks.
        summary = grade_class(course, Request(folders, name, force=converter.force, keep_marks=True))
        yield from (_outcome(result) for result in summary.results if result.student_id in students)
        yield from summary.remarks


def _write_feedback(course: Course, converter: BaseConverter, work: Work) -> Iterator[str]:
    with course.locked():
        results, cautions = publish(course)
    for result in results:
        if result.student_id in work.get(result.assignment, ()):
            written = bool(result.feedback) and all(page.is_file() for page in result.feedback)
            yield _outcome(result) + ("" if written else " There is no feedback page.")
    yield from cautions


def _outcome(result: Result) -> str:
    doubts = (note.text for note in result.notes if note.kind == "doubt")
    return "\n".join([f"{result.assignment}, {result.student_id}: {result.outcome}.", *doubts])
