"""What an assignment's tests rely on, read from the instructor's own code."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from autograder.ipynb.check_call import uses_our_check
from autograder.ipynb.master import Master, MasterCell
from autograder.ipynb.names import names_in
from autograder.marking.forgery.syntax import first_name, last_name, module_text, statements

_WORD = re.compile(r"\w+")
_CODE_IN_TEXT = re.compile(r"`+([^`]+)`")
_IS_A_TOOL = re.compile(r"^lambda\b|TestCase|assert")
_WAYS_TO_FAIL = {
    "logging": re.compile(r"\blog\w*\.(error|critical|exception|warning)\(", re.IGNORECASE),
    "warnings": re.compile(r"\bwarn\("),
    "stderr": re.compile(r"\bstderr\b|unittest\.main|TextTestRunner"),
}


@dataclass(frozen=True, eq=False)
class Tools:
    imports: tuple[ast.stmt, ...]  # the instructor's import statements
    statements: frozenset[str]  # all that the notebook was handed out with, as `ast.dump` gives them
    words: frozenset[str]  # those of its code, and of the code in its text
    given: frozenset[str]  # the modules that lie beside the notebook
    modules: frozenset[str]  # given or installed, and imported by tests or read-only cells
    called: frozenset[str]  # the last names of what the tests and their helpers call
    judges: dict[MasterCell, frozenset[str]]  # for each test, the instructor's names by which it decides
    cases: frozenset[str]  # the instructor's names that a test loops over
    fails_by: frozenset[str]  # logging, warnings or stderr, where a test or its helper reports by those


@cache
def tools_of(master: Master, given_code: tuple[tuple[str, bytes], ...]) -> Tools:
    """`given_code` holds the Python files that replace a student's own."""
    code = [cell for cell in master.cells if cell.kind == "code"]
    parsed = {cell: statements(cell.source) for cell in code}
    tests = {cell: [*_nodes(parsed[cell])] for cell in code if cell.role == "test"}
    fixed = [node for cell in code if cell.is_fixed for node in _nodes(parsed[cell])]
    starters = frozenset().union(*(names_in(cell.source).binds for cell in code if cell.is_answer))
    instructors = {name for cell in code if not cell.is_answer for name in _instructors(cell, parsed[cell])}
    instructors -= starters | ({"check"} if uses_our_check(master) else set())
    judges = {
        cell: frozenset(_judges(nodes)) & instructors - _own(parsed[cell]) for cell, nodes in tests.items()
    }

    imported = {name for node in fixed for name in modules_in(node)}
    given = {module_of(name) for name, _ in given_code}
    deciding = {name for nodes in tests.values() for name in _statement_calls(nodes)}
    helpers = [*(node for cell in code for node in parsed[cell] if not cell.is_answer)]
    helpers += [node for _, text in given_code for node in statements(module_text(text))]
    helpers = [
        node for node in _nodes(helpers) if isinstance(node, ast.FunctionDef) and node.name in deciding
    ]
    judging = "\n".join([*(cell.source for cell in tests), *map(ast.unparse, helpers)])
    test_nodes = [*(node for nodes in tests.values() for node in nodes), *_nodes(helpers)]
    data = frozenset().union(*(names_in(cell.source).binds for cell in code if cell.role == "locked"))
    released = [node for cell in code for node in statements(cell.released)]
    told = [text for cell in master.cells for text in _CODE_IN_TEXT.findall(cell.released)]
    told += [
        getattr(node, "module", None) or getattr(node, "name", None) or last_name(node)
        for node in _nodes(released)
    ]
    loops = (node.iter for node in test_nodes if isinstance(node, ast.For | ast.comprehension))
    return Tools(
        imports=tuple(n for cell in code for n in parsed[cell] if isinstance(n, ast.Import | ast.ImportFrom)),
        statements=frozenset(map(ast.dump, released)),
        words=frozenset(_WORD.findall("\n".join(told))),
        given=frozenset(given),
        modules=frozenset(given | {name for name in imported if name in sys.modules or find_spec(name)}),
        called=frozenset(last_name(node.func) for node in test_nodes if isinstance(node, ast.Call)),
        judges=judges,
        cases=frozenset(n.id for loop in loops for n in ast.walk(loop) if isinstance(n, ast.Name))
        & data - starters,
        fails_by=frozenset(way for way, sign in _WAYS_TO_FAIL.items() if sign.search(judging)),
    )


def module_of(file_name: str) -> str:
    """`shapes`, of `shapes.py` and of `shapes/round.py`."""
    return Path(file_name).parts[0].partition(".")[0]


def modules_in(node: ast.AST) -> list[str]:
    """The top-level modules that a statement imports."""
    if isinstance(node, ast.Import):
        return [alias.name.partition(".")[0] for alias in node.names]
    return [node.module.partition(".")[0]] if isinstance(node, ast.ImportFrom) and node.module else []


def _nodes(block: list[ast.stmt]) -> Iterator[ast.AST]:
    return (node for statement in block for node in ast.walk(statement))


def _instructors(cell: MasterCell, body: list[ast.stmt]) -> frozenset[str]:
    """Imports and functions, and no data. Of a cell that students may edit, only functions that assert."""
    functions = (node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    names = {node.name for node in functions if cell.is_fixed or "assert" in ast.unparse(node)}
    for node in body if cell.is_fixed else ():
        match node:
            case ast.Assign([ast.Name(name)], value) if _IS_A_TOOL.search(ast.unparse(value)):
                names.add(name)
    return frozenset(names) | _own(body)


def _own(body: list[ast.stmt]) -> frozenset[str]:
    imports = (node for node in body if isinstance(node, ast.Import | ast.ImportFrom))
    return frozenset(alias.asname or alias.name.partition(".")[0] for node in imports for alias in node.names)


def _deciding_calls(nodes: list[ast.AST]) -> Iterator[ast.Call]:
    """Those that stand as a statement, or whose outcome is asserted."""
    for node in nodes:
        match node:
            case (
                ast.Expr(ast.Call() as call)
                | ast.Assert(ast.Call() as call)
                | ast.withitem(ast.Call() as call)
            ):
                yield call
            case ast.AugAssign(_, _, ast.Call() as call):
                yield call
            case ast.Assert(ast.Compare(left, _, others)):
                yield from (side for side in (left, *others) if isinstance(side, ast.Call))


def _judges(nodes: list[ast.AST]) -> Iterator[str]:
    return (first_name(call.func) for call in _deciding_calls(nodes))


def _statement_calls(nodes: list[ast.AST]) -> Iterator[str]:
    return (
        last_name(n.value.func) for n in nodes if isinstance(n, ast.Expr) and isinstance(n.value, ast.Call)
    )
