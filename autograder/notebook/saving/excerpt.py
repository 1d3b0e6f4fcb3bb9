"""The statements of a session's cells that some names depend on, without its trial runs and checks."""

import ast
import symtable
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from autograder.ipynb.scopes import symbol_table

_TRIAL_METHODS = {"invoke", "ainvoke", "stream", "astream", "batch", "get_graph", "get_state"}
_TRIAL_FUNCTIONS = {"audit", "check", "display", "trace", "xray"}


@dataclass(frozen=True)
class Statement:
    text: str
    binds: frozenset[str]
    changes: frozenset[str]  # objects that it builds on, as `builder.add_node(...)` does
    reads_now: frozenset[str]
    reads_later: frozenset[str]  # in a function's body, so whatever the name means in the end
    imports: frozenset[str]  # top-level packages
    calls: frozenset[str]
    is_function: bool
    is_trial: bool

    @property
    def is_import(self) -> bool:
        return self.text.startswith(("import ", "from "))


def excerpt(
    cells: Iterable[tuple[str, int | None]], wanted: Iterable[str], given: Collection[str]
) -> list[Statement]:
    """What defines the `wanted` names, in the order in which it ran. The `given` names need no definition.

    Each cell comes with the line at which it raised, if it did.
    """
    statements = _through_helpers([statement for cell in cells for statement in _statements(*cell)])
    end = len(statements)
    kept: set[int] = set()
    needs = [(name, end) for name in wanted]
    while needs:
        name, before = needs.pop()
        bound = [place for place in range(before) if name in statements[place].binds]
        if name in given or not bound:
            continue
        changed = {statements[n].text: n for n in range(bound[-1], before) if name in statements[n].changes}
        if statements[bound[-1]].is_import:
            changed = {}  # `StateGraph(...).add_node(...)` builds on a new object, not on what was imported
        for place in {bound[-1], *changed.values()} - kept:
            kept.add(place)
            needs += [(read, place) for read in statements[place].reads_now]
            needs += [(read, end) for read in statements[place].reads_later]
    return [statements[place] for place in sorted(kept)]


def _statements(cell: str, failed_at: int | None) -> list[Statement]:
    finished = (node for node in ast.parse(cell).body if not failed_at or (node.end_lineno or 0) < failed_at)
    return [_read(text) for node in finished for text in _texts(cell, node)]


def _through_helpers(statements: list[Statement]) -> list[Statement]:
    """A call of a helper that builds, as `wire(builder)` does, changes what it is given and what it names."""
    helpers: dict[str, Statement] = {}

    def called_by(names: frozenset[str]) -> list[Statement]:
        found = list(names & helpers.keys())
        for name in found:
            found += helpers[name].calls & helpers.keys() - set(found)
        return [helpers[name] for name in found]

    followed = []
    for statement in statements:
        if statement.is_function:
            helpers |= dict.fromkeys(statement.binds, statement)
            statement = replace(statement, changes=frozenset())
        elif any(helper.changes for helper in called_by(statement.calls)):
            called = called_by(statement.calls)
            if not any(helper.is_trial for helper in (statement, *called)):
                named = (name for helper in called for name in helper.reads_later - helper.calls)
                passed = statement.reads_now - statement.calls
                statement = replace(statement, changes=statement.changes.union(named, passed))
        followed.append(statement)
    return followed


def _texts(cell: str, node: ast.stmt) -> list[str]:
    """A statement as it was typed. An import becomes one for each name, so that the unused can be left."""
    if isinstance(node, ast.Import):
        return [ast.unparse(ast.Import([alias])) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [ast.unparse(ast.ImportFrom(node.module, [alias], node.level)) for alias in node.names]
    decorators = [f"@{ast.get_source_segment(cell, part)}\n" for part in getattr(node, "decorator_list", ())]
    return ["".join(decorators) + (ast.get_source_segment(cell, node) or "")]


def _read(text: str) -> Statement:
    [node] = ast.parse(text).body
    table = symbol_table(text)
    symbols = table.get_symbols()
    binds = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
    now = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    inner = set(_globals_inside(table))
    is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    if isinstance(node, ast.AugAssign):
        now |= binds
    parts = list(_run_with(node))
    calls = {part.func.id for part in parts if isinstance(part, ast.Call) and isinstance(part.func, ast.Name)}
    methods = {part.attr for part in parts if isinstance(part, ast.Attribute)}
    is_trial = bool(calls & _TRIAL_FUNCTIONS or methods & _TRIAL_METHODS)
    changes = set() if is_trial or isinstance(node, ast.ClassDef) else _changed(node)
    if is_function:  # not what it makes for itself
        changes &= inner | {part.arg for part in parts if isinstance(part, ast.arg)}
    return Statement(
        text,
        frozenset(binds),
        frozenset(changes),
        frozenset(now if is_function else now | inner),
        frozenset(inner),
        frozenset(_packages(node)),
        frozenset(calls),
        is_function,
        is_trial,
    )


def _globals_inside(table: symtable.SymbolTable) -> Iterator[str]:
    for child in table.get_children():
        yield from (symbol.get_name() for symbol in child.get_symbols() if symbol.is_global())
        yield from _globals_inside(child)


def _changed(statement: ast.stmt) -> set[str]:
    """The names on which it calls a method for its effect, or sets an item."""
    parts = list(ast.walk(statement))
    targets = [
        part.value.func.value
        for part in parts
        if isinstance(part, ast.Expr | ast.Assign)
        and isinstance(part.value, ast.Call)
        and isinstance(part.value.func, ast.Attribute)
        and (isinstance(part, ast.Expr) or _builds(part.value))
    ]
    targets += [
        part.value
        for part in parts
        if isinstance(part, ast.Subscript | ast.Attribute) and isinstance(part.ctx, ast.Store)
    ]
    return {name for target in targets if (name := _root(target))}


def _run_with(node: ast.AST) -> Iterator[ast.AST]:
    """Its parts, without the bodies of the functions inside it."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _run_with(child)


def _builds(call: ast.Call) -> bool:
    return any(
        isinstance(part, ast.Attribute) and part.attr.startswith("add_") for part in ast.walk(call.func)
    )


def _root(node: ast.expr) -> str | None:
    while isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def _packages(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield (node.module or "").partition(".")[0]
