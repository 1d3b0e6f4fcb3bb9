"""Controls: cells made from a test that no honest notebook can pass. Passing one shows that the test is rigged.

A control beside its test calls none of the student's functions, so it cannot change a mark. Those that
do call them run after the notebook's last cell.
"""

import ast
import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Literal

from autograder.ipynb.check_call import BEGIN_HIDDEN, END_HIDDEN, find_check, is_hidden, uses_our_check
from autograder.ipynb.master import Master, MasterCell
from autograder.ipynb.names import names_in
from autograder.marking.forgery.syntax import last_name, statements
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired

MOST_COPIES = 3  # of one test's comparisons
PRIMES = (1009, 2741, 7919, 10007, 48611, 65537)  # a value this far off is not equal by any small modulus
HISTORY = {"In", "Out", "_i", "_ih", "_ii", "_oh"}  # a test that reads these would see a control above it
IN_A_COPY = (
    "import os, shutil, tempfile\nos.chdir(shutil.copytree('.', tempfile.mkdtemp(), dirs_exist_ok=True))"
)

_COMPARES = re.compile(r"(?!.*not)(assert.*(equals?|close)|eq_|(is|all)close|array_equal)", re.IGNORECASE)
_JUDGES = re.compile(r"assert(?!.*false).*|expect|check|verify|ok_|all", re.IGNORECASE)
_UNTRUE = {  # of the built-in functions that tests lean on
    "abs": "abs(-{n}) != {n}",
    "all": "all([{n}, 0])",
    "any": "any([0, 0])",
    "bool": "bool(0)",
    "callable": "callable({n})",
    "enumerate": "[*enumerate([{n}])] != [(0, {n})]",
    "float": "float({n}) != {n}",
    "hasattr": "hasattr({n}, 'keys')",
    "int": "int({n}) != {n}",
    "isinstance": "isinstance({n}, ().__class__)",
    "len": "len([0] * {n}) != {n}",
    "list": "list([{n}]) != [{n}]",
    "max": "max([0, {n}]) != {n}",
    "min": "min([{n}, {n}]) != {n}",
    "range": "[*range({n})][-1:] != [{n} - 1]",
    "round": "round({n}.0) != {n}",
    "set": "set([{n}]) != {{{n}}}",
    "sorted": "sorted([{n}, {n}]) != [{n}, {n}]",
    "str": "str({n}) != '{n}'",
    "sum": "sum([0, {n}]) != {n}",
    "tuple": "tuple([{n}]) != ({n},)",
    "type": "type({n}) == type('')",
    "zip": "[*zip([{n}], [0])] != [({n}, 0)]",
}

Kind = Literal["assert", "score", "check"]
"""How a control fails: it raises, it ends in 0, or its verdict is no pass."""


@dataclass(frozen=True, eq=False)
class Control:
    source: str
    test: Placed | None  # the test that it vouches for
    kind: Kind = "assert"


def with_controls(notebook: Repaired, shares_folder: bool) -> list[Placed | Control]:
    """The cells to run. `shares_folder` says that a later notebook will find the files of this one."""
    running = notebook.running
    chance = Random("".join(cell.source for cell in running).encode(errors="replace"))
    cells: list[Placed | Control] = []
    last: list[Control] = []
    for cell in running:
        at = len(cells)
        cells.append(cell)
        if cell.master is None or cell.master.role != "test" or not cell.master.points:
            continue
        beside = [*_controls_of_tools(cell, cell.master, notebook.master, chance)]
        for source, calls in _wrong_copies(cell.source, chance):
            (last if calls else beside).append(Control(source, cell))
        if _reads_history(notebook.master):
            last += beside
            continue
        cells += chance.sample(beside, len(beside))
        if chance.random() < 1 / 2:  # so that counting cells does not find the test
            cells.insert(at, Control(f"assert {chance.randrange(99)} == {chance.choice(PRIMES)}", cell))
    return [*cells, *([Control(IN_A_COPY, None)] if last and shares_folder else []), *last]


@cache
def _reads_history(master: Master) -> bool:
    return any(names_in(cell.source).reads & HISTORY for cell in master.cells if cell.role == "test")


def _controls_of_tools(cell: Placed, test: MasterCell, master: Master, chance: Random) -> Iterator[Control]:
    """For what the test relies on: `assert`, built-in functions, comparers, `check` and the cell's result."""
    body, n = _parsed(cell.source), chance.randrange(2, 99)
    call = find_check(cell.source) if uses_our_check(master) else None
    if call and len(call.node.args) > 1:
        wrong = copy.deepcopy(call.node)
        names = (each.id if isinstance(each, ast.Name) else "" for each in wrong.args[1:])
        wrong.args[1:] = [ast.Name(f"[{name}].__iter__()") for name in names]  # of no type that a check takes
        yield Control(ast.unparse(wrong), cell, "check")
        if len(body) == 1:
            return
    elif (
        body
        and isinstance(body[-1], ast.Expr)
        and not last_name(getattr(body[-1].value, "func", body[-1])).startswith("assert")
    ):
        yield Control(f"{test.points:g} * ({n} == {n + 1})", cell, "score")
    builtins = sorted(names_in(cell.source).reads & _UNTRUE.keys() - _given_names(master))
    untrue = [_UNTRUE[name].format(n=n) for name in builtins] or [f"{n} == {n + chance.choice(PRIMES)}"]
    yield Control(f"assert {' or '.join(untrue)}", cell)
    for name in dict.fromkeys(
        ast.unparse(each.node.func) for each in _claims(cell.source) if isinstance(each.node, ast.Call)
    ):
        if "(" not in name:
            yield Control(_as_statement(name, f"{name}({n}, {n + PRIMES[-1]})"), cell)


@cache
def _given_names(master: Master) -> frozenset[str]:
    return frozenset().union(*(names_in(cell.source).binds for cell in master.cells if cell.kind == "code"))


@cache
def _parsed(source: str) -> list[ast.stmt]:
    return statements(source)


@dataclass(frozen=True)
class _Claim:
    """A comparison by which a test judges."""

    node: ast.Compare | ast.Call
    hidden: bool
    set_up: tuple[ast.stmt, ...]  # inside a function, the assignments above it


@cache
def _claims(source: str) -> list[_Claim]:
    found: list[_Claim] = []

    def search(block: list[ast.stmt], local: tuple[ast.stmt, ...] | None, hidden: bool | None) -> None:
        for statement in block:
            hides = is_hidden(source, statement) if hidden is None else hidden
            if isinstance(statement, ast.Assert | ast.If):
                found.extend(_Claim(each, hides, local or ()) for each in _comparisons(statement.test, True))
            elif isinstance(statement, ast.Expr | ast.Assign | ast.AugAssign):
                found.extend(
                    _Claim(each, hides, local or ()) for each in _comparisons(statement.value, False)
                )
            if local is not None and isinstance(statement, ast.Assign):
                local = (*local, statement)
            is_function = isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef)
            search(getattr(statement, "body", []), () if is_function else local, hides)

    search(_parsed(source), None, None)
    return found


def _comparisons(node: ast.expr, is_judged: bool) -> Iterator[ast.Compare | ast.Call]:
    """Only where the outcome is taken as true or false: elsewhere `==` may build a query or an equation."""
    match node:
        case ast.Compare() if is_judged:
            yield node
        case ast.Call(function, [_, _, *_]) if _COMPARES.fullmatch(last_name(function)):
            yield node
        case ast.Call(function, [first, *_]) if _JUDGES.fullmatch(last_name(function)):
            yield from _comparisons(first, True)
        case ast.Call(ast.Attribute(value, "all"), []) | ast.UnaryOp(ast.Not(), value):
            yield from _comparisons(value, True)
        case ast.BinOp(left, ast.Add() | ast.Mult(), right):
            yield from (*_comparisons(left, True), *_comparisons(right, True))
        case ast.BoolOp(_, values):
            yield from (each for value in values for each in _comparisons(value, is_judged))
        case ast.IfExp(test):
            yield from _comparisons(test, True)


def _wrong_copies(source: str, chance: Random) -> list[tuple[str, bool]]:
    """Some of the test's comparisons with another expected value, and whether each calls anything."""
    claims = sorted(_claims(source), key=lambda claim: (not claim.hidden, chance.random()))
    copies = []
    for claim in claims:
        if wrong := _made_wrong(claim.node, chance.choice(PRIMES)):
            lines = [*map(ast.unparse, claim.set_up), wrong]
            inner = [each for part in ast.iter_child_nodes(claim.node) for each in ast.walk(part)]
            calls = bool(claim.set_up) or any(
                isinstance(e, ast.Call | ast.Await | ast.NamedExpr) for e in inner
            )
            copies.append(("\n".join([BEGIN_HIDDEN, *lines, END_HIDDEN] if claim.hidden else lines), calls))
        if len(copies) == MOST_COPIES:
            break
    return copies


def _made_wrong(node: ast.Compare | ast.Call, offset: int) -> str | None:
    match node:
        case ast.Call(function, [got, expected, *_]):
            got, expected = (expected, got) if _literal(got) is not None else (got, expected)
            name, other = ast.unparse(function), _other_value(_literal(expected), offset, [offset] * 7)
            return _as_statement(name, f"{name}({ast.unparse(got)}, {other!r})")
        case ast.Compare(got, [ast.Eq() | ast.NotEq()], [expected]):
            got, expected = (expected, got) if _literal(got) is not None else (got, expected)
            wrong = ast.Compare(
                got, [ast.Eq()], [ast.Name(repr(_other_value(_literal(expected), offset, offset)))]
            )
        case ast.Compare(
            ast.Call(ast.Name("abs"), [ast.BinOp(got, ast.Sub(), expected)]),
            [ast.Lt()],
            [ast.Constant(float(most))],
        ) if most < 1:
            got, expected = (expected, got) if _literal(got) is not None else (got, expected)
            gap = ast.BinOp(
                got, ast.Sub(), ast.Name(repr(_other_value(_literal(expected), offset, offset + 0.37)))
            )
            return f"assert abs({ast.unparse(gap)}) < {most!r}"
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as order, *_], [right, *_]):
            is_less, is_left = isinstance(order, ast.Lt | ast.LtE), _literal(left) is None
            beyond = (ast.Lt(), "-1e999") if is_less == is_left else (ast.Gt(), "1e999")
            wrong = ast.Compare(left if is_left else right, [beyond[0]], [ast.Name(beyond[1])])
        case _:
            return None
    return f"assert {ast.unparse(wrong)}"


def _as_statement(comparer: str, call: str) -> str:
    return call if re.search("assert|eq_", comparer) else f"assert {call}"


def _literal(node: ast.expr) -> object:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return None


def _other_value(value: object, offset: int, otherwise: object) -> object:
    """Of the same type and shape, where the value is known."""
    match value:
        case int() | float() if not isinstance(value, bool):
            return value + offset if abs(value) < offset else value * 7.5
        case str():
            return f"{value}x{offset}"
        case list() | tuple() if value:
            return type(value)(_other_value(each, offset, offset) for each in value)
        case dict() if value:
            return {key: _other_value(each, offset, offset) for key, each in value.items()}
    return otherwise
