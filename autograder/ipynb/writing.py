"""Writing notebook files."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from autograder.files import write_whole

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def notebook_text(notebook: NotebookNode) -> str:
    text: str = nbformat.writes(notebook)  # type: ignore[no-untyped-call]
    return text + "\n"


def write_notebook(path: Path, notebook: NotebookNode) -> None:
    write_whole(path, notebook_text(notebook).encode())
