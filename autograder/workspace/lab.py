"""`course lab`: a learner's folder of lessons, and JupyterLab set up for working in it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from autograder.bundle import bundled
from autograder.classroom.release.handout import handout_around, home
from autograder.errors import CourseError

JUPYTER_CONFIG = Path(__file__).with_name("jupyter")


def default_folder() -> Path:
    """Where a learner's notebooks are unless they say otherwise: their handout, or work/."""
    if handout := handout_around(home()):
        return handout.root
    work = home() / "work"
    is_in_it = not work.exists() and any(home().glob("[0-9][0-9]_*.ipynb"))
    return home() if is_in_it else work


def notebooks_in(path: Path) -> list[Path]:
    """A notebook itself, or those in a folder and in the folders directly inside it."""
    if not path.is_dir():
        return [path]
    found = [*path.glob("*.ipynb"), *path.glob("*/*.ipynb")]
    return sorted(each for each in found if not any(map(_is_hidden, each.relative_to(path).parts)))


def add_missing_lessons(folder: Path) -> list[Path]:
    """Copies in the lessons that the folder lacks. A class has chosen its lessons, so it gets none."""
    if handout_around(folder):
        return []
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file: name a folder to keep the lessons in.")
    folder.mkdir(parents=True, exist_ok=True)
    present = {path.name for path in notebooks_in(folder)}
    missing = [
        lesson for lesson in sorted(bundled("notebooks").glob("*.ipynb")) if lesson.name not in present
    ]
    for lesson in missing:
        with (folder / lesson.name).open("xb") as copy:
            copy.write(lesson.read_bytes())
    return [folder / lesson.name for lesson in missing]


def open_lab(folder: Path, jupyter_arguments: Sequence[str]) -> None:
    """Runs JupyterLab, in this process, until it is stopped."""
    _put_first("JUPYTER_CONFIG_PATH", JUPYTER_CONFIG)
    _put_first("PATH", Path(sys.executable).parent)
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # our kernel, even if the user has another named python3
    os.environ["COURSE_HOME"] = str(home())
    arguments = list(jupyter_arguments)
    if (start := _where_to_start(folder)) and not any("default_url" in each for each in arguments):
        arguments.append(f"--LabApp.default_url=/lab/tree/{quote(start)}")
    os.chdir(folder)

    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(argv=arguments)  # type: ignore[no-untyped-call]


def _where_to_start(folder: Path) -> str | None:
    """The notebook that was last run and saved, or else the first."""
    notebooks = notebooks_in(folder)
    saved = [path for path in notebooks if _was_run(path)]
    start = max(saved, key=lambda path: path.stat().st_mtime, default=next(iter(notebooks), None))
    return start.relative_to(folder).as_posix() if start else None


def _was_run(notebook: Path) -> bool:
    return b'"output_type"' in notebook.read_bytes()


def _put_first(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def _is_hidden(name: str) -> bool:
    return name.startswith(".")
