"""One run of one notebook: its job for the runner, and its marks from the result."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autograder.ipynb.check_call import uses_our_check, with_real_check
from autograder.marking.forgery.comparisons import keeping_values
from autograder.marking.forgery.controls import Control, with_controls
from autograder.marking.forgery.source import suspect_code
from autograder.marking.forgery.tools import module_of, tools_of
from autograder.marking.marks import MarkedNotebook, Note
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired
from autograder.marking.scoring import Evidence, mark_notebook, passes_control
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
    def steps(self) -> Sequence[Placed | Control]:
        return with_controls(self.notebook, self.scratch) if self.guarded else self.notebook.running

    def job(self, key: str) -> Job:
        files = {} if self.folder else self.files
        watched = [name for name in self.given if name.endswith(".py")]
        return Job(key, [*self._cells()], files, self.folder, self.scratch, watched)

    def _cells(self) -> Iterator[Cell]:
        has_check, above = uses_our_check(self.notebook.master), {}
        for number, step in enumerate(self.steps):
            above[step] = number
            is_ours = isinstance(step, Control) or (step.master and step.master.role == "test")
            is_test = is_ours and isinstance(step, Placed)
            source = keeping_values(step.source) if is_test and self.guarded else step.source
            source = with_real_check(source) if has_check and is_ours else source
            if isinstance(step, Control):
                yield Cell(source, needs=above.get(step.test) if step.test else None)
            else:
                yield Cell(source, optional=step.master is None)

    def ran(self, result: Result) -> dict[Placed, CellResult]:
        return {s: cell for s, cell in zip(self.steps, result.cells, strict=True) if isinstance(s, Placed)}

    def marked(self, result: Result) -> MarkedNotebook:
        rigged = {
            step.test
            for step, cell in zip(self.steps, result.cells, strict=True)
            if isinstance(step, Control) and step.test and passes_control(step.kind, cell)
        }
        instructors: set[int | str] = {
            *self.given,
            *(at for at, step in enumerate(self.steps) if _is_as_set(step)),
        }
        marked = mark_notebook(
            self.notebook, Evidence(self.ran(result), rigged, instructors, self.ignored_stderr)
        )
        earned = {mark.cell for mark in marked.marks if mark.role == "test" and mark.points}
        if not (self.guarded and earned):
            return marked
        doubts = tuple(Note("doubt", text) for text in self._suspicions(earned, result))
        return MarkedNotebook(marked.name, marked.marks, marked.notes + doubts)

    def _suspicions(self, earned: set[str], result: Result) -> Iterator[str]:
        master = self.notebook.master
        modules = {name: file for name, file in self.files.items() if name.endswith(MODULE_SUFFIXES)}
        content = {
            name: file if isinstance(file, bytes) else file.read_bytes() for name, file in modules.items()
        }
        code = tuple(
            (name, text) for name, text in content.items() if name in self.given and name.endswith(".py")
        )
        own = {name: text for name, text in content.items() if name not in self.given}
        passed = [cell for cell in master.cells if cell.grade_id in earned]
        yield from suspect_code(self.notebook, own, tools_of(master, code), passed)
        for name in result.changed:
            if not any(
                f"{module_of(name)}.py" in cell.source for cell in master.cells if cell.kind == "code"
            ):
                yield f"The notebook changed {name}, which the tests may rely on."


def _is_as_set(step: Placed | Control) -> bool:
    if isinstance(step, Control) or step.master is None or step.master.is_answer:
        return False
    return step.master.is_fixed or step.source == step.master.released
