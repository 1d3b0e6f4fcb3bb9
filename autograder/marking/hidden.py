"""Keeping hidden tests hidden: points come from the run with them, and every word from a run without."""

from collections.abc import Mapping
from dataclasses import replace

from autograder.marking.marks import Mark, MarkedNotebook
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired
from autograder.marking.shown import shown_cells
from autograder.runner import NO_PIXELS, CellResult

HIDDEN_FAILED = "A hidden test did not pass."
NOT_REPEATED = "It passed by itself, but not in the run that counts."


def without_hidden_tests(notebook: Repaired) -> Repaired:
    released = {c: c.master.released for c in notebook.cells if c.master and c.master.hides_text}
    return notebook.with_sources(released)


def drawn_later(notebook: Repaired) -> set[Placed]:
    """The cells whose figures the scoring run leaves to the other. In a test, a fault in drawing costs points."""
    cells = shown_cells(notebook)
    return {c for c in cells if not (c.master and (c.master.role == "test" or c.master.hides_text))}


def with_figures(
    scored: Mapping[Placed, CellResult], shown: Mapping[Placed, CellResult]
) -> dict[Placed, CellResult]:
    """For the marker. A cell is taken whole, so that what it printed fits what it drew, and keeps its error."""
    ran = dict(scored)
    for cell, result in scored.items():
        if cell in shown and NO_PIXELS in result.shown_as("image/png"):
            errors = result.of_type("error")
            drawn = [o for o in shown[cell].outputs if not (errors and o["output_type"] == "error")]
            ran[cell] = replace(result, outputs=(*drawn, *errors))
    return ran


def has_nothing_to_tell(scored: MarkedNotebook, known: set[object]) -> bool:
    """Whether all passed, with no text but the verdicts that are `known` from runs without hidden tests."""
    return not any(note.kind == "remark" for note in scored.notes) and all(
        not mark.problem and not mark.lost_points and (mark.verdict is None or mark.verdict in known)
        for mark in scored.marks
    )


def combined(notebook: Repaired, scored: MarkedNotebook, shown: MarkedNotebook) -> MarkedNotebook:
    """Doubts are our own sentences, and for staff alone, so those of the scoring run are kept."""
    hiding = {cell.grade_id for cell in notebook.master.cells if cell.hides_text}
    marks = (_mark(*both, both[0].cell in hiding) for both in zip(scored.marks, shown.marks, strict=True))
    notes = [note for note in shown.notes if note.kind != "doubt"]
    notes += [note for note in scored.notes if note.kind == "doubt"]
    return replace(scored, marks=tuple(marks), notes=tuple(notes))


def _mark(scored: Mark, shown: Mark, hides: bool) -> Mark:
    mark = replace(shown, points=scored.points)
    if mark.role == "test" and shown.lost_points and not scored.lost_points:
        return replace(mark, problem="", verdict=None)
    if (scored.points or 0) < (shown.points or 0):
        return replace(mark, problem=HIDDEN_FAILED if hides else NOT_REPEATED)
    return mark
