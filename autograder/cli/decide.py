"""`course history`, `course files` and `course decide`: seeing what was handed in, and ruling on it."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.grade import doubts, echo_plain, progress_bar
from autograder.cli.options import Class, open_class

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Settle a question, for good.")

Student = Annotated[str, typer.Argument(metavar="ID", help="A student's id, as in grades.csv.")]
Other = Annotated[
    str, typer.Argument(metavar="OTHER", help="Another id, or an account from `course history`.")
]
Assignment = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="As in source/.")]
Why = Annotated[str, typer.Option(metavar="TEXT", help="Your reason, which only staff see.")]
Unconfined = Annotated[bool, typer.Option("--unconfined", help="As for `course grade`.")]


def history(student: Student, folder: Class = Path()) -> None:
    """Show one student's accounts, attempts, times and your decisions."""
    from autograder.classroom.grading.decisions import history_of

    echo_plain(*history_of(open_class(folder), student))


def files(
    download: Annotated[Path | None, typer.Argument(metavar="[DOWNLOAD]", help="By default, all.")] = None,
    folder: Class = Path(),
) -> None:
    """List a download's files as counted, superseded or passed over."""
    from autograder.classroom.grading.decisions import files_of

    echo_plain(*files_of(open_class(folder), download.name if download else None))


@app.command()
def accept(student: Student, assignment: Assignment, why: Why = "", folder: Class = Path()) -> None:
    """Settle a review, with the score as it stands."""
    from autograder.classroom.grading import decisions

    decisions.accept(open_class(folder), student, assignment, why)
    _show(folder, student, assignment)


@app.command()
def choose(
    student: Student,
    assignment: Assignment,
    attempt: Annotated[str, typer.Argument(metavar="ATTEMPT", help="Its id, from `course history`.")],
    why: Why = "",
    folder: Class = Path(),
    unconfined: Unconfined = False,
) -> None:
    """Make one attempt count, and grade it."""
    from autograder.classroom.grading import decisions

    decisions.choose(open_class(folder), student, assignment, attempt, why)
    _grade(folder, unconfined, assignment, student)
    _show(folder, student, assignment)


@app.command()
def time(
    student: Student,
    assignment: Assignment,
    when: Annotated[str, typer.Argument(metavar="TIME", help='Such as "2031-03-05 08:00".')],
    why: Why = "",
    folder: Class = Path(),
) -> None:
    """Say when the attempt that counts was handed in."""
    from autograder.classroom.grading import decisions

    decisions.set_time(open_class(folder), student, assignment, when, why)
    _show(folder, student, assignment)


@app.command()
def mark(
    student: Student,
    assignment: Assignment,
    cell: Annotated[str, typer.Argument(metavar="CELL", help="The id of a test or of a written answer.")],
    points: Annotated[float, typer.Argument(metavar="POINTS")],
    why: Annotated[str, typer.Option(metavar="TEXT", help="Your reason. The student's feedback shows it.")],
    folder: Class = Path(),
) -> None:
    """Give one cell other points."""
    from autograder.classroom.grading import decisions

    decisions.mark(open_class(folder), student, assignment, cell, points, why)
    _show(folder, student, assignment)
    echo_plain(f"Their feedback now gives this reason: {why}")


@app.command()
def join(
    student: Student, other: Other, why: Why = "", folder: Class = Path(), unconfined: Unconfined = False
) -> None:
    """Say that two ids are one person, or that a person is in a team."""
    from autograder.classroom.grading import decisions

    ids = decisions.relate(open_class(folder), "join", student, other, why)
    _grade(folder, unconfined)
    echo_plain(
        f"They are one student, with the id {ids[0]}." if len(ids) == 1 else "The team has a new member."
    )


@app.command()
def part(
    student: Student, other: Other, why: Why = "", folder: Class = Path(), unconfined: Unconfined = False
) -> None:
    """Say that two ids or accounts are two people."""
    from autograder.classroom.grading import decisions

    ids = decisions.relate(open_class(folder), "part", student, other, why)
    _grade(folder, unconfined)
    echo_plain(f"They are two students, with the ids {' and '.join(ids)}.")


def _grade(folder: Path, unconfined: bool, assignment: str | None = None, student: str | None = None) -> None:
    from autograder.classroom.grading.request import Request
    from autograder.classroom.grading.start import grade_class

    with progress_bar() as progress:
        grade_class(open_class(folder), Request((), assignment, student, confine=not unconfined), progress)


def _show(folder: Path, student: str, assignment: str) -> None:
    """A decision on a team's work changes every member's result."""
    from autograder.classroom.gradebook.results import load_results

    results = load_results(open_class(folder), assignment)
    owner = next((each.team for each in results if each.student_id == student), "") or student
    for result in results:
        if owner in (result.student_id, result.team):
            echo_plain(f"{result.who}, {assignment}: {result.outcome}", *doubts(result))
