"""The commands that a learner runs."""

from pathlib import Path
from typing import Annotated

import typer


def lab(
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[DIR] [-- JUPYTER_ARGS]")] = None,
) -> None:
    """Open the lessons in JupyterLab.

    Lessons that DIR lacks are copied into it, and nothing in it is overwritten. DIR is work/ by default,
    or the handout if you are in a class.
    """
    from autograder.lessons.lab import add_missing_lessons, default_folder, open_lab

    for_jupyter = list(arguments or ())
    named = for_jupyter and not for_jupyter[0].startswith("-")
    folder = Path(for_jupyter.pop(0)) if named else default_folder()
    if added := add_missing_lessons(folder):
        typer.echo(f"Copied {len(added)} of the lessons into {folder}.")
    open_lab(folder.resolve(), for_jupyter)
