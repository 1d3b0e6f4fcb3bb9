"""The home page and the reference, as HTML for a tab of JupyterLab."""

import re
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.bundle import bundled
from autograder.errors import CourseError
from autograder.history import read_history
from autograder.mastery import mastery_of
from autograder.prose import markdown_html
from autograder.workspace.folder import PRACTICE
from autograder.workspace.standing import Standing, standing_of

_TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)


def home_page(folder: Path) -> str:
    try:
        standing = standing_of(folder)
    except CourseError as error:
        standing = Standing([], [str(error)], None)
    mastery, now = mastery_of(read_history(folder)).values(), datetime.now().astimezone()
    due = sum(topic.is_due(now) for topic in mastery)
    return _TEMPLATES.get_template("home.html").render(
        standing=standing, mastery=mastery, now=now, due=due, practice=PRACTICE
    )


def reference_page() -> str:
    text = (bundled("docs") / "reference.md").read_text(encoding="utf-8")
    text = re.sub(r"\[([^]]+)\]\((?!https://)[^)]+\)", r"\1", text)  # the other pages are not in the folder
    return _TEMPLATES.get_template("reference.html").render(html=markdown_html(text))
