"""Imports go one way."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import autograder

PACKAGE = Path(autograder.__file__).parent
SHARED = {path.stem for path in PACKAGE.glob("*.py")} - {"__init__"} | {"verdict"}
UPPER = [
    "model",
    "graphs",
    "checks",
    "exercises",
    "drills",
    "notebook",
]  # knows LangGraph, and nothing of classes
LOWER = ["runner", "marking", "classroom", "workspace", "authoring"]  # knows notebooks, and no LangGraph
MAY_IMPORT = {
    **{part: set() for part in ("ipynb", *SHARED)},
    **{part: {"ipynb", *stack[:at]} for stack in (UPPER, LOWER) for at, part in enumerate(stack)},
    "plugin": {"ipynb", *UPPER, *LOWER},
    "cli": {"ipynb", "plugin", *UPPER, *LOWER},
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def files_of(part):
    return [*PACKAGE.glob(f"{part}/**/*.py"), *PACKAGE.glob(f"{part}.py")]


def test_every_package_has_its_place():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} | SHARED == set(MAY_IMPORT)


@pytest.mark.parametrize("part", sorted(MAY_IMPORT))
def test_a_part_imports_only_what_is_below_it(part):
    for path in files_of(part):
        ours = {name.split(".")[1] for name in imports(path) if name.startswith("autograder.")}
        assert ours <= MAY_IMPORT[part] | SHARED | {part}, path


@pytest.mark.parametrize("part", ["ipynb", *LOWER, *sorted(SHARED)])
def test_the_grader_knows_nothing_of_langgraph(part):
    for path in files_of(part):
        assert not [name for name in imports(path) if name.startswith(("langgraph", "langchain"))], path


def modules_imported_by(path):
    for name in imports(path):
        parts = name.split(".")
        while parts[:1] == ["autograder"] and not is_module(PACKAGE.parent.joinpath(*parts)):
            parts.pop()
        if parts[:1] == ["autograder"] and len(parts) > 1:
            yield tuple(parts)


def is_module(stem):
    return stem.with_suffix(".py").is_file() or (stem / "__init__.py").is_file()


def test_there_is_no_cycle_at_any_level():
    """An import is an edge between the two siblings, modules or packages, at which its ends part."""
    needs = defaultdict(set)
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE.parent).with_suffix("").parts
        for other in modules_imported_by(path):
            other += ("__init__",) * PACKAGE.parent.joinpath(*other).is_dir()
            at = next(at for at in range(1, len(own) + 1) if own[:at] != other[:at])
            needs[".".join(own[:at])].add(".".join(other[:at]))
    TopologicalSorter(needs).prepare()


def test_only_the_gradebook_package_touches_the_database():
    for path in set(PACKAGE.rglob("*.py")) - set(files_of("classroom/gradebook")):
        assert not [name for name in imports(path) if name.startswith(("sqlalchemy", "nbgrader.api"))], path


def test_no_exercise_reaches_into_the_hooks():
    for path in files_of("exercises"):
        assert not [name for name in imports(path) if name.startswith("autograder.graphs.hooks")], path


def test_a_plain_import_loads_nothing_else():
    code = "import sys, autograder; print([m for m in sys.modules if m.startswith(('autograder.', 'lang', 'IPy'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
