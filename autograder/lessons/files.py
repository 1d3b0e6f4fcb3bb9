"""Reading and writing notebook files."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode


def notebook_text(notebook: NotebookNode) -> str:
    text: str = nbformat.writes(notebook)  # type: ignore[no-untyped-call]
    return text + "\n"


def write_notebook(path: Path, notebook: NotebookNode) -> None:
    """Replaces the file in one step, so that an interruption leaves the old one whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    draft.write_text(notebook_text(notebook), encoding="utf-8", newline="\n")
    draft.replace(path)
