"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from autograder.classroom.course import Course

Class = Annotated[Path, typer.Option("--class", metavar="DIR", help="The class folder.")]


def open_class(folder: Path) -> "Course":
    from autograder.classroom.course import open_course

    return open_course(folder)
