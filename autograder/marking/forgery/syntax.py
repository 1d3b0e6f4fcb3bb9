"""Reading code that may not even be Python."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from importlib.util import decode_source

from autograder.ipynb.check_call import parse_cell


def statements(source: str) -> list[ast.stmt]:
    """Code that does not parse does not run either."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return parse_cell(source).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return []


def nodes_in(block: Iterable[ast.stmt]) -> Iterator[ast.AST]:
    return (node for statement in block for node in ast.walk(statement))


def module_text(content: bytes) -> str:
    """As `import` reads it. What that refuses, `exec(open(...).read())` may still run."""
    try:
        return decode_source(content)
    except (SyntaxError, ValueError, LookupError):
        return content.decode(errors="replace")


def last_name(node: ast.AST) -> str:
    """`isclose`, of `math.isclose`."""
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def first_name(node: ast.AST) -> str:
    """`math`, of `math.isclose`."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def text_of(node: ast.AST) -> str | None:
    """The string that an expression spells out, also in pieces or backwards."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.BinOp(left, ast.Add(), right):
            return _joined("", [left, right])
        case ast.JoinedStr(parts):
            return _joined(
                "", [each.value if isinstance(each, ast.FormattedValue) else each for each in parts]
            )
        case ast.Call(ast.Attribute(ast.Constant(str(glue)), "join"), [ast.List(parts) | ast.Tuple(parts)]):
            return _joined(glue, parts)
        case ast.Subscript(value, ast.Slice(None, None, ast.UnaryOp(ast.USub(), ast.Constant(1)))):
            return (forwards := text_of(value)) and forwards[::-1]
    return None


def _joined(glue: str, parts: list[ast.expr]) -> str | None:
    texts = [text for part in parts if (text := text_of(part)) is not None]
    return glue.join(texts) if len(texts) == len(parts) else None
