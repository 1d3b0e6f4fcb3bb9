"""Every lesson in a real kernel, as a learner runs it."""

import os

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell

from autograder.authoring.build import build
from autograder.authoring.source import read_predictions
from autograder.bundle import bundled
from autograder.verdict import MIME
from tests.authoring.test_predictions import PREDICTION
from tests.openai_server import openai_server

LESSONS = sorted(path.name for path in bundled("notebooks").glob("*.ipynb"))


def proof(name, prediction, demos):
    """A cell that fails unless the right choice is what happened in `demos`, the cells that followed it."""
    results = [each.execution_count for cell in demos for each in cell.outputs if "execution_count" in each]
    printed = "".join(each.get("text", "") for cell in demos for each in cell.outputs)
    value = f"(lambda shown, printed: ({prediction.value}))([Out[n] for n in {results}], {printed!r})"
    return new_code_cell(f"assert (_value := {value}) == {prediction.right.value!r}, ({name!r}, _value)")


def outputs(path, folder, predictions=None, **environment):
    """All that the cells show. A cell that raises fails the test, as do stderr and a prediction that is untrue."""
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}})
    cells, waiting = list(notebook.cells), dict(predictions or {})
    with client.setup_kernel(env=os.environ | environment):
        for at, cell in enumerate(cells):
            client.execute_cell(cell, at)
            if cell.cell_type == "markdown":
                text, demos = cell, []
            else:
                demos.append(cell)
            is_last_demo = demos and all(each.cell_type == "markdown" for each in cells[at + 1 : at + 2])
            if is_last_demo and text.id in waiting:
                notebook.cells.append(proof(text.id, waiting.pop(text.id), demos))
                client.execute_cell(notebook.cells[-1], len(notebook.cells) - 1, store_history=False)
    assert not waiting, "a prediction must be followed at once by its code"
    shown = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in shown if output.get("name") == "stderr"] == []
    return [output.data for output in shown if "data" in output]


def statuses(shown):
    return {outcome["status"] for data in shown if MIME in data for outcome in data[MIME]["criteria"]}


@pytest.mark.parametrize("name", LESSONS)
def test_an_untouched_notebook_draws_proves_its_predictions_and_says_not_attempted(name, tmp_path):
    predictions = read_predictions((bundled("solutions") / name).with_suffix(".py"))
    with openai_server() as server:
        key_alone = server.environment | {"COURSE_MODEL": ""}
        shown = outputs(bundled("notebooks") / name, tmp_path, predictions, **key_alone)
    assert statuses(shown) == {"not-attempted"}
    assert any("text/vnd.mermaid" in data and "image/svg+xml" in data for data in shown)
    assert server.paths == []


@pytest.mark.parametrize("name", LESSONS)
def test_a_solution_runs_through_the_real_openai_client(name, tmp_path):
    with openai_server() as server:
        shown = outputs(bundled("solutions") / name, tmp_path, **server.environment)
    assert statuses(shown) == {"passed"}
    assert all(path == "/v1/chat/completions" for path in server.paths)
    if name.startswith("02"):  # not every lesson has a demo that calls the model
        assert server.requests


def test_an_untrue_prediction_is_caught(tmp_path):
    source = tmp_path / "solutions" / "01_sample.py"
    source.parent.mkdir()
    source.write_text(f'{PREDICTION}\n# %% role="setup"\n2 + 3\n', encoding="utf-8")
    _, notebook = build([source])
    with pytest.raises(CellExecutionError, match="'predict-sum', 5"):
        outputs(notebook, tmp_path, read_predictions(source))


@pytest.mark.parametrize("name", LESSONS)
def test_code_fits_the_screen_and_every_prediction_has_choices(name):
    for folder in ("notebooks", "solutions"):
        for cell in nbformat.read(bundled(folder) / name, as_version=4).cells:
            if cell.cell_type == "code":
                assert max(map(len, cell.source.splitlines())) <= 96, cell.source
            else:
                assert "**Predict" not in cell.source or cell.id.startswith("predict-"), cell.source
