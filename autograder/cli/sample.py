"""`course sample`: a class to try the instructor's commands on."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from autograder.bundle import bundled


def sample(
    folder: Annotated[Path, typer.Argument(metavar="CLASS", help="A new or empty folder.")],
    students: Annotated[int, typer.Option(metavar="N", min=1, max=10_000, help="How many.")] = 30,
    lms: Annotated[Literal["canvas", "moodle"], typer.Option(help="Whose downloads to imitate.")] = "canvas",
) -> None:
    """Make a class with made-up students and model-written work."""
    from autograder.authoring.build import lesson_sources
    from autograder.authoring.source import read_lessons
    from autograder.classroom.sample.making import LESSON, make_sample

    made = make_sample(folder, read_lessons(lesson_sources(bundled("solutions"))), students, lms)
    archive, sheet = (path.relative_to(folder) for path in made)
    typer.echo(f"Made a class of {students}, with model-written work for {LESSON}. In {folder}, try:")
    typer.echo(f"  course grade {archive} --roster {sheet}")
    typer.echo(f"  course export {lms} {sheet} --assignment {LESSON} --out upload.csv")
