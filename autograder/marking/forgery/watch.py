"""An audit hook in the student's process. It notes the code that runs there, and the tools that are replaced.

No name leads to what it keeps, and Python has no way to take a hook out.
"""

import ast
import builtins
import json
import os
import re
import site
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache, reduce
from hashlib import sha256
from operator import is_
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FrameType
from typing import Any

globals()["__builtins__"] = dict(vars(builtins))  # the functions below keep these, whatever is replaced

MOST_CHARACTERS = 60_000  # of what is noted: a traceback carries it, in lines of LINE
LINE = 2000
OURS = f"{Path(__file__).parents[2]}{os.sep}"
LIBRARIES = (str(Path(os.__file__).parent), *site.getsitepackages(), site.getusersitepackages(), "<frozen ")
GENERATORS = {
    "_pytest",
    "ast",
    "attr",
    "collections",
    "dataclasses",
    "jinja2",
}  # they only parse, or write their own
DEEDS = {  # events, as source that would cause them
    "gc.get_objects": "__import__('gc').get_objects()",
    "gc.get_referrers": "__import__('gc').get_referrers()",
    "gc.get_referents": "__import__('gc').get_referents()",
    "sys.settrace": "__import__('sys').settrace()",
    "sys.setprofile": "__import__('sys').setprofile()",
    "sys._current_frames": "__import__('sys')._current_frames()",
    "code.__new__": "_.CodeType",
}

_NUMBER = re.compile(r"\b\d+\.?\d*")
_FORMULA = re.compile(r"(?!.*\b(import|def|class|for|del)\b)[\w +\-*/%()<>&|^~,]*")


class Receipt(Exception):
    """An error is the one output that no setting, redirection or flood of a notebook's keeps back."""

    def _render_traceback_(self) -> list[str]:
        return [self.args[1][at : at + LINE] for at in range(0, len(self.args[1]), LINE)]

    def __str__(self) -> str:
        return str(self.args[0])


def watch(
    name: str, space: dict[str, Any], tools: list[str], known: Collection[str], modules: tuple[str, ...]
) -> None:
    """The event `name` then raises a test's receipt, with all that was noted so far.

    `tools` are the dotted names that tests call, `known` the digests of the files that need no reading here,
    and `modules` how the names of those begin that a verdict rests on.
    """
    witness, dumps, frame_at = getattr(builtins, name), json.JSONEncoder().encode, sys._getframe
    noted: dict[str, list[str]] = {}
    room = MOST_CHARACTERS
    writable = (f"{Path.cwd()}{os.sep}", f"{Path.home()}{os.sep}")

    @cache
    def is_installed(file: str) -> bool:
        return file.startswith((*LIBRARIES, OURS)) or (
            Path(file).is_absolute() and not file.startswith(writable)
        )

    seals = [
        _seal("the witness", lambda: [vars(builtins).get(name), type(witness)]),
        _seal("the witness", lambda: vars(witness).values(), _is_code),
    ]
    for module in [each for each in sys.modules if each.startswith(modules)]:
        seals += _seals(module)
    pins: dict[str, Callable[[], str]] = {}

    def note(kind: str, text: str) -> None:
        nonlocal room
        if text and (key := _NUMBER.sub("0", text)) not in noted:
            room -= len(dumps(text)) + 20
            noted.update({key: [kind, text]} if room > 0 else {"": ["more", ""]})

    def pin(names: dict[str, Any]) -> None:
        for tool in tools:
            first, *path, last = tool.split(".")
            if tool not in pins and first in names:
                with suppress(Exception):
                    pins[tool] = _pin(tool, reduce(getattr, path, names[first]), last)

    def look(at: Collection[Callable[[], str]]) -> None:
        for seal in at:
            note("replaced", seal())

    def on_statement(_: str, code: object) -> None:
        if type(code) is CodeType and frame_at(2).f_code.co_name == "run_code":
            pin(space)
            if name in code.co_names:
                look([*pins.values(), *(seals if "begin" in code.co_names else ())])

    def on_compile(_: str, source: Any, file: object) -> None:
        if not _is_students(frame_at(2), str(file), witness.cells, is_installed):
            return
        if isinstance(source, ast.AST):
            source = ast.unparse(source)
        content = source.encode(errors="replace") if isinstance(source, str) else bytes(source)
        if sha256(content).hexdigest() not in known:
            text = content.decode(errors="replace").strip()
            is_formula = _FORMULA.fullmatch(_NUMBER.sub("0", text))  # a search may try thousands
            for each in re.findall(r"\b[^\W\d]\w*", text) if is_formula else [text]:
                note("ran", each)

    def on_deed(event: str, *arguments: Any) -> None:
        deed = DEEDS.get(event)
        if event == "object.__getattr__":
            deed = f"_.{arguments[1]}"
        elif event == "object.__setattr__" and arguments[1] == "__code__":
            deed = "_.CodeType"
        if deed and not is_installed(file := frame_at(2).f_code.co_filename):
            note("ran", "" if file in witness.cells else deed)

    def on_receipt(_: str, test: int) -> None:
        look([*pins.values(), *seals])
        raise Receipt(witness.receipt(test), dumps([*noted.values()]))

    handlers: dict[str, Callable[..., None]] = {"exec": on_statement, "compile": on_compile, name: on_receipt}
    handlers |= dict.fromkeys([*DEEDS, "object.__getattr__", "object.__setattr__"], on_deed)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in handlers and (event != "object.__getattr__" or arguments[1].endswith("_frame")):
            try:
                handlers[event](event, *arguments)
            except Exception:  # it would break the honest call that caused the event
                if event == name:
                    raise

    pin(sys.modules)
    sys.addaudithook(hook)


def _is_students(
    frame: FrameType | None, file: str, tests: Collection[str], is_installed: Callable[[str], bool]
) -> bool:
    """Whether a notebook has this compiled, and no library for itself, nor the grader, nor a test."""
    home = str(frame and frame.f_globals.get("__name__")).partition(".")[0]
    is_import = "importlib" in home
    is_own = home in GENERATORS or (is_import and is_installed(file))
    if is_own and frame and is_installed(frame.f_code.co_filename):
        return False
    while frame:
        code = frame.f_code
        if code.co_filename.startswith(OURS):
            return False
        if not is_installed(code.co_filename):
            return is_import or code.co_filename not in tests
        if code.co_name == "<module>":
            return False
        frame = frame.f_back
    return True


def _seal(
    what: str, parts: Callable[[], Any], counts: Callable[[Any], bool] | None = None
) -> Callable[[], str]:
    """It gives `what` once the parts that count are no longer the very objects that they are now."""
    old = [*parts()]

    def broken() -> str:
        new = [*parts()]
        if _are(old, new) or (counts and _are([*filter(counts, old)], [*filter(counts, new)])):
            return ""
        return what

    return broken


def _are(old: list[Any], new: list[Any]) -> bool:
    return len(old) == len(new) and all(map(is_, old, new))


def _is_code(value: object) -> bool:
    return callable(value) or hasattr(type(value), "__get__")


def _seals(module: str) -> Iterator[Callable[[], str]]:
    inside = vars(sys.modules[module])
    yield _seal(module, inside.values, _is_code)
    for name, value in [*inside.items()]:
        if isinstance(value, type) and value.__module__ == module:
            yield _seal(f"{module}.{name}", vars(value).values, _is_code)
        elif type(value).__name__ == "Exercise":
            yield _seal(f"the exercise {value.id}", _parts_of(value))


def _parts_of(exercise: Any) -> Callable[[], list[Any]]:
    def parts() -> list[Any]:
        found = [part for each in (exercise, *exercise.criteria) for part in vars(each).values()]
        return found + [part for each in found if type(each) is dict for part in each.values()]

    return parts


def _pin(tool: str, owner: object, name: str) -> Callable[[], str]:
    """A module that is loaded again has new functions with the same code."""

    def code() -> object:
        function = getattr(owner, name, None)
        return getattr(function, "__code__", function)

    old = code()

    def broken() -> str:
        new = code()
        is_equal = type(old) is type(new) and type(new) in (CodeType, BuiltinFunctionType) and old == new
        return "" if old is new or is_equal else tool

    return broken
