"""`%load_ext autograder`."""

from typing import Any

from autograder import mode
from autograder.model import forbid_real_models
from autograder.notebook import catalog, local_drawing, session


def load_ipython_extension(shell: Any) -> None:
    catalog.remember_notebook_folder()
    local_drawing.install(shell)
    if mode.grading():
        forbid_real_models()
    else:
        session.watch(shell)
