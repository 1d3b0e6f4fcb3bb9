"""Run a lesson's cells in this process, and try answers in place of an exercise's answer cell."""

import ast
import asyncio
import inspect
import io
import linecache
import os
import sys
from contextlib import chdir, redirect_stdout
from functools import cache
from tempfile import TemporaryDirectory
from types import ModuleType
from unittest.mock import patch

from autograder.authoring.source import read_lesson
from autograder.bundle import bundled
from autograder.ipynb import markup


class Lesson:
    def __init__(self, name):
        """`name` is the lesson's without its number, as in "first_subgraph"."""
        [self.path] = bundled("solutions").glob(f"[0-9][0-9]_{name}.py")
        self.folder = f"lesson{self.path.stem}"
        self.cells = [cell for cell in read_lesson(self.path).cells if cell.cell_type == "code"]
        self.module = ModuleType(f"lesson_{name}")
        self.names = vars(self.module)
        sys.modules[self.module.__name__] = self.module
        self._blank = {**self.names, "display": lambda *values: None}
        self._before = {}
        self._scratch = TemporaryDirectory()  # for the files that a cell writes

    def cell(self, id):
        return next(cell for cell in self.cells if cell.id == id)

    def solution(self, id):
        return markup.solved(self.cell(id).source)

    def starter(self, id):
        return markup.starter(self.cell(id).source)

    def check(self, id):
        return self.run(self.cell(f"check-{id}").source)

    def attempt(self, id, source):
        """The verdict on `source`, after only the demos that a grader must run and no other answer."""
        self.go_to(id)
        self.run(source)
        return self.check(id)

    def go_to(self, id):
        if id not in self._before:
            cells = self.cells[: self.cells.index(self.cell(id))]
            self.restart(cell for cell in cells if is_demo(cell) and not is_display_only(cell))
            self._before[id] = dict(self.names)
        self.names.clear()
        self.names.update(self._before[id])

    def restart(self, cells):
        self.names.clear()
        self.names.update(self._blank)
        for cell in cells:
            self.run(markup.solved(cell.source))

    def run(self, source):
        """Run a cell as IPython would, without its magics, and give the value of its last expression."""
        source = "\n".join("" if line.startswith("%") else line for line in source.split("\n"))
        filename = f"<cell {hash(source):x}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
        tree = ast.parse(source)
        last = tree.body.pop().value if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        with (
            patch.dict(os.environ, COURSE_MODEL="fake"),
            redirect_stdout(io.StringIO()),
            chdir(self._scratch.name),
        ):
            self._evaluate(tree, filename, "exec")
            return self._evaluate(ast.Expression(last), filename, "eval") if last else None

    def _evaluate(self, tree, filename, mode):
        code = compile(tree, filename, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        value = eval(code, self.names)
        return asyncio.run(value) if code.co_flags & inspect.CO_COROUTINE else value


def is_demo(cell):
    marks = cell.metadata.get("nbgrader", {})
    return not (marks.get("solution") or marks.get("grade"))


def is_display_only(cell):
    return "display-only" in cell.metadata.get("tags", ())


lesson = cache(Lesson)
