"""What an audit returns, and how it shows in text and in HTML."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from typing import Self

from autograder import mode
from autograder.graphs.audit.findings import CODES, Code, Finding
from autograder.graphs.audit.wording import with_suggestion
from autograder.graphs.brief import brief_error, listed
from autograder.prose import counted, prose_html, quoted

_NAMED_IN_HEADLINE = 4


@dataclass(frozen=True, repr=False)
class Audit:
    """A sequence of findings. It is false only when all is well: no finding, and no crash either."""

    findings: tuple[Finding, ...]
    error: Exception | None = None  # what the run raised
    ran: bool = False
    paused: bool = False  # the run stopped at an interrupt, so the rest of it was not seen
    waived: tuple[Finding, ...] = ()

    def waive(self, code: Code, path: str) -> Self:
        """This audit without the findings of that code at that path. Others stay, and so does a crash."""
        if code not in CODES:
            advice = with_suggestion([code], CODES, f"Use one of {quoted(CODES)}.")
            raise ValueError(f"The audit has no code {code!r}. {advice}")
        waived = tuple(finding for finding in self if (finding.code, finding.path) == (code, path))
        kept = tuple(finding for finding in self if finding not in waived)
        return replace(self, findings=kept, waived=self.waived + waived)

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
        crash = _crash(self) if self.findings else ""
        return "\n".join(filter(None, [_headline(self), crash, *map(repr, self)]))

    def __repr__(self) -> str:
        return _headline(self) if mode.headless() else str(self)

    def _repr_html_(self) -> str | None:
        return None if mode.headless() else _as_html(self)


def _headline(audit: Audit) -> str:
    """The gist on one line, since pytest shows only the start and the end of a long value."""
    if not audit.findings:
        return _crash(audit) or _clean(audit)
    named = listed((f"{finding.code} at {finding.path}" for finding in audit), _NAMED_IN_HEADLINE)
    return f"{counted(len(audit), 'finding')}: {named}"


def _as_html(audit: Audit) -> str:
    boxes = [
        _box(
            "245,158,11",
            f"<b>{finding.code}</b> at <code>{escape(finding.path)}</code> "
            f'<span style="opacity:0.7">{escape(finding.location)}</span><br>'
            f"{prose_html(finding.cause)}<br><b>Fix:</b> {prose_html(finding.fix)}",
        )
        for finding in audit
    ]
    if crash := _crash(audit):
        boxes.append(_box("239,68,68", escape(crash)))
    # The two classes keep MathJax away from dollar signs in users' names and errors.
    body = "".join(boxes) or _box("34,197,94", _clean(audit))
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _clean(audit: Audit) -> str:
    none = f"no findings but the {len(audit.waived)} waived" if audit.waived else "no findings"
    if audit.paused:
        return f"{none} up to the point where the run paused"
    return none if audit.ran else f"{none} in the schemas (give an input to audit a run too)"


def _crash(audit: Audit) -> str:
    return "" if audit.error is None else f"The run did not finish. It raised {brief_error(audit.error)}"


def _box(colour: str, content: str) -> str:
    """A tint over the page's own colours suits the light theme and the dark one."""
    return (
        f'<div style="border-left:4px solid rgb({colour});background:rgba({colour},0.12);margin:4px 0;'
        f'padding:6px 10px;max-width:60em;line-height:1.5;overflow-wrap:anywhere">{content}</div>'
    )
