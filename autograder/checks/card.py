"""A verdict as the learner sees it: a card in HTML, or the same in text."""

import re
from base64 import b64encode
from collections.abc import Iterator
from html import escape

from autograder.verdict import Outcome, Status, Verdict

_MARK: dict[Status, str] = {"passed": "✓", "failed": "✗", "not-attempted": "○", "blocked": "–", "error": "!"}
_COLOUR: dict[Status, str] = {
    "passed": "22,163,74",
    "failed": "234,88,12",
    "not-attempted": "128,128,128",
    "blocked": "128,128,128",
    "error": "147,51,234",
}


def headline(verdict: Verdict) -> str:
    words = {"passed": "passed", "error": "the check itself went wrong"}.get(verdict.status, "not yet")
    if _untouched(verdict):
        words = "not attempted"
    unit = "point" if verdict.max_points == 1 else "points"
    return f"{verdict.exercise}: {words}, {verdict.points:g} of {verdict.max_points:g} {unit}"


def _untouched(verdict: Verdict) -> bool:
    return all(outcome.status == "not-attempted" for outcome in verdict.criteria)


def _details(verdict: Verdict) -> Iterator[tuple[Outcome, list[tuple[str, str]]]]:
    """Each outcome with the titled lines under it."""
    said = set()
    for outcome in verdict.criteria:
        lines = []
        if outcome.status == "failed":
            lines = [
                ("Ran", outcome.ran),
                ("Expected", outcome.expected),
                ("Saw", outcome.saw),
                ("Likely cause", outcome.likely),
            ]
        elif outcome.status == "error":
            lines = [
                ("Our fault", f"`{outcome.saw}`. This says nothing about your answer; please report it.")
            ]
        elif outcome.status == "not-attempted" and outcome.saw not in said:
            said.add(outcome.saw)
            lines = [("So far", outcome.saw)]
        yield outcome, [(title, text) for title, text in lines if text]


def _label(outcome: Outcome) -> str:
    return outcome.label + (" (waits for the above)" if outcome.status == "blocked" else "")


def _advice(verdict: Verdict) -> str:
    if verdict.status in ("passed", "error"):
        return ""
    return f'Edit your answer, run its cell, then this one. For a nudge, run `hint("{verdict.exercise}")`.'


def as_text(verdict: Verdict) -> str:
    lines = [headline(verdict)]
    for outcome, details in _details(verdict):
        lines.append(f"  {_MARK[outcome.status]} {_label(outcome)}")
        lines += [f"      {title}: {text}" for title, text in details]
        lines += [f"      {frame}" for frame in outcome.frames.splitlines()]
    return "\n".join([*lines, _advice(verdict)]).rstrip()


def as_html(verdict: Verdict, svg: str = "") -> str:
    """Tints over the page's own colours suit the light theme and the dark one."""
    parts = [f'<div style="font-weight:600;font-size:1.1em">{escape(headline(verdict))}</div>']
    for outcome, details in _details(verdict):
        mark = f'<b style="color:rgb({_COLOUR[outcome.status]})">{_MARK[outcome.status]}</b>'
        parts.append(f'<div style="margin-top:4px">{mark} {_prose(_label(outcome))}</div>')
        parts += [
            f'<div style="margin:2px 0 2px 20px"><b>{title}:</b> {_prose(text)}</div>'
            for title, text in details
        ]
        if outcome.frames:
            parts.append(f'<pre style="margin:4px 0 4px 20px;background:none">{escape(outcome.frames)}</pre>')
    if svg:
        source = "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()
        parts.append(f'<img alt="Your run, drawn on your graph" style="margin-top:8px" src="{source}">')
    if advice := _advice(verdict):
        parts.append(f'<div style="margin-top:8px">{_prose(advice)}</div>')
    colour = _COLOUR[verdict.status]
    style = f"border-left:4px solid rgb({colour});background-color:rgba({colour},0.08);padding:8px 12px"
    return f'<div class="verdict verdict-{verdict.status}" style="{style}">{"".join(parts)}</div>'


def _prose(text: str) -> str:
    # A dollar sign in an element of its own is never taken for the start of a formula.
    plain = escape(text).replace("$", "<span>$</span>")
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", plain)
