"""The notebook that Formgrader shows: the repaired cells with what they printed, and nbgrader's metadata."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from autograder.ipynb.master import MasterCell
from autograder.ipynb.roles import claims_of
from autograder.marking.marks import MarkedNotebook
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired
from autograder.marking.sanitize import sanitize_markdown, sanitize_output, sanitize_text
from autograder.runner import CellResult, Output
from autograder.verdict import MIME, Verdict
from autograder.verdict.render import criteria_html


def autograded_notebook(
    notebook: Repaired, ran: Mapping[Placed, CellResult], marked: MarkedNotebook
) -> bytes:
    verdicts = {mark.cell: mark.verdict for mark in marked.marks}
    counts = {cell: count for count, cell in enumerate(ran, 1)}  # a skipped demo has none
    cells = []
    for number, cell in enumerate(notebook.cells):
        saved: dict[str, Any] = {"id": f"cell-{number}", "metadata": _metadata(cell.master)}
        if cell.kind == "code":
            outputs = _outputs(ran[cell], verdicts.get(cell.grade_id)) if cell in ran else []
            saved |= {
                "cell_type": "code",
                "source": cell.source,
                "execution_count": counts.get(cell),
                "outputs": outputs,
            }
        else:
            saved |= {"cell_type": "markdown", **_prose(cell)}
        cells.append(saved)
    kept = {
        key: value
        for key, value in notebook.master.metadata.items()
        if key in ("kernelspec", "language_info")
    }
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": kept, "cells": cells}).encode()


def _prose(cell: Placed) -> dict[str, Any]:
    """Only the instructor's own text is left as it is."""
    master = cell.master
    if master and master.kind == "markdown" and cell.source in (master.source, master.released):
        return {"source": cell.source} | ({"attachments": master.attachments} if master.attachments else {})
    if cell.kind == "markdown":
        return {"source": sanitize_markdown(cell.source, cell.attachments)}
    return {"source": sanitize_text(cell.source)}


def _outputs(result: CellResult, verdict: Verdict | None) -> list[Output]:
    return [safe for output in result.outputs if (safe := _output(output, verdict))]


def _output(output: Output, verdict: Verdict | None) -> Output | None:
    """A check's card is drawn again from its verdict."""
    data = output.get("data")
    if verdict is None or not isinstance(data, dict) or MIME not in data:
        return sanitize_output(output)
    safe = sanitize_output({**output, "data": {"text/plain": data.get("text/plain")}})
    if safe and "data" in safe:
        safe["data"]["text/html"] = criteria_html(verdict)
    return safe


@cache
def _metadata(master: MasterCell | None) -> dict[str, Any]:
    if master is None or master.role == "plain":
        return {}
    claims = claims_of(master.role, master.grade_id, master.points) | {"cell_type": master.kind}
    cell = {"source": master.source, "cell_type": master.kind, "metadata": {"nbgrader": claims}}
    as_set = from_dict(cell)  # type: ignore[no-untyped-call]
    return {"nbgrader": claims | {"checksum": compute_checksum(as_set)}}
