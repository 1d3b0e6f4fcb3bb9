import itertools
import os
import subprocess
import sys
import tempfile
import time

import psutil
import pytest

from autograder.runner import Cell, Job, Runner, RunnerError, Settings
from tests.runner.support import LINUX, linux_only, run, value

BOTH_WAYS = pytest.mark.parametrize("fork", [True, False] if LINUX else [False])
HOOKS = "tests.runner.hooks"


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def working_under(folder):
    return [p for p in psutil.process_iter(["cwd"]) if (p.info["cwd"] or "").startswith(str(folder))]


def test_jobs_are_read_lazily_and_results_come_as_they_finish(runner):
    numbers = itertools.count()
    slow = Job("slow", [Cell("import time; time.sleep(2)")])
    results = runner.run(itertools.chain([slow], (Job(str(n), []) for n in numbers)))
    assert next(results).key != "slow"
    assert next(numbers) < 10


def test_notebooks_share_nothing(runner):
    first = "import json; json.mark = 1; mine = 1; open('left', 'w').close()"
    look = "import json, os; hasattr(json, 'mark'), 'mine' in globals(), os.listdir(), len(In)"
    for _ in range(2):
        run(runner, first)
    assert value(run(runner, look)[0]) == "(False, False, [], 2)"


def test_files_are_copied_in(runner, tmp_path):
    (tmp_path / "table.csv").write_bytes(b"a,b")
    files = {"data/table.csv": tmp_path / "table.csv", "helper.py": b"N = 5"}
    (cell,) = run(runner, "import helper\nhelper.N, open('data/table.csv', 'r+').read()", files=files)
    assert value(cell) == "(5, 'a,b')"


def test_a_file_cannot_be_placed_outside_the_scratch_folder(runner):
    with pytest.raises(RunnerError, match="leaves"):
        run(runner, "1", files={"../escaped": b""})


def test_a_notebook_can_run_in_its_own_folder(runner, tmp_path):
    (tmp_path / "helper.py").write_bytes(b"N = 5")
    run(runner, "import helper, pathlib\npathlib.Path('made').write_text(str(helper.N))", folder=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["helper.py", "made"]


@BOTH_WAYS
def test_the_warm_up_and_the_environment(fork, monkeypatch):
    monkeypatch.setenv("INSTRUCTOR_TOKEN", "secret")
    settings = Settings(
        jobs=1,
        fork=fork,
        confine=False,
        warm_up=f"{HOOKS}.warm_up",
        environment={"TERM_NAME": "spring"},
    )
    sources = [
        f"import os, random, numpy, {HOOKS} as hooks\nhooks.warmed_in == os.getpid(), bool(hooks.warmed_in)",
        "[os.getenv(name) for name in ('INSTRUCTOR_TOKEN', 'TERM_NAME', 'NBGRADER_EXECUTION')]",
        "random.random()",
        "float(numpy.random.random())",
    ]
    jobs = [Job(last, [*map(Cell, sources), Cell(last)]) for last in ("another = 1", "honest = 1")]
    with Runner(settings) as runner:
        other, honest = sorted(runner.run(jobs), key=lambda result: result.key)
    assert value(honest.cells[0]) == f"({not fork}, True)"
    assert value(honest.cells[1]) == "[None, 'spring', 'autograde']"
    assert all(value(honest.cells[n]) != value(other.cells[n]) for n in (2, 3))


@linux_only
def test_a_costly_library_is_loaded_once_and_only_when_a_notebook_mentions_it():
    look = f"import os, {HOOKS} as hooks\nhooks.preloaded.count(os.getppid())"
    with Runner(Settings(jobs=1, warm_up=f"{HOOKS}.warm_up")) as runner:
        loads = [value(run(runner, f"{look}  # {word}")[0]) for word in ("cheap", "costly", "costly")]
    assert loads == ["0", "1", "1"]


@BOTH_WAYS
def test_a_failed_warm_up_is_an_error_and_not_a_grade(fork):
    settings = Settings(jobs=1, fork=fork, confine=False, warm_up=f"{HOOKS}.broken")
    with Runner(settings) as runner, pytest.raises(RunnerError, match="no such exercise"):
        run(runner, "1")


@linux_only
def test_nothing_outlives_a_notebook(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    litter = (
        "import os, subprocess\nos.mkdir('locked', 0o300); open('locked/file', 'w').close()\n"
        "subprocess.run('sleep 100 &', shell=True, start_new_session=True)\n"
        "for _ in range(1100): os.mkdir('d'); os.chdir('d')"
    )
    with Runner(Settings(jobs=1)) as runner:
        assert run(runner, litter)[0].ending == "finished"
        assert "sleep" not in [process.name() for process in working_under(tmp_path)]
        assert not list(tmp_path.glob("*/*/*/scratch"))
    assert (working_under(tmp_path), list(tmp_path.iterdir())) == ([], [])


@BOTH_WAYS
@pytest.mark.parametrize("stop", ["kill", "leave"])
def test_nothing_outlives_the_caller(tmp_path, fork, stop):
    endless = "open('started', 'w').close()\nwhile True: pass"
    program = f"""
from autograder.runner import *
with Runner(Settings(jobs=2, timeout=None, fork={fork}, confine=False)) as runner:
    next(runner.run([Job("endless", [Cell({endless!r})]), Job("empty", [])]))
    input()
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", program], env=environment, stdin=subprocess.PIPE) as caller:
        eventually(lambda: list(tmp_path.rglob("started")))
        if stop == "kill":
            caller.kill()
        else:
            caller.communicate(b"\n", timeout=60)
            assert caller.returncode == 0
    eventually(lambda: not working_under(tmp_path) and not list(tmp_path.iterdir()))
