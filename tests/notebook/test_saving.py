import os
import subprocess
import sys
from types import SimpleNamespace

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.bundle import bundled
from autograder.ipynb import markup
from autograder.notebook import saving
from autograder.notebook.excerpt import excerpt
from tests.exercises.workbench import lesson
from tests.openai_server import openai_server

WITHOUT_THE_COURSE = (
    "import runpy, sys; sys.modules['autograder'] = None; del sys.argv[0]; "
    "runpy.run_path(sys.argv[0], run_name='__main__')"
)


@pytest.fixture
def session(monkeypatch):
    """Runs the capstone's cells and then any others, as the session that `save_agent` looks at."""

    def run(*more, form=markup.solved):
        course = lesson("capstone")
        course.restart([])
        cells = [cell for cell in course.cells if not cell.id.startswith("check-")][:-1]  # the last one saves
        history = [form(cell.source).replace("%load_ext", "# ") for cell in cells] + list(more)
        for cell in history:
            course.run(cell)
        shell = SimpleNamespace(
            user_ns=course.names, history_manager=SimpleNamespace(input_hist_parsed=history)
        )
        monkeypatch.setattr(saving, "get_ipython", lambda: shell)

    return run


def run_saved(path, environment, typed):
    command = [sys.executable, "-c", WITHOUT_THE_COURSE, str(path), "Is tidal power worth building?"]
    environment = os.environ | {"LANGSMITH_TRACING": "false", "PYTHON_DOTENV_DISABLED": "1"} | environment
    return subprocess.run(
        command, env=environment, cwd=path.parent.parent, input=typed, capture_output=True, encoding="utf-8"
    )


def test_the_saved_agent_runs_without_the_course_on_a_real_client(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "fake")
    notebook = nbformat.read(bundled("solutions") / "11_capstone.ipynb", 4)
    answer = next(cell for cell in notebook.cells if cell.id == "research-agent")
    answer.source = answer.source.replace("[task, ", "[task, rephrased('$5'), ")
    answer.source += '\ntried = planner.invoke({"question": "A trial run"})\nprint(tried)\nxray(planner)'
    helper = nbformat.v4.new_code_cell('def rephrased(text):\n    return f"In my own words: {text}"')
    notebook.cells.insert(notebook.cells.index(answer), helper)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    with openai_server() as server:
        done = run_saved(tmp_path / "my_agent" / "agent.py", server.environment, "y\n")
    assert done.returncode == 0 and not done.stderr, done.stderr
    assert "Approve?" in done.stdout and "Sources: tides-" in done.stdout
    assert "In my own words: $5" in str(server.requests[-1])
    assert "A trial run" not in str(server.requests)


def test_a_learners_own_document_class_does_not_break_the_saved_search(session, tmp_path):
    solution = lesson("capstone").solution("research-agent")
    session("class Document(str): ...\n" + solution.replace("str(document)", "str(Document(document))"))
    saving.save_agent(tmp_path / "mine")
    with openai_server() as server:
        done = run_saved(tmp_path / "mine" / "agent.py", server.environment, "y\n")
    assert "Sources: tides-" in done.stdout, done.stderr


def test_a_key_alone_spends_nothing(session, tmp_path):
    session()
    saving.save_agent(tmp_path / "mine")
    with openai_server() as server:
        done = run_saved(tmp_path / "mine" / "agent.py", server.environment | {"COURSE_MODEL": ""}, "")
    assert "Set COURSE_MODEL" in done.stderr and not server.paths


def test_saving_again_adds_nothing_and_never_overwrites(session, tmp_path):
    session()
    assert saving.save_agent(tmp_path) == saving.save_agent(tmp_path)
    saved = (tmp_path / "agent.py").read_bytes()
    for name in ("agent.py", "library.json"):
        (tmp_path / name).write_bytes(b"caf\xe9")
    assert "agent_2.py" in saving.save_agent(tmp_path).text
    saving.save_agent(tmp_path)
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert files == {"agent.py": b"caf\xe9", "library.json": b"caf\xe9", "agent_2.py": saved}


def test_an_untouched_notebook_saves_nothing(session, tmp_path):
    session(form=markup.starter)
    assert "Nothing saved yet" in saving.save_agent(tmp_path / "mine").text
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("setting", ["NBGRADER_EXECUTION", "COURSE_HEADLESS"])
def test_grading_saves_nothing(session, tmp_path, monkeypatch, setting):
    session()
    monkeypatch.setenv(setting, "1")
    saving.save_agent(tmp_path / "mine")
    assert not list(tmp_path.iterdir())


def test_an_agent_that_needs_the_course_is_refused_by_name(session, tmp_path):
    session(lesson("capstone").solution("planner").replace("model.with", "chat_model().with"))
    assert "`chat_model` needs this course" in saving.save_agent(tmp_path / "mine").text
    assert not list(tmp_path.iterdir())


def test_an_agent_that_no_cell_defined_is_not_saved_empty(session, tmp_path):
    session()
    saving.get_ipython().history_manager.input_hist_parsed.clear()
    assert "must be defined in cells" in saving.save_agent(tmp_path / "mine").text
    assert not list(tmp_path.iterdir())


def test_a_file_in_the_folders_place_is_reported_and_kept(session, tmp_path):
    session()
    (tmp_path / "mine").write_text("notes", encoding="utf-8")
    assert "cannot be written" in saving.save_agent(tmp_path / "mine").text
    assert (tmp_path / "mine").read_text(encoding="utf-8") == "notes"


@pytest.mark.parametrize(
    ("cells", "kept"),
    [
        (["a = 1", "a = 2\nb = 3"], ["a = 2"]),
        (
            ["import os, re\nfrom x import y as z, w", "a = z(re)"],
            ["import re", "from x import y as z", "a = z(re)"],
        ),
        (
            ["b = B()\nb.add(1)", "a = b.compile()", "b = B()\nb.add(2)"],
            ["b = B()", "b.add(1)", "a = b.compile()"],
        ),
        (["def a():\n    return n", "n = 1", "n = 2"], ["def a():\n    return n", "n = 2"]),
        (["a = {}\nfor n in 'xy':\n    a[n] = 1"], ["a = {}", "for n in 'xy':\n    a[n] = 1"]),
        (["from g import G", "b = G().add_node(1)", "a = G()"], ["from g import G", "a = G()"]),
        (["a = 1", "a += 1"], ["a = 1", "a += 1"]),
        (["d = 1", "@d\ndef a(): ..."], ["d = 1", "@d\ndef a(): ..."]),
        (["a = G()", "a.invoke(1)\nprint(a)\nawait a.ainvoke(1)", "not python"], ["a = G()"]),
        (["a = G()\na.add_node(lambda s: c.invoke(s))"], ["a = G()", "a.add_node(lambda s: c.invoke(s))"]),
        (["a = 1\nawait a.ainvoke(1)", "(("], ["a = 1"]),
    ],
)
def test_an_excerpt_has_what_a_name_needs_and_no_more(cells, kept):
    assert [statement.text for statement in excerpt(cells, ["a"], ())] == kept
