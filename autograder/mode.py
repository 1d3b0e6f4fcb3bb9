"""Who is running the notebook, as told by the environment."""

import os

HEADLESS = "COURSE_HEADLESS"
SOLUTIONS = "COURSE_SOLUTIONS"
LAB_FOLDER = "COURSE_LAB_FOLDER"  # set by `course lab`, for its kernels and terminals


def grading() -> bool:
    """Whether nbgrader, `course grade` or `course check` is running the cells."""
    return "NBGRADER_EXECUTION" in os.environ or headless()


def validating() -> bool:
    """Whether this is nbgrader's Validate, which shows nothing but raised errors."""
    return os.environ.get("NBGRADER_EXECUTION") == "validate"


def headless() -> bool:
    """Whether nobody will look at the cells' outputs, so that drawing them would be wasted."""
    return HEADLESS in os.environ


def solutions_allowed() -> bool:
    return not grading() and os.environ.get(SOLUTIONS) != "off"
