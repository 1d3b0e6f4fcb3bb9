"""Running submissions and marking them. Nothing here reads or writes the class folder's results."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from autograder.exams import Exam, read_exam
from autograder.marking import hidden
from autograder.marking.assignment import Assignment
from autograder.marking.autograded import autograded_notebook
from autograder.marking.exam import asking_for_outcomes, compared
from autograder.marking.marks import MarkedNotebook, Record
from autograder.marking.needs import needs_of
from autograder.marking.notebook_run import NotebookRun
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired
from autograder.marking.scoring import not_handed_in
from autograder.marking.shown import Shown, shown_by, shown_cells
from autograder.marking.submission import Submission
from autograder.runner import CellResult, Job, Runner, fill_folder

BATCH = 16  # submissions for each core whose notebooks take their turns together


Purpose = Literal["both", "scoring", "explaining"]


class Run(NamedTuple):
    notebook: Repaired
    ran: Mapping[Placed, CellResult]
    marked: MarkedNotebook


@dataclass
class Graded:
    submission: Submission
    runs: dict[str, Run] = field(default_factory=dict)  # by notebook; staff only
    marked: dict[str, MarkedNotebook] = field(default_factory=dict)
    written: dict[str, bytes] = field(default_factory=dict)  # the files that its code wrote; staff only
    shown: dict[str, dict[str, Shown]] = field(default_factory=dict)  # for feedback, by notebook and cell

    @cached_property
    def notebooks(self) -> dict[str, bytes]:
        """For autograded/, by file name; staff only."""
        return {run.notebook.master.file_name: autograded_notebook(*run) for run in self.runs.values()}

    @property
    def record(self) -> Record:
        masters = self.submission.assignment.notebooks
        marked = tuple(self.marked.get(master.name) or not_handed_in(master) for master in masters)
        return Record("", marked, self.submission.notes)


def mark_own_notebooks(runner: Runner, notebooks: list[NotebookRun]) -> list[MarkedNotebook]:
    """The marks that grading would give a learner's notebooks, in their order."""
    results = sorted(
        runner.run(run.job(str(at)) for at, run in enumerate(notebooks)), key=lambda r: int(r.key)
    )
    return [run.marked(result) for run, result in zip(notebooks, results, strict=True)]


def grade_submissions(
    runner: Runner, assignment: Assignment, submissions: Iterable[Submission]
) -> Iterator[Graded]:
    """Roughly in order. All that a student may read of a record comes from a run without hidden tests."""
    if not assignment.hides_tests:
        yield from run_once(runner, assignment, submissions)
        return
    known: set[object] = set()
    scored: dict[int, Graded] = {}

    def to_explain() -> Iterator[Submission]:
        for graded in run_once(runner, assignment, submissions, "scoring"):
            is_plain = all(hidden.has_nothing_to_tell(marked, known) for marked in graded.marked.values())
            is_plain &= not any(
                each.displays or each.left_out for cells in graded.shown.values() for each in cells.values()
            )
            public = replace(graded.submission, notebooks=()) if is_plain else public_part(graded.submission)
            scored[id(public)] = graded
            yield public

    for shown in run_once(runner, assignment, to_explain(), "explaining"):
        graded = scored.pop(id(shown.submission))
        for notebook in graded.submission.notebooks if shown.marked else ():
            name = notebook.master.name
            known.update(mark.verdict for mark in shown.marked[name].marks if not mark.lost_points)
            graded.marked[name] = hidden.combined(notebook, graded.marked[name], shown.marked[name])
            graded.shown[name] = shown.shown[name]
            run = graded.runs[name]
            graded.runs[name] = run._replace(ran=hidden.with_figures(run.ran, shown.runs[name].ran))
        yield graded


def public_part(submission: Submission) -> Submission:
    notebooks = tuple(map(hidden.without_hidden_tests, submission.notebooks))
    return replace(submission, assignment=replace(submission.assignment, exam=None), notebooks=notebooks)


def run_once(
    runner: Runner, assignment: Assignment, submissions: Iterable[Submission], purpose: Purpose = "both"
) -> Iterator[Graded]:
    """Each notebook as it stands: if it holds hidden tests, so may the text of its marks.

    A run that only explains is not searched for forgery.
    """
    waiting = map(Graded, submissions)
    if len(assignment.notebooks) == 1:
        yield from _run(runner, ((graded, 0, None) for graded in waiting), purpose)
        return
    while batch := list(islice(waiting, BATCH * runner.settings.jobs)):
        # A student's notebooks run in turn in one folder, since one may read what another wrote.
        with TemporaryDirectory(prefix="course-work-", ignore_cleanup_errors=True) as scratch:
            if runner.settings.as_user is not None:
                Path(scratch).chmod(0o711)
            folders = [Path(scratch, str(at), assignment.name) for at in range(len(batch))]
            for folder, each in zip(folders, batch, strict=True):
                fill_folder(folder, each.submission.folder_to_run_in)
            for turn in range(len(assignment.notebooks)):
                finished = list(_run(runner, zip(batch, [turn] * len(batch), folders, strict=True), purpose))
        yield from finished


def _run(
    runner: Runner, turns: Iterable[tuple[Graded, int, Path | None]], purpose: Purpose
) -> Iterator[Graded]:
    """Run the notebook with the given number from each submission that has one."""
    running: dict[str, tuple[Graded, NotebookRun | None, Exam | None]] = {}
    keys, counts = map(str, count()), purpose != "explaining"

    def jobs() -> Iterator[Job]:
        for graded, turn, folder in turns:
            if turn >= len(graded.submission.notebooks):
                running[key := next(keys)] = graded, None, None
                yield Job(key, [])  # it starts no process, and keeps the results flowing
                continue
            work, assignment = graded.submission, graded.submission.assignment
            given = work.files.keys() & assignment.files.keys() - assignment.editable
            notebook, exam = work.notebooks[turn], read_exam(assignment.exam) if assignment.exam else None
            run = NotebookRun(
                asking_for_outcomes(notebook, exam) if exam else notebook,
                work.folder_to_run_in,
                folder,
                given,
                assignment.ignored_stderr,
                scratch=folder is not None,
                guarded=counts,
            )
            running[key := next(keys)] = graded, run, exam
            needs, unseen = needs_of(work, notebook.master), _unseen(run, purpose)
            yield replace(run.job(key), needs=needs, keeps_files=counts, unseen=unseen)

    for result in runner.run(jobs()):
        graded, run, exam = running.pop(result.key)
        if run:
            master, marked, ran = run.notebook.master, run.marked(result), run.ran(result)
            if exam:
                marked = compared(marked, run.notebook, ran, exam)
            graded.marked[master.name] = marked
            graded.shown[master.name] = shown_by(run.notebook, ran)
            graded.runs[master.name] = Run(run.notebook, ran, marked)
            graded.written |= result.written
        yield graded


def _unseen(run: NotebookRun, purpose: Purpose) -> list[int]:
    """Of two runs, only one turns a figure into pixels: the second if the student is to see it."""
    if purpose == "scoring":
        later = hidden.drawn_later(run.notebook)
        return [at for at, step in enumerate(run.steps) if step in later]
    if purpose == "explaining":
        shown = shown_cells(run.notebook)
        return [at for at, step in enumerate(run.steps) if step not in shown]
    return []
