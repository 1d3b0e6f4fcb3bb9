"""The card that a check shows in a notebook, and the same in text."""

import os
from collections.abc import Iterator, Sequence
from html import escape

from autograder import mode
from autograder.checks import Exercise
from autograder.notebook import lessons
from autograder.notebook.card_parts import box, code_to_copy, command_button, folded, indented, link_to_cell
from autograder.prose import markdown_html
from autograder.verdict import Verdict
from autograder.verdict.render import criteria_html, criteria_lines, headline

_AGAIN = "Edit your answer, run its cell, then this one."


def as_text(verdict: Verdict) -> str:
    lines = [headline(verdict), *(f"  {line}" for line in criteria_lines(verdict))]
    if verdict.status not in ("passed", "error"):
        lines.append(f'{_AGAIN} For a nudge, run `hint("{verdict.exercise}")`.')
    return "\n".join(lines)


def as_html(verdict: Verdict, run_html: str = "", help_with: Exercise | None = None) -> str:
    """The help stands above the run, which can be taller than the screen."""
    parts = [f'<div style="font-weight:600;font-size:1.1em">{escape(headline(verdict))}</div>']
    parts.append(criteria_html(verdict))
    if help_with and verdict.status == "passed":
        parts += [_worked_answer(help_with, "Compare with the worked answer"), _way_on(help_with)]
    elif help_with and verdict.status != "error":
        parts += _help(help_with)
    return box(
        verdict.status, f"verdict verdict-{verdict.status}", "".join(parts) + (run_html and _line(run_html))
    )


def _help(exercise: Exercise) -> Iterator[str]:
    yield _line("Edit your answer, and run its cell again." if exercise.solution else _AGAIN)
    yield _hints(exercise.hints)
    if starter := lessons.starter(exercise):
        yield folded("The starter, to begin again", indented(code_to_copy(starter)))
    yield _worked_answer(exercise, "The worked answer")


def _hints(hints: Sequence[str]) -> str:
    """Opening one shows the way to the next."""
    html = ""
    for number, hint in reversed(list(enumerate(hints, 1))):
        html = folded(f"Hint {number} of {len(hints)}", indented(markdown_html(hint)) + html)
    return html


def _worked_answer(exercise: Exercise, title: str) -> str:
    answer = lessons.worked_answer(exercise)
    if answer is None:
        return ""
    return folded(title, indented(code_to_copy(answer) + markdown_html(f"**Why.** {exercise.why}")))


def _way_on(exercise: Exercise) -> str:
    if exercise.solution:
        return _line("For another problem, run <code>practice()</code> again.")
    order = lessons.exercises_beside(exercise.id)
    if not order:
        return ""
    if later := order[order.index(exercise.id) + 1 :]:
        return _line(f"Read on below. The next exercise is {link_to_cell(later[0], f'task-{later[0]}')}.")
    home = command_button("Course home", "course:home") if mode.LAB_FOLDER in os.environ else ""
    return _line(f"That was the lesson's last exercise: read on to its end. {home}")


def _line(html: str) -> str:
    return f'<div style="margin-top:8px">{html}</div>'
