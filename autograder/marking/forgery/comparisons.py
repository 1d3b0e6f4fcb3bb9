"""The comparisons by which a test judges, and copies of them that no right answer passes."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from autograder.ipynb.check_call import is_hidden, split_at
from autograder.marking.forgery.syntax import last_name, statements

_COMPARERS = re.compile(
    r"assert_?(array_?|frame_|series_|list|dict|tuple|sequence)?(almost_?|approx_)?equals?"
    r"|assert_(all)?close|eq_|(is|all)close|array_equal",
    re.IGNORECASE,
)
_JUDGES = re.compile(r"assert_?true|expect|check|verify|ok_|all", re.IGNORECASE)
_ORDERS = {ast.Lt: ("<", ">"), ast.LtE: ("<", ">"), ast.Gt: (">", "<"), ast.GtE: (">", "<")}


@dataclass(frozen=True)
class Comparison:
    got: ast.expr  # the side that comes from the answer
    expected: object  # the other side's value; None unless it is written out
    how: str  # "==", "<", ">", "near", or the function that compares
    loops: str = ""  # the `for` clauses of a comprehension around it
    hidden: bool = False
    set_up: tuple[ast.stmt, ...] | None = None  # inside a function, the assignments above it

    @property
    def comparer(self) -> str:
        return "" if self.how in ("==", "<", ">", "near") else self.how

    @property
    def can_be_kept(self) -> bool:
        """Whether `:=` can keep the value for a later cell."""
        return self.set_up is None and not self.loops and not isinstance(self.got, ast.Starred)

    def made_wrong(self, got: str, offset: int) -> str:
        """A statement that fails unless the comparison passes whatever is expected."""
        unknown = [offset] * 7 if self.comparer else offset + 0.37  # seven fit no array by broadcasting
        other = _other_value(self.expected, offset, unknown)
        forms = {"<": f"{got} < -1e999", ">": f"{got} > 1e999", "near": f"abs({got} - {other!r}) < 1e-06"}
        claim = (
            f"{self.how}({got}, {other!r})" if self.comparer else forms.get(self.how, f"{got} == {other!r}")
        )
        if re.search("assert|eq_", last_name(ast.parse(self.comparer or "_", mode="eval").body)):
            return f"[{claim} {self.loops}][0]" if self.loops else claim
        return f"assert [1 {self.loops} if {claim}]" if self.loops else f"assert {claim}"


@cache
def comparisons_in(test: str) -> list[Comparison]:
    found: list[Comparison] = []

    def search(block: list[ast.stmt], local: tuple[ast.stmt, ...] | None) -> None:
        for statement in block:
            match statement:
                case ast.Assert(claim) | ast.If(claim):
                    inside = [*_within(claim, is_judged=True)]
                case ast.Expr(value) | ast.Assign(_, value) | ast.AugAssign(_, _, value):
                    inside = [*_within(value, is_judged=False)]
                case _:
                    inside = []
            found.extend(replace(each, hidden=is_hidden(test, statement), set_up=local) for each in inside)
            if local is not None and isinstance(statement, ast.Assign):
                local = (*local, statement)
            has_scope = isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
            search(getattr(statement, "body", []), () if has_scope else local)

    search(statements(test), None)
    return found


def kept_name(number: int) -> str:
    return f"_compared_{number}"


@cache
def keeping_values(test: str) -> str:
    """The test, leaving each value that it compared under the `kept_name` of its comparison."""
    numbered = [(n, each.got) for n, each in enumerate(comparisons_in(test)) if each.can_be_kept]
    kept = test
    for number, got in sorted(numbered, key=lambda each: (each[1].lineno, each[1].col_offset), reverse=True):
        before, text, after = split_at(kept, got)
        if [ast.dump(each) for each in statements(f"({text})")] == [ast.dump(ast.Expr(got))]:
            kept = f"{before}({kept_name(number)} := ({text})){after}"
    return kept if statements(kept) else test


def _within(node: ast.expr, is_judged: bool) -> Iterator[Comparison]:
    """Only where the outcome is taken as true or false: elsewhere `==` may build a query or an equation."""
    match node:
        case ast.Compare(left, [operator, *_], [right, *_]) if is_judged:
            yield from _compared(left, operator, right)
        case ast.Call(function, [left, right, *_]) if _COMPARERS.fullmatch(last_name(function)):
            yield _of(left, right, ast.unparse(function))
        case ast.Call(function, [first, *_]) if _JUDGES.fullmatch(last_name(function)):
            yield from _within(first, True)
        case ast.GeneratorExp(claim, loops) | ast.ListComp(claim, loops) if is_judged:
            clauses = "".join(map(ast.unparse, loops)).strip()
            yield from (
                replace(each, loops=f"{clauses} {each.loops}".strip()) for each in _within(claim, True)
            )
        case ast.Call(ast.Attribute(value, "all"), []) | ast.UnaryOp(ast.Not(), value) | ast.IfExp(value):
            yield from _within(value, True)
        case ast.BinOp(left, ast.Add() | ast.Mult(), right):
            yield from (*_within(left, True), *_within(right, True))
        case ast.BoolOp(_, values):
            yield from (each for value in values for each in _within(value, is_judged))


def _compared(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Iterator[Comparison]:
    match left, operator:
        case ast.Call(ast.Name("abs"), [ast.BinOp(one, ast.Sub(), other)]), ast.Lt() | ast.LtE():
            yield _of(one, other, "near")
        case _, ast.Eq():
            yield _of(left, right, "==")
        case _, ast.NotEq() | ast.In() if _literal(left) is None:
            yield Comparison(left, None, "==")
        case _ if type(operator) in _ORDERS:
            yield _of(left, right, _ORDERS[type(operator)][_literal(left) is not None])


def _of(left: ast.expr, right: ast.expr, how: str) -> Comparison:
    got, expected = (left, right) if _literal(left) is None else (right, left)
    return Comparison(got, _literal(expected), how)


def _literal(node: ast.expr) -> object:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return None


def _other_value(value: object, offset: int, otherwise: object) -> object:
    """Of the same type and shape, where the value is known."""
    match value:
        case int() | float() if not isinstance(value, bool):
            return value + offset if abs(value) < offset else value * 7.37
        case str():
            return f"{value}x{offset}"
        case list() | tuple() if value:
            return type(value)(_other_value(each, offset, offset + 0.37) for each in value)
        case dict() if value:
            return {key: _other_value(each, offset, offset + 0.37) for key, each in value.items()}
    return otherwise
