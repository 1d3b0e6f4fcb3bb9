"""What an assignment's tests rely on and what its handout offers, read from the instructor's own code."""

import ast
import builtins
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from autograder.ipynb.check_call import uses_our_check
from autograder.ipynb.master import Master, MasterCell
from autograder.ipynb.names import names_in
from autograder.marking.forgery.reach import FREE_TO_SET
from autograder.marking.forgery.syntax import first_name, last_name, module_text, nodes_in, statements

_WORD = re.compile(r"\w+")
_CODE_IN_TEXT = re.compile(r"`+([^`]+)`")
_IS_A_TOOL = re.compile(r"^lambda\b|TestCase|assert")
_LENIENT = {
    "ANY": ["_ANY"],
    "approx": [f"Approx{each}" for each in ("Scalar", "Decimal", "Mapping", "Numpy", "SequenceLike")],
}
_SILENCERS = {  # if a test reports failure in this way, what could keep that back
    r"\blog\w*\.(error|critical|exception|warning)\(": "disable disabled setLevel handlers addFilter "
    "addHandler lastResort basicConfig",
    r"\bwarn\(": "filterwarnings simplefilter showwarning filters",
    r"\bstderr\b|unittest\.main|TextTestRunner": "redirect_stderr dup2 stderr",
}


@dataclass(frozen=True, eq=False)
class Tools:
    imports: tuple[ast.Import | ast.ImportFrom, ...]  # the instructor's
    statements: frozenset[str]  # all that the notebook was handed out with, as `ast.dump` gives them
    words: frozenset[str]  # those of its code, and of the code in its text
    given: frozenset[str]  # the modules that lie beside the notebook
    modules: frozenset[str]  # given or installed, and imported by tests or read-only cells
    defined: frozenset[str]  # the functions that the instructor wrote
    called: frozenset[str]  # the last names of what the tests and their helpers call
    judges: dict[MasterCell, frozenset[str]]  # for each test, the names by which it decides
    cases: frozenset[str]  # the instructor's names that a test loops over
    silencers: frozenset[str]
    helpers: dict[str, str]  # the name of each function by which tests may judge, under its `ast.dump`
    methods: frozenset[str]  # what tests call of the instructor's modules and objects, as `math.isclose`
    lenient: frozenset[str]  # the classes of which an expected value may be
    code: str  # all that the instructor wrote

    def judges_of(self, tests: Iterable[MasterCell]) -> set[str]:
        return {name for test in tests for name in self.judges.get(test, ())}


@cache
def tools_of(master: Master, given_code: tuple[tuple[str, bytes], ...]) -> Tools:
    """`given_code` holds the Python files that replace a student's own."""
    code = [cell for cell in master.cells if cell.kind == "code"]
    parsed = {cell: statements(cell.source) for cell in code}
    tests = {cell: [*nodes_in(parsed[cell])] for cell in code if cell.role == "test"}
    released = [node for cell in code for node in statements(cell.released)]
    told = [text for cell in master.cells for text in _CODE_IN_TEXT.findall(cell.released)]
    told += [
        getattr(n, "module", None) or getattr(n, "name", None) or last_name(n) for n in nodes_in(released)
    ]

    starters = frozenset().union(*(names_in(cell.source).binds for cell in code if cell.is_answer))
    instructors = {name for cell in code if not cell.is_answer for name in _instructors(cell, parsed[cell])}
    instructors = instructors.union(dir(builtins)) - starters - {"check" if uses_our_check(master) else ""}
    written = [node for cell in code if not cell.is_answer for node in nodes_in(parsed[cell])]
    written += [node for _, text in given_code for node in nodes_in(statements(module_text(text)))]
    functions = [node for node in written if isinstance(node, ast.FunctionDef)]
    defined = {node.name for node in functions} | {last_name(n) for n in written if _is_bound(n)}

    in_tests = [node for nodes in tests.values() for node in nodes]
    deciding = {last_name(getattr(n.value, "func", n)) for n in in_tests if isinstance(n, ast.Expr)}
    helpers = _helpers(functions, deciding)
    judging = "\n".join([*(cell.source for cell in tests), *map(ast.unparse, helpers)])
    in_tests += nodes_in(helpers)
    loops = (node.iter for node in in_tests if isinstance(node, ast.For | ast.comprehension))
    data = frozenset().union(*(names_in(cell.source).binds for cell in code if cell.role == "locked"))
    imported = {
        name for cell in code if cell.is_fixed for n in nodes_in(parsed[cell]) for name in modules_in(n)
    }
    given = {module_of(name) for name, _ in given_code}
    calls = [node.func for node in in_tests if isinstance(node, ast.Call)]
    dotted = {ast.unparse(each) for each in calls if first_name(each) in instructors - {"asyncio"}}
    named = {getattr(n, "name", None) or last_name(n) for n in written} - starters
    return Tools(
        helpers={ast.dump(node): node.name for node in _helpers(functions, {*map(last_name, calls)})},
        methods=frozenset(
            name for name in dotted if "." in name and name.rpartition(".")[2] not in defined | FREE_TO_SET
        ),
        lenient=frozenset(
            name for each in named for name in _LENIENT.get(each, [each]) if name[:2] != name[:2].lower()
        ),
        code="\n".join(cell.source for cell in code if not cell.is_answer),
        imports=tuple(n for cell in code for n in parsed[cell] if isinstance(n, ast.Import | ast.ImportFrom)),
        statements=frozenset(map(ast.dump, released)),
        words=frozenset(_WORD.findall("\n".join(told))),
        given=frozenset(given),
        modules=frozenset(given | {name for name in imported if name in sys.modules or find_spec(name)}),
        defined=frozenset(defined),
        called=frozenset(map(last_name, calls)),
        judges={cell: frozenset(_judges(tests[cell])) & instructors - _own(parsed[cell]) for cell in tests},
        cases=frozenset(last_name(node) for loop in loops for node in ast.walk(loop)) & data - starters,
        silencers=frozenset(
            word
            for way, words in _SILENCERS.items()
            if re.search(way, judging, re.I)
            for word in words.split()
        ),
    )


def module_of(file_name: str) -> str:
    """`shapes`, of `shapes.py` and of `shapes/round.py`."""
    return Path(file_name).parts[0].partition(".")[0]


def modules_in(node: ast.AST) -> list[str]:
    """The top-level modules that a statement imports."""
    if isinstance(node, ast.Import):
        return [alias.name.partition(".")[0] for alias in node.names]
    return [node.module.partition(".")[0]] if isinstance(node, ast.ImportFrom) and node.module else []


def _helpers(functions: list[ast.FunctionDef], called: set[str]) -> list[ast.FunctionDef]:
    """Those that tests call, also through others, and a test runner's. A decorator may compile its function."""
    found: list[ast.FunctionDef] = []
    plain = [each for each in functions if all("method" in last_name(d) for d in each.decorator_list)]
    while more := [f for f in plain if f not in found and (f.name in called or f.name.startswith("test"))]:
        found += more
        called = {last_name(node.func) for node in nodes_in(more) if isinstance(node, ast.Call)}
    return found


def _is_bound(node: ast.AST) -> bool:
    is_set = isinstance(getattr(node, "ctx", None), ast.Store)
    return is_set or last_name(node) == "addTypeEqualityFunc"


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


def _judges(nodes: list[ast.AST]) -> set[str]:
    """What a test calls, but for `print`, and for the `abs` of a gap, which the witness works out."""
    calls = (node for node in nodes if isinstance(node, ast.Call))
    gaps = {
        node.left
        for node in nodes
        if isinstance(node, ast.Compare) and re.fullmatch(r"abs\(.* - .*\) <=? .*", ast.unparse(node))
    }
    return {first_name(call.func) for call in calls if call not in gaps} - {"print", "input", "open"}
