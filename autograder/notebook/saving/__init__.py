"""Save the capstone's agent as a small project that does not need this package."""

import subprocess
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from IPython.core.getipython import get_ipython
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel

from autograder import mode
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.notebook import session
from autograder.notebook.commands import Note
from autograder.notebook.saving.project import project_files
from autograder.notebook.saving.trial import EXERCISES, Trial, verdicts_of
from autograder.verdict.render import headline

_RERUN = "Restart the kernel and run all cells, so that only what you see is copied."


def save_agent(folder: str | Path) -> Note:
    """Write the notebook's `planner` and `build_agent` to a project in the folder. No file is overwritten."""
    shell: Any = get_ipython()
    if shell is None or mode.grading():
        return Note("Nothing is saved while a notebook is being checked.")
    if obstacle := _unfinished(shell.user_ns):
        return Note(f"Nothing saved yet: {obstacle}.")
    try:
        files = project_files(session.runs)
        shortfall = _shortfall(_try_out(files), shell.user_ns)
        saved = _write(Path(folder), files).as_posix()
    except CourseError as error:
        return Note(f"Nothing saved: {error}")
    except OSError as error:
        return Note(f"Nothing saved: `{folder}` cannot be written ({error.strerror}).")
    if shortfall:
        return Note(
            f"An unfinished agent is in `{saved}`: {shortfall}. Save it again when you have mended it."
        )
    return Note(f"Your agent is in `{saved}`. In a new process, it passed its own test and both checks.")


def _unfinished(names: dict[str, Any]) -> str | None:
    if not isinstance(names.get("planner"), Pregel):
        return "`planner` is not a compiled graph"
    try:
        agent = names["build_agent"](names["planner"], InMemorySaver())
    except Exception as error:
        return f"`build_agent` fails with a `{type(error).__name__}`"
    return None if isinstance(agent, Pregel) else "`build_agent` does not return a compiled graph"


def _try_out(files: dict[str, bytes]) -> Trial:
    with TemporaryDirectory() as scratch:
        report = _write(Path(scratch), files) / "trial.json"
        command = [sys.executable, "-P", "-m", Trial.__module__, str(report)]
        try:
            done = subprocess.run(
                command, cwd=scratch, stdin=subprocess.DEVNULL, capture_output=True, timeout=120
            )
        except subprocess.TimeoutExpired:
            raise CourseError(f"the copy did not finish its test in two minutes. {_RERUN}") from None
        if not report.exists():
            error = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise CourseError(f"the copy cannot be imported (`{error}`). {_RERUN}")
        return Trial.model_validate_json(report.read_bytes())


def _shortfall(trial: Trial, names: dict[str, Any]) -> str:
    """What the agent does not do yet. A copy that does worse than the notebook is no copy."""
    unmet = [verdict for verdict in trial.verdicts if verdict.status != "passed"]
    if not unmet:
        return f"its test fails with `{trial.test_failure}`" if trial.test_failure else ""
    for copy, original in zip(trial.verdicts, verdicts_of(names), strict=True):
        if copy.points < original.points:
            raise CourseError(
                f"the copy of `{EXERCISES[copy.exercise]}` does worse than the original. {_RERUN}"
            )
    return "; ".join(map(headline, unmet))


def _write(wanted: Path, files: dict[str, bytes]) -> Path:
    """Into the folder, or into a numbered one beside it if that would change a file."""

    def fits(folder: Path) -> bool:
        return all(
            not (folder / name).exists() or (folder / name).read_bytes() == files[name] for name in files
        )

    whole = wanted if wanted.name else wanted.resolve()
    folders = (wanted if number == 1 else whole.with_name(f"{whole.name}_{number}") for number in count(1))
    folder = next(filter(fits, folders))
    for name, content in files.items():
        write_whole(folder / name, content)
    return folder
