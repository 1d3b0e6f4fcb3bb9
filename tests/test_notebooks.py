"""Every lesson in a real kernel, as a learner runs it."""

import os

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.bundle import bundled
from autograder.verdict import MIME
from tests.openai_server import openai_server

LESSONS = sorted(path.name for path in bundled("notebooks").glob("*.ipynb"))


def outputs(path, folder, **environment):
    """All that the cells show. A cell that raises fails the test, and so does anything on stderr."""
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}})
    client.execute(env=os.environ | environment)
    shown = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in shown if output.get("name") == "stderr"] == []
    return [output.data for output in shown if "data" in output]


def statuses(shown):
    return {outcome["status"] for data in shown if MIME in data for outcome in data[MIME]["criteria"]}


@pytest.mark.parametrize("name", LESSONS)
def test_an_untouched_notebook_draws_and_says_not_attempted(name, tmp_path):
    with openai_server() as server:
        key_alone = server.environment | {"COURSE_MODEL": ""}
        shown = outputs(bundled("notebooks") / name, tmp_path, **key_alone)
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
