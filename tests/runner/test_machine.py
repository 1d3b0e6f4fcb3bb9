"""A fault of the machine stops the run. A notebook that only claims one does not."""

import shutil

import pytest

from autograder.runner import Runner, RunnerError, Settings, machine
from tests.runner.support import endings, linux_only, run

NO_SPACE = "raise OSError(28, 'No space left on device')"


def leave_free(monkeypatch, megabytes):
    usage = shutil.disk_usage(".")._replace(free=megabytes << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)


def test_a_nearly_full_disk_stops_the_run_where_a_notebook_runs_out_of_it(runner, monkeypatch):
    leave_free(monkeypatch, 100)
    assert endings(run(runner, "1 / 0")) == ["raised"]
    with pytest.raises(RunnerError, match="too full"):
        run(runner, NO_SPACE)


def test_a_full_disk_stops_the_run_at_once(monkeypatch):
    leave_free(monkeypatch, 1)
    with pytest.raises(RunnerError, match="too full"), Runner(Settings(confine=False)):
        pass


def test_on_a_roomy_disk_the_fault_is_the_notebooks(runner):
    assert endings(run(runner, NO_SPACE)) == ["raised"]


@linux_only
def test_a_kill_for_want_of_memory_is_the_machines(runner, monkeypatch):
    killed = "import os; os.kill(os.getpid(), 9)"
    monkeypatch.setattr(machine, "out_of_memory_kills", lambda: machine._KILLS_AT_START)
    assert endings(run(runner, killed)) == ["crashed"]
    monkeypatch.setattr(machine, "out_of_memory_kills", lambda: machine._KILLS_AT_START + 1)
    with pytest.raises(RunnerError, match="ran out of memory"):
        run(runner, killed)


def test_a_stuck_cell_leaves_the_later_ones_a_share_of_the_notebooks_time():
    with Runner(Settings(jobs=1, timeout=None, notebook_seconds=2, confine=False)) as runner:
        assert endings(run(runner, "import time; time.sleep(600)", "1")) == ["timed-out", "finished"]
