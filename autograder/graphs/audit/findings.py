"""What an audit returns."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal, get_args

from autograder import mode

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
    "unanswered-tool-call",
]
CODES: tuple[Code, ...] = get_args(Code)
_NAMES_SHOWN = 6


@dataclass(frozen=True, repr=False)
class Finding:
    code: Code
    path: str  # the node that runs the child, as in `Trace.paths`
    cause: str
    fix: str
    keys: tuple[str, ...] = ()  # the state keys concerned

    @property
    def message(self) -> str:
        return f"At `{self.path}`: {self.cause} Fix: {self.fix}"

    def __repr__(self) -> str:
        return f"[{self.code}] {self.message}"


@dataclass(frozen=True, repr=False)
class Audit:
    """A sequence of findings. It is false only when all is well: no finding, and no crash either."""

    findings: tuple[Finding, ...]
    error: Exception | None = None  # what the run raised
    ran: bool = False
    paused: bool = False  # the run stopped at an interrupt, so the rest of it was not seen

    @property
    def codes(self) -> list[Code]:
        """One for each finding."""
        return [finding.code for finding in self.findings]

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __getitem__(self, index: int) -> Finding:
        return self.findings[index]

    def __bool__(self) -> bool:
        return bool(self.findings) or self.error is not None

    def __str__(self) -> str:
        from autograder.graphs.audit.display import as_text

        return as_text(self)

    def __repr__(self) -> str:
        from autograder.graphs.audit.display import headline

        return headline(self) if mode.headless() else str(self)

    def _repr_html_(self) -> str | None:
        from autograder.graphs.audit.display import as_html

        return None if mode.headless() else as_html(self)


def ticked(names: Iterable[object]) -> str:
    """Names as they stand in a sentence: "`a`, `b` and `c`"."""
    words = [f"`{name}`" for name in names]
    if len(words) > _NAMES_SHOWN + 1:
        words[_NAMES_SHOWN:] = [f"{len(words) - _NAMES_SHOWN} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or "nothing"


def guessing(wrong: Iterable[object], right: Collection[str], fix: str) -> str:
    """`fix`, after the names that the wrong ones may be misspellings of."""
    close = [match for name in wrong for match in get_close_matches(str(name), right, n=1, cutoff=0.7)]
    return f"Did you mean {ticked(dict.fromkeys(close))}? If not, {fix[0].lower()}{fix[1:]}" if close else fix
