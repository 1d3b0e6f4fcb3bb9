"""Which class one of nbgrader's commands or pages is about."""

import glob
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.classroom.course import CONFIG_FILE, open_course
from autograder.classroom.records import RECORD_FILE


def is_ours(directory: CourseDirectory, config: Config) -> bool:
    """Whether its config calls `configure`, or `course grade` has graded work in it."""
    graded = Path(directory.format_path(directory.autograded_directory, "*", "*"), RECORD_FILE)
    pattern = str(graded).replace(directory.root, glob.escape(directory.root), 1)
    return bool(config.CourseGrade.get("configured")) or any(glob.iglob(pattern))  # noqa: PTH207


def folder_of(root: Path) -> Path:
    """Where the class's config is: nbgrader reads the current folder's, which may name another as the root."""
    here = Path.cwd()
    return here if (here / CONFIG_FILE).is_file() and open_course(here).root == root.resolve() else root
