"""One run of one notebook: its job for the runner, and its marks from the result."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from autograder.ipynb.check_call import uses_our_check, with_real_check
from autograder.marking.forgery.controls import Control, Guard
from autograder.marking.forgery.source import suspect_code, suspect_run
from autograder.marking.forgery.tools import module_of, tools_of
from autograder.marking.marks import MarkedNotebook, Note
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired
from autograder.marking.scoring import Marker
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
                is_ours = has_check and step.role == "test"
                source = self.guard.source(step) if self.guard else step.source
                yield Cell(with_real_check(source) if is_ours else source, step.master is None)

    def _by_step(self, result: Result) -> dict[Placed | Control, CellResult]:
        return dict(zip(self.steps, result.cells, strict=True))

    def ran(self, result: Result) -> dict[Placed, CellResult]:
        ran = {step: cell for step, cell in self._by_step(result).items() if isinstance(step, Placed)}
        if guard := self.guard:
            ran |= {cell: test.as_written(ran[cell], guard.name) for cell, test in guard.tests.items()}
        return ran

    def marked(self, result: Result) -> MarkedNotebook:
        guard, cells = self.guard, self._by_step(result)

        def objection(test: Placed, points: float) -> str:
            return guard.objection(test, points, cells) if guard else ""

        instructors = {at for at, step in enumerate(self.steps) if _is_instructors(step)}.union(self.given)
        marked = Marker(self.notebook, self.ran(result), objection, instructors, self.ignored_stderr).marked()
        earned = {mark.cell for mark in marked.marks if mark.role == "test" and mark.points}
        if not (guard and earned):
            return marked
        doubts = tuple(Note("doubt", text) for text in self._suspicions(guard, earned, result))
        return replace(marked, notes=marked.notes + doubts)

    def _content(self, name: str) -> bytes:
        file = self.files[name]
        return file if isinstance(file, bytes) else file.read_bytes()

    def _suspicions(self, guard: Guard, earned: set[str], result: Result) -> Iterator[str]:
        master = self.notebook.master
        passed = [cell for cell in master.cells if cell.grade_id in earned]
        yield from suspect_code(guard, passed)
        yield from suspect_run(guard, passed, guard.noted(self._by_step(result)))
        for name in result.changed:
            if not any(
                f"{module_of(name)}.py" in cell.source for cell in master.cells if cell.kind == "code"
            ):
                yield f"The notebook changed {name}, which the tests may rely on."


def _is_instructors(step: Placed | Control) -> bool:
    return isinstance(step, Placed) and step.is_as_set and step.role not in ("answer", "manual")
