"""The steps that turn an instructor's notebook into a student's: nbgrader's own, and three of ours.

A class takes them in the order that its config gives; the course's own build takes the two lists below.
"""

# nbgrader ships no types.
# mypy: allow-subclassing-any, no-warn-return-any

from typing import Any

from nbformat import NotebookNode
from nbgrader import preprocessors as stock
from nbgrader.utils import is_grade, is_solution

from autograder.ipynb import markup
from autograder.ipynb.check_call import scoring
from autograder.ipynb.stamps import stamp

Resources = dict[str, Any]


class ScoreByCheck(stock.NbGraderPreprocessor):
    """Makes each test cell end in its check, and the check worth the cell's points."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Resources, index: int
    ) -> tuple[NotebookNode, Resources]:
        if cell.cell_type == "code" and is_grade(cell) and not is_solution(cell):
            cell.source = scoring(cell.source, float(cell.metadata.nbgrader.get("points", 0)))
        return cell, resources


class ClearToStarters(stock.ClearSolutions):
    """Leaves the starter where a solution was, and never a stub that raises."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, cell_index: int
    ) -> tuple[NotebookNode, Any]:
        if cell.cell_type != "code" or not is_solution(cell):
            return super().preprocess_cell(cell, resources, cell_index)
        cell.source = markup.starter(cell.source) if markup.has_region(cell.source) else markup.BLANK
        return cell, resources


class StampCells(stock.NbGraderPreprocessor):
    """Records what was handed out, so that `course update` can tell it from a student's work."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        stamp(nb, resources["nbgrader"]["notebook"])
        return nb, resources


# Up to here a notebook keeps its hidden tests: this is the form that the gradebook stores.
MASTER_STEPS: list[type[stock.NbGraderPreprocessor]] = [
    stock.LockCells,
    ScoreByCheck,
    ClearToStarters,
    stock.ClearOutput,
    stock.CheckCellMetadata,
    stock.ComputeChecksums,
]
HIDING_STEPS: list[type[stock.NbGraderPreprocessor]] = [
    stock.ClearHiddenTests,
    stock.ClearMarkScheme,
    stock.ComputeChecksums,
    stock.CheckCellMetadata,
]
