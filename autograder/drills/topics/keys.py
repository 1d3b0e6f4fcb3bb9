"""Shared and private keys."""

from autograder.drills.parts import Fault, Part, Style, Topic, applied, taken, term, wrapper
from autograder.drills.stories import Cast
from autograder.drills.writing import compiled, node, read, schema


def write(cast: Cast, style: Style, fault: str) -> Part:
    story, module = cast.story, cast.module()
    rule, side = cast.rule("flag"), cast.rule("count")
    result, share = story.side_result, cast.chance.choice((0, 2, 4, 5, 10))
    keys = story.base_keys | {result: "int"}
    if fault == "undeclared-input":
        del keys[story.flag]
    if fault == "undeclared-write":
        del keys[result]
    value = f"{read(story.amount)} // {share}" if share else term(story, side)
    steps = [
        node(rule.name, {story.amount: applied(story, rule, f'state.get("{story.flag}")')}),
        node(f"set_{result}", {result: value}),
    ]
    child = compiled(module, module.title(), cast.chance.sample(steps, 2))
    return Part(
        given=[schema(module.title(), keys), child],
        nodes=[wrapper(module, "state", taken(story.amount, result)) if style == "parent" else child],
        keys={} if fault == "undeclared-result" else {result: "int"},
        results=[result],
        does=f"`{module}` updates `{story.amount}`, taking `{story.flag}` into account, and sets `{result}`.",
    )


TOPIC = Topic(
    write,
    idea="A key crosses a boundary only if both states declare it under the same name. "
    "Any other is dropped, with no error.",
    faults={
        "undeclared-input": Fault(
            "child",
            "Compare the keys that the child's nodes read with the keys that its state declares.",
            "The child's state lacks a key that a node reads. The key never enters, and `.get` hides that.",
        ),
        "undeclared-write": Fault(
            "child",
            "Compare the keys that the child's nodes return with the keys that its state declares.",
            "A node of the child returns a key that the child's state lacks, so the write is dropped at once.",
        ),
        "undeclared-result": Fault(
            "child",
            "Compare the child's state with the parent's.",
            "The parent's state lacks one of the child's results, so it is dropped on the way out.",
        ),
    },
    to_connect="child",
    wiring_hint="Mount the module as a node. The parent's state needs every key that goes in or comes out.",
)
