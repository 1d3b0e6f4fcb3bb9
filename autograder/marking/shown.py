"""What a student's page shows beside the marks: their plots and formulas, and which answers are Markdown."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from autograder.ipynb.names import names_in
from autograder.ipynb.reading import well_formed
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired
from autograder.runner import CellResult
from autograder.verdict import MIME

KINDS = ("image/png", "image/jpeg", "image/gif", "image/svg+xml", "text/markdown", "text/latex")
MOST_CHARACTERS = 4_000_000  # for one notebook
MOST_DISPLAYS = 12  # for one answer or test


@dataclass(frozen=True)
class Display:
    """The content is the student's: never trust it."""

    kind: str
    content: str


@dataclass
class Shown:
    """Of one answer or test, with the cells that follow it."""

    is_markdown: bool = False
    attachments: dict[str, Display] = field(default_factory=dict)
    displays: list[Display] = field(default_factory=list)
    left_out: int = 0


def shown_by(notebook: Repaired, ran: Mapping[Placed, CellResult]) -> dict[str, Shown]:
    """By the cell's id. Only the result of a run without hidden tests may reach a student."""
    found: dict[str, Shown] = {}
    room = MOST_CHARACTERS
    for owner, cell in _owners(notebook):
        shown = found.setdefault(owner, Shown())
        is_text = cell.kind == "markdown" and cell.master is not None and cell.master.is_answer
        shown.is_markdown |= is_text
        bundles = [*cell.attachments.items()] if is_text else []
        bundles += [("", output.get("data")) for output in (ran[cell].outputs if cell in ran else ())]
        for name, display in ((name, each) for name, bundle in bundles if (each := _display(bundle))):
            if len(display.content) > room or len(shown.displays) >= MOST_DISPLAYS:
                shown.left_out += 1
                continue
            room -= len(display.content)
            if name:
                shown.attachments[well_formed(name)] = display
            else:
                shown.displays.append(display)
    return {owner: shown for owner, shown in found.items() if shown != Shown()}


def shown_cells(notebook: Repaired) -> set[Placed]:
    """Those whose plots a student's page holds."""
    return {cell for _, cell in _owners(notebook)}


def _owners(notebook: Repaired) -> Iterator[tuple[str, Placed]]:
    """A cell belongs to the answer or test above it, unless it is the instructor's and uses no answer."""
    owner, answered = "", set[str]()
    for cell in notebook.cells:
        if cell.master and cell.master.is_marked:
            owner = cell.master.grade_id
            if cell.master.is_answer and cell.kind == "code":
                answered |= names_in(cell.source).binds
        elif cell.kind != "code" or (cell.master and not answered & names_in(cell.source).uses):
            continue
        if owner:
            yield owner, cell


def _display(bundle: Any) -> Display | None:
    """A check's card is drawn from its verdict."""
    if not isinstance(bundle, dict) or MIME in bundle:
        return None
    kind = next((each for each in KINDS if isinstance(bundle.get(each), str)), None)
    return Display(kind, well_formed(bundle[kind])) if kind else None
