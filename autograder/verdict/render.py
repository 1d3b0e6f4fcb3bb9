"""A verdict in words, as text and as HTML: the same in a notebook, a terminal, feedback and Gradescope."""

from base64 import b64encode
from collections.abc import Iterator
from html import escape

from autograder.prose import prose_html
from autograder.verdict import Outcome, Status, Verdict

_MARK: dict[Status, str] = {"passed": "✓", "failed": "✗", "not-attempted": "○", "blocked": "–", "error": "!"}
COLOUR: dict[Status, str] = {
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


def criteria_lines(verdict: Verdict) -> Iterator[str]:
    for outcome, details in _details(verdict):
        yield f"{_MARK[outcome.status]} {_label(outcome)}"
        yield from (f"    {title}: {text}" for title, text in details)
        yield from (f"    {frame}" for frame in outcome.frames.splitlines())


def criteria_html(verdict: Verdict) -> str:
    """It needs no style sheet, and takes the page's own colours."""
    parts = []
    for outcome, details in _details(verdict):
        status = outcome.status
        mark = f'<b role="img" aria-label="{status}" style="color:rgb({COLOUR[status]})">{_MARK[status]}</b>'
        parts.append(f'<div style="margin-top:4px">{mark} {prose_html(_label(outcome))}</div>')
        parts += [
            f'<div style="margin:2px 0 2px 20px"><b>{title}:</b> {prose_html(text)}</div>'
            for title, text in details
        ]
        if outcome.frames:
            parts.append(f'<pre style="margin:4px 0 4px 20px;background:none">{escape(outcome.frames)}</pre>')
    return "".join(parts)


def picture_html(svg: str) -> str:
    """As an image, in which no script runs."""
    source = "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()
    return f'<img alt="Your run, drawn on your graph" style="margin-top:8px" src="{source}">' if svg else ""
