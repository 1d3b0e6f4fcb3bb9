"""A test rewritten to run before the witness, and the judgement of the receipt that it leaves."""

import ast
import json
import re
from dataclasses import dataclass, replace
from functools import cache

from autograder.ipynb.check_call import is_result
from autograder.marking.forgery.syntax import last_name, statements
from autograder.runner import CellResult

WITNESS = "_the_witness_"  # each run puts a name of its own in its place
ROUNDING = 0.051  # by which %precision may change a result

_EQUALS = re.compile(r"assert_?(list|dict|tuple|sequence|multiline)?_?equals?|eq_", re.IGNORECASE)
_NEARS = re.compile(
    r"assert_?(array_?|frame_|series_)?(almost_?|approx_)?equals?|assert_(all)?close|(is|all)close|array_equal",
    re.IGNORECASE,
)
_JUDGES = re.compile(r"assert_?true|expect|check|verify|ok_|all|any|bool|int|sum", re.IGNORECASE)
_TOLERANT = re.compile(r"approx|\bANY\b", re.IGNORECASE)
_MAY_CATCH = ast.Try | ast.TryStar | ast.With | ast.AsyncWith | ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Witnessed:
    source: str
    literals: dict[str, str]
    asserts: int  # how many a pass must have gone through
    lines: dict[str, tuple[int, str]]  # for each rewritten line, the test's own with its number

    def is_borne_out(self, receipt: CellResult, points: float) -> bool:
        """The receipt is the student's process's word too, so it may hold anything."""
        try:
            seen = json.loads(receipt.outputs[-1]["evalue"])
            return bool(
                seen["ended"]
                and not seen.get("rigged")
                and seen.get("held", 0) >= self.asserts
                and all(got == expected for got, expected in seen["pairs"])
                and points <= max(seen.get("result", points), 0) + ROUNDING
            )
        except (ValueError, TypeError, LookupError, RecursionError):
            return False

    def as_written(self, result: CellResult, name: str) -> CellResult:
        """With the test's own lines in its traceback."""

        def frame(text: str) -> str:
            place, _, rest = text.partition("\n")
            number, line = self.lines.get(rest.partition("\n")[0].strip().replace(name, WITNESS), (0, ""))
            return re.sub(r"line \d+", f"line {number}", place) + f"\n    {line}" if number else text

        outputs = (
            each | {"traceback": [frame(text) for text in each["traceback"] if "witness.py" not in text]}
            if "traceback" in each
            else each
            for each in result.outputs
        )
        return replace(result, outputs=tuple(outputs))


@cache
def witnessed(test: str, number: int, has_check: bool, defined: frozenset[str]) -> Witnessed | None:
    """`defined` are the instructor's own functions, which may compare as they please."""
    if not (body := statements(test)):
        return None
    last, rewriter = body[-1], _Rewriter(number, has_check, defined)
    span = (last.lineno, last.end_lineno, last.col_offset, last.end_col_offset)
    is_silenced = ";" in test and not is_result(test, span)
    for statement in body:
        rewriter.rewrite(statement, must_hold=True, is_called=_is_called_plainly(statement, body))
    match last:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), "check"))) if owner == WITNESS:
            body.insert(-1, ast.Expr(_call("end")))  # `check` must stay the whole last statement
        case ast.Expr(value) if not is_silenced:
            last.value = _call("end", value)
        case _:
            body.append(ast.Expr(_call("end")))
    at = sum(isinstance(each, ast.ImportFrom) and each.module == "__future__" for each in body)
    body[at:at] = ast.Expr(_call("begin", ast.Constant(number))), ast.Assert(_call("held", ast.Constant(1)))
    written = test.split("\n")
    lines = {
        ast.unparse(node).partition("\n")[0]: (node.lineno, written[node.lineno - 1].strip())
        for statement in body
        for node in ast.walk(statement)
        if isinstance(node, ast.stmt) and 0 < getattr(node, "lineno", 0) <= len(written)
    }
    source = "\n".join(map(ast.unparse, body)) + ";" * is_silenced
    return Witnessed(source, rewriter.literals, sum(isinstance(each, ast.Assert) for each in body), lines)


def _is_called_plainly(statement: ast.stmt, body: list[ast.stmt]) -> bool:
    """Whether it defines a function that the test uses once, in a statement of its own."""
    if not isinstance(statement, ast.FunctionDef) or statement.decorator_list:
        return False
    uses = [node for each in body for node in ast.walk(each) if last_name(node) == statement.name]
    return len(uses) == 1 and f"{statement.name}()" in map(ast.unparse, body)


def _call(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(WITNESS), method), [*arguments], [])


class _Rewriter:
    def __init__(self, number: int, has_check: bool, defined: frozenset[str]) -> None:
        self.number, self.has_check, self.defined = number, has_check, defined
        self.literals: dict[str, str] = {}

    def rewrite(self, node: ast.AST, must_hold: bool, is_called: bool = False) -> None:
        """In place. `must_hold` says that a failure here ends the test."""
        match node:
            case ast.Assert(claim):
                claim = self.judged(claim, must_hold)
                node.test = _call("held", claim) if must_hold else claim
            case ast.If(claim):
                node.test = self.judged(claim)
            case ast.Expr(ast.Call(function) as call) if self.has_check and ast.unparse(function) in (
                "check",
                "autograder.check",
            ):
                call.func = ast.Attribute(ast.Name(WITNESS), "check")
            case ast.Expr(ast.Call() as value):
                node.value = self.judged(value, must_hold)
            case ast.Expr(ast.BinOp() | ast.IfExp() as value) | ast.AugAssign(_, _, value):
                node.value = self.judged(value)
        for inner in ast.iter_child_nodes(node):
            if not isinstance(inner, ast.expr):
                self.rewrite(inner, must_hold and (is_called or not isinstance(node, _MAY_CATCH)))

    def judged(self, node: ast.expr, must_hold: bool = False) -> ast.expr:
        """Only where the outcome is taken as true or false: elsewhere `==` may build a query or an equation."""
        match node:
            case ast.Compare(left, [ast.Eq()], [right]):
                return _call("equal", self.pair(left, right, same=must_hold))
            case ast.Compare(ast.Call(ast.Name("abs"), [ast.BinOp(a, ast.Sub(), b)]), [ast.Lt() | ast.LtE()]):
                node.left = _call("gap", self.pair(a, b, near=True))
            case ast.Compare(left, operators, others) if not isinstance(operators[0], ast.Is | ast.IsNot):
                node.left, *node.comparators = (self.operand(each, probe=True) for each in (left, *others))
            case ast.Call(function, [left, right, *rest]) if not any(
                isinstance(each, ast.Starred) for each in (left, right)
            ) and (_EQUALS.fullmatch(name := last_name(function)) or _NEARS.fullmatch(name)):
                is_known = name not in self.defined and "addTypeEqualityFunc" not in self.defined
                exact = bool(_EQUALS.fullmatch(name))
                node.args = [self.pair(left, right, must_hold and exact and is_known, not exact), *rest]
                if is_known and name in ("isclose", "allclose"):
                    node.func = _call("closeness", function)
            case ast.Call(function, [first, *_]) if _JUDGES.fullmatch(last_name(function)):
                node.args[0] = self.judged(first)
            case ast.GeneratorExp(claim) | ast.ListComp(claim):
                node.elt = self.judged(claim)
            case ast.UnaryOp(ast.Not(), claim):
                node.operand = self.judged(claim)
            case ast.IfExp(claim):
                node.test = self.judged(claim)
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                node.left, node.right = self.judged(left), self.judged(right)
            case ast.BoolOp(operator, claims):
                node.values = [self.judged(c, must_hold and isinstance(operator, ast.And)) for c in claims]
        return node

    def pair(self, left: ast.expr, right: ast.expr, same: bool = False, near: bool = False) -> ast.Starred:
        got = int(_is_literal(left) or bool(_TOLERANT.search(ast.unparse(left))))
        pair = _call("pair", self.operand(left), self.operand(right), ast.Constant(got), ast.Constant(near))
        return ast.Starred(_call("same", ast.Starred(pair)) if same else pair)

    def operand(self, node: ast.expr, probe: bool = False) -> ast.expr:
        if _is_literal(node):
            self.literals[key := f"{self.number}.{len(self.literals)}"] = ast.unparse(node)
            return _call("literal", ast.Constant(key))
        return _call("probed", node) if probe and not _TOLERANT.search(ast.unparse(node)) else node


def _is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError):
        return False
    return True
