import errno
import os
import shutil
import subprocess
import sys

import pytest

from autograder import cli
from autograder.bundle import bundled


def course(folder, *arguments, python=()):
    command = [sys.executable, *python, "-m", "autograder.cli", *arguments]
    environment = os.environ | {"COURSE_HOME": str(folder), "PATH": os.defpath}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_help_lists_the_commands_and_loads_nothing_heavy(tmp_path):
    done = course(tmp_path, "--help", python=["-X", "importtime"])
    assert all(f"  {name} " in done.stdout for name in ("lab", "check", "update", "init", "release", "grade"))
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"nbgrader", "nbformat", "langgraph", "IPython", "pydantic", "jupyterlab"}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["check"], "begin with `python start.py`"),
        (["update", "nowhere"], "There is no nowhere."),
        (["release"], "is not a class folder"),
        (["init", "."], "is not an empty folder"),
        (["lab", "notes.txt/work"], "cannot be used"),
        (["build", "99"], "There is no lesson '99'"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, arguments, complaint):
    (tmp_path / "notes.txt").touch()
    done = course(tmp_path, *arguments)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert complaint in line


def test_init_works_without_activating_the_environment(tmp_path):
    assert course(tmp_path, "init", "class").returncode == 0
    released = sorted(path.name for path in (tmp_path / "class" / "release").glob("*/*.ipynb"))
    assert released == sorted(path.name for path in bundled("notebooks").glob("*.ipynb"))
    assert (tmp_path / "class" / "gradebook.db").is_file()


def test_check_exits_with_zero_only_if_all_pass(tmp_path):
    (tmp_path / "work").mkdir()
    first, second = sorted(path.name for path in bundled("notebooks").glob("*.ipynb"))[:2]
    shutil.copy(bundled("solutions") / first, tmp_path / "work")
    assert course(tmp_path, "check").returncode == 0
    shutil.copy(bundled("notebooks") / second, tmp_path / "work")
    done = course(tmp_path, "check")
    assert done.returncode == 1
    assert done.stdout.splitlines()[-1].startswith("Next: ") and done.stdout.endswith(f"{second}\n")


@pytest.mark.parametrize("name", [None, "grades.csv"])
def test_a_full_disk_gets_one_sentence(monkeypatch, name):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device", name)

    monkeypatch.setattr(cli, "app", full)
    with pytest.raises(SystemExit, match=r"^The disk is full.*again\.$"):
        cli.main()
