import os
import subprocess
import sys
from types import SimpleNamespace

import nbformat
import pytest
from nbclient import NotebookClient

from autograder import search_library
from autograder.bundle import bundled
from autograder.ipynb import markup
from autograder.notebook import saving, session
from tests.exercises.workbench import lesson
from tests.openai_server import openai_server

QUESTION = "Is tidal power worth building?"
WITHOUT_THE_COURSE = "import sys; sys.modules['autograder'] = None; "
AGENT = "import runpy; runpy.run_path('agent.py', run_name='__main__')"


def run_in(project, code, *arguments, environment=(), typed=""):
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("COURSE_", "OPENAI_"))}
    command = [sys.executable, "-c", WITHOUT_THE_COURSE + code, *arguments]
    done = subprocess.run(
        command,
        env=plain | dict(environment),
        cwd=project,
        input=typed,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0 and not done.stderr, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Saved by a real kernel, after an evening of slips, helpers and trial runs."""
    folder = tmp_path_factory.mktemp("evening")
    notebook = nbformat.read(bundled("solutions") / "11_capstone.ipynb", 4)
    answer = next(cell for cell in notebook.cells if cell.id == "research-agent")
    answer.source = answer.source.replace("[task, ", "[task, rephrased('$5'), ")
    answer.source += '\ntried = planner.invoke({"question": "A trial run"})\nprint(tried)'
    more = [
        'def rephrased(text):\n    return f"In my own words: {text}"\nclass Document(str): ...',
        "def wire(builder):\n    builder.add_sequence([plan, evaluate]).add_edge(START, 'plan')",
        "again = StateGraph(PlannerState, input_schema=PlannerInput, output_schema=PlannerOutput)\n"
        "wire(again)\nagain.add_node(misspelt)\nagain.add_node(plan)",
        "again.add_conditional_edges('evaluate', after_review, ['plan', END])\nplanner = again.compile()",
    ]
    saves = next(cell for cell in notebook.cells if cell.cell_type == "code" and "save_agent(" in cell.source)
    needed = [cell for cell in notebook.cells if "display-only" not in cell.metadata.get("tags", ())]
    notebook.cells = [*needed, *map(nbformat.v4.new_code_cell, more), saves]
    client = NotebookClient(notebook, resources={"metadata": {"path": folder}}, allow_errors=True)
    client.execute(env=os.environ | {"COURSE_MODEL": "fake"})
    assert "passed its own test and both checks" in str(saves.outputs)
    return folder / "my_agent"


def test_the_project_runs_without_the_course_and_a_key_alone_spends_nothing(project):
    with openai_server() as server:
        said = run_in(
            project, AGENT, QUESTION, environment=server.environment | {"COURSE_MODEL": ""}, typed="y\n"
        )
    assert "Approve?" in said and "Sources: tides-" in said and not server.paths


def test_an_env_file_beside_it_gives_a_real_model(project):
    with openai_server() as server:
        settings = "\r\n".join(map("=".join, server.environment.items()))
        (project / ".env").write_text(settings, encoding="utf-8-sig")
        said = run_in(project, AGENT, QUESTION, typed="y\n")
        (project / ".env").unlink()
    assert "Sources: tides-" in said
    assert "In my own words: $5" in str(server.requests[-1]) and "A trial run" not in str(server.requests)


def test_its_search_is_the_courses(project):
    code = "import library, pathlib; print(library.Library(pathlib.Path('library.toml')).search('bee'))"
    assert run_in(project, code).strip() == repr(search_library("bee")) != "[]"


@pytest.fixture
def capstone(monkeypatch):
    """Runs the capstone's cells and then any others, as the session that `save_agent` looks at."""

    def run(*more, form=markup.solved):
        course = lesson("capstone")
        course.restart([])
        cells = [
            cell
            for cell in course.cells
            if not cell.id.startswith("check-") and "save_agent(" not in cell.source
        ]
        history = [form(cell.source).replace("%load_ext", "# ") for cell in cells] + list(more)
        for cell in history:
            course.run(cell)
        monkeypatch.setattr(session, "runs", [session.CellRun("", cell, cell) for cell in history])
        monkeypatch.setattr(saving, "get_ipython", lambda: SimpleNamespace(user_ns=course.names))
        return course.names

    return run


def test_an_unfinished_agent_is_called_so_and_no_file_is_overwritten(capstone, tmp_path):
    capstone(lesson("capstone").solution("planner").replace("[:3]", ""))
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "agent.py").write_bytes(b"caf\xe9")
    said = saving.save_agent(tmp_path / "mine").text
    assert "An unfinished agent" in said and "mine_2" in said and "planner: not yet" in said
    assert {path.name: path.read_bytes() for path in (tmp_path / "mine").iterdir()} == {
        "agent.py": b"caf\xe9"
    }


def test_saving_the_same_again_adds_nothing(tmp_path):
    assert (
        saving._write(tmp_path / "a", {"x": b"1"})
        == saving._write(tmp_path / "a", {"x": b"1"})
        == tmp_path / "a"
    )


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        (
            "exec('step = plan')\nplanner = step and planner",
            "cannot be imported (`NameError",
        ),
        (
            "planner = quick_planner\nexec('planner = planner_builder.compile()')",
            "does worse than the original",
        ),
    ],
)
def test_a_copy_that_is_not_the_notebooks_agent_is_not_saved(capstone, tmp_path, cell, said):
    capstone(cell)
    assert said in saving.save_agent(tmp_path / "mine").text
    assert not list(tmp_path.iterdir())


def test_an_untouched_notebook_saves_nothing(capstone, tmp_path):
    capstone(form=markup.starter)
    assert "Nothing saved yet" in saving.save_agent(tmp_path / "mine").text
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("setting", ["NBGRADER_EXECUTION", "COURSE_HEADLESS"])
def test_grading_saves_nothing(capstone, tmp_path, monkeypatch, setting):
    capstone()
    monkeypatch.setenv(setting, "1")
    saving.save_agent(tmp_path / "mine")
    assert not list(tmp_path.iterdir())


def test_an_agent_that_needs_the_course_is_refused_by_name(capstone, tmp_path):
    capstone(lesson("capstone").solution("planner").replace("model.with", "chat_model().with"))
    assert "`chat_model` needs this course" in saving.save_agent(tmp_path / "mine").text
    assert not list(tmp_path.iterdir())


def test_an_agent_that_no_cell_defined_is_not_saved_empty(capstone, tmp_path):
    capstone()
    session.runs.clear()
    assert "must be defined in cells" in saving.save_agent(tmp_path / "mine").text
    assert not list(tmp_path.iterdir())


def test_a_file_in_the_folders_place_is_reported_and_kept(capstone, tmp_path):
    capstone()
    (tmp_path / "mine").write_text("notes", encoding="utf-8")
    assert "cannot be written" in saving.save_agent(tmp_path / "mine").text
    assert (tmp_path / "mine").read_text(encoding="utf-8") == "notes"
