import json

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.runner import Runner, Settings
from tests.runner.support import LINUX, endings, error, printed, run, value

LIKE_A_KERNEL = [
    "x = 20\nprint('caf\u00e9', x)\nx + 1",
    "_",
    "x;",
    "",
    "# only a comment",
    "import sys\nprint('careful', file=sys.stderr)",
    "from IPython.display import *\ndisplay(HTML('<b>a</b>'), JSON({'a': [1]}))\nMarkdown('*b*')",
    "print('old')\nclear_output()\nprint('new')",
    "print('old')\nclear_output(wait=True)",
    "handle = display('first', display_id=True)\nhandle.update('second')",
    "display(Image(b'\\x89PNG\\r\\n\\x1a\\n', format='png'))",
    "print('before')\n{}['missing']\nprint('after')",
    "def broken(:",
    "raise SystemExit(0)",
    "%env GREETING=hello",
    "%%capture caught\nprint('hidden')",
    "caught.stdout",
    "%%writefile beside.py\nANSWER = 42",
    "import beside\nbeside.ANSWER",
    "import asyncio\nawait asyncio.sleep(0, 'awaited')",
    "task = asyncio.get_running_loop().create_task(asyncio.sleep(0, 'from an earlier cell'))",
    "await task",
    "import warnings\nwarnings.simplefilter('ignore')\nasyncio.run(asyncio.sleep(0))",
    "import contextvars, decimal\ndecimal.getcontext().prec = 3",
    "decimal.Decimal(1) / 3",
    "import inspect, pickle\ndef double(n):\n    return 2 * n\ninspect.getsource(double)",
    "pickle.loads(pickle.dumps(double))(2), __name__",
    "  indented = 1\n  indented",
    ">>> 1 + 1",
    "{'b': list(range(40)), 'a': {1}}",
]


def essence(outputs):
    keep = ("output_type", "name", "text", "data", "ename")
    return [{key: output[key] for key in keep if key in output} for output in outputs]


@pytest.fixture(scope="module")
def from_ipykernel(tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, LIKE_A_KERNEL)))
    place = {"metadata": {"path": tmp_path_factory.mktemp("kernel")}}
    # On a busy machine ipykernel sends one print in several pieces.
    NotebookClient(notebook, allow_errors=True, coalesce_streams=True, resources=place).execute()
    outputs = [[o for o in cell.outputs if "To exit" not in o.get("text", "")] for cell in notebook.cells]
    return list(map(essence, outputs))


@pytest.mark.parametrize("fork", [True, False] if LINUX else [False])
def test_outputs_are_those_of_ipykernel(from_ipykernel, fork):
    with Runner(Settings(jobs=1, fork=fork, confine=LINUX)) as runner:
        cells = run(runner, *LIKE_A_KERNEL)
    for source, cell, expected in zip(LIKE_A_KERNEL, cells, from_ipykernel, strict=True):
        assert essence(cell.outputs) == expected, source
        assert (cell.ending == "raised") == any("ename" in output for output in expected), source
        for output in cell.outputs:
            nbformat.v4.new_output(**output)  # validates


def test_output_below_python_is_recorded(runner):
    low, child, bang = run(
        runner,
        "import os, subprocess, sys\nos.write(1, b'out\\xff'); os.write(2, b'err');",
        "subprocess.run([sys.executable, '-c', 'print(7)']);",
        "word = 'hello'\n!echo {word} 1>&2",
    )
    assert (printed(low), printed(low, "stderr")) == ("out\ufffd", "err")
    assert printed(child).strip() == "7"
    assert (printed(bang).strip(), printed(bang, "stderr")) == ("hello", "")


@pytest.mark.parametrize(
    "source",
    [
        "import warnings; warnings.warn('dated')",
        "import logging; logging.getLogger('library').warning('dated')",
        "import logging; logging.warning('dated')",
        "import subprocess, sys\ncode = 'import sys; sys.exit(\"dated\")'\n"
        "subprocess.run([sys.executable, '-c', code], stderr=sys.stderr);",
    ],
)
def test_warnings_are_kept_out_of_the_outputs(runner, source):
    (cell,) = run(runner, source)
    assert cell.outputs == ()
    assert "dated" in cell.warnings[0]


@pytest.mark.parametrize(
    "flood",
    [
        "for n in range(200_000): print(n)",
        "print('y' * 40_000_000)",
        "import os\nfor _ in range(2000): os.write(1, b'y' * 10_000)",
        "for n in range(1000): display(n)",
        "for n in range(30): display({'text/html': 'y' * 1_000_000}, raw=True)",
        "display({'text/html': 'y' * 30_000_000}, raw=True)",
    ],
)
def test_a_flood_is_cut_and_keeps_what_decides_marks(runner, flood):
    flooded, failed, later = run(runner, f"{flood}\n2.5", f"{flood}\n1 / 0", "print('heard')")
    assert value(flooded) == "2.5"
    assert error(failed) == "ZeroDivisionError"
    assert printed(later) == "heard\n"
    assert len(json.dumps([flooded.outputs, failed.outputs])) < 7_000_000


def test_outputs_can_always_be_saved(runner):
    cells = run(
        runner,
        "print('\\ud800')\nraise ValueError('\\udfff')",
        "display({'application/json': {'n': float('nan'), 'o': object}, 'text/html': 3}, raw=True)",
        "class Mute(Exception):\n    def __str__(self): raise self\nraise Mute",
        "def deeper(): deeper()\ndeeper()",
    )
    assert endings(cells) == ["raised", "finished", "raised", "raised"]
    assert [error(cells[n]) for n in (0, 2, 3)] == ["ValueError", "Mute", "RecursionError"]
    assert len(json.dumps([c.outputs for c in cells], ensure_ascii=False, allow_nan=False).encode()) < 9000


def test_an_error_may_word_its_own_traceback(runner):
    (cell,) = run(runner, "class Brief(Exception):\n    _render_traceback_ = lambda _: ['one']\nraise Brief")
    assert cell.outputs[-1]["traceback"] == ["one"]
