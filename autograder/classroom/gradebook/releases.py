"""Bringing the gradebook's master cells in line with a release.

nbgrader refuses to add or remove a cell once work has been collected. Here the cells that stay keep
their rows, and so their manual marks, and each submission gets empty rows for the new ones.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode
from nbgrader import api, utils

from autograder.classroom.release.drafts import Draft

_MARKS = {
    api.GradeCell: (api.Grade,),
    api.SolutionCell: (api.Comment,),
    api.TaskCell: (api.Grade, api.Comment),
}


@dataclass
class Changes:
    to_regrade: set[str] = field(default_factory=set)  # changed after work was collected
    kept: list[str] = field(default_factory=list)  # no longer released, but there are grades for them
    dropped_marks: list[str] = field(default_factory=list)  # given by hand, to cells that are gone


def record_release(gradebook: api.Gradebook, drafts: list[Draft], withdrawn: set[str]) -> Changes:
    """Changes the open session and commits nothing."""
    changes = Changes()
    known = {assignment.name: assignment for assignment in gradebook.assignments}
    for name in sorted(withdrawn & known.keys()):
        if known[name].submissions:
            changes.kept.append(name)
        else:
            _record_assignment(gradebook.db, known[name], {}, changes)
            gradebook.db.delete(known[name])
    for name in sorted({draft.assignment for draft in drafts}):
        notebooks = {draft.name: draft.master for draft in drafts if draft.assignment == name}
        assignment = known.get(name) or api.Assignment(name=name, course_id=gradebook.course_id)
        gradebook.db.add(assignment)
        _record_assignment(gradebook.db, assignment, notebooks, changes)
    gradebook.db.flush()
    return changes


def _record_assignment(
    db: Any, assignment: api.Assignment, notebooks: Mapping[str, NotebookNode], changes: Changes
) -> None:
    rows = {row.name: row for row in assignment.notebooks}
    for name in rows.keys() - notebooks.keys():
        _record_cells(db, rows[name], [], changes)
        for row in (*rows[name].submissions, rows[name]):
            db.delete(row)
    for name, notebook in notebooks.items():
        if name not in rows:
            rows[name] = api.Notebook(name=name, assignment=assignment)
            db.add(rows[name])
            for submission in assignment.submissions:
                db.add(api.SubmittedNotebook(notebook=rows[name], assignment=submission))
        rows[name].kernelspec = json.dumps(notebook.metadata.get("kernelspec", {}))
        _record_cells(db, rows[name], notebook.cells, changes)


def _record_cells(db: Any, notebook: api.Notebook, cells: list[NotebookNode], changes: Changes) -> None:
    rows = (*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells, *notebook.source_cells)
    old = {(type(row), row.name): row for row in rows}
    before = {row.name: row.checksum for row in notebook.source_cells}
    after = {}
    for kind, name, columns in _wanted_rows(cells):
        row = old.pop((kind, name), None)
        if row is None:
            row = kind(name=name, notebook=notebook, **columns)
            db.add(row)
            db.add_all(
                mark(cell=row, notebook=work)
                for mark in _MARKS.get(kind, ())
                for work in notebook.submissions
            )
        for column, value in columns.items():
            setattr(row, column, value)
        if kind is api.SourceCell:
            after[name] = row.checksum
    for row in old.values():
        _remove_cell(db, row, changes)
    if before != after and notebook.submissions:
        changes.to_regrade.add(notebook.assignment.name)


def _wanted_rows(cells: list[NotebookNode]) -> Iterator[tuple[type[Any], str, dict[str, Any]]]:
    for cell in cells:
        if not (
            utils.is_solution(cell) or utils.is_locked(cell) or utils.is_grade(cell) or utils.is_task(cell)
        ):
            continue
        marks = cell.metadata.nbgrader
        worth = {"max_score": float(marks.get("points", 0)), "cell_type": cell.cell_type}
        if utils.is_grade(cell):
            yield api.GradeCell, marks.grade_id, worth
        if utils.is_task(cell):
            yield api.TaskCell, marks.grade_id, worth
        if utils.is_solution(cell):
            yield api.SolutionCell, marks.grade_id, {}
        text = {"source": cell.source, "checksum": marks.get("checksum"), "locked": utils.is_locked(cell)}
        yield api.SourceCell, marks.grade_id, text | {"cell_type": cell.cell_type}


def _remove_cell(db: Any, cell: Any, changes: Changes) -> None:
    for kind in _MARKS.get(type(cell), ()):
        for mark in db.query(kind).filter_by(cell_id=cell.id).all():
            changes.dropped_marks += [
                f"{mark.student.id}, {cell.notebook.assignment.name}, {cell.name}: {column} {value!r}"
                for column in ("manual_score", "extra_credit", "manual_comment")
                if (value := getattr(mark, column, None)) is not None
            ]
            db.delete(mark)
    db.delete(cell)
