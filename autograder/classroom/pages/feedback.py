"""A student's feedback page: one file, no script, nothing fetched. It is drawn from marks, never from outputs."""

import re
from base64 import b64encode
from dataclasses import replace

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from autograder.classroom.files import write_whole
from autograder.classroom.pages.spreadsheet import number
from autograder.classroom.results import CellScore, Result
from autograder.verdict import Verdict

TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["points"] = lambda value: number(round(value, 2))
TEMPLATES.filters["prose"] = lambda text: Markup(
    re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text)))
)
TEMPLATES.filters["svg_uri"] = lambda svg: "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()


def write_feedback(result: Result) -> None:
    """The result must have been loaded with its details."""
    for page in result.feedback:
        write_whole(page, feedback_page(result, page.stem).encode())


def feedback_page(result: Result, notebook: str) -> str:
    cells = [cell for cell in result.cells if cell.notebook == notebook]
    page = TEMPLATES.get_template("feedback.html")
    return page.render(result=result, notebook=notebook, cells=cells, exercises=exercises_of(cells))


def verdict_html(verdict: Verdict) -> str:
    """The criteria alone, readable without a style sheet."""
    return TEMPLATES.get_template("verdict.html").render(verdict=replace(verdict, picture=""))


def exercises_of(cells: list[CellScore]) -> list[list[CellScore]]:
    """Each run of answers with the tests below it; a cell that is marked by hand stands alone."""
    groups: list[list[CellScore]] = []
    for cell in cells:
        last = groups[-1][-1] if groups else None
        if last and (cell.role == "test" or last.role == cell.role == "answer") and last.role != "task":
            groups[-1].append(cell)
        else:
            groups.append([cell])
    return groups
