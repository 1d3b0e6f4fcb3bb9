"""What `trace` returns: a run with its outcome, and the ways to look at it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from autograder import mode
from autograder.graphs import table
from autograder.graphs.player.page import Player
from autograder.graphs.runs import GraphRun, Step


@dataclass(eq=False, repr=False)
class Trace:
    """What `trace` returns. It displays as a table."""

    root: GraphRun
    output: Any = None  # what `invoke` returned
    error: Exception | None = None  # or what it raised
    earlier: Trace | None = None  # the traced run that paused or failed where this one took over

    @property
    def steps(self) -> list[Step]:
        return list(self.root.walk())

    @property
    def paths(self) -> list[str]:
        """The steps in order, as in `["plan", "research", "research/search"]`."""
        return ["/".join(step.path) for step in self.root.walk()]

    @property
    def boundaries(self) -> list[GraphRun]:
        """Every run of a child graph, at every depth."""
        return [child for step in self.root.walk() for child in step.children]

    def visits(self, *path: str) -> list[Step]:
        """The visits to one node, named from the outside in: `visits("research", "search")`."""
        return [step for step in self.root.walk() if step.path == path]

    def play(self, at: Step | str | int | None = None) -> Player:
        """The run to step through, with the runs that it took over from.

        It opens at the start, or `at` a step, at the first visit to a path such as `"research/search"`,
        or at a position on the slider: 1 is the first and -1 the last.
        """
        roots, one = [self.root], self
        while one.earlier:
            one = one.earlier
            roots.insert(0, one.root)
        return Player(roots, at)

    def __repr__(self) -> str:
        return "<Trace>" if mode.headless() else table.as_text(self.root, self.error)

    def _repr_html_(self) -> str | None:
        return None if mode.headless() else table.as_html(self.root, self.error)
