"""`course build`: from each solutions/NN_name.py, the solved notebook beside it and the one in notebooks/."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

from nbformat import NotebookNode

from autograder.authoring.source import read_lesson
from autograder.classroom.release.preprocessors import HIDING_STEPS, MASTER_STEPS
from autograder.errors import CourseError
from autograder.ipynb import markup
from autograder.ipynb.reading import Unreadable, parse
from autograder.ipynb.stamps import stamp, worked_in
from autograder.ipynb.writing import notebook_text, write_notebook


def lesson_sources(folder: Path, wanted: Sequence[str] = ()) -> list[Path]:
    """The sources in a folder: all, or those that `wanted` names by number, name or path."""
    sources = sorted(folder.glob("[0-9][0-9]_*.py"))
    if not wanted:
        return sources
    by_name = {name: path for path in sources for name in (path.stem, path.stem[:2], path.stem[3:])}
    if unknown := [name for name in wanted if Path(name).stem not in by_name]:
        raise CourseError(f"There is no lesson {unknown[0]!r} in {folder}.")
    return sorted({by_name[Path(name).stem] for name in wanted})


def solved_notebook(lesson: NotebookNode) -> NotebookNode:
    notebook = deepcopy(lesson)
    for cell in notebook.cells:
        cell.source = markup.solved(cell.source)
    return notebook


def student_notebook(lesson: NotebookNode) -> NotebookNode:
    notebook = deepcopy(lesson)
    for step in (*MASTER_STEPS, *HIDING_STEPS):
        notebook, _ = step().preprocess(notebook, {})
    return notebook


def generate(source: Path) -> dict[Path, NotebookNode]:
    """The two notebooks of a lesson, by where they belong."""
    lesson = read_lesson(source)
    notebooks = {
        source.with_suffix(".ipynb"): solved_notebook(lesson),
        source.parent.parent / "notebooks" / f"{source.stem}.ipynb": student_notebook(lesson),
    }
    for notebook in notebooks.values():
        stamp(notebook, source.stem)
    return notebooks


def build(sources: Sequence[Path]) -> list[Path]:
    """Writes the notebooks that are out of date and returns their paths. On any error it writes none."""
    stale = {
        path: notebook
        for source in sources
        for path, notebook in generate(source).items()
        if not path.exists() or path.read_text(encoding="utf-8") != notebook_text(notebook)
    }
    for path in stale:
        if path.exists() and _holds_work(path):
            raise CourseError(f"Somebody has worked in {path}: move or delete it, then build again.")
    for path, notebook in stale.items():
        write_notebook(path, notebook)
    return list(stale)


def _holds_work(path: Path) -> bool:
    try:
        return worked_in(parse(path.read_bytes()))
    except Unreadable:  # not even a notebook now, so not as we left it
        return True
