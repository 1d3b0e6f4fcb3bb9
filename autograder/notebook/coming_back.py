"""One line in place of a traceback or a verdict, when the cause is a cell above that has not run or that failed.

`course lab` loads this into each kernel as it starts, before any set-up cell, so it imports nothing heavy.
"""

import os
from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from types import TracebackType
from typing import Any

from IPython.display import display

from autograder import mode
from autograder.ipynb.names import names_in
from autograder.ipynb.reading import SavedCell, Unreadable, read_cells
from autograder.notebook import session
from autograder.notebook.card_parts import box, command_button, link_to_cell
from autograder.prose import prose_html


@dataclass(frozen=True)
class Notice:
    """As the result of a check, it is worth nothing."""

    text: str
    action: str = ""  # HTML

    def __bool__(self) -> bool:
        return False

    def __float__(self) -> float:
        return 0.0

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return box("not-attempted", "course-notice", f"{prose_html(self.text)} {self.action}")


def load_ipython_extension(shell: Any) -> None:
    if not mode.grading():
        session.watch(shell)
        shell.set_custom_exc((NameError,), _show_name_error)


def why_stale(exercise: str, names: Collection[str], answer: session.CellRun) -> Notice | None:
    """None unless a check of `names` would judge what an earlier run of the answer's cell left behind."""
    if answer.error:
        cause = f"your answer's cell ended in `{answer.error}` when it last ran"
    elif old := session.left_over(answer, names):
        cause = f"your answer's cell no longer defines `{old[0]}`, which is left over from an earlier run"
    else:
        return None
    return Notice(
        f"{exercise}: no verdict, because {cause}. Put that right and run it again, then this check."
    )


def why_undefined(name: str) -> Notice | None:
    """None if no cell above would have defined it: then the error is the learner's own."""
    above = [(cell, session.last_run(cell)) for cell in _cells_above() if cell.kind == "code"]
    defining = [(cell, run) for cell, run in above if name in names_in(cell.source).binds]
    if all(run and not run.error for _, run in defining):
        return None
    ran = list(takewhile(lambda each: each[1] is not None, above))
    if all(run for _, run in defining):
        return _stopped_at(name, *next((cell, run) for cell, run in defining if run and run.error))
    if ran and (last := ran[-1][1]) and last.error:  # running the cells above would stop there again
        return _stopped_at(name, ran[-1][0], last)
    button = command_button("Run them, then this cell", "notebook:run-all-above", "notebook:run-cell")
    return Notice(
        f"The cells above have not run since the kernel started, so there is no `{name}` yet.", button
    )


def _stopped_at(name: str, cell: SavedCell, run: session.CellRun) -> Notice:
    text = f"There is no `{name}` yet, because a cell above ended in `{run.error}`. Put that right and run it again."
    return Notice(text, link_to_cell("Go to that cell", cell.id) if cell.id else "")


def _cells_above() -> list[SavedCell]:
    """As last saved. A cell that is newer than that is taken for the last."""
    try:
        cells = read_cells(Path(os.environ.get("JPY_SESSION_NAME", "")).read_bytes())
    except (OSError, Unreadable):
        return []
    return list(takewhile(lambda cell: not (session.running and session.running.is_of(cell)), cells))


def _show_name_error(
    shell: Any, kind: type, error: NameError, traceback: TracebackType, tb_offset: int | None = None
) -> None:
    notice = why_undefined(error.name or "")
    if notice is None:
        shell.showtraceback((kind, error, traceback), tb_offset=tb_offset)
    else:
        display(notice)  # type: ignore[no-untyped-call]
