"""The cells that have run in this kernel, and what follows from them: which have not, and which failed."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell

from autograder.ipynb.names import names_in
from autograder.ipynb.reading import SavedCell


@dataclass(frozen=True)
class CellRun:
    cell_id: str  # empty if the editor sends none
    source: str  # as typed
    python: str  # with its magics turned into Python
    failed_at: int | None = None  # the top-level line of `python` that raised; None for a syntax error
    error: str = ""  # the name of the exception's class, if it failed

    def is_of(self, cell: SavedCell) -> bool:
        return bool(cell.id and self.cell_id == cell.id) or self.source == cell.source


runs: list[CellRun] = []  # oldest first
running: CellRun | None = None  # the cell that began last
folder: Path | None = None  # the notebook's; a cell may leave it


def watch(shell: InteractiveShell) -> None:
    """From now on each cell is added to `runs` as it ends. Safe to call again."""
    global folder
    folder = folder or Path.cwd()
    shell.events.register("pre_run_cell", _begin)
    shell.events.register("post_run_cell", _record)


def _run_of(info: ExecutionInfo) -> CellRun:
    source = info.raw_cell or ""
    return CellRun(info.cell_id or "", source, info.transformed_cell or source)


def _begin(info: ExecutionInfo) -> None:
    global running
    running = _run_of(info)


def _record(result: ExecutionResult | None) -> None:
    if result is None or result.info is None:
        return
    error = result.error_before_exec or result.error_in_exec
    traceback = result.error_in_exec.__traceback__ if result.error_in_exec else None
    while traceback and traceback.tb_frame.f_code.co_name != "<module>":
        traceback = traceback.tb_next
    failed_at = traceback.tb_lineno if traceback else None
    name = "" if error is None else type(error).__name__
    runs.append(replace(_run_of(result.info), failed_at=failed_at, error=name))


def answer_run(exercise: str, names: Collection[str]) -> CellRun | None:
    """The last run of an exercise's answer cell.

    Its id is the exercise's. Where an editor sends other ids or none, it is the cell that sets one of `names`.
    A cell that holds both the answer and its check is running now.
    """
    if running and names_in(running.source).binds.intersection(names):
        return running
    if own := [run for run in runs if run.cell_id == exercise]:
        return own[-1]
    setting = [run for run in runs if names_in(run.source).binds.intersection(names)]
    if not setting or not setting[-1].cell_id:
        return setting[-1] if setting else None
    return next(run for run in reversed(runs) if run.cell_id == setting[-1].cell_id)


def runs_after(run: CellRun) -> list[CellRun]:
    return list(takewhile(lambda each: each is not run, reversed(runs))) if run is not running else []


def left_over(answer: CellRun, names: Collection[str]) -> list[str]:
    """Those of `names`, and of the names that an answer reads, which only an earlier run of its cell defined."""
    now = names_in(answer.source)
    if not answer.cell_id or now.opaque:
        return []
    here: set[str] = set()
    elsewhere: set[str] = set()
    for run in (run for run in runs if not run.error):
        (here if run.cell_id == answer.cell_id else elsewhere).update(names_in(run.source).binds)
    return sorted({*names, *now.reads} & here - now.binds - elsewhere)


def last_run(cell: SavedCell) -> CellRun | None:
    return next((run for run in reversed(runs) if run.is_of(cell)), None)
