"""An IPython shell that runs cells as ipykernel does, inside an event loop, without sockets or history."""

# mypy: allow-untyped-calls

import ast
import asyncio
import contextvars
import shutil
import subprocess
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import IPython
from IPython.core.autocall import ZMQExitAutocall
from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets import default
from traitlets.config import Config

from autograder.runner.figures import Formatter, redraw_last
from autograder.runner.outputs import Recorder
from autograder.runner.report import error_output

MOST_FRAMES = 20
MOST_CHARACTERS = 2000  # of an error's message, or a frame
IPYTHON = str(Path(IPython.__file__).parent)
BASH = shutil.which("bash") if sys.platform != "win32" else None


class _Results(DisplayHook):
    shell: "Shell"

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.recorder.show("execute_result", format_dict, md_dict, execution_count=self.prompt_count)

    def quiet(self) -> bool:
        """Finding a final semicolon takes a tokenizer, which most cells can be spared."""
        return ";" in self.shell.user_ns.get("_ih", [""])[-1] and bool(super().quiet())

    def log_output(self, format_dict: Any) -> None:
        pass

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Displays(DisplayPublisher):
    shell: "Shell"

    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        display_id = (options.get("transient") or {}).get("display_id", "")
        if options.get("update"):
            self.shell.recorder.update(display_id, data, metadata)
        else:
            self.shell.recorder.show("display_data", data, metadata, display_id)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.recorder.clear(wait)


class _Compiler(CachingCompiler):
    recorder: Recorder

    def cache(self, *code: Any, **options: Any) -> str:
        name: str = super().cache(*code, **options)
        self.recorder.complaints.compiled(name)
        return name


class Shell(InteractiveShell):
    recorder: Recorder
    figures: Formatter
    executing = False
    _loop: asyncio.AbstractEventLoop | None = None

    @classmethod
    def create(cls, recorder: Recorder) -> Self:
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(
            config=config, displayhook_class=_Results, display_pub_class=_Displays, compiler_class=_Compiler
        )
        shell.recorder = _Compiler.recorder = recorder
        shell.figures.publisher = shell.display_pub
        shell.run_line_magic("load_ext", "storemagic")
        shell.keep_profile_in(Path(shell.ipython_dir, "db"))  # loads what that takes, once
        for name in ("clear", "less", "more", "man", "autosave"):  # ipykernel's own, which only show things
            shell.register_magic_function(lambda line: None, magic_name=name)
        return shell

    def init_display_formatter(self) -> None:
        self.display_formatter = self.figures = Formatter(parent=self)
        self.configurables.append(self.figures)  # type: ignore[arg-type]

    def keep_profile_in(self, folder: Path) -> None:
        """%cd and %store write there, since the profile that all notebooks share is closed to them."""
        self.db = type(self.db)(str(folder))

    def warm_up(self, sources: Iterable[str]) -> None:
        """Load what running cells loads, then forget them and the event loop, which forks must not share."""
        for source in sources:
            self.execute(source)
        if self._loop:
            self._loop.close()
        self._loop = None
        self.reset()

    def execute(self, source: str) -> BaseException | None:
        """Run a cell, and return what kept it from reaching its end."""
        if self._loop is None:
            self._loop, self._context = asyncio.new_event_loop(), contextvars.copy_context()
            asyncio.set_event_loop(self._loop)
        cell = self._loop.create_task(self._execute(source), context=self._context)
        try:
            self.executing = True
            return self._loop.run_until_complete(cell)
        except BaseException as error:  # raised in the loop while the cell was awaiting
            self.executing = False
            cell.cancel()
            with suppress(BaseException):
                self._loop.run_until_complete(cell)
            return error
        finally:
            self.executing = False

    async def _execute(self, source: str) -> BaseException | None:
        python, mistake = source, None
        try:
            python = self.transform_cell(source)
        except Exception:
            mistake = sys.exc_info()
        result = await self.run_cell_async(
            source, store_history=True, transformed_cell=python, preprocessing_exc_tuple=mistake
        )
        redraw_last(self.events.callbacks["post_execute"])
        self.events.trigger("post_execute")
        self.events.trigger("post_run_cell", result)
        return result.error_in_exec if result.error_before_exec is None else result.error_before_exec

    def transform_cell(self, raw_cell: str) -> str:
        """Plain Python skips IPython's tokenizers. A lone word such as `pwd` may still be a magic."""
        with suppress(SyntaxError, ValueError):
            match ast.parse(raw_cell).body:
                case [ast.Expr(value)] if not isinstance(value, ast.Call):
                    pass
                case _ if not self.input_transformers_post:
                    return raw_cell + "\n"
        return str(super().transform_cell(raw_cell))

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """A plain traceback: IPython's own takes a tenth of a second to colour."""
        error, frames = (exc_tuple or sys.exc_info())[1:]
        if error is None or isinstance(error, MemoryError):
            return
        name, message = type(error).__name__, "(its message could not be shown)"
        lines = None
        with suppress(Exception):
            message = str(error)[:MOST_CHARACTERS]
            own = getattr(error, "_render_traceback_", None)
            lines = [str(line)[:MOST_CHARACTERS] for line in (own() if own else _traceback(error, frames))]
        self.recorder.add(error_output(name, message, lines and lines[-2 * MOST_FRAMES :]))

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def _format_exception_for_storage(self, exception: Any, *_: Any, **__: Any) -> dict[str, Any]:
        return {}

    def system(self, cmd: str) -> None:
        """`!command`. As on ipykernel's terminal, its errors count as ordinary output."""
        command = self.var_expand(cmd, depth=1)
        ended = subprocess.run(command, shell=True, executable=BASH, stdout=1, stderr=1, check=False)
        self.user_ns["_exit_code"] = ended.returncode

    @default("exiter")
    def _exiter_default(self) -> ZMQExitAutocall:
        return ZMQExitAutocall(self)

    def ask_exit(self) -> None:
        """`exit()` does not interrupt a cell in Jupyter, and here the notebook goes on too."""

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")


def _traceback(error: BaseException, frames: TracebackType | None) -> list[str]:
    while frames and frames.tb_frame.f_code.co_filename.startswith((IPYTHON, __file__)):
        frames = frames.tb_next
    stack = traceback.StackSummary.extract(traceback.walk_tb(frames), limit=-MOST_FRAMES).format()
    heading = ["Traceback (most recent call last):"] if stack else []
    return [line.rstrip("\n") for line in (*heading, *stack, *traceback.format_exception_only(error))]
