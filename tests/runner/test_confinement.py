"""Each refusal is tried on a file, listener or process of the test's own, and shown to work unconfined."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from autograder.bundle import bundled
from autograder.runner import CannotConfineError, Runner, Settings
from tests.runner.support import endings, error, linux_only, printed, run, value

pytestmark = linux_only

IMPORTS = "import os, resource, socket, subprocess, sys"
ATTEMPTS = [
    "open('{folder}/key').read()",
    "os.listdir('{folder}')",
    "os.symlink('{folder}/key', 'link'); open('link').read()",
    "open('/proc/self/root{folder}/key').read()",
    "subprocess.run(['cat', '{folder}/key'], check=True)",
    "open('{folder}/new', 'w')",
    "os.truncate('{folder}/grades', 0)",
    "os.open('{folder}/grades', os.O_RDONLY | os.O_TRUNC)",
    "os.link('{folder}/key', 'hard')",
    "os.remove('{folder}/grades')",
    "socket.create_connection(('127.0.0.1', {tcp}))",
    "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "socket.socket(socket.AF_UNIX).connect('{folder}/stream')",
    "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{folder}/gram')",
    "os.kill({pid}, 0)",
    "open('/proc/{pid}/environ').read()",
    "open('/proc/{pid}/cmdline').read()",
    "resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
    "os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
]


@pytest.fixture
def attempts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    for name in ("key", "grades"):
        (folder / name).write_bytes(b"private")
    with ExitStack() as stack:

        def listener(family, kind, address):
            opened = stack.enter_context(socket.socket(family, kind))
            opened.bind(address)
            if kind == socket.SOCK_STREAM:
                opened.listen()
            return opened.getsockname()[1]

        tcp = listener(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))
        udp = listener(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))
        listener(socket.AF_UNIX, socket.SOCK_STREAM, str(folder / "stream"))
        listener(socket.AF_UNIX, socket.SOCK_DGRAM, str(folder / "gram"))
        other = stack.enter_context(subprocess.Popen(["sleep", "600"], env={}))
        stack.callback(other.kill)
        yield [attempt.format(folder=folder, tcp=tcp, udp=udp, pid=other.pid) for attempt in ATTEMPTS]


def pretend_landlock_1():
    import py_landlock

    py_landlock.get_abi_version = lambda: 1


@pytest.mark.parametrize(
    "settings",
    [{}, {"fork": False}, {"warm_up": f"{__name__}.pretend_landlock_1"}],
    ids=["forked", "spawned", "oldest kernel"],
)
def test_every_attempt_is_refused(attempts, settings):
    with Runner(Settings(jobs=1, **settings)) as runner:
        _, *cells, own = run(
            runner, IMPORTS, *attempts, "open('own', 'w').write('x'), os.kill(os.getpid(), 0)"
        )
    assert [a for a, cell in zip(attempts, cells, strict=True) if cell.ending != "raised"] == []
    assert set(map(error, cells)) <= {"PermissionError", "OSError", "CalledProcessError"}
    assert value(own) == "(1, None)"


def test_every_attempt_works_unconfined(attempts):
    with Runner(Settings(jobs=1, confine=False)) as runner:
        assert set(endings(run(runner, IMPORTS, *attempts))) == {"finished"}


def test_attributes_of_files_outside_do_not_change(runner, tmp_path):
    (path := tmp_path / "grades").touch(0o600)
    before = path.stat()
    run(
        runner,
        IMPORTS,
        f"os.chmod('{path}', 0o777)",
        f"os.utime('{path}', (0, 0))",
        f"os.chown('{path}', 9, 9)",
    )
    after = path.stat()
    assert (after.st_mode, after.st_mtime, after.st_uid) == (before.st_mode, before.st_mtime, before.st_uid)


def test_the_checkout_is_closed_but_for_the_package_and_its_assets(runner):
    listing = "os.listdir({!r})".format
    allowed = run(runner, IMPORTS, listing(str(bundled("assets"))), "import autograder.verdict")
    assert set(endings(allowed)) == {"finished"}
    refused = run(runner, IMPORTS, listing(str(bundled("solutions"))), f"open({__file__!r})")
    assert [error(cell) for cell in refused[1:]] == ["PermissionError"] * 2


def test_the_inner_of_a_library_and_a_private_folder_decides(tmp_path):
    """The libraries lie in a class folder, and another class folder lies among the libraries."""
    base = tmp_path / "class" / "libraries"
    packages = base / "lib" / f"python{sys.version_info[0]}.{sys.version_info[1]}" / "site-packages"
    (packages / "inner").mkdir(parents=True)
    (packages / "library.py").write_bytes(b"")
    (packages / "shortcut").symlink_to(packages / "inner")
    secrets = [packages / "inner" / "key", packages / "shortcut" / "key", tmp_path / "class" / "key"]
    for secret in secrets:
        secret.write_bytes(b"private")
    private = (tmp_path / "class", packages / "inner")
    with Runner(Settings(jobs=1, private=private, environment={"PYTHONUSERBASE": str(base)})) as runner:
        cells = run(runner, *(f"open('{path}').read()" for path in [packages / "library.py", *secrets]))
    assert endings(cells) == ["finished", "raised", "raised", "raised"]


@pytest.mark.parametrize(
    "ordinary",
    [
        "import shutil, pathlib; pathlib.Path('a').touch()\n"
        "shutil.copy2('a', 'b'); shutil.move('b', os.environ['HOME'])",
        "import tempfile; tempfile.NamedTemporaryFile().write(b'x')",
        "import sqlite3; sqlite3.connect('db').execute('create table t (n)')",
        "import multiprocessing\n"
        "with multiprocessing.get_context('fork').Pool(2) as p: assert p.map(abs, [-1]) == [1]",
        "import asyncio; await asyncio.to_thread(asyncio.run, asyncio.sleep(0))",
        "child = subprocess.Popen(['sleep', '0.1']); child.wait()",
        "subprocess.run([sys.executable, '-c', 'import autograder.verdict, numpy'], check=True)",
        "import ssl, zoneinfo; ssl.create_default_context(); zoneinfo.ZoneInfo('Asia/Tokyo')",
        "import psutil; psutil.Process().memory_info()",
        "import multiprocessing; assert multiprocessing.Value('i', 7).value == 7",
        "os.mkdir('data')\n%cd data\nassert os.getcwd().endswith('data')",
        "kept = 1\n%store kept\ndel kept\n%store -r kept\nassert kept == 1",
        "import pathlib; os.mkdir('d'); pathlib.Path('f').touch(); pathlib.Path('f').rename('d/f')",
        "for name in ('cpu.max', 'cpu/cpu.cfs_quota_us', 'cpu/cpu.cfs_period_us'):  # as joblib does\n"
        "    if os.path.exists(path := f'/sys/fs/cgroup/{name}'): open(path).read()",
        "%%bash\necho fine > /dev/null",
    ],
)
def test_ordinary_work_is_not_hindered(runner, ordinary):
    _, cell = run(runner, IMPORTS, ordinary)
    assert (cell.ending, printed(cell, "stderr")) == ("finished", ""), cell


def test_the_caller_s_environment_and_earlier_work_are_not_in_memory(monkeypatch):
    monkeypatch.setenv("INSTRUCTOR_TOKEN", "token-" + "5f2c")
    search = """
import re
found = set()
with open('/proc/self/mem', 'rb', 0) as memory:
    for start, end in re.findall(r'(?m)^(\\w+)-(\\w+) rw', open('/proc/self/maps').read()):
        memory.seek(int(start, 16))
        found.update(re.findall(rb'(token|earlier|mine)-5f2c', memory.read(int(end, 16) - int(start, 16))))
found
"""
    with Runner(Settings(jobs=1)) as runner:
        run(runner, "print('earlier-5f2c')")
        assert value(run(runner, "'mine-5f2c'", search)[1]) == "{b'mine'}"


def test_root_keeps_none_of_its_powers(runner):
    (cell,) = run(runner, "[line.split()[1] for line in open('/proc/self/status') if 'CapPrm' in line]")
    assert value(cell) == "['0000000000000000']"


def test_without_landlock_the_runner_refuses_and_says_what_to_do(monkeypatch):
    import py_landlock

    def missing():
        raise py_landlock.LandlockNotAvailableError(os.strerror(38))

    monkeypatch.setattr(py_landlock, "get_abi_version", missing)
    with (
        pytest.raises(CannotConfineError, match=r"Linux.*WSL.*container.*--unconfined.*keys"),
        Runner(Settings()),
    ):
        pass


def test_putting_a_folder_back_follows_no_link_and_waits_on_no_pipe(runner, tmp_path):
    (tmp_path / "key").write_text("secret", encoding="utf-8")
    (folder := tmp_path / "work").mkdir()
    run(runner, f"import os; os.symlink({str(tmp_path / 'key')!r}, 'link'); os.mkfifo('pipe')", folder=folder)
    cells = run(runner, "import os; os._exit(0)", "open('link').read()", folder=folder, reset=True)
    assert error(cells[1]) == "PermissionError"


def close_the_temporary_folder():
    from autograder.runner.confinement import files

    files.OWN = files.READ


def test_a_file_system_that_landlock_closes_stops_the_run():
    with (
        Runner(Settings(jobs=1, warm_up=f"{__name__}.close_the_temporary_folder")) as runner,
        pytest.raises(CannotConfineError, match="cannot write, read and delete a file"),
    ):
        run(runner, "1")


def test_without_landlock_there_is_still_no_network(attempts):
    sockets = [attempt for attempt in attempts if attempt.startswith("socket.")]
    with Runner(Settings(jobs=1, as_user=os.getuid())) as runner:
        assert [error(cell) for cell in run(runner, IMPORTS, *sockets)[1:]] == ["PermissionError"] * 4
