"""The exported zip, unpacked as Gradescope does. The Python that runs the tests stands in for setup.sh's."""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from autograder.classroom.course import open_course
from autograder.classroom.lms.gradescope.container import NOBODY, PLAN, settings_for
from autograder.classroom.lms.gradescope.export import export_gradescope
from autograder.classroom.release.releasing import release
from autograder.runner.supervisor import HEADROOM_MB
from tests.runner.test_pool import eventually
from tests.sample_lesson import HALF_RIGHT, NAME, RIGHT, editing, hidden, new_test, notebook_in, rewrite

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")

SECRET = "48611"
TELLS_ALL = """
seen = []
def double(number):
    seen.append(number)
    if number == 5:
        return f"I was asked for {seen}"
    return number + number
"""
WITHOUT_LANDLOCK = """
import sys
from pathlib import Path
from autograder.classroom.lms.gradescope import container as gradescope
import py_landlock

def refuse():
    raise OSError("no Landlock")

py_landlock.get_abi_version = refuse
gradescope.NOBODY = int(sys.argv[2])
gradescope.main(Path(sys.argv[1]))
"""


@pytest.fixture
def archive(folder, tmp_path):
    with editing(notebook_in(folder / "source")) as cells:
        at = next(at for at, cell in enumerate(cells) if cell.id == "check-double")
        cells.insert(at, new_test("big", "assert double(0) == 0" + hidden(f"assert double({SECRET}) > 0"), 2))
    release(open_course(folder), runner=None)
    export_gradescope(open_course(folder), NAME, tmp_path / "autograder.zip")
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        yield archive


@pytest.fixture
def home(archive):
    """Outside pytest's own folder, which only its owner may enter."""
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        home.chmod(0o755)
        archive.extractall(home / "source")
        (home / "venv").symlink_to(sys.prefix)
        (home / "submission").mkdir()
        yield home


def submit(home, folder, answer):
    path = home / "submission" / "mine (1).ipynb"
    path.write_bytes(notebook_in(folder / "release").read_bytes())
    rewrite(path, {"double": answer})


def run(home, *command):
    environment = {"PATH": os.defpath, "AUTOGRADER_HOME": str(home)}
    subprocess.run(command or ["bash", "source/run_autograder"], cwd=home, env=environment, check=True)
    return json.loads((home / "results/results.json").read_bytes())


def test_the_zip_has_its_scripts_at_the_root_and_no_solution(archive):
    for script in ("setup.sh", "run_autograder"):
        assert archive.getinfo(script).external_attr >> 16 & 0o111
        assert archive.read(script).startswith(b"#!") and b"\r" not in archive.read(script)
        subprocess.run(["bash", "-n"], input=archive.read(script), check=True)
    assert archive.read("requirements.txt").split()[-1].decode().removeprefix("./") in archive.namelist()
    assert not [name for name in archive.namelist() if b"2 * number\\n" in archive.read(name)]
    assert [name for name in archive.namelist() if SECRET.encode() in archive.read(name)] == [
        "assignment.json"
    ]


def test_each_exercise_gets_its_verdict(home, folder):
    submit(home, folder, HALF_RIGHT)
    results = run(home)
    assert [(t["name"], t.get("score"), t["status"], t["visibility"]) for t in results["tests"]] == [
        ("big (the part that you can see)", None, "failed", "visible"),
        ("big", 0, "failed", "after_published"),
        ("double", 2, "failed", "visible"),
    ]
    assert results["score"] == 2
    assert "Likely cause: it does not multiply" in results["tests"][-1]["output"]
    assert "3 more are marked by hand" in results["output"]


def test_an_answer_that_repeats_its_inputs_learns_nothing_hidden(home, folder):
    submit(home, folder, TELLS_ALL)
    text = json.dumps(run(home))
    assert "I was asked for" in text and SECRET not in text


def test_a_submission_without_a_notebook_is_told_so(home):
    (home / "submission" / "essay.pdf").touch()
    results = run(home)
    assert results["score"] == 0 and "only essay.pdf" in results["output"]


def test_a_container_that_cannot_confine_still_grades(home, folder):
    submit(home, folder, RIGHT)
    assert run(home, sys.executable, "-c", WITHOUT_LANDLOCK, home, str(os.getuid()))["score"] == 6


def test_without_confinement_the_hidden_tests_stay_closed(home, folder):
    is_open_to_all = all(path.stat().st_mode & 0o001 for path in Path(sys.executable).resolve().parents)
    if os.getuid() or not is_open_to_all or not all(p.stat().st_mode & 0o001 for p in Path(__file__).parents):
        pytest.skip("needs root, and a Python and a checkout that any user can read")
    (home / "source/assignment.json").chmod(0o600)
    peek = f"import os\nassert not os.access({str(home / 'source/assignment.json')!r}, os.R_OK)\n"
    peek += f"assert not os.access({str(home / 'results/results.json')!r}, os.W_OK)\n"
    submit(home, folder, peek + RIGHT)
    assert run(home, sys.executable, "-c", WITHOUT_LANDLOCK, home, str(NOBODY))["score"] == 6


def test_a_doubt_reaches_the_staff_and_hides_no_total(home, folder, capfd):
    submit(home, folder, "import gc\ngc.get_objects\n" + RIGHT)
    results = run(home)
    assert "Needs a look: Cell double uses `gc.get_objects`" in capfd.readouterr().out
    assert "get_objects" in results.pop("extra_data")["needs_a_look"][0]
    assert "get_objects" not in json.dumps(results) and results["score"] == 6
    assert "hidden" not in [test["visibility"] for test in results["tests"]]


def test_a_run_that_is_cut_off_leaves_the_visible_results(home, folder):
    submit(home, folder, f"def double(n):\n    while n == {SECRET}: pass\n    return 2 * n")
    path, environment = home / "results/results.json", {"PATH": os.defpath, "AUTOGRADER_HOME": str(home)}
    with subprocess.Popen(["bash", "source/run_autograder"], cwd=home, env=environment) as grading:
        eventually(lambda: path.exists() and b"tests" in path.read_bytes())
        grading.kill()
    results = json.loads(path.read_bytes())
    assert results["score"] == 4 and "cut off" in results["output"]


def test_the_limits_fit_the_default_container(home, monkeypatch):
    monkeypatch.setattr("autograder.classroom.lms.gradescope.container.MEMORY_LIMITS", ())
    settings = settings_for(PLAN.validate_json((home / "source/assignment.json").read_bytes()), home, 10)
    assert settings.memory_mb + HEADROOM_MB < 768 and 2 * settings.notebook_seconds < 600
