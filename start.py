"""Installs the course into .venv when that is needed, then runs it.

python start.py          open the lessons in JupyterLab
python start.py check    any other `course` command; --help lists them
python start.py test     run the tests
"""

# Every Python must be able to read this file, to be told that it is too old: so no newer syntax.
# ruff: noqa: UP031, PTH110, PTH112, PTH113, PTH118, PTH120, PTH123, RUF005

import hashlib
import os
import subprocess
import sys

OLDEST = (3, 11)
HOME = os.path.dirname(os.path.realpath(__file__))
VENV = os.path.join(HOME, ".venv")
SCRIPTS = os.path.join(VENV, "Scripts" if os.name == "nt" else "bin")
PYTHON = os.path.join(SCRIPTS, "python.exe" if os.name == "nt" else "python")
RECORD = os.path.join(VENV, "course-install.txt")
UNFINISHED = b"unfinished"


def read(path):
    # type: (str) -> bytes
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read()


def record(state):
    # type: (bytes) -> None
    with open(RECORD, "wb") as file:
        file.write(state)


def place():
    # type: () -> bytes
    """An environment only works where it was made, so the record says where that was."""
    return os.fsencode(HOME) + b"\n"


def wanted():
    # type: () -> bytes
    recipe = read(os.path.join(HOME, "requirements.txt")) + read(os.path.join(HOME, "pyproject.toml"))
    return place() + hashlib.sha256(recipe).hexdigest().encode()


def succeeds_quietly(*arguments):
    # type: (str) -> bool
    return subprocess.run((PYTHON,) + arguments, capture_output=True).returncode == 0


def can_be_kept():
    # type: () -> bool
    """Whether .venv is whole, so that packages which the learner added to it may stay."""
    state = read(RECORD)
    if not os.path.exists(PYTHON) or (state and not state.startswith(place())):
        return False
    return succeeds_quietly(
        "-c", "import sys, pip._internal.cli.main; assert sys.version_info >= %r" % (OLDEST,)
    )


def step(number, doing):
    # type: (int, str) -> None
    sys.stderr.write("[%d/3] %s\n" % (number, doing))
    sys.stderr.flush()


def install():
    # type: () -> None
    import venv

    if not os.path.isfile(os.path.join(HOME, "requirements.txt")):
        sys.exit("requirements.txt is not beside start.py: unpack the whole folder, then try again.")
    step(1, "Preparing a Python environment in .venv")
    if not can_be_kept():
        try:
            venv.create(VENV, clear=True, symlinks=os.name != "nt", with_pip=True)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit("Could not make .venv; on Debian or Ubuntu, install python3-venv first (%s)." % error)
    record(UNFINISHED)
    step(2, "Installing the course; this needs the network, once, and takes a few minutes")
    pip = "-m pip install --disable-pip-version-check --no-compile -r requirements.txt"
    if subprocess.call([PYTHON] + pip.split(), cwd=HOME, stdout=sys.stderr) != 0:
        sys.exit("The install failed, for the reason that pip gives above; run this again to retry.")
    step(3, "Compiling, so that notebooks start quickly")
    succeeds_quietly("-m", "compileall", "-qq", "-j", "0", VENV, os.path.join(HOME, "autograder"))
    record(wanted())


def run(arguments):
    # type: (list[str]) -> None
    os.environ["COURSE_HOME"] = HOME
    os.environ["PATH"] = SCRIPTS + os.pathsep + os.environ.get("PATH", "")
    if arguments[0] == "test":
        if not os.path.isdir(os.path.join(HOME, "tests")):
            sys.exit("This folder has no tests; to check your answers, run: python start.py check")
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
    if read(RECORD) != wanted() or not os.path.exists(PYTHON):
        try:
            install()
        except KeyboardInterrupt:
            sys.exit("\nThe install was interrupted; run this again to finish it.")
    run(sys.argv[1:] or ["lab"])


if __name__ == "__main__":
    main()
