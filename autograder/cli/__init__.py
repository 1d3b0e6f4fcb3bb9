"""The `course` command: arguments and printing only.

Each command imports what it needs when it runs, so that `course --help` is quick.
"""

import sys

import typer

from autograder.cli import author
from autograder.errors import CourseError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback()
def course() -> None:
    """A course on LangGraph subgraphs that checks your work."""


app.command()(author.build)


def main() -> None:
    try:
        app(prog_name="course")
    except CourseError as error:
        sys.exit(str(error))
