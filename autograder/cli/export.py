"""`course export`: grades for Canvas, Moodle or Brightspace, and an autograder for Gradescope."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from autograder.cli.grade import LISTED, echo_plain
from autograder.cli.options import Class, open_class
from autograder.prose import counted

if TYPE_CHECKING:
    from autograder.classroom.grading.exporting import ExportedSheet
    from autograder.classroom.lms.export import Export
    from autograder.classroom.lms.sheets import SheetKind

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Write grades or a grader for an LMS.")

Sheet = Annotated[Path, typer.Argument(metavar="SHEET", help="The CSV file that you downloaded.")]
Name = Annotated[str, typer.Option(metavar="NAME", help="The assignment, as in source/.")]
Out = Annotated[Path, typer.Option(metavar="FILE", help="The file to write.", dir_okay=False)]
Some = Annotated[str | None, typer.Option(metavar="NAME", help="One assignment; by default all graded ones.")]
Titles = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TITLE", help="A column that is not named for its assignment; NAME=TITLE for several."
    ),
]
Total = Annotated[str | None, typer.Option(metavar="TITLE", help="The column for the final grade.")]


def gradebook(
    context: typer.Context,
    sheet: Sheet,
    out: Out,
    assignment: Some = None,
    folder: Class = Path(),
    column: Titles = None,
    total: Total = None,
) -> None:
    """For Canvas and for Brightspace, whose name the command has."""
    from autograder.classroom.grading.exporting import export_sheet

    lms = cast("SheetKind", context.info_name)
    exported = export_sheet(open_class(folder), lms, sheet, assignment, out, column or (), total)
    _print_summary(exported, assignment, out)


def moodle(
    sheet: Sheet,
    assignment: Name,
    out: Out,
    folder: Class = Path(),
    not_uploaded: Annotated[
        bool, typer.Option("--not-uploaded", help="The last export from this worksheet never went to Moodle.")
    ] = False,
) -> None:
    """Fill your Moodle grading worksheet, and zip the feedback."""
    from autograder.classroom.grading.exporting import export_sheet

    exported = export_sheet(open_class(folder), "moodle", sheet, assignment, out, not_uploaded=not_uploaded)
    _print_summary(exported, assignment, out)


def gradescope(assignment: Name, out: Out, folder: Class = Path()) -> None:
    """Write an autograder zip for one assignment."""
    from autograder.classroom.lms.gradescope.export import export_gradescope

    notebooks = export_gradescope(open_class(folder), assignment, out).notebooks
    cells = [cell for master in notebooks for cell in master.cells]
    tested = sum(cell.points for cell in cells if cell.role == "test")
    typer.echo(f"Upload {out} under Configure Autograder, and set the autograder's points to {tested:g}.")
    if by_hand := sum(cell.points for cell in cells) - tested:
        typer.echo(f"Turn on manual grading for the other {by_hand:g}.")
    if any(master.unreleased_edits for master in notebooks):
        typer.echo("source/ has tests or points that count only after `course release` and a new export.")


_FILL_IN = "Fill in your {} gradebook. For one assignment, zip the feedback too."
app.command("canvas", help=_FILL_IN.format("Canvas"))(gradebook)
app.command()(moodle)
app.command("brightspace", help=_FILL_IN.format("Brightspace"))(gradebook)
app.command()(gradescope)


def _print_summary(exported: "ExportedSheet", assignment: str | None, out: Path) -> None:
    lines = [line for each in exported.columns for line in _lines(each, bool(assignment))]
    lines += _lines(exported.total, is_total=True) if exported.total else ()
    echo_plain(*lines, *exported.cautions)
    typer.echo(f"\nGrades: {out}")
    if exported.feedback:
        typer.echo(f"Feedback: {exported.feedback}")


def _lines(export: "Export", with_feedback: bool = False, is_total: bool = False) -> Iterator[str]:
    filled, maximum = export.filled, export.column.maximum
    if maximum is None:
        scale = f"out of {export.max_score:g}, as the sheet gives no maximum"
    else:
        scale = f"out of {maximum:g}" + (
            f", scaled from {export.max_score:g}" * (maximum != export.max_score)
        )
    yield f'Wrote {counted(len(filled), "grade")} into "{export.column.title}", {scale}.'
    why_open = "see totals.csv and the lists above" if is_total else "a review is open"
    why_empty = "nothing counts for them" if is_total else "the work is unreadable or not graded"
    results = {
        "NOT FINAL, answers still to mark by hand": [each for each in filled if each.marks_open],
        f"NOT FINAL, {why_open}": [each for each in filled if each.status == "review"],
        "NOT MATCHED, so their grades are not in the sheet": export.unmatched,
        f"Left as it was, {why_empty}": export.ungraded,
        "Cut to the maximum, above which Moodle takes no grade": export.capped,
        "No feedback in the zip, as the work did not come from this LMS": export.without_feedback
        * with_feedback,
    }
    people = {
        "Left as it was, no submission": export.without_work,
        "Left as it was, excused": export.excused,
        "Had another grade in the sheet, now replaced": export.replaced,
    }
    for heading, some in results.items():
        yield from _listed(heading, (each.who for each in some))
    for heading, listed in people.items():
        yield from _listed(
            heading, (f"{each.lms_id} ({each.name})" if each.name else each.lms_id for each in listed)
        )


def _listed(heading: str, names: Iterable[str]) -> Iterator[str]:
    """Whoever was not matched is always named: no other file says so."""
    if every := list(names):
        shown = every if "MATCHED" in heading else every[:LISTED]
        more = f" and {len(every) - len(shown)} more" if len(every) > len(shown) else ""
        yield f"  {heading} ({len(every)}): {', '.join(shown)}{more}"
