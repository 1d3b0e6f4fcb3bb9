import pytest

from autograder.runner.stubs import NOT_INSTALLED
from tests.runner.support import endings, error, linux_only, printed, run, value


@pytest.mark.parametrize(
    "habit",
    [
        "name = input('Name? ')",
        "total = int(input()) + float(input())\nmore = [int(input()) for _ in range(3)]",
        "import getpass, os\nos.environ['SOME_KEY'] = getpass.getpass('Key: ')",
        "while input('You: ').lower() not in ('q', 'bye'): pass",
        "while input(): pass",
        "exit()",
        "import asyncio, nest_asyncio\nnest_asyncio.apply()\nasyncio.run(asyncio.sleep(0))",
        "quit(1)",
        "breakpoint()",
        "from dotenv import load_dotenv\nload_dotenv()",
        "from google.colab import drive, userdata\ndrive.mount('/content')\nkey = userdata.get('KEY')",
        "import google.colab.userdata\ngoogle.colab.userdata.get('KEY')",
    ],
)
def test_the_rest_of_a_cell_runs_after_a_habit(runner, habit):
    cell, later = run(runner, f"{habit}\n'reached'", "import asyncio\nawait asyncio.sleep(0, 'later')")
    assert (value(cell), value(later)) == ("'reached'", "'later'")
    assert not printed(cell, "stderr")


@pytest.mark.parametrize(
    "install",
    [
        "%pip install -q ./absent.whl",
        "pip install ./absent.whl",
        "%conda install ./absent.conda",
        "!pip3 install -U './absent.whl' 2>&1",
        "!cd . && uv pip install ./absent.whl",
        "import sys\n!{sys.executable} -m pip -q install ./absent.whl",
        "import os; assert os.system('pip install ./absent.whl') == 0",
        "import subprocess, sys\n"
        "subprocess.check_call([sys.executable, '-m', 'pip', 'install', './absent.whl'])",
    ],
)
def test_nothing_is_installed(runner, install):
    (cell,) = run(runner, install)
    assert (cell.ending, printed(cell).strip()) == ("finished", NOT_INSTALLED)


@linux_only
def test_the_commands_around_an_install_still_run(runner):
    (cell,) = run(runner, "!echo pip install && pip install ./absent.whl; echo after")
    assert printed(cell).splitlines() == ["pip install", NOT_INSTALLED, "after"]


def test_a_chat_loop_with_no_way_out_ends_long_before_the_timeout(runner):
    loop = "while True:\n    try: input()\n    except {}: pass"
    cells = run(runner, "kept = 1", loop.format("Exception"), loop.format("BaseException"), "kept")
    assert endings(cells) == ["finished", "raised", "crashed", "finished"]
    assert error(cells[1]) == "NobodyIsTyping"


def test_a_notebook_that_asks_whether_this_is_colab_hears_no(runner):
    (cell,) = run(runner, "try:\n    import google.colab\nexcept ImportError:\n    print('no')")
    assert printed(cell) == "no\n"
