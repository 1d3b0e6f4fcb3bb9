"""Input and output schemas."""

from autograder.drills.parts import Fault, Part, Style, Topic, taken, wrapper
from autograder.drills.stories import Cast
from autograder.drills.writing import compiled, mapping, node, read, schema


def write(cast: Cast, style: Style, fault: str) -> Part:
    story, module = cast.story, cast.module()
    rule, factor = cast.rule("count"), cast.chance.randint(2, 9)
    scratch, state = story.scratch, module.title()
    change = f"{cast.chance.choice('+-')} {read(scratch)} + {factor}"
    size = f'state.get("{scratch}", 0) + {rule.change(read(story.count), "")[2:]}'
    steps = [
        node(rule.name, {scratch: size}),
        node(f"use_{scratch}", {story.amount: f"{read(story.amount)} {change}"}),
    ]
    schemas = [state]
    if style == "child":
        schemas += [] if fault == "open-input" else [f"input_schema={story.base}"]
        schemas += [] if fault == "open-output" else [f"output_schema={story.base}"]
    passed = (
        "state"
        if fault == "passes-everything"
        else mapping({key: read(key) for key in (story.amount, story.count)})
    )
    update = None if fault == "returns-everything" else taken(story.amount)
    child = compiled(module, ", ".join(schemas), steps)
    return Part(
        given=[schema(state, {scratch: "int"}, story.base), child],
        nodes=[wrapper(module, passed, update) if style == "parent" else child],
        keys={scratch: "int"},
        inputs={scratch: lambda chance, size: chance.randint(1, 9)},
        results=[scratch],
        does=f"`{module}` updates `{story.amount}`. Its `{scratch}` is its own: it must neither see nor "
        "change the parent's.",
    )


TOPIC = Topic(
    write,
    idea="Keys of the same name cross both ways, meant or not. "
    "`input_schema` limits what enters, and `output_schema` what leaves.",
    faults={
        "open-input": Fault(
            "child",
            "Both states have a key of the same name. What does the child's first node find in it?",
            "The child has no `input_schema`, so the parent's value enters the child's working key.",
        ),
        "open-output": Fault(
            "child",
            "Both states have a key of the same name. What does the child return?",
            "The child has no `output_schema`, so its working key overwrites the parent's key of that name.",
        ),
        "passes-everything": Fault(
            "parent",
            "Look at what the wrapper passes to `invoke`.",
            "The wrapper passes the whole state, so the parent's value enters the child's working key.",
        ),
        "returns-everything": Fault(
            "parent",
            "Look at what the wrapper returns.",
            "The wrapper returns the child's whole state, so the child's working key overwrites the parent's.",
        ),
    },
    to_connect="parent",
    wiring_hint="The module has no schemas to narrow it, so wrap it: pass only what it needs, and return "
    "only its result.",
)
