"""A whole program: a topic's part, with more around it at each level."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from random import Random
from typing import Any

from autograder.drills.parts import Part, Style, step
from autograder.drills.stories import Cast, Story
from autograder.drills.topics import TOPICS
from autograder.drills.writing import WIDTH, added, compiled, imports_for, schema
from autograder.exams import Case
from autograder.prose import quoted

LEVELS = (1, 2, 3)
MAX_LINES = 40  # of code, imports included

_NEIGHBOURS: dict[str, Style] = {
    "keys": "child",
    "wrappers": "parent",
    "schemas": "child",
    "reducers": "child",
}


@dataclass(frozen=True)
class Program:
    story: Story
    parts: Sequence[Part]  # in the order in which they run
    main: Part

    @cached_property
    def source(self) -> str:
        """It leaves the compiled parent in `graph`."""
        keys = {key: kind for part in self.parts for key, kind in part.keys.items()}
        state = self.story.parent if keys else self.story.base
        saver = "checkpointer=InMemorySaver()" if self.main.saver else ""
        calls = (f"builder.{call}" for call in self._wiring())
        build = "\n".join([f"builder = StateGraph({state})", *calls, f"graph = builder.compile({saver})"])
        glue = [block for part in self.parts for block in part.glue]
        own = [schema(state, keys, self.story.base), *glue] if keys else glue
        blocks = [*self._given, *(block.source for block in own), build]
        return "\n\n".join([imports_for("\n".join(blocks)), *blocks])

    @property
    def unwired(self) -> str:
        """The modules and plain steps, without the parent."""
        return "\n\n".join([imports_for(self.source), *self._given, "# YOUR CODE HERE\ngraph = ..."])

    @property
    def fits(self) -> bool:
        return self.size <= MAX_LINES and max(map(len, self.source.splitlines())) <= WIDTH

    @property
    def size(self) -> int:
        return len(list(filter(None, self.source.splitlines())))

    @property
    def results(self) -> list[str]:
        return [
            *self.main.results,
            self.story.amount,
            *(key for part in self.parts if part is not self.main for key in part.results),
        ]

    @property
    def interface(self) -> str:
        takes = [*self.story.base_keys, *(key for part in self.parts for key in part.inputs)]
        steps = [f"{number}. {part.does}" for number, part in enumerate(self.parts, 1)]
        start = f"`graph` takes {quoted(takes)}, and its output holds at least {quoted(self.results)}."
        return f"{start} In order:\n\n" + "\n".join(steps) if len(steps) > 1 else f"{start} {self.main.does}"

    def cases(self, chance: Random, count: int) -> list[Case]:
        """Any eight in a row have small and large numbers, both flags, and every size of list."""
        story = self.story
        amounts = cycle(chance.sample(range(100, 260, 10), 16))
        counts = cycle(chance.sample(range(1, 8), 7))

        def given(number: int) -> dict[str, Any]:
            own = {key: draw(chance, number % 4) for part in self.parts for key, draw in part.inputs.items()}
            flag = (number + number // 4) % 2 == 0
            return {story.amount: next(amounts), story.count: next(counts), story.flag: flag} | own

        return [
            Case(
                [given(number + turn) for turn in range(1 + number % self.main.turns)],
                [number % 3 != 1] if self.main.pauses else [],
            )
            for number in range(count)
        ]

    @property
    def _given(self) -> list[str]:
        base = schema(self.story.base, self.story.base_keys)
        return [base.source, *(block.source for part in self.parts for block in part.given)]

    def _wiring(self) -> Iterator[str]:
        at = self.parts.index(self.main) if self.main.wiring else len(self.parts)
        before, after = (
            [node for part in parts for node in part.nodes]
            for parts in (self.parts[:at], self.parts[at + 1 :])
        )
        yield from (added(*row) for row in (before, after) if row)
        if before:
            yield f"add_edge(START, {before[0].quoted})"
        if self.main.wiring:
            yield from self.main.wiring(
                before[-1].quoted if before else "START", after[0].quoted if after else "END"
            )


def neighbours_of(topic: str) -> list[str]:
    """The topics whose child can stand beside this one's. A reducer's key would grow with each call on a thread."""
    return [name for name in _NEIGHBOURS if name != topic and (topic, name) != ("memory", "reducers")]


def compose(topic: str, level: int, neighbour: str, seed: str, style: Style, fault: str = "") -> Program:
    """Level 1 is the topic alone. Level 2 adds two plain steps, and level 3 a second child."""
    cast = Cast(Random(seed))
    main = TOPICS[topic].write(cast, style, fault)
    others = []
    if level == 3 and neighbour:
        others = [TOPICS[neighbour].write(cast, _NEIGHBOURS[neighbour], "")]
    elif level > 1:
        steps = [step(cast.story, cast.rule()) for _ in range(2)]
        nodes = steps if level == 2 else [compiled(cast.module(), cast.story.base, steps)]
        others = [Part([each], [each], f"`{each.name}` runs.") for each in nodes]
    at = cast.chance.randint(0, len(others))
    return Program(cast.story, [*others[:at], main, *others[at:]], main)
