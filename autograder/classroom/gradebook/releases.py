"""Bringing the gradebook's master cells in line with a release.

nbgrader refuses to add or remove a cell once work has been collected. Here the cells that stay keep
their rows, and so their manual marks, and each submission gets empty rows for the new ones.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode
from nbgrader import api, utils

from autograder.classroom.course import Course
from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.records import read_added_cells, write_added_cells
from autograder.errors import CourseError

Notebooks = Mapping[str, NotebookNode]  # an assignment's masters, by name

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


def released_assignments(course: Course) -> set[str]:
    with open_gradebook(course) as gradebook:
        return {assignment.name for assignment in gradebook.assignments if assignment.notebooks}


@contextmanager
def recording_release(
    course: Course, masters: Mapping[str, Notebooks], withdrawn: set[str]
) -> Iterator[Changes]:
    """The changes are committed only if the block ends well."""
    changes = Changes()
    with open_gradebook(course) as gradebook:
        known = {assignment.name: assignment for assignment in gradebook.assignments}
        before = {name: _cell_ids(known[name]) for name in masters.keys() & known.keys()}
        for name in masters.keys() - known.keys():
            _refuse_renamed_assignment(course, name, masters[name], known)
        for name in sorted(withdrawn & known.keys()):
            if known[name].submissions:
                changes.kept.append(name)
            else:
                _record_assignment(gradebook.db, known[name], {}, changes)
                gradebook.db.delete(known[name])
        for name, notebooks in masters.items():
            assignment = known.get(name) or api.Assignment(name=name, course_id=gradebook.course_id)
            gradebook.db.add(assignment)
            _record_assignment(gradebook.db, assignment, notebooks, changes)
        gradebook.db.flush()
        yield changes
        gradebook.db.expire_all()
        added = read_added_cells(course.root)
        later = {
            name: sorted(_cell_ids(known[name]) - ids | {*added.get(name, ())})
            for name, ids in before.items()
            if ids
        }
        if any(later.values()):
            write_added_cells(course.root, added | later)
        gradebook.db.commit()


def _cell_ids(assignment: api.Assignment) -> set[str]:
    return {cell.name for notebook in assignment.notebooks for cell in notebook.source_cells}


def _refuse_renamed_assignment(
    course: Course, name: str, notebooks: Notebooks, known: Mapping[str, api.Assignment]
) -> None:
    """Its work, marks and deadlines are all filed under the old name."""
    for old, row in known.items():
        if course.folder("source", old).exists() or not course.folder("release", old).exists():
            continue
        pairs = ((stored, new) for stored in row.notebooks for new in notebooks.values())
        if row.submissions and any(_likeness(*pair)[0] > 0.5 for pair in pairs):
            raise CourseError(
                f"{name} looks like {old} renamed, and work was graded under that name. Rename the folder "
                f"back; or, to start afresh, first withdraw the old one with `course release {old}`."
            )


def _likeness(row: api.Notebook, notebook: NotebookNode) -> tuple[float, float]:
    """The shares of the stored cells that the notebook has unchanged, and that it has by id."""
    marks = [cell.metadata.get("nbgrader", {}) for cell in notebook.cells]
    checksums = {each["grade_id"]: each.get("checksum") for each in marks if "grade_id" in each}
    same_id = [cell for cell in row.source_cells if cell.name in checksums]
    unchanged = [cell for cell in same_id if cell.checksum == checksums[cell.name]]
    count = len(row.source_cells) or 1
    return len(unchanged) / count, len(same_id) / count


def _follow_renames(assignment: api.Assignment, notebooks: Notebooks, changes: Changes) -> None:
    """A notebook that has gone and a new one with its cells are one notebook, whose marks stay."""
    gone = [row for row in assignment.notebooks if row.name not in notebooks]
    new = sorted(notebooks.keys() - {row.name for row in assignment.notebooks})
    pairs = [(_likeness(row, notebooks[name]), row, name) for row in gone for name in new]
    for likeness, row, name in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if any(likeness) and row in gone and name in new:
            gone.remove(row)
            new.remove(name)
            row.name = name
            if row.submissions:
                changes.to_regrade.add(assignment.name)


def _record_assignment(db: Any, assignment: api.Assignment, notebooks: Notebooks, changes: Changes) -> None:
    _follow_renames(assignment, notebooks, changes)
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
