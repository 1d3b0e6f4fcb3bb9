"""What people leave in notebooks that needs a keyboard, a network or Colab, made harmless."""

import builtins
import getpass
import os
import re
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

PLACEHOLDER = "not-a-real-key"
REPLIES = ("1", "quit", "exit", "q", "", "bye", "stop", "n", "no", "done", "0", "end")
MOST_PROMPTS = 2 * len(REPLIES)  # from one call in one cell
NOT_INSTALLED = "Nothing is installed while a notebook is checked."
INSTALLING = re.compile(
    r"""(^|[;&|\n]) [ \t]* (?:sudo\s+)? (?:\S*python\S*\s+-m\s+ | uv\s+)?
    (?:\S*[/\\])? (?:pip[\d.]*|uv|conda|mamba|apt|apt-get) (?:\.exe)? \s+ (?:-\S+\s+)*
    (?:install|uninstall|add|update|upgrade)\b (?:>&|&>|[^;&|\n])*""",
    re.VERBOSE,
)
NEEDS_COLAB = re.compile(r"^(from|import) google\.colab\b", re.MULTILINE)

_prompts: Counter[tuple[CodeType, int]] = Counter()


class NobodyIsTyping(BaseException):
    """Not an Exception, so that a chat loop which carries on after errors ends all the same."""


class _Reply(str):
    """Whatever the word, `int(input())` gets a number."""

    def __int__(self) -> int:
        return 1

    def __float__(self) -> float:
        return 1.0


def install(shell: InteractiveShell) -> None:
    builtins.input = _input
    getpass.getpass = lambda *_, **__: PLACEHOLDER
    sys.breakpointhook = lambda *_, **__: None
    for installer in ("pip", "uv", "conda", "mamba", "micromamba"):
        shell.register_magic_function(lambda line: print(NOT_INSTALLED), magic_name=installer)
    _skip_installs()


def before_cell(source: str) -> None:
    _prompts.clear()
    if NEEDS_COLAB.search(source):  # an indented import only asks whether this is Colab, and it is not
        _imitate_colab()
    if "nest_asyncio" in source and "nest_asyncio" not in sys.modules and not find_spec("nest_asyncio"):
        with suppress(ImportError):  # ipykernel used to bring it, and now brings its successor
            sys.modules["nest_asyncio"] = import_module("nest_asyncio2")


def _input(prompt: object = "", /) -> str:
    """A number first, since that suits most questions; then each of the words that end a chat."""
    caller = sys._getframe(1)
    asked = _prompts[caller.f_code, caller.f_lasti]
    _prompts[caller.f_code, caller.f_lasti] += 1
    if asked > 2 * MOST_PROMPTS:  # the loop swallows everything
        os._exit(1)
    if asked >= MOST_PROMPTS:
        raise NobodyIsTyping("Nobody can answer input() while a notebook is checked.")
    return _Reply(REPLIES[asked % len(REPLIES)])


def _without_installs(command: Any) -> Any:
    if isinstance(command, str):
        return INSTALLING.sub(rf"\1 echo {NOT_INSTALLED}", command)
    if isinstance(command, list | tuple) and command:
        program = re.split(r"[/\\]", str(command[0]))[-1]
        if INSTALLING.match(" ".join([program, *map(str, command[1:])])):
            return [sys.executable, "-S", "-c", f"print({NOT_INSTALLED!r})"]
    return command


def _skip_installs() -> None:
    start, system = subprocess.Popen.__init__, os.system

    def start_unless_installing(self: Any, args: Any, *more: Any, **options: Any) -> None:
        if isinstance(args, str) and not options.get("shell") and INSTALLING.match(args):
            args = args.split()
        start(self, _without_installs(args), *more, **options)

    subprocess.Popen.__init__ = start_unless_installing  # type: ignore[method-assign]
    os.system = lambda command: system(_without_installs(command))


def _imitate_colab() -> None:
    def nothing(*_: object, **__: object) -> None:
        pass

    try:
        google = import_module("google")
    except ImportError:
        google = sys.modules["google"] = ModuleType("google")
    colab = sys.modules["google.colab"] = vars(google)["colab"] = ModuleType("google.colab")
    parts: dict[str, Any] = {
        "auth": SimpleNamespace(authenticate_user=nothing),
        "drive": SimpleNamespace(mount=nothing),
        "files": SimpleNamespace(download=nothing, upload=dict),
        "output": SimpleNamespace(clear=nothing, enable_custom_widget_manager=nothing),
        "userdata": SimpleNamespace(get=lambda name: PLACEHOLDER),
    }
    vars(colab).update(parts)
    sys.modules.update({f"google.colab.{name}": part for name, part in parts.items()})
