"""The list of diagnoses, the source that raises them and the answers that provoke them agree."""

import ast
import tomllib
from pathlib import Path

import pytest

from autograder import checks, exercises
from autograder.notebook.catalog import find
from tests.checks.test_words import FAULTS
from tests.exercises.test_exercises import EXERCISES, answers
from tests.exercises.workbench import lesson

ROOT = Path(exercises.__file__).parent
SECTIONS = tomllib.loads((ROOT / "codes.toml").read_text(encoding="utf-8"))
LISTED = [code for section in SECTIONS.values() for code in section]


def literals(code):
    """The codes that the first argument of a `Cause` or a `NotYet` may be."""
    match code:
        case ast.Constant(str(text)):
            return [text.partition(":")[0]]
        case ast.JoinedStr([ast.Constant(str(text)), *_]) if ":" in text:
            return [text.partition(":")[0]]
        case ast.IfExp(_, one, other):
            return literals(one) + literals(other)
        case ast.Attribute(attr="code"):  # passed on from a `Cause`
            return []
    return [f"not spelt out: {ast.unparse(code)}"]


def written_in(folder):
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in folder.glob("*.py"))
    calls = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call))
    return {
        code
        for call in calls
        if ast.unparse(call.func) in ("Cause", "NotYet")
        for code in literals(call.args[0])
    }


@pytest.mark.parametrize("section", ["checks", *sorted(path.name for path in ROOT.glob("lesson*"))])
def test_every_code_in_the_source_is_listed(section):
    folder = Path(checks.__file__).parent if section == "checks" else ROOT / section
    assert written_in(folder) - set(LISTED) == set()


def test_every_listed_code_is_provoked_by_a_known_answer():
    known = [
        *FAULTS.values(),
        *(wrong for name, id in EXERCISES for wrong in answers(name, id).wrong.values()),
    ]
    assert set(LISTED) - {code.partition(":")[0] for code, _ in known} == set()


def test_a_code_is_listed_once():
    assert sorted(LISTED) == sorted(set(LISTED))


def test_an_exercise_is_found_in_its_lessons_folder():
    assert [find(id).lesson for _, id in EXERCISES] == [lesson(name).folder for name, _ in EXERCISES]
