"""Libraries that are loaded ahead, other kernels, and the files that a notebook writes."""

import json
import site
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from autograder.runner import Cell, Job, Needs, Runner, RunnerError, Settings, written
from tests.runner.support import LINUX, linux_only, run, value

LIBRARIES = {
    "calm": "import os, random\npid, chance, fixed = os.getpid(), random.Random(), random.Random(1)",
    "threaded": "import os, threading, time\npid = os.getpid()\n"
    "thread = threading.Thread(target=time.sleep, args=[99], daemon=True)\nthread.start()",
    "crashing": "import os\nos._exit(3)",
    "raising": "raise ImportError('no')",
}


def install_kernel(folder, monkeypatch, python, **variables):
    (spec := folder / "jupyter/kernels/stats/kernel.json").parent.mkdir(parents=True)
    argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec.write_text(json.dumps({"argv": argv, "display_name": "S", "language": "python", "env": variables}))
    monkeypatch.setenv("JUPYTER_PATH", str(folder / "jupyter"))


@pytest.fixture
def other_python(tmp_path, monkeypatch):
    """A kernel with ipykernel's packages and the libraries above, and nothing of ours."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(tmp_path / "env")}))
    for name, code in LIBRARIES.items():
        (packages / f"{name}.py").write_text(code)
    for each in Path(site.getsitepackages()[0]).iterdir():
        if each.suffix != ".pth" and each.name not in ("autograder", "py_landlock"):
            (packages / each.name).symlink_to(each)
    install_kernel(tmp_path, monkeypatch, tmp_path / "env/bin/python", TERM_NAME="spring")
    return tmp_path / "env"


@linux_only
def test_a_named_kernel_loads_its_libraries_once_and_each_notebook_finds_them_fresh(other_python):
    needs = Needs("stats", ("crashing", "threaded", "raising", "absent", "calm", "numpy:random"))
    cells = (
        "import calm, threaded, os, sys, numpy\n"
        "calm.pid != os.getpid(), threaded.pid == os.getpid(), threaded.thread.is_alive()",
        "sys.prefix, os.environ['TERM_NAME'], calm.fixed.random()",
        "calm.chance.random()",
        "float(numpy.random.random())",
    )
    with Runner(Settings(jobs=1, readable=tuple(map(Path, site.getsitepackages())))) as runner:
        one, two = ([value(cell) for cell in run(runner, *cells, needs=needs)] for _ in range(2))
        [elsewhere] = run(runner, "import calm")
    assert (
        one[:2] == two[:2] == ["(True, True, True)", f"('{other_python}',\n 'spring',\n 0.13436424411240122)"]
    )
    assert one[2] != two[2] and one[3] != two[3]
    assert elsewhere.outputs[-1]["ename"] == "ModuleNotFoundError"


def test_a_kernel_that_cannot_start_is_an_error_and_not_a_grade(runner, tmp_path, monkeypatch):
    install_kernel(tmp_path, monkeypatch, tmp_path / "gone/python")
    with pytest.raises(RunnerError, match="kernel 'stats' cannot grade"):
        run(runner, "1", needs=Needs("stats"))


@linux_only
def test_one_assignments_libraries_are_not_anothers(runner):
    names = ["wave", "colorsys", "netrc", "wave"]
    look = f"import sys\n[name for name in {names[:3]} if name in sys.modules]"
    assert [value(run(runner, look, needs=Needs("", (name,)))[0]) for name in names] == [
        str([n]) for n in names
    ]


@linux_only
def test_plots_are_drawn_with_nothing_left_from_warming_up(runner):
    pytest.importorskip("matplotlib")
    cells = ("import matplotlib.pyplot as plt\nplt.get_fignums(), 'axes' in dir()", "plt.plot([1]);")
    before, drawn = run(runner, *cells, needs=Needs("", ("matplotlib.pyplot",)))
    assert (len(before.outputs), value(before)) == (1, "([], False)")
    assert ["image/png" in each["data"] for each in drawn.outputs] == [True]


def test_only_plain_files_that_a_notebook_wrote_come_back(runner, tmp_path, monkeypatch):
    monkeypatch.setattr(written, "MOST_BYTES", 100)
    (secret := tmp_path / "secret").write_text("key")
    code = (
        "import os\nos.mkdir('out')\nfor name, size in [('out/a', 1), ('old', 2), ('.x', 1), ('big', 101)]:\n"
    )
    code += "    with open(name, 'w') as file: file.write('x' * size)\n"
    code += (
        f"os.symlink({str(secret)!r}, 'link'), os.symlink({str(tmp_path)!r}, 'in'), os.mkfifo('pipe')" * LINUX
    )
    [result] = runner.run([Job("a", [Cell(code)], {"old": b"", "same": b"1"}, keeps_files=True)])
    assert result.cells[0].ending == "finished"
    assert result.written == {"out/a": b"x", "old": b"xx", written.LEFT_OUT: b"big: 101 bytes\n"}
