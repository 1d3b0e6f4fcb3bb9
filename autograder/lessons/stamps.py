"""Digests written into generated notebooks, by which we later tell our own text from somebody's work."""

import hashlib
import json

from nbformat import NotebookNode

_PREFIX = "lesson-"


def prose_id(source: str, repeat: int = 0) -> str:
    """The id of a lesson's cell that nbgrader does not track: prose, or a demo."""
    return _PREFIX + _digest(source) + (f"-{repeat}" if repeat else "")


def is_untouched_prose(cell: NotebookNode) -> bool:
    return str(cell.get("id", "")).startswith(prose_id(cell.source))


def stamp(notebook: NotebookNode, lesson: str) -> None:
    notebook.metadata["course"] = {"lesson": lesson, "digest": _text_digest(notebook)}


def worked_in(notebook: NotebookNode) -> bool:
    """Whether a notebook was edited or run since it was stamped."""
    edited = notebook.metadata.get("course", {}).get("digest") != _text_digest(notebook)
    return edited or any(cell.get("outputs") for cell in notebook.cells)


def _text_digest(notebook: NotebookNode) -> str:
    return _digest(json.dumps([cell.source for cell in notebook.cells]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]
