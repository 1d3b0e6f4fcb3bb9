"""Opening a class's gradebook."""

import errno
import os
import sysconfig
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from nbgrader.api import Base, Gradebook
from sqlalchemy import create_engine, inspect
from sqlalchemy.exc import DatabaseError, SAWarning

from autograder.classroom.course import Course, NotAClass


@contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
    if scripts not in path.split(os.pathsep):  # nbgrader runs `alembic` to make a new gradebook
        os.environ["PATH"] = scripts + os.pathsep + path
    url = course.directory.db_url
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SAWarning)  # about nbgrader's own tables
        try:
            _require_current(url)
            with Gradebook(url, course.directory.course_id) as gradebook:
                yield gradebook
        except DatabaseError as error:
            if getattr(error.orig, "sqlite_errorname", "") == "SQLITE_FULL":
                file = url.removeprefix("sqlite:///")
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), file) from error
            raise NotAClass(f"The gradebook {url} cannot be used: {error.orig}.") from error


@cache
def _require_current(url: str) -> None:
    """Before nbgrader opens it, since that adds the missing tables and so spoils the upgrade."""
    engine = create_engine(url)
    try:
        tables = inspect(engine).get_multi_columns()
    finally:
        engine.dispose()
    found = {(table, column["name"]) for (_, table), columns in tables.items() for column in columns}
    wanted = {(name, column.name) for name, table in Base.metadata.tables.items() for column in table.columns}
    if ("assignment", "name") in found and wanted - found:
        raise NotAClass(
            f"The gradebook {url} was made by an older nbgrader. Back it up, then run "
            "`nbgrader db upgrade` in the class folder."
        )
