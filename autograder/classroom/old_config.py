"""Rewriting a config of format 1, which named the package's inner modules, to call `configure`.

Only the lines that `course init` wrote are taken out. In any other line, an old name becomes its lasting one.
"""

import re
from pathlib import Path

from autograder.files import write_whole

DOOR = "autograder.plugin.config"
CALL = f"""\
# This makes nbgrader's commands and Formgrader's buttons release and grade as `course` does.
from {DOOR} import configure

configure(c)
"""

_OLD_MODULE = r"autograder\.(?:lessons\.preprocessors|notebook\.grading)\b"
_OLD_HOOK = r"""["']autograder\.lessons\.release\.refresh_handout["']"""
_OLD_STEPS = """
    nbgrader.preprocessors.headerfooter.IncludeHeaderFooter
    nbgrader.preprocessors.instantiatetests.InstantiateTests
    nbgrader.preprocessors.lockcells.LockCells
    autograder.lessons.preprocessors.ScoreByCheck
    autograder.lessons.preprocessors.ClearToStarters
    nbgrader.preprocessors.clearoutput.ClearOutput
    nbgrader.preprocessors.checkcellmetadata.CheckCellMetadata
    nbgrader.preprocessors.computechecksums.ComputeChecksums
    nbgrader.preprocessors.savecells.SaveCells
    nbgrader.preprocessors.clearhiddentests.ClearHiddenTests
    nbgrader.preprocessors.clearmarkingscheme.ClearMarkScheme
    nbgrader.preprocessors.computechecksums.ComputeChecksums
    nbgrader.preprocessors.checkcellmetadata.CheckCellMetadata
    autograder.lessons.preprocessors.StampCells
"""
_GENERATED = (
    r"# What `course grade` loads once for the whole class, .*",
    r"# With these, `nbgrader generate_assignment` and Formgrader release .*",
    r"""c\.CourseGrade\.(warm_up|guard) *= *["']autograder\.notebook\.grading:\1["']""",
    r"c\.GenerateAssignment\.preprocessors *= *\["
    + "".join(rf"""\s*["']{re.escape(step)}["'],?""" for step in _OLD_STEPS.split())
    + r"\s*\]",
    rf"c\.GenerateAssignment\.post_convert_hook *= *{_OLD_HOOK}",
    r"""c\.AssignLatePenalties\.plugin_class *= *["']autograder\.classroom\.deadlines\.PercentPerDay["']""",
)


def migrate_config(path: Path) -> None:
    """Any other config is left as it is."""
    with path.open(encoding="latin-1") as file:  # the names are ASCII, and every other byte must stay
        text = file.read()
        newline = file.newlines if isinstance(file.newlines, str) else "\n"
    if re.search(rf"(?m)^[^#\n]*(?:{_OLD_MODULE}|{_OLD_HOOK})", text):
        migrated = _migrated(text).replace("\n", newline)
        write_whole(path.resolve(), migrated.encode("latin-1"))


def _migrated(text: str) -> str:
    text = text.removesuffix("\n") + "\n"
    if f"from {DOOR} import configure" not in text:
        # Before any line that changes the list of steps in place.
        first = re.search(rf"(?m)^(?:{'|'.join(_GENERATED[:4])})", text)
        at = first.start() if first else len(text)
        text = text[:at] + CALL + text[at:]
    for line in _GENERATED:
        text = re.sub(rf"(?m)^{line} *\n", "", text)
    text = re.sub(_OLD_HOOK, "None", re.sub(_OLD_MODULE, DOOR, text))
    return _with_documented_timeout(text).rstrip("\n") + "\n"


def _with_documented_timeout(text: str) -> str:
    """`c.Execute.timeout` would silently beat the `c.ExecutePreprocessor.timeout` that the manual names."""

    def rewrite(line: re.Match[str]) -> str:
        is_default = line[1].partition("#")[0].strip() == "30"
        return f"{'# ' if is_default else ''}c.ExecutePreprocessor.timeout = {line[1]}"

    return re.sub(r"(?m)^c\.Execute\.timeout *= *(.*)", rewrite, text, count=1)
