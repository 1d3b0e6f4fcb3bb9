"""Signs that points were lost to the way in which a notebook was run, not to a wrong answer."""

import re
from collections.abc import Collection, Iterator, Mapping

from autograder.ipynb.master import MasterCell
from autograder.ipynb.names import names_in
from autograder.marking.repair.matching import Draft, Placed
from autograder.marking.repair.notebook import Repaired
from autograder.runner import CellResult

SHARED_DATA_ADVICE = "If notebooks are meant to read a shared folder, name it in c.CourseGrade.shared_data."
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")
_REFUSED = re.compile(r"Permission denied|Operation not permitted|failure in name resolution")


def doubtful_losses(
    notebook: Repaired, ran: Mapping[Placed, CellResult], failed: Collection[MasterCell]
) -> list[str]:
    """`failed` are the tests that lost points."""
    return [*_hindrances(ran), *_names_defined_late(ran), *_rival_answers(notebook, failed)]


def called(master: MasterCell | None) -> str:
    return f"Cell {master.grade_id}" if master and master.grade_id else "A cell"


def _hindrances(ran: Mapping[Placed, CellResult]) -> Iterator[str]:
    for cell, result in ran.items():
        errors = [(each["ename"], each["evalue"]) for each in result.of_type("error")]
        if result.ending == "raised" and any(map(_REFUSED.search, result.texts)):
            yield f"{called(cell.master)} was refused a file or the network."
            if any(name == "PermissionError" and "Errno 13" in message for name, message in errors):
                yield SHARED_DATA_ADVICE
        elif result.ending == "skipped" and cell.master is None:
            yield "A cell that was not run may hold something that an answer needs."
        elif cell.role != "test" and any(name == "FileNotFoundError" for name, _ in errors):
            yield f"{called(cell.master)} opens a file that is not here."


def _names_defined_late(ran: Mapping[Placed, CellResult]) -> Iterator[str]:
    """In Jupyter cells run in any order, so an import or a helper may stand below its first use."""
    cells = list(ran)
    for at, cell in enumerate(cells):
        missed = {name for text in ran[cell].texts for name in _UNDEFINED.findall(text)}
        own_below = (each for each in cells[at + 1 :] if each.role == "plain")
        if missed and any(missed & _added_names(each) for each in own_below):
            yield f"{called(cell.master)} needs a name that is defined only further down."


def _added_names(cell: Placed) -> frozenset[str]:
    return names_in(cell.source).binds - names_in(cell.master.released if cell.master else "").binds


def _rival_answers(notebook: Repaired, failed: Collection[MasterCell]) -> Iterator[str]:
    """The student may have run another version last than the one that stands last above the test."""
    draft = Draft(notebook.master, notebook.running)
    own = [cell.source for cell in draft.cells if cell.master is None]
    for master, tests in draft.exercises.items() if own else ():
        tested = frozenset().union(*(names_in(test.source).reads for test in tests if test in failed))
        for answer in draft.claiming(master) if tested else ():
            names = tested & names_in(answer.source).binds
            rivals = (source for source in own if source not in (answer.source, master.released))
            if any(names & names_in(source).binds for source in rivals):
                yield f"Answer {master.grade_id} lost points, and another cell holds another version of it."
