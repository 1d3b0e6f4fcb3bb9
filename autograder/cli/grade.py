"""`course grade`: its arguments, its progress bar and its summary."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.options import Class, open_class
from autograder.prose import counted

if TYPE_CHECKING:
    from autograder.classroom.gradebook.results import Result
    from autograder.classroom.grading.request import Progress, Summary

LISTED = 20  # students named under one heading
STATUSES = ("graded", "repaired", "review", "unreadable", "missing", "excused")


def grade(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...", help="LMS downloads, folders or notebooks; with none, submitted/."
        ),
    ] = None,
    folder: Class = Path(),
    assignment: Annotated[
        str | None, typer.Option(metavar="NAME", help="Grade only this assignment.")
    ] = None,
    student: Annotated[
        str | None, typer.Option(metavar="ID", help="Grade only this student, or say whose a notebook is.")
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(metavar="SHEET", help="An LMS's sheet: names, teams, times, and who is missing."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Notebooks at a time; by default one a core.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Grade unchanged work again too. Marks may fall.")
    ] = False,
    unconfined: Annotated[
        bool,
        typer.Option("--unconfined", help="Give students' code your own access to files and the network."),
    ] = False,
) -> None:
    """Grade a class: write the gradebook, feedback, grades.csv and report.html."""
    from autograder.classroom.grading.request import Request
    from autograder.classroom.grading.start import grade_class

    course = open_class(folder)
    request = Request(
        tuple(paths or ()), assignment, student, jobs, confine=not unconfined, force=force, roster=roster
    )
    with progress_bar() as progress:
        summary = grade_class(course, request, progress)
    echo_plain(*_summary_lines(summary))
    typer.echo(f"\nGrades: {course.root / 'grades.csv'}")
    typer.echo(f"Report: {course.root / 'report.html'}")
    typer.echo(f"Feedback: {course.step_folder('feedback')}")


def echo_plain(*lines: str) -> None:
    """A student's text must not steer the terminal."""
    for line in lines:
        typer.echo("".join(each if each.isprintable() else "?" for each in line))


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TimeRemainingColumn()
    hidden = not console.is_terminal
    with progress.Progress(
        *columns, console=console, transient=True, refresh_per_second=4, disable=hidden
    ) as bar:
        task = bar.add_task("", total=None)

        def show(doing: str, done: int, total: int | None) -> None:
            bar.update(task, description=f"{doing} {done}/{total}" if total else doing)
            if total:
                bar.update(task, completed=done, total=total)
            elif hidden and doing.startswith("Waiting"):
                typer.echo(f"{doing}.", err=True)

        yield show


def _summary_lines(summary: "Summary") -> Iterator[str]:
    yield from summary.taken
    unchanged = f"; {summary.unchanged} had not changed" if summary.unchanged else ""
    yield f"Graded {counted(summary.graded, 'submission')}{unchanged}."
    for assignment in dict.fromkeys(result.assignment for result in summary.results):
        yield ""
        yield from _assignment_lines([each for each in summary.results if each.assignment == assignment])
    if summary.remarks:
        yield ""
        yield from _first(list(summary.remarks))


def _assignment_lines(results: list["Result"]) -> Iterator[str]:
    counts = Counter[str](result.status for result in results)
    scores = [result.score for result in results if result.score is not None]
    mean = f"; mean {sum(scores) / len(scores):.3g} of {results[0].max_score:g}" if scores else ""
    tally = ", ".join(f"{counts[status]} {status}" for status in STATUSES if counts[status])
    yield f"{results[0].assignment}: {tally}{mean}"
    doubtful = [each for each in results if each.status in ("unreadable", "review")]
    if doubtful:
        yield "  Needs a look:"
        yield from (f"    {line}" for line in _first([line for each in doubtful for line in doubts(each)]))
    if missing := [each.who for each in results if each.status == "missing"]:
        yield f"  Missing: {', '.join(_first(missing))}"
    if waiting := sum(result.marks_open for result in results):
        yield f"  To mark by hand in Formgrader: {waiting}"


def doubts(result: "Result") -> list[str]:
    return [f"{result.who}, {result.status}: {note.text}" for note in result.notes if note.kind == "doubt"]


def _first(lines: list[str]) -> list[str]:
    return lines if len(lines) <= LISTED else [*lines[:LISTED], f"and {len(lines) - LISTED} more"]
