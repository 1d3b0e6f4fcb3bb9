"""The Python that a notebook's kernel name stands for, and the clean environment in which it starts."""

import os
import re
import shutil
import site
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from autograder import mode
from autograder.runner.data import RunnerError

PASSED_ON = {"COMSPEC", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "PATHEXT", "SYSTEMROOT", "TZ"}
ALWAYS_SET = {
    mode.HEADLESS: "1",
    "NBGRADER_EXECUTION": "autograde",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",  # pandas loads Arrow, and no fork inherits a thread
    "JOBLIB_MULTIPROCESSING": "0",  # its processes need /dev/shm; with this, n_jobs=-1 runs in turn
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "OMP_NUM_THREADS": "1",  # the cores are shared out by notebook
    "OPENBLAS_NUM_THREADS": "1",
    "PIP_DRY_RUN": "1",  # for a pip that a shell script starts
    "PIP_NO_INDEX": "1",
    "PYTHONHASHSEED": "0",  # a regrade meets sets in the same order
}
LENT = ("autograder", "py_landlock")  # all else that a worker imports comes with ipykernel


@dataclass(frozen=True)
class Kernel:
    name: str = field(default="", compare=False)
    python: tuple[str, ...] = (sys.executable,)  # the command that starts it
    variables: tuple[tuple[str, str], ...] = ()  # those that its kernel.json sets
    lent: str = ""  # a folder with the packages that it lacks

    @property
    def is_ours(self) -> bool:
        return self.python == (sys.executable,)

    def environment(self) -> Mapping[str, str]:
        kept = {name: value for name, value in os.environ.items() if name.upper() in PASSED_ON}
        if libraries := os.environ.get("PYTHONPATH"):
            kept["PYTHONPATH"] = os.pathsep.join(str(Path(p).resolve()) for p in libraries.split(os.pathsep))
        programs = os.pathsep.join([str(Path(self.python[0]).parent), os.environ.get("PATH", os.defpath)])
        kept |= {"PATH": programs, "PYTHONUSERBASE": site.getuserbase()}
        known = dict.fromkeys(PASSED_ON | {"PYTHONPATH"}, "") | {"HOME": str(Path.home())} | kept
        kept |= {name: Template(value).safe_substitute(known) for name, value in self.variables}
        if self.lent:
            kept["PYTHONPATH"] = os.pathsep.join(filter(None, [self.lent, kept.get("PYTHONPATH")]))
        return kept | ALWAYS_SET


def find_kernel(name: str) -> Kernel | None:
    """None if Jupyter knows no such kernel. With no name, it is the Python that runs this."""
    if not name:
        return Kernel()
    from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel

    try:
        spec = KernelSpecManager().get_kernel_spec(name)
    except NoSuchKernel:
        return None
    except ValueError as error:
        raise RunnerError(f"The kernel.json of the kernel {name!r} cannot be read: {error}.") from error
    pairs = enumerate(zip(spec.argv, spec.argv[1:], strict=False))
    end = next((at for at, (flag, module) in pairs if flag == "-m" and module.startswith("ipykernel")), 0)
    if not end:
        raise RunnerError(
            f"The kernel {name!r} is not started as `python -m ipykernel_launcher`, so it cannot grade."
        )
    program = spec.argv[0]
    is_here = str(Path(program).parent) in (".", str(Path(sys.executable).parent))
    is_ours = is_here and re.fullmatch(rf"python(3|3\.{sys.version_info.minor})?(\.exe)?", Path(program).name)
    python = (sys.executable,) if is_ours else (shutil.which(program) or program, *spec.argv[1:end])
    return Kernel(name, python, tuple(spec.env.items()))


@contextmanager
def equipped(kernel: Kernel) -> Iterator[Kernel]:
    """Another Python needs nothing of ours installed: it borrows the runner's code."""
    if kernel.is_ours:
        yield kernel
        return
    with TemporaryDirectory(prefix="course-lent-") as folder:
        for spec in filter(None, map(find_spec, LENT)):
            package = Path(str(spec.origin)).parent
            if sys.platform == "win32":  # where a link takes a privilege
                shutil.copytree(package, Path(folder, package.name))
            else:
                Path(folder, package.name).symlink_to(package)
        _require_fit(kernel := replace(kernel, lent=folder))
        yield kernel


def _require_fit(kernel: Kernel) -> None:
    trial = "import sys; assert sys.version_info >= (3, 11), sys.version; import autograder.runner.worker"
    try:
        ended = subprocess.run(
            [*kernel.python, "-c", trial],
            env=kernel.environment(),
            cwd=kernel.lent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        fault = ended.returncode and (ended.stderr.decode(errors="replace").strip() or "it ended")
    except OSError as error:
        fault = str(error)
    if fault:
        raise RunnerError(
            f"The kernel {kernel.name!r} cannot grade: {kernel.python[0]} must be Python 3.11 or later, "
            f"with ipykernel installed ({fault.splitlines()[-1]})."
        )
