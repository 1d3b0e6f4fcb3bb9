"""The commands that make a class and hand it out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.bundle import bundled

if TYPE_CHECKING:
    from autograder.classroom.release.releasing import Released


def init(folder: Annotated[Path, typer.Argument(metavar="CLASS", help="A new or empty folder.")]) -> None:
    """Make an nbgrader course from the lessons, ready to hand out."""
    from autograder.authoring.build import lesson_sources
    from autograder.authoring.source import read_lessons
    from autograder.classroom.release.new_class import init_class

    _report(init_class(folder, read_lessons(lesson_sources(bundled("solutions")))))
    typer.echo(f"To change a lesson, edit it in {folder / 'source'} and run `course release`.")


def release(folder: Annotated[Path, typer.Option("--class", help="The class folder.")] = Path()) -> None:
    """Prove a class's edited lessons, then hand them out anew."""
    from autograder.classroom.course import open_course
    from autograder.classroom.grading.request import Request
    from autograder.classroom.grading.start import runner_for

    course = open_course(folder)
    with runner_for(course, Request(confine=False)) as runner:  # it warms up while the rest loads
        from autograder.classroom.release import releasing

        released = releasing.release(course, runner)
    typer.echo("The solutions get full marks and the starters none.")
    _report(released)
    changes = released.changes
    for name in changes.kept:
        typer.echo(f"{name} is no longer handed out; its grades stay in the gradebook.")
    if changes.dropped_marks:
        typer.echo(f"Manual marks for cells that are gone were saved in {releasing.DROPPED_MARKS}.")
    if changes.to_regrade:
        typer.echo(f"Run `course grade` to regrade {', '.join(sorted(changes.to_regrade))}.")


def _report(released: "Released") -> None:
    width = max(map(len, released.points))
    for name, points in released.points.items():
        typer.echo(f"  {name:<{width}}  {points:>4g} points")
    typer.echo(f"Hand out {released.folder}: students run `python start.py` in it.")
