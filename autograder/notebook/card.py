"""The card that a check shows in a notebook, and the same in text."""

from html import escape

from autograder.prose import prose_html
from autograder.verdict import Verdict
from autograder.verdict.render import COLOUR, criteria_html, criteria_lines, headline, picture_html


def _advice(verdict: Verdict) -> str:
    if verdict.status in ("passed", "error"):
        return ""
    return f'Edit your answer, run its cell, then this one. For a nudge, run `hint("{verdict.exercise}")`.'


def as_text(verdict: Verdict) -> str:
    criteria = (f"  {line}" for line in criteria_lines(verdict))
    return "\n".join([headline(verdict), *criteria, _advice(verdict)]).rstrip()


def as_html(verdict: Verdict, svg: str = "") -> str:
    """Tints over the page's own colours suit the light theme and the dark one."""
    title = f'<div style="font-weight:600;font-size:1.1em">{escape(headline(verdict))}</div>'
    parts = [title, criteria_html(verdict), picture_html(svg)]
    if advice := _advice(verdict):
        parts.append(f'<div style="margin-top:8px">{prose_html(advice)}</div>')
    colour = COLOUR[verdict.status]
    style = f"border-left:4px solid rgb({colour});background-color:rgba({colour},0.08);padding:8px 12px"
    return f'<div class="verdict verdict-{verdict.status}" style="{style}">{"".join(parts)}</div>'
