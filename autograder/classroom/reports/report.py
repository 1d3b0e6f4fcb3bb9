"""report.html, one page that fetches nothing, and points.csv beside it."""

import base64
import hashlib
import os
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from urllib.parse import quote

from autograder.classroom.course import Course
from autograder.classroom.final.totals import Totals, still_open
from autograder.classroom.gradebook.results import Result
from autograder.classroom.reports.feedback import TEMPLATES
from autograder.classroom.reports.insights import OUTCOMES, Insights, Key, insights
from autograder.classroom.reports.misconceptions import misconceptions
from autograder.classroom.reports.spreadsheet import Value, csv_bytes, number, rounded
from autograder.files import write_whole
from autograder.ipynb import markup
from autograder.ipynb.reading import SavedCell, Unreadable, read_cells
from autograder.marking.marks import answer_digest
from autograder.relations import grouped

REPORT_FILE = "report.html"
POINTS_FILE = "points.csv"
SIMILAR_FILE = "similar.html"
SCRIPT = Path(__file__).with_name("templates") / "report.js"
COLUMNS = ("student_id", "name", "assignment", "exercise", "points", "max_points")
TELLING_WORDS = 20  # a solution that adds fewer to its starter, as a quiz's does, is what anybody would write


def write_report(
    course: Course, results: Sequence[Result], totals: Totals, cautions: Sequence[str] = ()
) -> None:
    by_assignment = grouped((result.assignment, result) for result in results)
    found = [insights(name, each, _solutions(course, name)) for name, each in by_assignment.items()]
    write_whole(course.root / POINTS_FILE, csv_bytes([COLUMNS, *_points(found)]))
    write_whole(
        course.root / REPORT_FILE, report_page(course.root, found, totals, cautions).encode(errors="replace")
    )


def report_page(
    root: Path, assignments: Sequence[Insights], totals: Totals, cautions: Sequence[str] = ()
) -> str:
    inside = f"{root}{os.sep}"

    def link(page: Path) -> str:
        path = str(page)
        return (
            quote(path.removeprefix(inside).replace(os.sep, "/"))
            if path.startswith(inside)
            else page.as_uri()
        )

    script = SCRIPT.read_text(encoding="utf-8")
    return TEMPLATES.get_template("report.html").render(
        title=root.name,
        assignments=assignments,
        cautions=cautions,
        outcomes=OUTCOMES,
        link=link,
        totals=totals,
        misconceptions=misconceptions(fault for each in assignments for fault in each.faults),
        similar=SIMILAR_FILE if (root / SIMILAR_FILE).is_file() else "",
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        still_open=still_open,
        shown=cache(lambda value: number(rounded(value))),
        median=statistics.median,
        mean=statistics.fmean,
    )


def _points(assignments: Sequence[Insights]) -> Iterator[Sequence[Value]]:
    for assignment in assignments:
        for result in assignment.results:
            who = result.student_id, result.name, assignment.name
            for exercise in assignment.exercises:
                yield *who, exercise.name, exercise.points.get(result.student_id), exercise.max_points


def _solutions(course: Course, assignment: str) -> dict[Key, str]:
    digests = {}
    for path in course.folder("source", assignment).glob("*.ipynb"):
        starters = {c.grade_id: c.source for c in _cells(course.folder("release", assignment) / path.name)}
        for cell in _cells(path):
            solved = _without_markers(cell.source)
            added = _words(solved) - _words(starters.get(cell.grade_id, ""))
            if cell.grade_id and added.total() >= TELLING_WORDS:
                digests[path.stem, cell.grade_id] = answer_digest(solved, code=cell.kind == "code")
    return digests


def _cells(path: Path) -> list[SavedCell]:
    try:
        return read_cells(path.read_bytes())
    except (FileNotFoundError, Unreadable):
        return []


def _without_markers(source: str) -> str:
    try:
        return markup.solved(source)
    except markup.MarkupError:  # the instructor is halfway through an edit
        return source


def _words(source: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", re.sub(r"#.*", "", source)))
