"""Opening a class's gradebook."""

import errno
import os
import sysconfig
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from nbgrader.api import Gradebook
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
            with Gradebook(url, course.directory.course_id) as gradebook:
                yield gradebook
        except DatabaseError as error:
            if getattr(error.orig, "sqlite_errorname", "") == "SQLITE_FULL":
                file = url.removeprefix("sqlite:///")
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), file) from error
            raise NotAClass(f"The gradebook {url} cannot be used: {error.orig}.") from error
