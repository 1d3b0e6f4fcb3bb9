"""A child that remembers."""

from autograder.drills.parts import Fault, Part, Style, Topic, step
from autograder.drills.stories import Cast
from autograder.drills.writing import compiled, node, read, schema


def write(cast: Cast, style: Style, fault: str) -> Part:
    story, module = cast.story, cast.module()
    rule, rate = cast.rule("count", "flag"), cast.chance.randint(2, 19)
    visits, state = story.visits, module.title()
    gain = cast.chance.choice(("1", read(story.count)))
    change = cast.chance.choice((f"{rate} * {visits}", f"({rate} if {visits} > 1 else 0)"))
    recall = node(
        "look_back",
        {story.amount: f"{read(story.amount)} - {change}", visits: visits},
        f'{visits} = state.get("{visits}", 0) + {gain}',
    )
    own = {"forgets": "", "own-saver": "checkpointer=InMemorySaver()"}.get(fault, "checkpointer=True")
    child = compiled(module, state, [step(story, rule), recall], own if style == "child" else "")
    return Part(
        given=[schema(state, {visits: "int"}, story.base), child],
        nodes=[child],
        keys={visits: "int"} if style == "parent" else {},
        saver=fault != "no-saver",
        turns=3,
        does=f"`{module}` updates `{story.amount}`. Its `{visits}` carries over to the next call of `graph` "
        "on the same thread, and to no other thread.",
    )


TOPIC = Topic(
    write,
    idea="A child starts afresh each time, unless it is compiled with `checkpointer=True`. "
    "Only the parent's checkpointer stores anything.",
    faults={
        "forgets": Fault(
            "child",
            "Which side declares the key that should carry over, and is that side's state kept?",
            "By default a child's private keys are reset each time that it is entered. `checkpointer=True` keeps them.",
        ),
        "own-saver": Fault(
            "child",
            "Does a child use a checkpointer of its own?",
            "A child's own checkpointer is ignored, so it starts afresh. "
            "`checkpointer=True` keeps its keys in the parent's.",
        ),
        "no-saver": Fault(
            "child",
            "`checkpointer=True` asks for the parent's checkpointer. Find that one.",
            "`checkpointer=True` stores nothing by itself, and the parent has no checkpointer.",
        ),
    },
    to_connect="parent",
    wiring_hint="This module keeps nothing. Declare its key in the parent's state, and give the parent a checkpointer.",
)
