"""Finding and rewriting the call of `check` in a test cell."""

import ast
import re
from dataclasses import dataclass
from functools import lru_cache

from autograder.ipynb.master import Master

BEGIN_HIDDEN = "### BEGIN HIDDEN TESTS"
END_HIDDEN = "### END HIDDEN TESTS"
CHECK_NAMES = ("check", "autograder.check")

_IMPORTS_CHECK = re.compile(
    r"^ *from autograder import (\*|\([^)]*\bcheck\b|.*\bcheck\b)|\bautograder\.check\(", re.MULTILINE
)


@dataclass(frozen=True)
class CheckCall:
    exercise: str | None
    points: float | None
    hidden: bool
    node: ast.Call


def parse_cell(source: str) -> ast.Module:
    """A code cell's syntax tree, with magics read as the Python they stand for. Line numbers are kept."""
    flags = ast.PyCF_ONLY_AST | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    try:
        tree: ast.Module = compile(source, "<cell>", "exec", flags)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager  # slow to load, and seldom needed

        blank_lines = "\n" * (len(source) - len(source.lstrip("\n")))
        python = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
        tree = compile(blank_lines + python, "<cell>", "exec", flags)
    return tree


@lru_cache
def uses_our_check(master: Master) -> bool:
    """Another assignment may have a `check` of its own."""
    return any(_IMPORTS_CHECK.search(cell.source) for cell in master.cells if cell.kind == "code")


@lru_cache(maxsize=512)
def find_checks(source: str) -> list[CheckCall]:
    """The calls that stand as statements of the cell. One that is not Python has none."""
    try:
        body = parse_cell(source).body if "check" in source else []
    except SyntaxError:
        return []
    return [
        _describe(statement.value, source)
        for statement in body
        if isinstance(statement, ast.Expr)
        and isinstance(statement.value, ast.Call)
        and ast.unparse(statement.value.func) in CHECK_NAMES
    ]


def find_check(source: str) -> CheckCall | None:
    """The call that gives the cell its score: the last that students see, or else the last hidden one."""
    return max(find_checks(source), key=lambda call: (not call.hidden, call.node.lineno), default=None)


def is_result(source: str, span: tuple[int | None, ...]) -> bool:
    """Whether the code at `span` (first and last line, first and last column) gives the cell its result."""
    try:
        last = parse_cell(source).body[-1]
    except (SyntaxError, IndexError):
        return False
    if not isinstance(last, ast.Expr) or split_at(source, last)[2].lstrip(" \t").startswith(";"):
        return False
    return span == (last.lineno, last.end_lineno, last.col_offset, last.end_col_offset)


def gives_result(source: str, node: ast.expr | ast.stmt) -> bool:
    return is_result(source, (node.lineno, node.end_lineno, node.col_offset, node.end_col_offset))


def is_hidden(source: str, node: ast.expr | ast.stmt) -> bool:
    before, _, _ = split_at(source, node)
    return before.count("BEGIN HIDDEN TESTS") > before.count("END HIDDEN TESTS")


def with_real_check(source: str) -> str:
    """The cell calling the package's `check`, whatever the notebook has since given that name to."""
    for call in reversed(find_checks(source)):
        before, text, after = split_at(source, call.node.func)
        if text.endswith("check"):  # a magic above it can shift the columns
            source = f"{before}__import__('autograder').check{after}"
    return source


def scoring(source: str, points: float) -> str:
    """The cell with its check last and worth `points`: nbgrader takes a cell's result as its score."""
    call = find_check(source)
    if call is None:
        return source
    before, text, after = split_at(source, call.node)
    if call.points != points:
        text = _with_points(text, points)
    if not after.strip() or (call.hidden and after.strip() == END_HIDDEN):
        return before + text + after
    rest = (before + after.lstrip("; \t").removeprefix("\n")).rstrip()
    moved = [BEGIN_HIDDEN, text, END_HIDDEN] if call.hidden else [text]
    return "\n".join([rest, *moved]).lstrip("\n")


def _describe(node: ast.Call, source: str) -> CheckCall:
    exercise = node.args[0] if node.args else None
    points = _points_argument(node)
    name = exercise.value if isinstance(exercise, ast.Constant) else None
    worth = points.value if isinstance(points, ast.Constant) else None
    return CheckCall(
        exercise=name if isinstance(name, str) else None,
        points=worth if isinstance(worth, int | float) else None,
        hidden=is_hidden(source, node),
        node=node,
    )


def _points_argument(call: ast.Call) -> ast.expr | None:
    return next((keyword.value for keyword in call.keywords if keyword.arg == "points"), None)


def _with_points(text: str, points: float) -> str:
    call = ast.parse(text, mode="eval").body
    assert isinstance(call, ast.Call)
    number = str(int(points) if points == int(points) else points)
    if argument := _points_argument(call):
        before, _, after = split_at(text, argument)
        return before + number + after
    call.keywords.append(ast.keyword("points", ast.Name(number)))
    return ast.unparse(call)


def split_at(source: str, node: ast.expr | ast.stmt) -> tuple[str, str, str]:
    """The text before a node, of it and after it. Columns in a syntax tree count UTF-8 bytes."""
    data = source.encode()
    lines = data.splitlines(keepends=True)
    start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
    end = sum(map(len, lines[: (node.end_lineno or 1) - 1])) + (node.end_col_offset or 0)
    return data[:start].decode(), data[start:end].decode(), data[end:].decode()
