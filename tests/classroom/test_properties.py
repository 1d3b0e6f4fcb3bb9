"""Any notebook and any file name give a result or a clear message."""

import json
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.classroom.course import open_course
from autograder.classroom.intake.history import History
from autograder.classroom.intake.importing import Importer
from autograder.classroom.intake.submitted import keep
from autograder.classroom.intake.uploads import Refused
from autograder.ipynb.reading import Unreadable, read_cells
from autograder.marking.repair.notebook import repair
from autograder.marking.submission import load_submission
from tests.sample_class import RIGHT, Work, copy_class, zipped

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)

SOURCES = st.sampled_from([*RIGHT.values(), "", "    return 1", "x = (", "1)", "%time x", "\0"]) | st.text(
    max_size=9
)
EDITS = st.tuples(
    st.sampled_from(["delete", "copy", "move", "write", "add", "unlabel", "retype"]),
    st.integers(0, 40),
    st.integers(0, 40),
    SOURCES,
)
JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["code", "area", "\ud800", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["source", "cell_type", "metadata", "nbgrader", "grade_id", "id"]), inner
        )
    ),
    max_leaves=12,
)
PIECES = [
    *("_", "/", "\\", "..", ".", " ", "+", "311", "7002", "LATE", "hw1", "hw2", "shapes", ".ipynb", ".zip"),
    *("_assignsubmission_file", "_attempt_2030-01-02-03-04-05", "timestamp.txt", "x" * 260, "<b>", "é"),
]
NAMES = (
    st.lists(st.sampled_from(PIECES) | st.text(max_size=2), min_size=1, max_size=8)
    .map("".join)
    .filter(lambda name: name.partition("\0")[0])
)


def edited(work, edits):
    cells = work.cells
    for how, first, second, source in edits:
        at, to = first % len(cells), second % len(cells)
        if how == "delete" and len(cells) > 1:
            del cells[at]
        elif how == "move":
            cells.insert(to, cells.pop(at))
        elif how in ("copy", "add"):
            cells.insert(to, dict(cells[at]) if how == "copy" else {"cell_type": "code", "source": source})
        else:
            changes = {"write": {"source": source}, "unlabel": {"metadata": {}, "id": ""}}
            cells[at] = cells[at] | changes.get(how, {"cell_type": "markdown"})
    return work


@seeded
@given(edits=st.lists(EDITS, max_size=12))
def test_a_repaired_notebook_has_each_cell_once_and_runs_every_test_as_set(released, assignments, edits):
    master = assignments["hw1"].notebooks[0]
    notebook = repair(master, read_cells(bytes(edited(Work.solved(released), edits))))
    marked = [cell.master.grade_id for cell in notebook.cells if cell.master and cell.master.grade_id]
    assert sorted(marked) == sorted(cell.grade_id for cell in master.cells if cell.grade_id)
    assert all(marked.index(name) < marked.index(f"test_{name}") for name in RIGHT)
    running = [cell.source for cell in notebook.running]
    assert all(cell.source in running for cell in master.cells if cell.role == "test")


@seeded
@given(edits=st.lists(EDITS.filter(lambda edit: edit[0] in ("copy", "move", "unlabel")), max_size=8))
def test_copying_moving_and_unlabelling_cells_loses_no_answer(released, assignments, edits):
    work = edited(Work.solved(released), edits)
    running = [
        cell.source for cell in repair(assignments["hw1"].notebooks[0], read_cells(bytes(work))).running
    ]
    for name, source in RIGHT.items():
        tests = [at for at, each in enumerate(running) if f"{name}(" in each and not each.startswith("def")]
        assert running.index(source) < tests[-1]


@seeded
@given(
    content=st.binary(max_size=30)
    | st.lists(JSON, max_size=4).map(lambda c: json.dumps({"cells": c}).encode())
)
def test_any_file_is_repaired_or_unreadable(assignments, content):
    try:
        notebook = repair(assignments["hw1"].notebooks[0], read_cells(content))
    except Unreadable as reason:
        assert str(reason).startswith(("is ", "has "))
    else:
        assert "".join(cell.source for cell in notebook.cells).encode().count(b"assert") == 3


@settings(seeded, max_examples=80)
@given(names=st.lists(NAMES, min_size=1, max_size=3), prefix=st.sampled_from(["", "ana/", "lee_311_7002_"]))
def test_any_names_are_taken_in_or_refused_and_nothing_lands_elsewhere(released, assignments, names, prefix):
    with tempfile.TemporaryDirectory() as scratch, suppress(Refused):
        root = copy_class(released, Path(scratch, "class"))
        download = zipped(Path(scratch, "in.zip"), {prefix + name: Work(released) for name in names})
        before = set(Path(scratch).rglob("*"))
        course = open_course(root)
        history = History(course, assignments)
        Importer(history.facts, assignments, history.derive).add([download], None, partial(keep, root))
        taken = history.apply().counts
        homes = [course.folder("submitted", assignment, student) for assignment, student in taken]
        assert all(home.resolve().parent.parent == (root / "submitted").resolve() for home in homes)
        for path in set(Path(scratch).rglob("*")) - before:
            assert path.is_dir() or any(path.is_relative_to(home) for home in [*homes, root / "history"])
        for (assignment, student), home in zip(taken, homes, strict=True):
            submission = load_submission(assignments[assignment], student, home)
            assert submission.notebooks or submission.notes
