import os
import subprocess
import sys

import pytest

from autograder.runner import Cell, Job, Runner, Settings
from autograder.runner.report import read_report
from tests.runner.support import LINUX, endings, error, linux_only, run, value

STUBBORN = "import time\nwhile True:\n    try: time.sleep(9)\n    except BaseException: pass"
HOG = "held = []\nfor _ in range(150): held.append(b'x' * 10**7)"  # finite, in case the limit fails
MISHAPS = {
    "while True: pass": "timed-out",
    "import asyncio\nawait asyncio.Event().wait()": "timed-out",
    "try:\n    while True: pass\nexcept KeyboardInterrupt: pass": "timed-out",
    STUBBORN: "timed-out",
    "sum(range(10**15))": "timed-out",
    "import os; os._exit(0)": "crashed",
    "import ctypes; ctypes.string_at(0)": "crashed",
    "import sys; sys.exit(0)": "raised",
    HOG: "out-of-memory",
}


@pytest.fixture(scope="module")
def strict():
    with Runner(Settings(jobs=len(MISHAPS), timeout=0.5, memory_mb=200, confine=LINUX)) as runner:
        yield runner


@linux_only
def test_a_mishap_costs_only_its_cell(strict):
    jobs = [Job(source, [Cell("kept = 41"), Cell(source), Cell("kept + 1")]) for source in MISHAPS]
    results = {result.key: result.cells for result in strict.run(jobs)}
    assert {source: cells[1].ending for source, cells in results.items()} == MISHAPS
    for _, mishap, later in results.values():
        assert mishap.outputs[-1]["output_type"] == "error"
        assert value(later) == "42"


def test_spawning_meets_mishaps_in_the_same_way():
    with Runner(Settings(jobs=1, timeout=0.5, memory_mb=200, fork=False, confine=False)) as runner:
        cells = run(runner, "kept = 41", "also = 1\nwhile True: pass", STUBBORN, "kept + also")
    assert endings(cells) == ["finished", "timed-out", "timed-out", "finished"]
    assert value(cells[-1]) == "42"


@linux_only
def test_memory_that_is_kept_or_shared_counts_too(strict):
    kept = "held = []\ntry:\n    for _ in range(1500): held.append(b'x' * 10**6)\nexcept MemoryError: pass"
    assert endings(run(strict, kept, "len(b'x' * 10**8)")) == ["out-of-memory", "finished"]
    shared = (
        "import mmap, time\nm = mmap.mmap(-1, 6 * 10**8)\nm[::4096] = b'x' * len(m[::4096])\ntime.sleep(9)"
    )
    with Runner(Settings(jobs=1, memory_mb=50)) as patient:
        assert endings(run(patient, shared, "1")) == ["out-of-memory", "finished"]


def test_a_thread_that_an_interrupted_cell_left_spinning_is_ended(strict):
    spin = (
        "import threading\ndef spin():\n    while True: pass\nthreading.Thread(target=spin).start()\nspin()"
    )
    cells = run(
        strict,
        "import threading; before = threading.active_count()",
        spin,
        "threading.active_count() - before",
    )
    assert value(cells[-1]) == "0"


def test_a_restart_begins_with_fresh_files_and_repeats_no_output(strict):
    append = "with open('log', 'a') as log: log.write('x')\nprint('once')"
    first, _, _, last = run(
        strict, append, "import os; os._exit(1)", "import os; os.abort()", "open('log').read()"
    )
    assert [output["text"] for output in first.outputs] == ["once\n"]
    assert value(last) == "'x'"


def test_after_many_stops_only_optional_cells_are_skipped(strict):
    crashes = [Cell("import os; os._exit(1)", optional=True)] * 50
    (result,) = strict.run([Job("many", [Cell("kept = 1", optional=True), *crashes, Cell("kept")])])
    assert endings(result.cells) == ["finished", *["crashed"] * 5, *["skipped"] * 45, "finished"]
    assert error(result.cells[-2]) == "CellSkipped"


@linux_only
def test_a_fork_of_the_notebook_does_not_report(strict):
    cells = run(strict, "import os\nchild = os.fork()", "os.waitpid(child, 0); 'parent'", "2")
    assert [value(cell) for cell in cells[1:]] == ["'parent'", "2"]


@linux_only
def test_waiting_for_a_core_is_not_counted(strict):
    pin = f"import os, time; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])\n"
    work = (
        "began, until = time.monotonic(), time.process_time() + 0.3\nwhile time.process_time() < until: pass"
    )
    rivals = [
        subprocess.Popen([sys.executable, "-Sc", pin + "while True: pass"], start_new_session=True)
        for _ in range(5)
    ]
    try:
        cells = run(strict, pin, work, "time.monotonic() - began")
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert cells[1].ending == "finished"
    assert float(value(cells[2])) > 2 * 0.5


@pytest.mark.parametrize(
    "line",
    [
        b"\x80\x04pickle",
        b'["passed", [], [], [], false]',
        b'["finished", [{"output_type": "script"}], [], [], false]',
        b'["finished", [{"output_type": "stream", "name": "stdout", "text": 1}], [], [], false]',
        b'["finished", [], ["\\ud800"], [], false]',
        b"[" * 100_000,
        b"7",
    ],
    ids=lambda line: repr(line[:40]),
)
def test_a_report_is_believed_only_up_to_its_first_malformed_line(tmp_path, line):
    good = b'["finished", [], [], [], false]\n'
    (tmp_path / "report").write_bytes(good + line + b"\n" + good)
    assert len(read_report(tmp_path / "report")) == 1
