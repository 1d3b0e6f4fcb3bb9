"""A student's feedback page: one file, no script, nothing fetched. It is drawn from marks, never from outputs."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autograder.classroom.gradebook.results import Result
from autograder.classroom.reports.spreadsheet import number
from autograder.files import write_whole
from autograder.ipynb.roles import exercises_of
from autograder.prose import prose_html
from autograder.verdict.render import criteria_html, picture_html

TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["points"] = lambda value: number(round(value, 2))
TEMPLATES.filters["prose"] = lambda text: Markup(prose_html(text))
TEMPLATES.filters["verdict"] = lambda verdict: Markup(criteria_html(verdict) + picture_html(verdict.picture))


def write_feedback(result: Result) -> None:
    """The result must have been loaded with its details."""
    for page in result.feedback:
        write_whole(page, feedback_page(result, page.stem).encode())


def feedback_page(result: Result, notebook: str) -> str:
    cells = [cell for cell in result.cells if cell.notebook == notebook]
    page = TEMPLATES.get_template("feedback.html")
    return page.render(result=result, notebook=notebook, cells=cells, exercises=exercises_of(cells))
