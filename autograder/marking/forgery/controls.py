"""Controls: cells made from a test that no honest notebook can pass. Passing one shows that the test is rigged.

A control beside its test calls none of the student's functions, so it cannot change a mark. Those that
do call them run after the notebook's last cell.
"""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Literal

from autograder.ipynb.check_call import BEGIN_HIDDEN, END_HIDDEN, find_check, uses_our_check
from autograder.ipynb.master import Master, MasterCell
from autograder.ipynb.names import names_in
from autograder.marking.forgery.comparisons import Comparison, comparisons_in, kept_name
from autograder.marking.forgery.syntax import last_name, statements
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired

MOST_COPIES = 3  # of one test's comparisons
PRIMES = (27_449, 48_611, 81_799, 104_723, 350_377)  # a value this far off is not equal by any small modulus
HISTORY = {"In", "Out", "_i", "_ih", "_ii", "_oh"}  # a test that reads these would see a control above it
IN_A_COPY = (
    "import os, shutil, tempfile\nos.chdir(shutil.copytree('.', tempfile.mkdtemp(), dirs_exist_ok=True))"
)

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
    for name in dict.fromkeys(each.comparer for each in comparisons_in(cell.source)):
        if name and "(" not in name:
            yield Control(Comparison(ast.Constant(n), n, name).made_wrong(str(n), PRIMES[-1]), cell)


@cache
def _given_names(master: Master) -> frozenset[str]:
    return frozenset().union(*(names_in(cell.source).binds for cell in master.cells if cell.kind == "code"))


@cache
def _parsed(source: str) -> list[ast.stmt]:
    return statements(source)


def _wrong_copies(test: str, chance: Random) -> Iterator[tuple[str, bool]]:
    """Some of the test's comparisons with another expected value, and whether each calls the answer again."""
    numbered = sorted(enumerate(comparisons_in(test)), key=lambda each: (not each[1].hidden, chance.random()))
    for number, comparison in numbered[:MOST_COPIES]:
        name, got = kept_name(number), f"({ast.unparse(comparison.got)})"
        versions = [(name, False), (got, True)] if comparison.can_be_kept else [(got, True)]
        for value, calls in versions:
            operand = f"({name} := {value})" if comparison.can_be_kept else value
            lines = [
                *map(ast.unparse, comparison.set_up or ()),
                comparison.made_wrong(operand, chance.choice(PRIMES)),
            ]
            yield "\n".join([BEGIN_HIDDEN, *lines, END_HIDDEN] if comparison.hidden else lines), calls
