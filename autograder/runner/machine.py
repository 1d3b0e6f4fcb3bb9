"""Telling a fault of the machine from a notebook's own. The machine's stops the run, and costs no marks."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from autograder.runner.data import CannotConfineError, Cell, CellResult, Job, Result, RunnerError
from autograder.runner.limits import FILE_BYTES

LEAST_FREE_BYTES = 32 << 20
_NO_SPACE = re.compile(
    r"No space left|[Qq]uota exceeded|disk is full|not enough space|requested and \d+ written"
)

ORDINARY_WORK = {
    "write, read and delete a file": "import os, tempfile\nos.mkdir('folder')\n"
    "with open('folder/a', 'w') as file: file.write('text')\n"
    "assert open('folder/a').read() == 'text' and os.listdir('folder') == ['a']\n"
    "tempfile.NamedTemporaryFile().close()",
    "move a file to another folder": "os.replace('folder/a', 'b')\nos.remove('b')",
    "read Python's packages": "import autograder, IPython\n"
    "for module in (os, autograder, IPython): open(module.__file__).close()",
    "start Python": "import subprocess, sys\nsubprocess.run([sys.executable, '-S', '-c', ''], check=True)",
}
SELF_TEST = Job("self-test", [Cell(source) for source in ORDINARY_WORK.values()])


def require_ordinary_work(self_test: Result) -> None:
    """Landlock refuses everything on some file systems, such as WSL's Windows drives."""
    for work, cell in zip(ORDINARY_WORK, self_test.cells, strict=True):
        if cell.ending != "finished":
            raise CannotConfineError(
                f"a confined process cannot {work} ({cell.outputs[-1]['evalue']}), so Python and the "
                f"temporary folder {tempfile.gettempdir()} may have to move to a Linux file system"
            )


def disk_is_full() -> bool:
    return shutil.disk_usage(tempfile.gettempdir()).free < LEAST_FREE_BYTES // 4


def require_disk_space(cells: Sequence[CellResult] = (), was_full: bool = False) -> None:
    """Call with none of the notebook's files left, so that one which fills a roomy disk bears that itself."""
    ran_out = was_full or any(_NO_SPACE.search(text) for cell in cells for text in cell.texts)
    needed = FILE_BYTES if ran_out else LEAST_FREE_BYTES
    folder = tempfile.gettempdir()
    try:
        if shutil.disk_usage(folder).free >= needed:
            if sys.platform == "linux" and (ran_out or any(cell.ending == "crashed" for cell in cells)):
                with tempfile.TemporaryFile() as probe:  # a quota does not show in the free space
                    os.posix_fallocate(probe.fileno(), 0, needed)
            return
    except OSError:
        pass
    raise RunnerError(
        f"The disk that holds {folder} is too full to run notebooks: free {FILE_BYTES >> 20} MB there, "
        "or set TMPDIR to a folder on another disk, and run the command again."
    )


def out_of_memory_kills() -> int:
    """How many processes the system has killed because it, or a container, had no memory left."""
    with suppress(OSError):
        if found := re.search(rb"oom_kill (\d+)", Path("/proc/vmstat").read_bytes()):
            return int(found[1])
    return 0


_KILLS_AT_START = out_of_memory_kills()


def require_memory() -> None:
    """Call when a worker was killed while it was within its own limits."""
    if out_of_memory_kills() > _KILLS_AT_START:
        raise RunnerError(
            "This machine ran out of memory: close other programs, or lower --jobs or "
            "c.CourseGrade.memory_mb, and run the command again."
        )
