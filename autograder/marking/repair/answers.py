"""Finding each answer in a notebook whose answer cells were copied, split, deleted or left aside."""

import builtins
from collections.abc import Iterator
from difflib import SequenceMatcher
from textwrap import dedent

from autograder.ipynb.master import MasterCell
from autograder.ipynb.names import names_in
from autograder.marking.repair.matching import Draft, Placed


def join_answers(draft: Draft) -> None:
    """Leave at most one cell for each answer. Other worked copies stay, as the student's own cells."""
    for master in draft.exercises:
        if master.kind == "code":
            _join_halves(draft, master)
        copies = draft.claiming(master)
        if not copies:
            continue
        worked = [cell for cell in copies if is_worked(cell, master)]
        kept = _likeliest(draft, master, worked or copies)
        for copy in copies:
            if copy is not kept:
                copy.master = None
                if copy not in worked:
                    draft.cells.remove(copy)  # a spare starter would undo the answer
        if master.role == "manual" and master.kind != "code" and len(worked) > 1:
            kept.source = "\n\n".join(dict.fromkeys(cell.source for cell in worked))
            kept.attachments = {name: file for cell in worked for name, file in cell.attachments.items()}
            draft.cells[:] = [cell for cell in draft.cells if cell is kept or cell not in worked]
        if len(copies) > 1:
            draft.note_on(master, "repair", f"was in {len(copies)} cells; all the work counts.")
        if kept.kind != master.kind:
            draft.note_on(master, "repair", f"was turned back into a {master.kind} cell.")
            kept.kind = master.kind


def is_worked(cell: Placed, master: MasterCell) -> bool:
    return cell.text not in ("", master.text)


def _likeliest(draft: Draft, master: MasterCell, copies: list[Placed]) -> Placed:
    """The last copy of the right type that stands above its test."""
    copies = [cell for cell in copies if cell.kind == master.kind] or copies
    kept = draft.last_above(copies, (cell for cell in draft.cells if cell.master in draft.exercises[master]))
    if master.kind == "code" and kept.text != copies[-1].text:
        draft.note_on(master, "doubt", "has another version below its test, which was not graded.")
    return kept


def _join_halves(draft: Draft, master: MasterCell) -> None:
    """Join cells that were split in the middle of a statement or block, where neither half runs alone."""
    for cell in draft.claiming(master):
        if cell not in draft.cells:
            continue
        while cell.source.strip() and (rest := _other_halves(draft, cell)):
            cell.source = "\n".join(each.source for each in (cell, *rest))
            draft.cells[:] = [each for each in draft.cells if each not in rest]
            draft.note_on(master, "repair", "had been split, and was joined.")
    for cell in draft.claiming(master)[:1]:  # JupyterLab leaves the id with the lower half
        while (at := draft.cells.index(cell)) and _continues(draft.cells[at - 1], cell):
            cell.source = f"{draft.cells.pop(at - 1).source}\n{cell.source}"
            draft.note_on(master, "repair", "had been split, and was joined.")


def _other_halves(draft: Draft, cell: Placed) -> list[Placed]:
    at = draft.cells.index(cell) + 1
    rest: list[Placed] = []
    for each in draft.cells[at : at + 3]:
        if each.kind != "code" or each.master not in (None, cell.master):
            break
        rest.append(each)
        if _were_one(cell.source, "\n".join(part.source for part in rest)):
            return rest
    return []


def _continues(above: Placed, cell: Placed) -> bool:
    if above.master or above.kind != "code" or not _were_one(above.source, cell.source):
        return False
    return not (_is_merely_indented(cell.source) and names_in(above.source).parses)


def _were_one(first: str, second: str) -> bool:
    indented = second.lstrip("\n").startswith((" ", "\t"))
    if not first.strip() or not second.strip() or (not indented and names_in(first).parses):
        return False
    above = names_in(first)
    if above.parses and _is_merely_indented(second) and names_in(dedent(second)).uses & above.binds:
        return False  # it calls what is defined above it, so it stands alone
    return names_in(f"{first}\n{second}").parses


def _is_merely_indented(source: str) -> bool:
    """IPython runs a cell that is indented by mistake."""
    return names_in(dedent(source)).parses and "return" not in source


def find_answers(draft: Draft, overwritten: list[Placed]) -> None:
    """Look among the student's own cells for each answer that is missing or untouched."""
    for master in draft.exercises:
        starter = next(iter(draft.claiming(master)), None)
        if starter and is_worked(starter, master):
            continue
        found, sure = next(_candidates(draft, master, starter, overwritten), (None, False))
        if found:
            _adopt(draft, master, found, starter)
            overwritten = [cell for cell in overwritten if cell is not found]
            if sure:
                draft.note_on(master, "repair", "was found in another cell.")
            else:
                draft.note_on(master, "doubt", "was not in its cell; another was taken for it.")
        elif starter is None:
            _put_starter_back(draft, master)


def _candidates(
    draft: Draft, master: MasterCell, starter: Placed | None, overwritten: list[Placed]
) -> Iterator[tuple[Placed, bool]]:
    """Cells that may hold the answer, the likeliest first, each with whether that is beyond doubt."""
    own = [c for c in draft.cells if c.master is None and c.kind == master.kind and is_worked(c, master)]
    if not own and not overwritten:
        return
    gap = draft.gap(master)
    in_place = [cell for cell in draft.cells[gap.start : gap.stop] if cell in own]
    wanted = _names_wanted(draft, master) if master.kind == "code" else frozenset()
    if wanted:
        for cells, sure in ((in_place, True), (own, False), (overwritten, False)):
            yield from ((cell, sure) for cell in reversed(cells) if wanted <= names_in(cell.source).binds)
    if starter is None:
        yield from ((cell, len(in_place) == 1) for cell in reversed(in_place))
    elif master.role == "manual":
        below = (cell for cell in draft.own_cells_after(starter) if cell in own)
        yield from ((cell, False) for cell in below if not _was_handed_out(draft, cell))


def _was_handed_out(draft: Draft, cell: Placed) -> bool:
    """Whether it is another version's wording of a cell that the notebook lacks."""
    lacking = (each for each in draft.master.cells if each.role == "plain" and not draft.claiming(each))
    return draft.other_version and any(
        SequenceMatcher(None, cell.source.split(), each.released.split()).ratio() > 1 / 3 for each in lacking
    )


def _names_wanted(draft: Draft, master: MasterCell) -> frozenset[str]:
    """The names that the tests take from this answer, as far as its starter and the lesson tell."""
    used = frozenset().union(*(names_in(test.source).reads for test in draft.exercises[master]))
    if from_starter := used & names_in(master.released).binds:
        return from_starter
    given = (names_in(cell.source).binds for cell in draft.master.cells if cell.kind == "code")
    return used.difference(dir(builtins), *given)


def _adopt(draft: Draft, master: MasterCell, found: Placed, starter: Placed | None) -> None:
    """An untouched starter stays above the answer, which may need what else it defines."""
    found.master = master
    if starter:
        starter.master = None
    if found not in draft.cells:
        draft.cells.insert(draft.cells.index(starter) + 1 if starter else draft.gap(master).stop, found)
    if starter and master.kind != "code":
        draft.cells.remove(starter)
    elif starter and draft.cells.index(starter) > draft.cells.index(found):
        draft.move(starter, before=found)


def _put_starter_back(draft: Draft, master: MasterCell) -> None:
    names = names_in(master.released).binds
    own = (names_in(cell.source).binds for cell in draft.cells if cell.kind == "code")
    would_undo_work = master.kind == "code" and any(names & binds for binds in own)
    gap = draft.gap(master)
    unexplained = any(cell.source.strip() for cell in draft.cells[gap.start : gap.stop])
    draft.insert(Placed(master.kind, master.released, master, runs=not would_undo_work))
    if draft.other_version:
        draft.note_on(master, "doubt", "is not in the version that the student worked on.")
    else:
        unsure = unexplained or master.role == "manual"
        draft.note_on(master, "doubt" if unsure else "repair", "was not in the notebook.")
