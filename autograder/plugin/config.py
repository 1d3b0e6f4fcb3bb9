"""The one module that a class's nbgrader_config.py names. Whatever it points to may move.

    from autograder.plugin.config import configure

    configure(c)

Every command reads the config, so this module names things and imports none of them.
"""

import pkgutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from traitlets.config import Config

from autograder.classroom.course import WARM_UP

_STEPS = "autograder.classroom.release.preprocessors"
_NAMES = {
    "warm_up": WARM_UP,
    **{step: f"{_STEPS}:{step}" for step in ("ScoreByCheck", "ClearToStarters", "StampCells")},
}
RELEASE_STEPS = [
    f"{__name__ if step in _NAMES else 'nbgrader.preprocessors'}.{step}"
    for step in (
        *("IncludeHeaderFooter", "InstantiateTests", "LockCells", "ScoreByCheck", "ClearToStarters"),
        *("ClearOutput", "CheckCellMetadata", "ComputeChecksums", "SaveCells", "ClearHiddenTests"),
        *("ClearMarkScheme", "ComputeChecksums", "CheckCellMetadata", "StampCells"),
    )
]


def configure(c: Config, lessons: bool = True) -> None:
    """Make this a class of ours. The config's own settings win, above the call or below it.

    `lessons=False` is for a class with none of the LangGraph lessons.
    """
    ours = handover_settings()
    ours.CourseGrade.configured = True
    ours.AssignLatePenalties.plugin_class = "autograder.classroom.deadlines.PercentPerDay"
    if lessons:
        ours.CourseGrade.warm_up = WARM_UP
        ours.GenerateAssignment.preprocessors = list(RELEASE_STEPS)
    ours.merge(c)
    c.merge(ours)


def handover_settings() -> Config:
    """Those that hand nbgrader's converters over to ours, and add the review to Formgrader's page."""
    settings = Config()
    settings.GenerateAssignment.exporter_class = "autograder.plugin.converters.Notebooks"
    settings.Autograde.exporter_class = "autograder.plugin.converters.Notebooks"
    settings.GenerateFeedback.exporter_class = "autograder.plugin.converters.Feedback"

    nbgrader: Any = find_spec("nbgrader")
    stock = str(Path(nbgrader.origin).parent / "server_extensions" / "formgrader" / "templates")
    settings.HTMLExporter.template_name = "review"
    settings.HTMLExporter.extra_template_basedirs = [str(Path(__file__).with_name("templates")), stock]
    settings.HTMLExporter.extra_template_paths = [stock]
    settings.HTMLExporter.filters = {
        "review_of": "autograder.plugin.review.review_of",
        "has_maths": "autograder.plugin.review.has_maths",
        "reason_html": "autograder.prose.prose_html",
    }
    return settings


def __getattr__(name: str) -> Any:
    """Lasting names for a config that lists the release steps itself, or wraps the warm-up."""
    if name not in _NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(_NAMES[name])
