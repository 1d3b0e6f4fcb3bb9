"""Installs the course into .venv when that is needed, then runs it.

python start.py          open the lessons in JupyterLab
python start.py check    any other `course` command; --help lists them
python start.py test     run the tests
"""

# Every Python must be able to read this file, to be told that it is too old: so no newer syntax.
# ruff: noqa: UP031, PTH110, PTH112, PTH113, PTH118, PTH120, PTH123, RUF005

import hashlib
import os
import shutil
import subprocess
import sys
import time

OLDEST = (3, 11)
HOME = os.path.dirname(os.path.realpath(__file__))
VENV = os.path.join(HOME, ".venv")
SCRIPTS = os.path.join(VENV, "Scripts" if os.name == "nt" else "bin")
PYTHON = os.path.join(SCRIPTS, "python.exe" if os.name == "nt" else "python")
RECORD = os.path.join(VENV, "course-install.txt")
TEST_RECORD = os.path.join(VENV, "course-test-install.txt")
LOG = os.path.join(VENV, "install.log")
UV_FOLDER = os.path.join(VENV, "installer")
UV = "uv==0.14.0"
COURSE, TEST_TOOLS = "requirements.txt", "requirements-test.txt"
UNFINISHED = b"unfinished"

# pip's settings that say where packages come from, and the variables that say the same to uv.
UV_SETTINGS = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
}


def read(path):
    # type: (str) -> bytes
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read()


def write(path, content):
    # type: (str, bytes) -> None
    with open(path, "wb") as file:
        file.write(content)


def place():
    # type: () -> bytes
    """An environment only works where it was made, so the record says where that was."""
    return os.fsencode(HOME) + b"\n"


def wanted(pins):
    # type: (str) -> bytes
    recipe = read(os.path.join(HOME, pins)) + read(os.path.join(HOME, "pyproject.toml"))
    return place() + hashlib.sha256(recipe).hexdigest().encode()


def can_be_kept():
    # type: () -> bool
    """Whether .venv is whole, so that packages which the learner added to it may stay."""
    state = read(RECORD)
    if not os.path.exists(PYTHON) or (state and not state.startswith(place())):
        return False
    test = "import sys, pip._internal.cli.main; assert sys.version_info >= %r" % (OLDEST,)
    return subprocess.run([PYTHON, "-c", test], capture_output=True).returncode == 0


def say(text):
    # type: (str) -> None
    sys.stderr.write(text)
    sys.stderr.flush()


def step(doing, command, environment=None):
    # type: (str, list[str], dict[str, str] | None) -> bool
    """Runs a command with its output in the log, and shows a dot for each second that it takes."""
    say(doing + " ")
    began = time.monotonic()
    with open(LOG, "wb") as log:
        child = subprocess.Popen(
            command, cwd=HOME, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        while child.returncode is None:
            try:
                child.wait(timeout=1)
            except subprocess.TimeoutExpired:
                say(".")
    outcome = "failed" if child.returncode else "done"
    say(" %s (%.0f s)\n" % (outcome, time.monotonic() - began))
    return child.returncode == 0


def own_pip():
    # type: () -> list[str]
    """This Python's pip, which spares us installing one first."""
    from importlib.util import find_spec

    if find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    step("Adding pip", [PYTHON, "-m", "ensurepip"])
    return [PYTHON, "-m", "pip"]


def settings_for_uv(listing):
    # type: (str) -> dict[str, str] | None
    """From the output of `pip config list`. None if pip may use no index, and so must do the work itself."""
    import ast

    pips = {}
    for section in ("global.", "install.", ":env:."):  # each overrides the one before
        for name, _, value in (line.partition("=") for line in listing.splitlines()):
            if name.startswith(section):
                pips[name[len(section) :]] = ast.literal_eval(value).strip()
    if pips.get("no-index", "0").lower() not in ("0", "false", "no", "off"):
        return None
    for name, separator in (("extra-index-url", " "), ("trusted-host", " "), ("find-links", ",")):
        pips[name] = separator.join(pips.get(name, "").split())
    return {variable: pips[name] for name, variable in UV_SETTINGS.items() if pips.get(name)}


def install_with_uv(requirements):
    # type: (list[str]) -> bool
    """pip fetches uv, which is many times quicker, and is thrown away with its cache afterwards."""
    pip = own_pip()
    config = subprocess.Popen(pip + ["config", "list"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    fetch = ["install", "--disable-pip-version-check", "--no-compile", "--no-user", "--only-binary=:all:"]
    try:
        fetched = step("Fetching the installer", pip + fetch + ["--target", UV_FOLDER, UV])
        settings = settings_for_uv(config.communicate()[0].decode(errors="replace"))
        uv = shutil.which("uv", path=os.path.join(UV_FOLDER, "bin"))
        if not fetched or not uv or settings is None:
            return False
        command = [uv, "pip", "install", "--python", PYTHON, "--cache-dir", os.path.join(UV_FOLDER, "cache")]
        command += ["--no-config", "--no-deps", "--system-certs", "--index-strategy=unsafe-best-match", "pip"]
        return step("Installing the course", command + requirements, dict(os.environ, **settings))
    finally:
        shutil.rmtree(UV_FOLDER, ignore_errors=True)


def install_with_pip(requirements):
    # type: (list[str]) -> None
    if not can_be_kept() and not step("Adding pip", [PYTHON, "-m", "ensurepip"]):
        sys.exit("This Python has no pip. On Debian or Ubuntu, install python3-venv, then run this again.")
    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--no-compile"]
    if not step("Installing with pip, which can take a few minutes", pip + requirements):
        reason = "\n".join(read(LOG).decode(errors="replace").strip().splitlines()[-8:])
        sys.exit("%s\nThe install failed (all of it is in %s); run this again to retry." % (reason, LOG))


def install(lists):
    # type: (dict[str, str]) -> None
    """Installs lists of pins, given with the file that records each."""
    import venv

    if not os.path.isfile(os.path.join(HOME, COURSE)):
        sys.exit("requirements.txt is not beside start.py: unpack the whole folder, then try again.")
    say("Setting up the course in .venv. This needs the network, once.\n")
    is_new = not can_be_kept()
    if is_new:
        try:
            venv.create(VENV, clear=True, symlinks=os.name != "nt")
        except OSError as error:
            sys.exit("Could not make .venv: %s." % error)
    write(RECORD, UNFINISHED)
    requirements = [word for pins in lists for word in ("-r", pins)]
    if not (is_new and install_with_uv(requirements)):
        install_with_pip(requirements)
    if TEST_TOOLS in lists:
        subprocess.run([PYTHON, "-m", "compileall", "-qq", "-j0", VENV, "autograder"], cwd=HOME)
    else:  # while JupyterLab starts
        quiet = subprocess.DEVNULL
        subprocess.Popen(
            [PYTHON, "-Pm", "autograder.cli.precompile"], stdin=quiet, stdout=quiet, stderr=quiet
        )
    for pins, record in lists.items():
        write(record, wanted(pins))


def run(arguments):
    # type: (list[str]) -> None
    os.environ["COURSE_HOME"] = HOME
    os.environ["PATH"] = SCRIPTS + os.pathsep + os.environ.get("PATH", "")
    if arguments[0] == "test":
        del os.environ["COURSE_HOME"]
        os.chdir(HOME)
        command = [PYTHON, "-m", "pytest", "-n", "auto", "--dist", "loadfile"] + arguments[1:]
    else:
        command = [PYTHON, "-P", "-m", "autograder.cli"] + arguments
    if os.name != "nt":
        os.execv(PYTHON, command)
    child = subprocess.Popen(command)
    while child.returncode is None:
        try:
            child.wait()
        except KeyboardInterrupt:  # Windows tells the child too, and the child decides whether to stop
            continue
    sys.exit(child.returncode)


def main():
    # type: () -> None
    if sys.version_info[:2] < OLDEST:
        versions = OLDEST + sys.version_info[:2]
        sys.exit("This course needs Python %d.%d or later, and this is Python %d.%d." % versions)
    arguments = sys.argv[1:] or ["lab"]
    lists = {COURSE: RECORD}
    if arguments[0] == "test":
        if not os.path.isdir(os.path.join(HOME, "tests")):
            sys.exit("This folder has no tests; to check your answers, run: python start.py check")
        lists[TEST_TOOLS] = TEST_RECORD
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # packages are compiled as they are first used
    if not os.path.exists(PYTHON) or any(read(record) != wanted(pins) for pins, record in lists.items()):
        try:
            install(lists)
        except KeyboardInterrupt:
            sys.exit("\nThe install was interrupted; run this again to finish it.")
    run(arguments)


if __name__ == "__main__":
    main()
