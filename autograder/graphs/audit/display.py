"""An audit in text and in HTML."""

from html import escape

from autograder.graphs.audit.findings import Audit
from autograder.graphs.brief import brief_error
from autograder.prose import prose_html

_NAMED_IN_HEADLINE = 4


def headline(audit: Audit) -> str:
    """The gist on one line, since pytest shows only the start and the end of a long value."""
    named = [f"{finding.code} at {finding.path}" for finding in audit.findings[:_NAMED_IN_HEADLINE]]
    if not named:
        return _crash(audit) or _clean(audit)
    more = ", …" if len(audit) > len(named) else ""
    return f"{len(audit)} finding{'s' * (len(audit) > 1)}: {', '.join(named)}{more}"


def as_text(audit: Audit) -> str:
    crash = _crash(audit) if audit.findings else ""
    return "\n".join(filter(None, [headline(audit), crash, *map(repr, audit)]))


def as_html(audit: Audit) -> str:
    boxes = [
        _box(
            "245,158,11",
            f"<b>{finding.code}</b> at <code>{escape(finding.path)}</code><br>"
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
    if audit.paused:
        return "no findings up to the point where the run paused"
    return "no findings" if audit.ran else "no findings in the schemas (give an input to audit a run too)"


def _crash(audit: Audit) -> str:
    return "" if audit.error is None else f"The run did not finish. It raised {brief_error(audit.error)}"


def _box(colour: str, content: str) -> str:
    """A tint over the page's own colours suits the light theme and the dark one."""
    return (
        f'<div style="border-left:4px solid rgb({colour});background:rgba({colour},0.12);margin:4px 0;'
        f'padding:6px 10px;max-width:60em;line-height:1.5;overflow-wrap:anywhere">{content}</div>'
    )
