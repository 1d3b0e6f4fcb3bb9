"""`course similar`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.grade import LISTED, echo_plain
from autograder.cli.options import Class, open_class
from autograder.prose import counted


def similar(
    folder: Class = Path(),
    assignment: Annotated[
        str | None, typer.Option(metavar="NAME", help="Compare only this assignment.")
    ] = None,
) -> None:
    """List pairs of students who share rare code or prose. No score changes."""
    from autograder.classroom.grading.publishing import publish
    from autograder.classroom.reports.report import SIMILAR_FILE
    from autograder.classroom.similar.page import write_similar

    course = open_class(folder)
    page = course.root / SIMILAR_FILE
    with course.locked():
        is_first = not page.exists()
        pairs = write_similar(course, assignment)
        if is_first:
            publish(course)  # so that the report links to it
    typer.echo(f"{counted(len(pairs), 'pair')} with similar work. No score was changed.")
    for pair in pairs[:LISTED]:
        echo_plain(f"  {' and '.join(pair.names)}: {', '.join(each.question for each in pair.shared)}")
    typer.echo(f"\nSide by side: {page}")
