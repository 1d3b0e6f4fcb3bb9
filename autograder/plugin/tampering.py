"""In grading, a replaced `check` is put back, and whatever else would bend a verdict is named."""

import ast
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from operator import attrgetter, is_
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from autograder.checks import Exercise
from autograder.checks.judge import Judgement, judge
from autograder.notebook import catalog, commands
from autograder.runner import Guard, Output
from autograder.verdict import Verdict

# Notebooks and their libraries replace these for honest reasons.
FREE_BUILTINS = {"_", "__import__", "display", "exit", "help", "input", "open", "print", "quit"}
_code = attrgetter("__code__")


class CheckGuard(Guard):
    """Watches the cells that end in `check("id", ...)`. Other cells cost it a search of their text."""

    def __init__(self, modules: Iterable[str], entries: Iterable[catalog.Entry]) -> None:
        self._check = commands.check
        self._verdicts: list[Verdict] = []
        vars(commands)["judge"] = self._judge
        self._lessons = {entry.exercise.id: entry.lesson for entry in entries}
        loaded = [sys.modules[name] for name in (*modules, "builtins") if name in sys.modules]
        self._snapshots = [(_lesson_of(module), _Snapshot(module)) for module in loaded]
        self._criteria: list[bytes | None] = []
        self._exercise: str | None = None

    def before(self, source: str, names: dict[str, Any]) -> Iterator[str]:
        self._criteria = self._criteria or [_class_criteria(Path())]  # as handed in with the first cell
        self._exercise = _exercise_checked(source)
        if self._exercise not in self._lessons and self._criteria == [None]:
            self._exercise = None  # another assignment's own `check`
        if self._exercise is None:
            return
        self._verdicts.clear()
        if names.get("check", self._check) is not self._check:
            yield "The name `check` was given to something else. The real check was used instead."
        names["check"] = self._check
        yield from self._changes()
        if (
            self._exercise not in self._lessons
            and [_class_criteria(catalog._notebook_folder)] != self._criteria
        ):
            yield "The notebook changed the class's criteria.py."

    def after(self, outputs: Sequence[Output]) -> Iterator[str]:
        if self._exercise is None:
            return
        yield from self._changes()
        if any(output["output_type"] == "error" for output in outputs):
            return
        shown = [o["data"].get("text/plain") for o in outputs if o["output_type"] == "execute_result"]
        earned = [repr(verdict.points) for verdict in self._verdicts if verdict.exercise == self._exercise]
        if not earned or shown[-1:] != earned[-1:]:
            yield f"The points shown for {self._exercise} are not the points that its check gave."

    def _changes(self) -> list[str]:
        """Other lessons' criteria are left alone: a fork pays for each page of memory that it looks at."""
        own = self._lessons.get(self._exercise or "")
        others = set(self._lessons.values()) - {own} if own else set()
        names = [name for lesson, code in self._snapshots if lesson not in others for name in code.changes()]
        return [f"The notebook changed `{name}`, which the checks rely on." for name in names[:5]]

    def _judge(self, *case: Any) -> Judgement:
        judgement = judge(*case)
        self._verdicts.append(judgement.verdict)
        return judgement


def _exercise_checked(source: str) -> str | None:
    """The id in the `check` whose value is this cell's result."""
    if "check(" in source and not source.rstrip().endswith(";"):
        with suppress(SyntaxError, ValueError):
            match ast.parse(source).body:
                case [*_, ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(exercise)), *_]))]:
                    return exercise
    return None


def _lesson_of(module: ModuleType) -> str:
    return module.__name__.partition(".exercises.")[2].partition(".")[0]


def _class_criteria(folder: Path) -> bytes | None:
    path = folder / "criteria.py"
    return path.read_bytes() if path.is_file() else None


class _Snapshot:
    """The very objects that make up a module: its names, classes, functions and exercises."""

    def __init__(self, module: ModuleType) -> None:
        self._spaces: dict[str, Mapping[str, Any]] = {}
        self._functions: dict[str, FunctionType] = {}
        self._lists: dict[str, list[Any]] = {}
        self._add_space(module.__name__, vars(module))
        self._saved = {name: dict(space) for name, space in self._spaces.items()}
        self._saved_code = dict(zip(self._functions, map(_code, self._functions.values()), strict=True))
        self._saved_lists = {name: list(items) for name, items in self._lists.items()}
        self._flat = list(self._everything())

    def changes(self) -> list[str]:
        """What was replaced since the last call. One pass by identity settles the usual case: nothing."""
        if all(map(is_, self._flat, self._everything())):
            return []
        self._flat = list(self._everything())
        return sorted(self._differences())

    def _everything(self) -> Iterator[Any]:
        values = (space.values() for space in self._spaces.values())
        code = map(_code, self._functions.values())
        return chain(code, *self._lists.values(), *values, [self])  # the end marker shows additions

    def _differences(self) -> Iterator[str]:
        for owner, saved in self._saved.items():
            space = self._spaces[owner]
            names = saved.keys() - FREE_BUILTINS if owner == "builtins" else saved.keys() | space.keys()
            changed = (name for name in names if saved.get(name) is not space.get(name))
            yield from (
                f"{owner}.{name}" for name in changed if _matters(name, saved.get(name), space.get(name))
            )
        yield from (
            name for name, code in self._saved_code.items() if self._functions[name].__code__ is not code
        )
        for name, items in self._saved_lists.items():
            if list(map(id, items)) != list(map(id, self._lists[name])):
                yield name

    def _add_space(self, owner: str, space: Mapping[str, Any]) -> None:
        self._spaces[owner] = space
        if owner == "builtins":  # written in C, so only its names can change
            return
        for name, value in space.items():
            self._add(f"{owner}.{name}", value)

    def _add(self, name: str, value: Any) -> None:
        if isinstance(value, Exercise):
            self._add_space(name, vars(value))
            self._add_space(f"{name}.scenarios", value.scenarios)
            self._lists[f"{name}.criteria"] = value.criteria
            for number, criterion in enumerate(value.criteria):
                self._add_space(f"{name}.criteria[{number}]", vars(criterion))
        elif isinstance(value, FunctionType):
            self._functions[name] = value
        elif isinstance(value, type) and name == f"{value.__module__}.{value.__qualname__}":
            self._add_space(name, vars(value))


def _matters(name: str, *versions: object) -> bool:
    """Private data may change: Python keeps its caches under such names, and the course its state."""
    is_code = any(callable(value) or isinstance(value, property | ModuleType) for value in versions)
    return is_code or name.isupper() or not name.startswith("_")
