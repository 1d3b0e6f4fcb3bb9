"""A topic, and the part of a program that it writes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Literal

from autograder.drills.stories import Cast, Rule, Story
from autograder.drills.writing import Block, function, node, read

Style = Literal["child", "parent"]
"""Which side takes care of the boundary. A part does the same in either."""


@dataclass(frozen=True)
class Part:
    given: Sequence[Block]  # modules and plain steps
    nodes: Sequence[Block]  # the parent's, in a row unless there is `wiring`
    does: str  # what the parent must do here, in words
    routers: Sequence[Block] = ()  # the parent's
    keys: Mapping[str, str] = field(default_factory=dict)  # the parent's own, with their annotations
    inputs: Mapping[str, Callable[[Random, int], Any]] = field(default_factory=dict)  # by size, 0 to 3
    results: Sequence[str] = ()  # keys of the output that count, besides the amount
    wiring: Callable[[str, str], list[str]] | None = None  # from the node before to the node after
    saver: bool = False
    pauses: bool = False
    turns: int = 1  # the most inputs on one thread

    @property
    def glue(self) -> list[Block]:
        """What the parent brings: the nodes that are not given, such as wrappers, and its routers."""
        return [*(each for each in self.nodes if each not in self.given), *self.routers]


@dataclass(frozen=True)
class Fault:
    style: Style
    hint: str
    why: str


@dataclass(frozen=True)
class Topic:
    write: Callable[[Cast, Style, str], Part]
    """Given the fault to plant, or "". It draws from the cast alike for every style and fault."""
    idea: str
    faults: Mapping[str, Fault]
    to_connect: Style  # the style that leaves the learner the work
    wiring_hint: str


def applied(story: Story, rule: Rule, flag: str = "") -> str:
    """The amount after the rule. `flag` is another way to read that key."""
    return f"{read(story.amount)} {rule.change(read(story.count), flag or read(story.flag))}"


def term(story: Story, rule: Rule) -> str:
    """The size of the rule's change, without its sign."""
    text = rule.change(read(story.count), read(story.flag))[2:]
    return text[1:-1] if text.startswith("(") else text


def step(story: Story, rule: Rule) -> Block:
    return node(rule.name, {story.amount: applied(story, rule)})


def wrapper(module: str, passed: str, update: Mapping[str, str] | None, *before: str) -> Block:
    """A node that invokes a module. Without an `update` it returns the whole result."""
    name, body = f"call_{module}", (*before, f"result = {module}.invoke({passed})")
    return node(name, update, *body) if update else function(name, *body, "return result")


def taken(*keys: str) -> dict[str, str]:
    return {key: read(key, "result") for key in keys}
