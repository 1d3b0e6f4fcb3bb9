"""Imports go one way."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import autograder

PACKAGE = Path(autograder.__file__).parent
LEAVES = {path.stem for path in PACKAGE.glob("*.py")} - {"__init__"}
MAY_IMPORT = {
    "model": set(),
    "graphs": set(),
    "checks": {"graphs", "model"},
    "exercises": {"checks", "graphs", "model"},
    "notebook": {"exercises", "checks", "graphs", "model", "runner"},
    "runner": set(),
    "classroom": {"runner"},
    "lessons": {"classroom", "runner"},
    "cli": {"lessons", "classroom", "runner"},
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_package_has_its_place():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(MAY_IMPORT)


@pytest.mark.parametrize("part", [*MAY_IMPORT, *sorted(LEAVES)])
def test_a_part_imports_only_what_is_below_it(part):
    allowed = MAY_IMPORT.get(part, set()) | LEAVES | {part}
    for path in [*PACKAGE.glob(f"{part}/**/*.py"), *PACKAGE.glob(f"{part}.py")]:
        ours = {name.split(".")[1] for name in imports(path) if name.startswith("autograder.")}
        assert ours <= allowed, path


@pytest.mark.parametrize("part", ["runner", "classroom"])
def test_the_grader_knows_nothing_of_langgraph(part):
    for path in PACKAGE.glob(f"{part}/**/*.py"):
        assert not [name for name in imports(path) if name.startswith(("langgraph", "langchain"))], path


def test_a_plain_import_loads_nothing_else():
    code = "import sys, autograder; print([m for m in sys.modules if m.startswith(('autograder.', 'lang', 'IPy'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
