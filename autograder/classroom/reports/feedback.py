"""A student's feedback page: one file, no script, nothing fetched."""

from collections.abc import Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autograder.classroom.gradebook.results import Result
from autograder.classroom.reports.rich_text import display_html, markdown_html
from autograder.classroom.reports.spreadsheet import number
from autograder.files import write_whole
from autograder.ipynb.roles import exercises_of
from autograder.marking.shown import Shown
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
TEMPLATES.filters["markdown"] = lambda *text: Markup(markdown_html(*text))
TEMPLATES.filters["display"] = lambda display: Markup(display_html(display))
TEMPLATES.filters["verdict"] = lambda verdict: Markup(criteria_html(verdict) + picture_html(verdict.picture))


def write_feedback(
    result: Result, shown: Mapping[str, Mapping[str, Shown]], reasons: Mapping[tuple[str, str], str]
) -> None:
    """The result must have been loaded with its details. The others go by notebook and cell."""
    for page in result.feedback:
        notebook = page.stem
        cells = [cell for cell in result.cells if cell.notebook == notebook]
        html = TEMPLATES.get_template("feedback.html").render(
            result=result,
            notebook=notebook,
            cells=cells,
            exercises=exercises_of(cells),
            shown={cell.cell: shown.get(notebook, {}).get(cell.cell, Shown()) for cell in cells},
            reasons={cell.cell: reasons.get((notebook, cell.cell), "") for cell in cells},
        )
        write_whole(page, html.encode(errors="replace"))
