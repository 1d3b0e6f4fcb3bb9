"""Cells run out of order, again, and with slips, in an IPython shell."""

import sys

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from nbformat.v4 import new_code_cell, new_notebook
from traitlets.config import Config

from autograder.history import RECORDS, read_history
from autograder.notebook import catalog, coming_back, session
from tests.sample_lesson import CRITERIA, HALF_RIGHT, RIGHT

CELLS = {
    "setup": "from autograder import check",
    "demo": "FACTOR = 2",
    "double": "def double(number):\n    return FACTOR * number",
    "check-double": 'check("double", double, points=4)',
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a cell of a saved notebook, perhaps edited, in a new kernel. Gives all that it showed, as text."""
    cells = [new_code_cell(source, id=name) for name, source in CELLS.items()]
    nbformat.write(new_notebook(cells=cells), tmp_path / "lesson.ipynb")
    (tmp_path / "criteria.py").write_text(CRITERIA, encoding="utf-8")
    (tmp_path / RECORDS).mkdir()
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "lesson.ipynb"))
    monkeypatch.setattr(catalog, "_notebook_folder", tmp_path)
    for name, value in {"runs": [], "running": None, "folder": tmp_path}.items():
        monkeypatch.setattr(session, name, value)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell replaces it
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path), colors="nocolor")
    coming_back.load_ipython_extension(shell)

    def run(name, source=None, id_form="{}"):
        shell.run_cell(source or CELLS[name], store_history=True, cell_id=id_form.format(name))
        return capsys.readouterr().out

    yield run
    InteractiveShell.clear_instance()


@pytest.mark.parametrize("ran", [[], ["setup"], ["setup", "demo"], ["setup", "double"], ["double"]])
def test_whichever_cells_were_left_out_one_line_says_so(run, ran):
    for name in ran:
        run(name)
    [line] = run("check-double").strip().splitlines()
    assert "The cells above have not run" in line


@pytest.mark.parametrize("source", ["dubble(2)", "double(2)"])
def test_a_name_that_no_cell_above_defines_gets_its_traceback(run, source):
    assert "NameError" in run("demo", source)


def test_a_cell_that_stops_the_cells_above_is_named_as_the_cause(run):
    run("setup")
    run("demo", "1 / 0")
    assert "a cell above ended in `ZeroDivisionError`" in run("check-double")


@pytest.mark.parametrize("id_form", ["{}", "another-editor#{}", ""])
@pytest.mark.parametrize("slip", [f"{RIGHT} +", f"{RIGHT}\nraise KeyError", f"1 / 0\n{RIGHT}"])
def test_no_verdict_follows_a_failed_answer_until_it_has_run_again(run, id_form, slip):
    assert "4.0" in [run(name, id_form=id_form) for name in CELLS][-1]
    run("double", slip, id_form)
    assert "no verdict" in run("check-double", id_form=id_form)
    run("double", RIGHT, id_form)
    run("scratch", "1 / 0", id_form)
    assert "4.0" in run("check-double", id_form=id_form)


@pytest.mark.parametrize(("edited", "gone"), [("twice = abs", "double"), ("double = twice", "twice")])
def test_nor_does_one_follow_an_answer_that_leans_on_deleted_code(run, edited, gone):
    run("setup")
    run("double", "twice = lambda n: 2 * n\ndouble = twice")
    run("double", edited)
    assert f"no longer defines `{gone}`" in run("check-double")
    run("own", "twice = double = lambda n: 2 * n")
    assert "4.0" in run("check-double")


def test_grading_is_left_as_it_is(run, monkeypatch, tmp_path):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    run("setup")
    run("double", f"{RIGHT}\nraise KeyError")
    assert "4.0" in run("check-double")
    assert read_history(tmp_path) == []


def test_each_verdict_joins_the_history_with_its_diagnoses(run, tmp_path):
    run("setup")
    for answer in (HALF_RIGHT, HALF_RIGHT, f"{RIGHT} +", RIGHT):
        run("double", answer)
        run("check-double")
    assert [(each.points, each.codes) for each in read_history(tmp_path)] == [(2, ("wrong",)), (4, ())]


def test_the_record_has_the_top_level_line_that_raised(run):
    run("demo", "def fail():\n    raise KeyError\n\nfail()\nlater = 1")
    assert (session.runs[-1].failed_at, session.runs[-1].error) == (4, "KeyError")
