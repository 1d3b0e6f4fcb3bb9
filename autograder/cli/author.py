"""The command for those who write lessons."""

from typing import Annotated

import typer

from autograder.bundle import bundled


def build(
    lessons: Annotated[list[str] | None, typer.Argument(help="By number or name; all by default.")] = None,
) -> None:
    """Regenerate the notebooks from solutions/*.py."""
    from autograder.authoring import build as building

    written = building.build(building.lesson_sources(bundled("solutions"), lessons or ()))
    for path in written:
        typer.echo(f"Wrote {path.parent.name}/{path.name}")
    if not written:
        typer.echo("The notebooks are up to date.")
