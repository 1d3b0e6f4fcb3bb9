"""The class's results as they stand now: the last grading, with the marks since given in Formgrader."""

import shlex
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from nbgrader import api

from autograder.classroom.course import Course
from autograder.classroom.gradebook import rows
from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.records import Origin, Standing, read_record, read_standings
from autograder.errors import CourseError
from autograder.ipynb.roles import Role
from autograder.marking.marks import Mark, Note, Record, Status, status_of

FLAGGED = "Flagged in Formgrader."
REVIEWED = "Reviewed: "  # begins the note of a doubt that a person has settled


class UnknownAssignment(CourseError):
    def __init__(self, name: str, known: list[str]) -> None:
        super().__init__(f"The class has no assignment {name!r}; it has {', '.join(known) or 'none'}.")


def require_assignment(name: str | None, known: Collection[str]) -> None:
    """None stands for all of them."""
    if name is not None and name not in known:
        raise UnknownAssignment(name, list(known))


@dataclass(frozen=True, kw_only=True)
class CellScore(Mark):
    """A cell's mark as the gradebook has it now. An `answer` carries no points: its tests do.

    The answer's text and a verdict's picture are there only with `details`.
    """

    notebook: str
    points: float = 0  # with any manual mark and extra credit
    open: bool = False  # waits for a manual mark
    by_hand: bool = False  # a person set the points
    comment: str = ""  # a person's


@dataclass(frozen=True)
class Result:
    """One student's standing in one assignment."""

    student_id: str
    name: str
    assignment: str
    status: Status | Literal["excused"]
    max_score: float
    raw_score: float | None = None  # None if unreadable or missing
    late_penalty: float = 0
    notes: tuple[Note, ...] = ()
    cells: tuple[CellScore, ...] = ()
    feedback: tuple[Path, ...] = ()  # a page for each notebook
    origin: Origin | None = None  # what the download said
    submitted_at: datetime | None = None  # in UTC; None if unknown
    doubts: tuple[str, ...] = ()  # the open ones, without the command that their notes end with
    team: str = ""  # the id under which a team handed this work in
    has_members: bool = False  # this is a team's own row, and each member has one like it
    excused: bool = False  # also if they handed in work
    not_due: bool = False  # their own due date is yet to come
    ungraded: bool = False  # there is work in submitted/, but no score

    @property
    def score(self) -> float | None:
        """The points that count: after manual marks and the late penalty."""
        return None if self.raw_score is None else max(0.0, self.raw_score - self.late_penalty)

    @property
    def who(self) -> str:
        return f"{self.student_id} ({self.name})" if self.name else self.student_id

    @property
    def outcome(self) -> str:
        """As in "graded, 7 of 10"."""
        return self.status + ("" if self.score is None else f", {self.score:g} of {self.max_score:g}")

    @property
    def marks_open(self) -> bool:
        return any(cell.open for cell in self.cells)

    @property
    def lms_late(self) -> bool:
        return self.origin is not None and self.origin.late


def load_results(course: Course, assignment: str | None = None) -> list[Result]:
    """A result for every student in the named assignment, or in all that have work or are past due."""
    return [each for each in each_result(course, assignment) if not each.has_members]


def result_of(course: Course, assignment: str, student: str) -> Result:
    with open_gradebook(course) as gradebook:
        found = gradebook.find_assignment(assignment)
        team = read_standings(course.root, assignment).get(student, Standing()).team
        sheet = _Sheet(course, found, rows.read_rows(gradebook, found, team or student), details=False)
        return sheet.result(student, rows.read_students(gradebook))


def each_result(course: Course, assignment: str | None = None, details: bool = False) -> Iterator[Result]:
    with open_gradebook(course) as gradebook:
        students = rows.read_students(gradebook)
        known = {each.name: each for each in gradebook.assignments}
        require_assignment(assignment, sorted(known))
        for name in [assignment] if assignment else sorted(known):
            sheet = _Sheet(course, known[name], rows.read_rows(gradebook, known[name]), details)
            if assignment or sheet.has_begun():
                shown = (
                    each for each in sorted(students) if not sheet.standings.get(each, Standing()).hidden
                )
                yield from (sheet.result(student, students) for student in shown)


def open_doubts(record: Record, standing: Standing) -> list[str]:
    notes = dict.fromkeys([*standing.notes, *record.all_notes])
    return [note.text for note in notes if note.kind == "doubt" and note.text not in standing.accepted]


def without_details(cell: CellScore) -> CellScore:
    return replace(cell, answer="", verdict=cell.verdict and replace(cell.verdict, picture=""))


class _Sheet:
    """One assignment's part of the gradebook."""

    def __init__(self, course: Course, assignment: api.Assignment, found: rows.Rows, details: bool) -> None:
        self.course, self.assignment, self.rows, self.details = course, assignment, found, details
        self.name: str = assignment.name
        self.max_score = float(assignment.max_score)
        self.graded, self.answers = rows.cells_by_notebook(assignment)
        self.standings = read_standings(course.root, self.name)
        self.due: datetime | None = assignment.duedate and assignment.duedate.replace(tzinfo=UTC)
        self.now = datetime.now(UTC)

    def has_begun(self) -> bool:
        past_due = self.due is not None and self.due < self.now
        return bool(past_due or self.rows.submissions or self.course.students_in("autograded", self.name))

    def result(self, student: str, students: dict[str, rows.Row]) -> Result:
        standing = self.standings.get(student, Standing())
        name = rows.full_name(students[student]) if student in students else ""
        if standing.team:
            team = self.result(standing.team, students)
            note = Note("remark", f"The team {team.name} handed it in, under the id {team.student_id}.")
            own = replace(team, student_id=student, name=name, notes=(*team.notes, note))
            return replace(
                own, team=team.student_id, has_members=False, excused=standing.excused or team.excused
            )
        name = name or (standing.origin.name if standing.origin else "")
        result = Result(
            student,
            name,
            self.name,
            "excused" if standing.excused else "missing",
            self.max_score,
            excused=standing.excused,
            not_due=self.due is not None and self.now < self.due + (standing.extension or timedelta()),
        )
        if standing.moved:
            return result
        return self._with_work(replace(result, origin=standing.origin, has_members=standing.has_members))

    def _with_work(self, result: Result) -> Result:
        student = result.student_id
        record = read_record(self.course.folder("autograded", self.name, student))
        was_flagged = bool(record and record.doubts and record.flag is None)  # in format version 1
        standing = self.standings.get(student, Standing(flagged=was_flagged))
        notes = tuple(dict.fromkeys([*standing.notes, *(record.all_notes if record else ())]))
        submission = self.rows.submissions.get(student)
        if record and not record.readable:
            mend = shlex.join(["course", "grade", "FILE", "--student", student])
            notes += (Note("remark", f"Give a readable copy with: {mend}"),)
            return replace(result, status="unreadable", notes=notes)
        notebooks = {
            nb: row
            for nb in self.assignment.notebooks
            if submission and (row := self.rows.notebooks.get((submission.id, nb.id)))
        }
        if not submission or not notebooks:
            if self.course.folder("submitted", self.name, student).is_dir():
                return replace(
                    result, notes=(Note("remark", "Work is in submitted/, not graded yet."),), ungraded=True
                )
            return result
        cells = tuple(cell for nb, row in notebooks.items() for cell in self._cells(nb, row, record))
        notes = _after_review(notes, standing, flagged=any(row.flagged for row in notebooks.values()))
        doubts = tuple(note.text for note in notes if note.kind == "doubt")
        accept = shlex.join(["course", "decide", "accept", student, self.name])
        told = {text: f"{text} Settle it with: {standing.commands.get(text, accept)}" for text in doubts}
        pages = self.course.folder("feedback", self.name, student)
        return replace(
            result,
            status=status_of(notes),
            raw_score=round(sum(cell.points for cell in cells), 9),
            late_penalty=sum(row.late_submission_penalty or 0.0 for row in notebooks.values()),
            notes=tuple(replace(note, text=told.get(note.text, note.text)) for note in notes),
            doubts=doubts,
            cells=cells if self.details else tuple(map(without_details, cells)),
            feedback=tuple(pages / f"{nb.name}.html" for nb in notebooks),
            submitted_at=submission.timestamp and submission.timestamp.replace(tzinfo=UTC),
        )

    def _cells(self, notebook: api.Notebook, row: rows.Row, record: Record | None) -> Iterator[CellScore]:
        graded, answers = self.graded[notebook.id], self.answers[notebook.id]
        marked = (nb for nb in (record.notebooks if record else ()) if nb.name == notebook.name)
        marks = {mark.cell: mark for nb in marked for mark in nb.marks}
        for name in dict.fromkeys([*marks, *graded, *answers]):
            if name not in graded and name not in answers:
                continue
            grade = self.rows.grades[row.id].get(graded[name].id) if name in graded else None
            comment = self.rows.comments[row.id].get(answers[name].id) if name in answers else None
            role: Role = "test" if name not in answers else "manual" if name in graded else "answer"
            mark = marks.get(name) or Mark(name, role)
            points = rows.score_of(grade.auto_score, grade.manual_score, grade.extra_credit) if grade else 0
            worth = graded[name].max_score if name in graded else 0
            yield CellScore(
                **vars(replace(mark, points=points, max_points=worth)),
                notebook=notebook.name,
                open=bool(grade and grade.needs_manual_grade),
                by_hand=bool(grade and grade.manual_score is not None),
                comment=(comment and comment.manual_comment) or "",
            )


def _after_review(notes: tuple[Note, ...], standing: Standing, flagged: bool) -> tuple[Note, ...]:
    """A doubt raises Formgrader's flag. Lowering it settles the doubt, and raising it asks for a look."""
    is_lowered = standing.flagged and not flagged
    notes = tuple(
        Note("repair", REVIEWED + note.text)
        if note.kind == "doubt" and (is_lowered or note.text in standing.accepted)
        else note
        for note in notes
    )
    return (*notes, Note("doubt", FLAGGED)) if flagged and status_of(notes) != "review" else notes
