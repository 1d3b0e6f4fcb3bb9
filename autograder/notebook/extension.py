"""`%load_ext autograder`."""

from typing import Any

from IPython.display import display

from autograder import mode
from autograder.model import forbid_real_models
from autograder.notebook import catalog, coming_back, local_drawing
from autograder.notebook.interrupts import make_interruptible


def load_ipython_extension(shell: Any) -> None:
    catalog.remember_notebook_folder()
    local_drawing.install()
    if mode.grading():
        forbid_real_models()
    else:
        coming_back.load_ipython_extension(shell)
        make_interruptible(shell)
        shell.events.register("post_run_cell", _explain_builder_mistake)


def _explain_builder_mistake(result: Any) -> None:
    """Such a mistake raises in the answer's cell, before any check can explain it."""
    if result is not None and result.error_in_exec is not None:
        from autograder.checks.failures import builder_mistake

        if cause := builder_mistake(result.error_in_exec):
            display(coming_back.Notice(f"Likely cause: {cause}."))  # type: ignore[no-untyped-call]
