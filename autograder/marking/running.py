"""Running submissions and marking them. Nothing here reads or writes the class folder's results."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.marking.assignment import Assignment
from autograder.marking.autograded import autograded_notebook
from autograder.marking.marks import MarkedNotebook, Record
from autograder.marking.repair.notebook import Repaired
from autograder.marking.scoring import mark_notebook, not_handed_in
from autograder.marking.submission import Submission
from autograder.runner import Cell, Job, Result, Runner, fill_folder


@dataclass
class Graded:
    submission: Submission
    notebooks: dict[str, bytes] = field(default_factory=dict)  # for autograded/, by file name
    marked: dict[str, MarkedNotebook] = field(default_factory=dict)

    @property
    def record(self) -> Record:
        masters = self.submission.assignment.notebooks
        marked = tuple(self.marked.get(master.name) or not_handed_in(master) for master in masters)
        return Record("", marked, self.submission.notes)


@dataclass(frozen=True)
class OwnNotebook:
    """A learner's notebook, to run in `folder` itself or else in a scratch folder that holds `files`."""

    notebook: Repaired
    files: Mapping[str, Path | bytes] = field(default_factory=dict)
    folder: Path | None = None


def mark_own_notebooks(runner: Runner, notebooks: list[OwnNotebook]) -> list[MarkedNotebook]:
    """The marks that grading would give, in the order of the notebooks."""
    jobs = (
        Job(str(at), [Cell(c.source, c.master is None) for c in own.notebook.running], own.files, own.folder)
        for at, own in enumerate(notebooks)
    )
    results = sorted(runner.run(jobs), key=lambda result: int(result.key))
    return [
        mark_notebook(
            own.notebook, dict(zip(own.notebook.running, result.cells, strict=True)), result.tampering
        )
        for own, result in zip(notebooks, results, strict=True)
    ]


def grade_submission(runner: Runner, submission: Submission) -> Graded:
    [graded] = grade_submissions(runner, submission.assignment, [submission])
    return graded


def grade_submissions(
    runner: Runner, assignment: Assignment, submissions: Iterable[Submission]
) -> Iterator[Graded]:
    """In the order in which they finish. Submissions are read only a few ahead."""
    waiting = map(Graded, submissions)
    if len(assignment.notebooks) == 1:
        yield from _run(runner, ((graded, 0, None) for graded in waiting))
        return
    while batch := list(islice(waiting, 8 * runner.settings.jobs)):
        # A student's notebooks run in turn in one folder, since one may read what another wrote.
        with TemporaryDirectory(prefix="course-work-", ignore_cleanup_errors=True) as scratch:
            folders = [Path(scratch, str(at), assignment.name) for at in range(len(batch))]
            for folder, each in zip(folders, batch, strict=True):
                fill_folder(folder, each.submission.folder_to_run_in)
            for turn in range(len(assignment.notebooks)):
                finished = list(_run(runner, zip(batch, [turn] * len(batch), folders, strict=True)))
        yield from finished


def _run(runner: Runner, turns: Iterable[tuple[Graded, int, Path | None]]) -> Iterator[Graded]:
    """Run the notebook with the given number from each submission that has one."""
    running: dict[str, tuple[Graded, Repaired]] = {}
    without: list[Graded] = []
    keys = map(str, count())

    def jobs() -> Iterator[Job]:
        for graded, turn, folder in turns:
            if turn >= len(graded.submission.notebooks):
                without.append(graded)
                continue
            key, notebook = next(keys), graded.submission.notebooks[turn]
            running[key] = graded, notebook
            cells = [Cell(cell.source, optional=cell.master is None) for cell in notebook.running]
            yield Job(key, cells, {} if folder else graded.submission.folder_to_run_in, folder, reset=True)

    for result in runner.run(jobs()):
        graded, notebook = running.pop(result.key)
        _mark(graded, notebook, result)
        yield graded
    yield from without


def _mark(graded: Graded, notebook: Repaired, result: Result) -> None:
    ran = dict(zip(notebook.running, result.cells, strict=True))
    marked = mark_notebook(notebook, ran, result.tampering, graded.submission.assignment.ignored_stderr)
    graded.marked[notebook.master.name] = marked
    graded.notebooks[notebook.master.file_name] = autograded_notebook(notebook, ran, marked)
