"""A test rewritten to run before the witness, and the judgement of the receipt that it leaves."""

import ast
import json
import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from autograder.ipynb.check_call import CHECK_NAMES, gives_result
from autograder.marking.forgery.syntax import last_name, nodes_in, statements
from autograder.runner import CellResult

WITNESS = "_the_witness_"  # each run puts a name of its own in its place
ROUNDING = 0.051  # by which %precision may change a result

_EQUALS = re.compile(r"assert_?(list|dict|tuple|sequence|multiline)?_?equals?|eq_", re.IGNORECASE)
_NEARS = re.compile(
    r"assert_?(array_?|frame_|series_)?(almost_?|approx_)?equals?|assert_(all)?close|(is|all)close|array_equal",
    re.IGNORECASE,
)
_JUDGES = re.compile(r"assert_?true|expect|check|verify|ok_|all|any|bool|int|sum", re.IGNORECASE)
_HOW = {ast.Eq: "eq", ast.NotEq: "ne"}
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
    is_silenced = ";" in test and not gives_result(test, last)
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
        for node in nodes_in(body)
        if isinstance(node, ast.stmt) and 0 < getattr(node, "lineno", 0) <= len(written)
    }
    source = "\n".join(map(ast.unparse, body)) + ";" * is_silenced
    return Witnessed(source, rewriter.literals, sum(isinstance(each, ast.Assert) for each in body), lines)


@lru_cache(maxsize=256)
def with_helpers_witnessed(source: str, helpers: frozenset[str], defined: frozenset[str]) -> str:
    """`helpers` are functions as `ast.dump` gives them. Every line keeps its number."""
    lines = source.encode(errors="replace").splitlines(keepends=True)
    rewriter = _Rewriter(None, False, defined)
    body = statements(source)
    try:
        compile(source, "", "exec", ast.PyCF_ONLY_AST)
    except (SyntaxError, ValueError):  # it has magics, and `body` is of their translation
        lines = "\n".join(map(ast.unparse, body)).encode(errors="replace").splitlines(keepends=True)
        body = statements(b"".join(lines).decode())
    functions = (node for node in nodes_in(body) if isinstance(node, ast.FunctionDef))
    inside = set(nodes_in(each for each in functions if ast.dump(each) in helpers))
    claims = [
        claim
        for node in inside
        if isinstance(node, ast.Assert | ast.If | ast.Return | ast.Expr | ast.Assign | ast.AugAssign)
        if (claim := node.test if isinstance(node, ast.Assert | ast.If) else node.value)
    ]
    for claim in sorted(claims, key=lambda each: (each.lineno, each.col_offset), reverse=True):
        first, last = claim.lineno - 1, (claim.end_lineno or 0) - 1
        before, after = lines[first][: claim.col_offset], lines[last][claim.end_col_offset :]
        if WITNESS in (text := ast.unparse(rewriter.judged(claim))):
            spread = before + f"({text}{chr(10) * (last - first)})".encode() + after
            lines[first : last + 1] = spread.splitlines(keepends=True)
    return b"".join(lines).decode() if claims else source


def _is_called_plainly(statement: ast.stmt, body: list[ast.stmt]) -> bool:
    """Whether it defines a function that the test uses once, in a statement of its own."""
    if not isinstance(statement, ast.FunctionDef) or statement.decorator_list:
        return False
    uses = [node for node in nodes_in(body) if last_name(node) == statement.name]
    return len(uses) == 1 and f"{statement.name}()" in map(ast.unparse, body)


def _call(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(WITNESS), method), [*arguments], [])


class _Rewriter:
    """A helper has no `number`, and nothing tells which of its values is the answer's."""

    def __init__(self, number: int | None, has_check: bool, defined: frozenset[str]) -> None:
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
            case ast.Expr(ast.Call(function) as call) if (
                self.has_check and ast.unparse(function) in CHECK_NAMES
            ):
                call.func = ast.Attribute(ast.Name(WITNESS), "check")
            case ast.Expr(ast.Call() as value):
                node.value = self.judged(value, must_hold)
            case (
                ast.Expr(ast.BinOp() | ast.IfExp() as value)
                | ast.AugAssign(_, _, value)
                | ast.Return(ast.Compare() as value)
            ):
                node.value = self.judged(value)
        for inner in ast.iter_child_nodes(node):
            if not isinstance(inner, ast.expr):
                self.rewrite(inner, must_hold and (is_called or not isinstance(node, _MAY_CATCH)))

    def judged(self, node: ast.expr, must_hold: bool = False) -> ast.expr:
        """Only where the outcome is taken as true or false: elsewhere `==` may build a query or an equation."""
        match node:
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as sign], [right]):
                return self.compared(_HOW[type(sign)], left, right, must_hold and isinstance(sign, ast.Eq))
            case ast.Compare(ast.Call(ast.Name("abs"), [ast.BinOp(a, ast.Sub(), b)]), [ast.Lt() | ast.LtE()]):
                node.left = self.compared("gap", a, b)
            case ast.Compare(left, operators, others) if not isinstance(operators[0], ast.Is | ast.IsNot):
                node.left, *node.comparators = (self.operand(each, probe=True) for each in (left, *others))
            case ast.Call(function, [left, right, *rest]) if not any(
                isinstance(each, ast.Starred) for each in (left, right)
            ) and (_EQUALS.fullmatch(name := last_name(function)) or _NEARS.fullmatch(name)):
                is_known = name not in self.defined and "addTypeEqualityFunc" not in self.defined
                exact = bool(_EQUALS.fullmatch(name))
                node.args = [
                    self.pair(left, right, must_hold and exact and is_known, "eq" if exact else "gap"),
                    *rest,
                ]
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

    def compared(self, how: str, left: ast.expr, right: ast.expr, same: bool = False) -> ast.Call:
        if self.number is None:
            return _call("weigh", ast.Constant(how), left, right)
        return _call("compare", ast.Constant(how), self.pair(left, right, same, how))

    def pair(self, left: ast.expr, right: ast.expr, same: bool = False, how: str = "eq") -> ast.Starred:
        got: int | None = int(_is_literal(left) or bool(_TOLERANT.search(ast.unparse(left))))
        is_unknown = self.number is None or (isinstance(left, ast.Name) and isinstance(right, ast.Name))
        got = None if is_unknown else got
        pair = _call("pair", self.operand(left), self.operand(right), ast.Constant(got), ast.Constant(how))
        return ast.Starred(_call("same", ast.Starred(pair)) if same else pair)

    def operand(self, node: ast.expr, probe: bool = False) -> ast.expr:
        if self.number is None:
            unknown = map(ast.Constant, (None, "eq", False))
            return _call("probed", node, *unknown) if probe and not _is_literal(node) else node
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
