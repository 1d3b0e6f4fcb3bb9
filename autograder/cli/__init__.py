"""The `course` command: arguments and printing only.

Each command imports what it needs when it runs, so that `course --help` is quick.
"""

import atexit
import errno
import gc
import io
import sys

import typer

from autograder.cli import author, decide, exam, export, grade, instructor, learner, sample, similar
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


app.command(context_settings={"ignore_unknown_options": True})(learner.lab)
app.command()(learner.check)
app.command()(learner.update)
app.command()(instructor.init)
app.command()(instructor.release)
app.command()(exam.exam)
app.command()(grade.grade)
app.command()(similar.similar)
app.command()(decide.history)
app.command()(decide.files)
app.add_typer(decide.app, name="decide")
app.add_typer(export.app, name="export")
app.command()(sample.sample)
app.command()(author.build)


def main() -> None:
    gc.set_threshold(100_000)  # most of what a command allocates is libraries, which stay
    atexit.register(gc.freeze)  # nor need they be searched for garbage at the end
    # jsonschema would spend a second on this optional grammar, for a format that no notebook uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot carry every name
    try:
        app(prog_name="course")
    except CourseError as error:
        sys.exit(str(error))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            where = f" where {error.filename} is written" if error.filename else ""
            sys.exit(f"The disk is full{where}: free some space and run the command again.")
        if error.filename is None:
            raise
        sys.exit(f"{error.filename} cannot be used: {error.strerror}.")
