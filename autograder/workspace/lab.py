"""`course lab`: JupyterLab, set up for working through the course."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from autograder import mode
from autograder.classroom.release.handout import home

JUPYTER = Path(__file__).with_name("jupyter")  # settings, the kernel's spec and the home page's tab


def open_lab(folder: Path, jupyter_arguments: Sequence[str]) -> None:
    """Runs JupyterLab, in this process, until it is stopped."""
    _put_first("JUPYTER_CONFIG_PATH", JUPYTER)
    _put_first("JUPYTER_PATH", JUPYTER)
    _put_first("PATH", Path(sys.executable).parent)
    os.environ["COURSE_HOME"] = str(home())
    os.environ[mode.LAB_FOLDER] = str(folder)
    os.chdir(folder)

    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(argv=list(jupyter_arguments))  # type: ignore[no-untyped-call]


def _put_first(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))
