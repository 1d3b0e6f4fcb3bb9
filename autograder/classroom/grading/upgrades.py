"""An upgrade of the course may raise a mark, but only the instructor lowers one."""

import ast
from dataclasses import replace
from pathlib import Path

from autograder.ipynb.check_call import CHECK_NAMES
from autograder.ipynb.reading import Unreadable, read_cells
from autograder.marking.marks import Mark, MarkedNotebook, Note, Record
from autograder.marking.running import Graded
from autograder.marking.submission import TIMESTAMP_FILE


def keep_earlier_marks(earlier: Record, graded: Graded, folder: Path) -> Record | None:
    """The new record with each higher mark that the same test gave the same work; None if there is none.

    `folder` is still as the earlier grading left it, with the tests and files of that time.
    """
    record, files = graded.record, graded.submission.files
    before, now = _answers(earlier), _answers(record)
    is_same_work = all(before[key] & now[key] for key in before.keys() & now.keys())
    has_same_files = all(
        name == TIMESTAMP_FILE
        or ((folder / name).is_file() and (folder / name).read_bytes() == path.read_bytes())
        for name, path in files.items()
    )
    if not is_same_work or not has_same_files:
        return None
    old = {notebook.name: notebook for notebook in earlier.notebooks}
    notebooks = tuple(
        _with_higher_marks(each, old[each.name], graded, folder) if each.found and each.name in old else each
        for each in record.notebooks
    )
    return replace(record, notebooks=notebooks) if notebooks != record.notebooks else None


def _with_higher_marks(
    new: MarkedNotebook, old: MarkedNotebook, graded: Graded, folder: Path
) -> MarkedNotebook:
    try:
        then = {
            cell.grade_id: cell.source for cell in read_cells((folder / f"{new.name}.ipynb").read_bytes())
        }
    except (OSError, Unreadable):
        then = {}
    [master] = (each for each in graded.submission.assignment.notebooks if each.name == new.name)
    tests = {cell.grade_id: (cell.source, cell.released) for cell in master.cells if cell.role == "test"}
    earlier = {mark.cell: mark for mark in old.marks}

    def is_lowered(mark: Mark) -> bool:
        was = earlier.get(mark.cell)
        if not was or mark.cell not in tests or was.max_points != mark.max_points:
            return False
        is_same_test = mark.cell not in then or _meaning(then[mark.cell]) in map(_meaning, tests[mark.cell])
        return is_same_test and (was.points or 0) > (mark.points or 0)

    kept = [mark.cell for mark in new.marks if is_lowered(mark)]
    if not kept:
        return new
    note = Note("remark", f"The marks of {', '.join(kept)} stay as they were before the course was upgraded.")
    marks = tuple(earlier[mark.cell] if mark.cell in kept else mark for mark in new.marks)
    return replace(new, marks=marks, notes=(*new.notes, note))


def _answers(record: Record) -> dict[tuple[str, str], set[str]]:
    return {
        (notebook.name, mark.cell): {mark.answer, mark.digest}
        for notebook in record.notebooks
        for mark in notebook.marks
        if mark.role == "answer"
    }


def _meaning(test: str) -> str:
    """Without its layout, and without the options that a release writes into a call of `check`."""
    try:
        tree = ast.parse(test)
    except (SyntaxError, ValueError):
        return test.strip()
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func) in CHECK_NAMES:
            node.keywords = []
    return ast.dump(tree)
