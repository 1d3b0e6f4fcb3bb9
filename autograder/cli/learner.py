"""The commands that a learner runs."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.errors import CourseError

Notebooks = Annotated[Path | None, typer.Argument(help="A notebook or a folder; work/ by default.")]


def lab(
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[DIR] [-- JUPYTER_ARGS]")] = None,
) -> None:
    """Open the lessons in JupyterLab.

    Lessons that DIR lacks are copied into it, and nothing in it is overwritten. DIR is work/ by default.
    """
    from autograder.workspace.folder import default_folder, prepare
    from autograder.workspace.lab import open_lab

    for_jupyter = list(arguments or ())
    named = for_jupyter and not for_jupyter[0].startswith("-")
    folder = Path(for_jupyter.pop(0)) if named else default_folder()
    for line in prepare(folder):
        typer.echo(line)
    open_lab(folder.resolve(), for_jupyter)


def check(path: Notebooks = None) -> None:
    """Run your notebooks afresh, and show your progress."""
    from autograder.workspace.running import learners_runner

    path = _existing(path)
    with learners_runner() as runner:  # it warms up while the rest loads
        from autograder.cli.progress import progress_lines
        from autograder.workspace.progress import check_notebooks

        lessons = check_notebooks(path, runner)
    for line in progress_lines(lessons):
        typer.echo(line.rstrip())
    raise typer.Exit(0 if all(lesson.done for lesson in lessons) else 1)


def update(
    path: Notebooks = None,
    newer: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="A newer handout from your class.")
    ] = None,
) -> None:
    """Bring your notebooks up to date, keeping your work."""
    from autograder.workspace import update as updating

    done = updating.update(_existing(path), newer)
    for verb, files in (("Updated", done.changed), ("Added", done.added)):
        for file in files:
            typer.echo(f"{verb} {file}")
    for line in done.moves:
        typer.echo(line)
    for file in done.replaced:
        typer.echo(f"You had edited {file.name}, and your class has changed it too: yours is in the backup.")
    for name in done.new_starters:
        typer.echo(f'Your answer to {name} was kept, but its starter changed: starter("{name}") shows it.')
    for notebook in done.passed_over:
        typer.echo(f"{notebook.path} was left as it is. {notebook.reason}")
    if done.changed:
        typer.echo(f"Your files as they were are in {done.backups}. Reopen any that JupyterLab has open.")
    if done.new_package:
        typer.echo("Stop JupyterLab and run `python start.py` again, to install the new checks.")
    if done.passed_over:
        raise typer.Exit(1)
    if not (done.changed or done.added or done.new_package):
        typer.echo("Your notebooks are up to date.")


def _existing(path: Path | None) -> Path:
    from autograder.workspace.folder import default_folder, handout_of, prepare

    if path and not path.exists():
        raise CourseError(f"There is no {path}.")
    folder = path or default_folder()
    if not path and handout_of(folder):
        for line in prepare(folder):
            typer.echo(line)
    if not folder.exists():
        raise CourseError(f"There is no {folder} yet: name your notebooks, or begin with `python start.py`.")
    return folder
