"""The commands that make a class and hand it out."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from autograder.bundle import bundled
from autograder.cli.options import Class, open_class


def init(folder: Annotated[Path, typer.Argument(metavar="CLASS", help="A new or empty folder.")]) -> None:
    """Make an nbgrader course from the lessons, ready to hand out."""
    from autograder.authoring.build import lesson_sources
    from autograder.authoring.source import read_lessons
    from autograder.classroom.release.new_class import init_class
    from autograder.classroom.release.summary import release_summary

    with _clearing_up_when_terminated():
        released = init_class(folder, read_lessons(lesson_sources(bundled("solutions"))))
    typer.echo("\n".join(release_summary(released)))
    typer.echo(f"To change a lesson, edit it in {folder / 'source'} and run `course release`.")


def release(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Folders in source/; with none, all.")
    ] = None,
    folder: Class = Path(),
) -> None:
    """Prove a class's edited lessons, then hand them out anew."""
    from autograder.classroom.grading.request import Request
    from autograder.classroom.grading.start import runner_for

    course = open_class(folder)
    with _clearing_up_when_terminated(), runner_for(course, Request(confine=False)) as runner:
        from autograder.classroom.release import releasing, summary  # they load while the runner warms up

        released = releasing.release(course, runner, [Path(name).name for name in names or ()])
    if released.points:
        typer.echo("The solutions get full marks and the starters none.")
    typer.echo("\n".join(summary.release_summary(released)))


@contextmanager
def _clearing_up_when_terminated() -> Iterator[None]:
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
