"""The parts of a card, in HTML that needs no extension and takes the page's own colours."""

import json
from html import escape

from autograder.verdict import Status
from autograder.verdict.render import COLOUR

_BUTTON = (
    "font:inherit;color:inherit;background-color:rgba(128,128,128,0.15);"
    "border:1px solid gray;border-radius:4px;padding:2px 10px;cursor:pointer"
)
_COPY = "navigator.clipboard.writeText(this.nextSibling.textContent).then(() => this.textContent = 'Copied')"
# An untrusted notebook loses scripts and style sheets alike, so a button that could not copy stays hidden.
_SHOW_COPY = "<style>button.course-copy { display: block !important }</style>"


def box(status: Status, classes: str, html: str) -> str:
    colour = COLOUR[status]
    style = f"border-left:4px solid rgb({colour});background-color:rgba({colour},0.08);padding:8px 12px"
    return f'<div class="{classes}" style="{style};flex-grow:1">{html}</div>'


def command_button(label: str, *commands: str) -> str:
    """Runs commands of JupyterLab's, in turn."""
    arguments = escape(json.dumps({"commands": commands, "args": {}}))
    command = f'data-commandlinker-command="apputils:run-all-enabled" data-commandlinker-args="{arguments}"'
    return f'<button {command} style="{_BUTTON}">{escape(label)}</button>'


def link_to_cell(label: str, cell_id: str) -> str:
    return f'<a href="#cell-id={escape(cell_id)}">{escape(label)}</a>'


def folded(title: str, html: str) -> str:
    summary = f'<summary style="cursor:pointer;font-weight:600">{escape(title)}</summary>'
    return f'<details style="margin-top:6px">{summary}{html}</details>'


def indented(html: str) -> str:
    return f'<div style="margin:4px 0 0 16px">{html}</div>'


def code_to_copy(code: str) -> str:
    button = f'<button class="course-copy" style="{_BUTTON};display:none" onclick="{_COPY}">Copy</button>'
    style = "margin:6px 0;padding:8px;background:rgba(128,128,128,0.12);overflow-x:auto"
    return f'{_SHOW_COPY}{button}<pre style="{style}">{escape(code)}</pre>'
