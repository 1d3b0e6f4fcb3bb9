"""Which global names a code cell binds and uses, found without running it."""

import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from autograder.ipynb.scopes import symbol_table

MAX_PARSED = 100_000  # characters

_WORD = re.compile(r"[^\W\d]\w*")
_CLASS_NAME = re.compile(r"\b[A-Z]\w*")  # it may stand in a quoted annotation
_MAGIC = re.compile(r"^([ \t]*)[%!].*$", re.MULTILINE)
_BINDING = re.compile(r"^(?:(?:async +)?def +(\w+)|class +(\w+)|(\w+) *=)", re.MULTILINE)
_UPDATES = re.compile(r"[-+*/|&]=|\bdel\b")  # these need a name, yet count only as binding it
_LOOKS_UP_NAMES = {"eval", "exec", "globals", "locals", "vars", "get_ipython"}


@dataclass(frozen=True)
class Names:
    binds: frozenset[str]
    reads: frozenset[str]
    uses: frozenset[str]  # what it reads, and what it may reach in other ways
    parses: bool = True
    opaque: bool = False  # it may bind more: it has a magic or a star import, or does not parse


@lru_cache(maxsize=512)
def names_in(source: str) -> Names:
    python, magics = _MAGIC.subn(r"\1pass", source)
    table = _table(source) or (_table(python) if magics else None)
    if table is None:
        binds = frozenset("".join(groups) for groups in _BINDING.findall(source))
        return Names(binds, frozenset(), frozenset(_WORD.findall(source)), parses=False, opaque=True)
    symbols = table.get_symbols()
    binds = frozenset(each.get_name() for each in symbols if each.is_assigned() or each.is_imported())
    reads = frozenset(_globals_read(table))
    uses = {*reads, *_CLASS_NAME.findall(source)}
    if magics or uses & _LOOKS_UP_NAMES:
        uses.update(_WORD.findall(source))
    if _UPDATES.search(source):
        uses |= binds
    return Names(binds, reads, frozenset(uses), opaque=bool(magics) or "import *" in source)


def _table(source: str) -> symtable.SymbolTable | None:
    if len(source) > MAX_PARSED:
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return symbol_table(source)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def _globals_read(top: symtable.SymbolTable) -> Iterator[str]:
    tables = [top]
    while tables:
        table = tables.pop()
        tables += table.get_children()
        if isinstance(table, symtable.Function):
            yield from table.get_globals()
        else:
            yield from (each.get_name() for each in table.get_symbols() if each.is_referenced())
