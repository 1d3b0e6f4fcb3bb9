"""start.py, installing a stand-in for the course so that no network is needed."""

import ast
import os
import runpy
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
ECHO = "import sys\nprint('course', {version}, *sys.argv[1:])\nsys.exit(3 if 'fail' in sys.argv else 0)"


def offer(folder, version):
    """Makes requirements.txt ask for a wheel whose `course` prints its version and arguments."""
    name, info = f"echo-{version}-py3-none-any.whl", f"echo-{version}.dist-info"
    with zipfile.ZipFile(folder / name, "w") as wheel:
        wheel.writestr("autograder/__init__.py", "")
        wheel.writestr("autograder/cli.py", ECHO.format(version=version))
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: echo\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    (folder / "requirements.txt").write_text(f"./{name}\n", encoding="utf-8")


def start(folder, *arguments):
    environment = os.environ | {"PIP_NO_INDEX": "1", "PYTHONIOENCODING": "utf-8"}  # so pip does it, not uv
    command = [sys.executable, folder / "start.py", *arguments]
    return subprocess.run(command, cwd=folder.parent, env=environment, capture_output=True, encoding="utf-8")


def test_it_installs_once_recovers_and_follows_the_pins(tmp_path):
    folder = tmp_path / "cours d'été"
    folder.mkdir()
    shutil.copy(ROOT / "start.py", folder)
    (folder / "requirements.txt").write_text("./missing-1-py3-none-any.whl\n", encoding="utf-8")
    failed = start(folder)
    assert failed.returncode == 1
    assert "missing-1" in failed.stderr and failed.stderr.endswith("run this again to retry.\n")

    debris = folder / ".venv" / "half-written"
    debris.touch()
    offer(folder, 1)
    first = start(folder)
    assert first.stdout == "course 1 lab\n"
    assert "Installing" in first.stderr and "Successfully installed" not in first.stderr
    assert not debris.exists()
    assert not (folder / ".venv" / "installer").exists()

    again = start(folder, "check", "fail")
    assert (again.stdout, again.stderr, again.returncode) == ("course 1 check fail\n", "", 3)

    learners_own = folder / ".venv" / "added-by-hand"
    learners_own.touch()
    offer(folder, 2)
    assert start(folder).stdout == "course 2 lab\n"
    assert learners_own.exists()


def test_too_old_a_python_gets_one_sentence(tmp_path):
    script = shutil.copy(ROOT / "start.py", tmp_path)
    pretend = (
        "import runpy, sys; sys.version_info = (3, 10, 4); runpy.run_path(sys.argv[1], None, '__main__')"
    )
    done = subprocess.run([sys.executable, "-c", pretend, script], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr == "This course needs Python 3.11 or later, and this is Python 3.10.\n"
    assert not (tmp_path / ".venv").exists()


@pytest.mark.parametrize(
    ("listing", "settings"),
    [
        ("", {}),
        ("global.no-index='true'", None),
        (
            ":env:.index-url='https://b.test/simple'\nglobal.index-url='https://a.test/simple'",
            {"UV_INDEX_URL": "https://b.test/simple"},
        ),
        (
            "global.cert='C:\\\\My certificates\\\\ca.pem'\ninstall.find-links='\\n/a\\n/b'\nlist.proxy='x'",
            {"SSL_CERT_FILE": "C:\\My certificates\\ca.pem", "UV_FIND_LINKS": "/a,/b"},
        ),
    ],
)
def test_uv_is_told_where_pip_would_look(listing, settings):
    assert runpy.run_path(str(ROOT / "start.py"))["settings_for_uv"](listing) == settings


def pinned(name):
    lines = (ROOT / name).read_text(encoding="utf-8").splitlines()
    pins = (Requirement(line) for line in lines if line and line[0] != "#" and line != "-e .")
    return {canonicalize_name(pin.name): str(pin.specifier) for pin in pins}


@pytest.mark.parametrize(
    ("file", "ranges"),
    [
        ("requirements.txt", PROJECT["dependencies"]),
        ("requirements-test.txt", PROJECT["optional-dependencies"]["test"]),
    ],
)
def test_the_pins_meet_every_range_and_name_no_address(file, ranges):
    versions = pinned(file)
    assert all(version.startswith("==") for version in versions.values())
    for wanted in map(Requirement, ranges):
        version = versions.get(canonicalize_name(wanted.name), "")
        assert version and version[2:] in wanted.specifier, f"run .ci/pin for {wanted}"


def imported_packages():
    for path in (*ROOT.glob("autograder/**/*.py"), *ROOT.glob("solutions/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    declared = {canonicalize_name(Requirement(each).name) for each in PROJECT["dependencies"]}
    providers = packages_distributions()
    undeclared = {
        name
        for name in set(imported_packages()) - sys.stdlib_module_names - {"autograder"}
        if not declared & set(map(canonicalize_name, [name, *providers.get(name, ())]))
    }
    assert not undeclared
