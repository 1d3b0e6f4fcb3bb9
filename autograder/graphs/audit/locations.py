"""The file and line of a finding. A graph does not keep where it was built, so this is its nearest code."""

import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from types import FunctionType

from autograder.graphs.audit.findings import Finding
from autograder.graphs.audit.node_code import (
    functions_behind,
    functions_in,
    is_authors,
    lines_naming,
    with_mounted,
)
from autograder.graphs.audit.sites import Site, Visit
from autograder.graphs.interface import Graph, builder_of, mounted

Location = tuple[str, int]
_IN_SCHEMAS = ("no-shared-keys", "type-mismatch", "doubled-values", "parallel-write")
_OF_COMMANDS = ("unknown-goto", "lost-hand-off")


def located(finding: Finding, at: Site) -> Finding:
    """The best place in the author's own code or, if there is none, in a package."""
    in_package = None
    for file, line in _candidates(finding, at):
        if is_authors(file):
            return replace(finding, file=file, line=line)
        in_package = in_package or replace(finding, file=file, line=line)
    return in_package or finding


def _candidates(finding: Finding, at: Site) -> Iterator[Location]:
    child = mounted(at.parent.graph, at.name)
    runs = at.runs if isinstance(at, Visit) else []
    graphs = with_mounted(child) if child else [run.graph for run in runs]
    own = [] if child else functions_behind([at.runnable])
    inner = [function for graph in graphs for function in functions_in(graph)]
    names = finding.keys
    if finding.code in _OF_COMMANDS and isinstance(at, Visit):
        names = (*at.step.goto, "PARENT")
    if finding.code in ("swallowed-pause", "ignored-checkpointer", "lost-removal", "lost-hand-off"):
        yield from _starts(own)
    if child and finding.code in _IN_SCHEMAS:
        yield from _declarations(child, names)
    for function in own + inner:
        yield from ((function.__code__.co_filename, line) for line in lines_naming(function, names))
        if own and function is own[-1] and finding.code not in ("missing-input", "unknown-goto"):
            yield from _starts(own)
    for graph in graphs[:1]:
        yield from _declarations(graph, names)
    yield from _starts(own + inner)
    yield from _declarations(at.parent.graph, ())
    yield from _starts(functions_in(at.parent.graph))


def _starts(functions: list[FunctionType]) -> Iterator[Location]:
    return ((function.__code__.co_filename, function.__code__.co_firstlineno) for function in functions)


def _declarations(graph: Graph, keys: tuple[str, ...]) -> Iterator[Location]:
    """Where a schema's class declares one of the keys; without keys, where the class starts."""
    for schema in getattr(builder_of(graph), "schemas", ()):
        with suppress(OSError, TypeError):  # a class that was made by a call or in a notebook has no source
            lines, first = inspect.getsourcelines(schema)
            for number, text in enumerate(lines, first):
                if not keys or re.split(r"\s*:", text.strip())[0] in keys:
                    yield inspect.getfile(schema), number
