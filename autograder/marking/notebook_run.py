"""One run of one notebook: its job for the runner, and its marks from the result."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autograder.ipynb.check_call import uses_our_check, with_real_check
from autograder.marking.forgery.controls import Control, Guard
from autograder.marking.forgery.source import suspect_code, suspect_run
from autograder.marking.forgery.tools import module_of, tools_of
from autograder.marking.marks import MarkedNotebook, Note
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired
from autograder.marking.scoring import Evidence, mark_notebook
from autograder.runner import Cell, CellResult, Job, Result

MODULE_SUFFIXES = (".py", ".ipy", ".pyc", ".so")


@dataclass(frozen=True, eq=False)
class NotebookRun:
    """It runs in `folder` itself, or else in a scratch folder that holds `files`."""

    notebook: Repaired
    files: Mapping[str, Path | bytes] = field(default_factory=dict)
    folder: Path | None = None
    given: Collection[str] = ()  # the names of those files that are the instructor's
    ignored_stderr: str = ""  # the pattern of nbgrader's IgnorePattern
    scratch: bool = False  # whether `folder` is ours, and holds the files already
    guarded: bool = False  # whether to look for forgery

    @cached_property
    def guard(self) -> Guard | None:
        if not self.guarded:
            return None
        modules = {name: self._content(name) for name in self.files if name.endswith(MODULE_SUFFIXES)}
        code = tuple((name, modules[name]) for name in sorted(self.given) if name.endswith(".py"))
        return Guard(self.notebook, tools_of(self.notebook.master, code), self.given, modules)

    @cached_property
    def steps(self) -> Sequence[Placed | Control]:
        return self.guard.steps if self.guard else self.notebook.running

    def job(self, key: str) -> Job:
        files = {} if self.folder else self.files
        watched = [name for name in self.given if name.endswith(".py")]
        return Job(key, [*self._cells()], files, self.folder, self.scratch, watched)

    def _cells(self) -> Iterator[Cell]:
        has_check, above = uses_our_check(self.notebook.master), {}
        for number, step in enumerate(self.steps):
            above[step] = number
            if isinstance(step, Control):
                yield Cell(step.source, needs=above.get(step.test) if step.test else None)
            elif self.guard and step in self.guard.tests:
                yield Cell(self.guard.source(step))
            else:
                is_ours = has_check and step.master and step.master.role == "test"
                source = self.guard.source(step) if self.guard else step.source
                yield Cell(with_real_check(source) if is_ours else source, step.master is None)

    def ran(self, result: Result) -> dict[Placed, CellResult]:
        ran = {s: cell for s, cell in zip(self.steps, result.cells, strict=True) if isinstance(s, Placed)}
        if guard := self.guard:
            ran |= {cell: test.as_written(ran[cell], guard.name) for cell, test in guard.tests.items()}
        return ran

    def marked(self, result: Result) -> MarkedNotebook:
        guard, cells = self.guard, dict(zip(self.steps, result.cells, strict=True))

        def objection(test: Placed, points: float) -> str:
            return guard.objection(test, points, cells) if guard else ""

        instructors: set[int | str] = {
            *self.given,
            *(at for at, step in enumerate(self.steps) if _is_as_set(step)),
        }
        marked = mark_notebook(
            self.notebook, Evidence(self.ran(result), objection, instructors, self.ignored_stderr)
        )
        earned = {mark.cell for mark in marked.marks if mark.role == "test" and mark.points}
        if not (guard and earned):
            return marked
        doubts = tuple(Note("doubt", text) for text in self._suspicions(guard, earned, result))
        return MarkedNotebook(marked.name, marked.marks, marked.notes + doubts)

    def _content(self, name: str) -> bytes:
        file = self.files[name]
        return file if isinstance(file, bytes) else file.read_bytes()

    def _suspicions(self, guard: Guard, earned: set[str], result: Result) -> Iterator[str]:
        master = self.notebook.master
        own = {name: content for name, content in guard.modules.items() if name not in self.given}
        passed = [cell for cell in master.cells if cell.grade_id in earned]
        yield from suspect_code(self.notebook, own, guard.tools, passed)
        noted = guard.noted(dict(zip(self.steps, result.cells, strict=True)))
        yield from suspect_run(self.notebook, noted, guard.tools, passed, guard.name)
        for name in result.changed:
            if not any(
                f"{module_of(name)}.py" in cell.source for cell in master.cells if cell.kind == "code"
            ):
                yield f"The notebook changed {name}, which the tests may rely on."


def _is_as_set(step: Placed | Control) -> bool:
    if isinstance(step, Control) or step.master is None or step.master.is_answer:
        return False
    return step.master.is_fixed or step.source == step.master.released
