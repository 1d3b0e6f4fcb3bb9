"""The cells that the scoring run adds to a notebook, and which passes they do not bear out."""

import ast
import copy
import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from autograder.files import digest
from autograder.ipynb.check_call import find_check, uses_our_check
from autograder.ipynb.names import names_in
from autograder.marking.forgery import watch, witness
from autograder.marking.forgery.syntax import last_name, module_text, statements
from autograder.marking.forgery.tools import Tools
from autograder.marking.forgery.witnessed import WITNESS, Witnessed, with_helpers_witnessed, witnessed
from autograder.marking.repair.answers import is_worked
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired
from autograder.marking.verdicts import verdicts_in
from autograder.runner import CellResult

HISTORY = {"In", "Out", "_i", "_ih", "_ii", "_oh"}  # a test that reads these would see a cell above it
# How the names of the modules begin that every verdict rests on, and those that a `check` adds.
SEALED = (
    witness.__name__,
    watch.__name__,
    *(f"autograder.runner.{each}" for each in ("shell", "outputs", "report", "worker")),
)
SEALED_FOR_CHECK = tuple(
    f"autograder.{each}"
    for each in ("checks", "verdict", "notebook.catalog", "notebook.commands", "notebook.result")
)


@dataclass(frozen=True, eq=False)
class Control:
    source: str
    test: Placed | None = None  # the test that it vouches for
    is_receipt: bool = False  # else it is the test's `check`, on values that are no answer


@dataclass(frozen=True)
class Guard:
    notebook: Repaired
    tools: Tools
    given: Collection[str]  # the names of the instructor's files
    modules: Mapping[str, bytes]  # the instructor's and the student's, by file name

    @cached_property
    def name(self) -> str:
        """The witness's. It depends on all the notebook's code, so none of that can spell it."""
        code = "".join(cell.source for cell in self.notebook.running)
        return f"_{digest(code.encode(errors='replace'))[:12]}"

    @cached_property
    def tests(self) -> dict[Placed, Witnessed]:
        has_check = uses_our_check(self.notebook.master)
        return {
            cell: test
            for cell in self.notebook.running
            if cell.master and cell.role == "test" and cell.master.points
            if (test := witnessed(cell.source, self._number(cell), has_check, self.tools.defined))
        }

    @cached_property
    def steps(self) -> list[Placed | Control]:
        reads_history = any(names_in(test.source).reads & HISTORY for test in self.tests)
        steps: list[Placed | Control] = [Control(self._opening())]
        last: list[Placed | Control] = []
        for cell in self.notebook.running:
            steps.append(cell)
            (last if reads_history else steps).extend(self._controls(cell) if cell in self.tests else ())
        return steps + last

    def source(self, cell: Placed) -> str:
        """A student's copy of a helper is witnessed like the instructor's."""
        if cell in self.tests:
            return self.tests[cell].source.replace(WITNESS, self.name)
        return self._with_helpers(cell.source)

    def noted(self, ran: Mapping[Placed | Control, CellResult]) -> list[tuple[str, str]]:
        """What the watch noted, as each kind with its text."""
        found: dict[tuple[str, str], None] = {}
        for step in self.steps:
            if isinstance(step, Control) and step.is_receipt and ran[step].ending == "raised":
                try:
                    notes = json.loads("".join(ran[step].outputs[-1]["traceback"]))
                    found |= {(str(kind), str(text)): None for kind, text in notes}
                except (ValueError, TypeError, LookupError, RecursionError):
                    found["replaced", "the receipt"] = None
        return [*found]

    def _with_helpers(self, source: str) -> str:
        if not any(f"def {name}" in source for name in self.tools.helpers.values()):
            return source
        helpers = frozenset(self.tools.helpers)
        return with_helpers_witnessed(source, helpers, self.tools.defined).replace(WITNESS, self.name)

    def objection(self, test: Placed, points: float, ran: Mapping[Placed | Control, CellResult]) -> str:
        """Why the points that a test claims do not count, if they do not."""
        for control in (step for step in self.steps if isinstance(step, Control) and step.test is test):
            if control.is_receipt and not self.tests[test].is_borne_out(ran[control], points):
                return "what it saw does not bear out a pass"
            if not control.is_receipt and not _is_refused(ran[control]):
                return "its check also passes what is no answer"
        return "its answer is still the starter" if self._is_unanswered(test) else ""

    def _number(self, test: Placed) -> int:
        return self.notebook.master.cells.index(test.master)

    def _opening(self) -> str:
        """It runs before any of the student's code, and leaves no name in the notebook."""
        literals = {key: text for test in self.tests.values() for key, text in test.literals.items()}
        digests = {name: sha256(content).hexdigest() for name, content in self.modules.items()}
        helpers = {
            name.removesuffix(".py").removesuffix("/__init__").replace("/", "."): (digests[name], source)
            for name, content in self.modules.items()
            if name in self.given and self.name in (source := self._with_helpers(module_text(content)))
        }
        arguments = f"{self.name!r}, {literals!r}, {sorted(self.tools.lenient)!r}, {helpers!r}"
        lines, sealed = [], repr(SEALED)
        if uses_our_check(self.notebook.master):
            catalog = _module("autograder.notebook.catalog")
            calls = filter(None, map(self._checked, self.tests))
            ids = [each.args[0].value for each in calls if isinstance(each.args[0], ast.Constant)]
            arguments += ", __import__('autograder').check"
            lines = [f"{catalog}.pin_criteria({'criteria.py' in self.given})"]
            lessons = f"'autograder.exercises.' + e.lesson for e in map({catalog}._stock, {ids!r}) if e"
            sealed = f"(*{SEALED + SEALED_FOR_CHECK!r}, *({lessons}))"
        watched = (
            f"{self.name!r}, globals(), {sorted(self.tools.methods)!r}, {[*digests.values()]!r}, {sealed}"
        )
        lines += [
            f"{_module(witness.__name__)}.Witness({arguments})",
            f"{_module(witness.__name__)}.watch({watched})",
        ]
        return "(" + ",\n".join(lines) + ") and None"

    def _controls(self, test: Placed) -> Iterator[Control]:
        yield Control(f"__import__('sys').audit({self.name!r}, {self._number(test)})", test, is_receipt=True)
        if answers := self._checked(test):
            wrong = copy.deepcopy(answers)
            wrong.func = ast.Name(f"{self.name}.check")
            no_answer = ast.Name("[].__iter__()")  # of no type that a check takes
            wrong.args[1:] = [no_answer] * len(wrong.args[1:])
            yield Control(ast.unparse(wrong), test)

    def _checked(self, test: Placed) -> ast.Call | None:
        call = find_check(test.source) if uses_our_check(self.notebook.master) else None
        return call.node if call and len(call.node.args) > 1 else None

    def _is_unanswered(self, test: Placed) -> bool:
        """Whether all that a `check` is given is still `...`, and no work of the student's mentions it."""
        call, running = self._checked(test), self.notebook.running
        names = {last_name(each) for each in call.args[1:]} if call else set()
        blank: set[str] = set()
        for cell in running[: running.index(test)] if names else ():
            known = names_in(cell.source)
            blank -= known.binds
            if cell.master and cell.master.is_answer and not is_worked(cell, cell.master):
                for statement in statements(cell.source):
                    if isinstance(statement, ast.Assign) and ast.unparse(statement.value) == "...":
                        blank.update(map(last_name, statement.targets))
            elif known.opaque or "global" in cell.source:
                blank -= {name for name in blank if name in cell.source or "import *" in cell.source}
        return bool(names) and names <= blank


def _module(name: str) -> str:
    return f"__import__({name!r}, fromlist=['_'])"


def _is_refused(result: CellResult) -> bool:
    if result.ending != "finished":
        return result.ending == "raised"
    if not (verdicts := verdicts_in(result)):
        return False
    return all(each.status != "passed" and each.points < each.max_points for each in verdicts)
