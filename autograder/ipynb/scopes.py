"""The symbol table of a notebook's cell."""

import re
import symtable

_TOP_LEVEL_ASYNC = re.compile(r"\bawait |\basync +(?=for\b|with\b)")


def symbol_table(cell: str) -> symtable.SymbolTable:
    """A cell may await at its top level, which newer Pythons refuse here. The names are the same without."""
    return symtable.symtable(_TOP_LEVEL_ASYNC.sub("", cell), "<cell>", "exec")
