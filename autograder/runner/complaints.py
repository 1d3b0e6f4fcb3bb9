"""Whose code warned, logged or wrote to stderr. That is how some tests fail, and how libraries chatter."""

import linecache
import logging
import os
from traceback import walk_stack
from types import FrameType

from autograder.runner.data import Callers

WARNERS = {"warnings", "_py_warnings", "logging"}
MOST_COMPLAINTS = 50


class Complaints:
    def __init__(self) -> None:
        self.cell = -1  # the one that is running
        self.folder = os.devnull
        self._cells: dict[str, int] = {}
        self._found: dict[Callers, None] = {}

    def compiled(self, file_name: str) -> None:
        self._cells[file_name] = self.cell

    def note(self, writer: FrameType) -> None:
        """A library's own writing does not count, unless it logs an error."""
        frames = [frame for frame, _ in walk_stack(writer)]
        if len(self._found) >= MOST_COMPLAINTS or all(map(_is_warner, frames)):
            return
        direct = next(frame for frame in frames if not _is_warner(frame))
        is_own = self._place(direct) is not None
        if writer.f_globals.get("__name__") == "logging":
            level = getattr(writer.f_locals.get("record"), "levelno", logging.ERROR)
            counts = level >= (logging.WARNING if is_own else logging.ERROR)
        elif _is_warner(writer):  # C code's warnings seem to come from the line that called it
            counts = is_own and "warn" in linecache.getline(direct.f_code.co_filename, direct.f_lineno)
        else:
            counts = is_own
        places = (place for frame in frames if (place := self._place(frame)) is not None)
        if counts and (callers := tuple(dict.fromkeys(places))):
            self._found[callers] = None

    def take(self) -> tuple[Callers, ...]:
        found, self._found = tuple(self._found), {}
        return found

    def _place(self, frame: FrameType) -> int | str | None:
        name = frame.f_code.co_filename
        if name.startswith(self.folder + os.sep) and "site-packages" not in name:
            return name[len(self.folder) + 1 :].replace(os.sep, "/")
        return self._cells.get(name)


def _is_warner(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") in WARNERS
