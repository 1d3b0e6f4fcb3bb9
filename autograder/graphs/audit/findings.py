"""One fault, and the codes that name its kind."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

Code = Literal[
    "no-shared-keys",
    "missing-input",
    "dropped-input",
    "missing-output",
    "dropped-output",
    "type-mismatch",
    "doubled-values",
    "parallel-write",
    "lost-removal",
    "ignored-checkpointer",
    "unknown-goto",
    "lost-hand-off",
    "swallowed-pause",
    "unanswered-tool-call",
]
CODES: tuple[Code, ...] = get_args(Code)


@dataclass(frozen=True, repr=False)
class Finding:
    code: Code
    path: str  # the node that runs the child, as in `Trace.paths`
    cause: str
    fix: str
    keys: tuple[str, ...] = ()  # the state keys concerned
    file: str | None = None  # with `line`, the code that is nearest to the fault
    line: int | None = None

    @property
    def location(self) -> str:
        """As in "graph.py:12", or "Cell In[3], line 12" in a notebook."""
        if self.file is None:
            return ""
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        if shell and (cell := shell.compile.format_code_name(self.file)):
            return f"{' '.join(cell)}, line {self.line}"
        file = Path(self.file)
        return f"{file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file}:{self.line}"

    @property
    def message(self) -> str:
        where = f" ({self.location})" if self.file else ""
        return f"At `{self.path}`{where}: {self.cause} Fix: {self.fix}"

    def __repr__(self) -> str:
        return f"[{self.code}] {self.message}"
