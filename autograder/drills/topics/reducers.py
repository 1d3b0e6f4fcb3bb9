"""A key with a reducer on both sides."""

from autograder.drills.parts import Fault, Part, Style, Topic, applied, taken, wrapper
from autograder.drills.stories import Cast
from autograder.drills.writing import compiled, mapping, node, schema


def write(cast: Cast, style: Style, fault: str) -> Part:
    story, module = cast.story, cast.module()
    rules, state = [cast.rule("count"), cast.rule()], module.title()
    is_list, gains = cast.chance.random() < 0.6, cast.chance.sample(range(1, 10), 2)
    key, plain = (story.log, "list[str]") if is_list else (story.tally, "int")
    summed = f"Annotated[{plain}, operator.add]"
    entries = [f'["{rule.name.replace("_", " ")}"]' for rule in rules] if is_list else list(map(str, gains))
    steps = [
        node(rule.name, {story.amount: applied(story, rule), key: entry})
        for rule, entry in zip(rules, entries, strict=True)
    ]
    narrow = f", input_schema={story.base}" if style == "child" and fault != "doubled" else ""
    passed = (
        "state" if fault == "doubled-by-wrapper" else "state | " + mapping({key: "[]" if is_list else "0"})
    )
    child = compiled(module, state + narrow, steps)
    return Part(
        given=[schema(state, {key: plain if fault == "child-overwrites" else summed}, story.base), child],
        nodes=[wrapper(module, passed, taken(story.amount, key)) if style == "parent" else child],
        keys={key: plain if fault == "parent-overwrites" else summed},
        inputs={
            key: lambda chance, size: (
                chance.choices(story.entries, k=size % 3) if is_list else size * chance.randint(1, 7)
            )
        },
        results=[key],
        does=f"`{module}` updates `{story.amount}`. Each of its two steps adds to `{key}`. What `{key}` held "
        "before must be neither lost nor counted twice.",
    )


TOPIC = Topic(
    write,
    idea="A child returns the whole value of a key, and the parent puts it through its own reducer as if all "
    "of it were new.",
    faults={
        "doubled": Fault(
            "child",
            "What does the child find in the reducer's key when it starts, and what does it return?",
            "The parent's value enters the child and comes back inside the result, so it is added a second time. "
            "This child never reads the key, so an `input_schema` can keep it out.",
        ),
        "doubled-by-wrapper": Fault(
            "parent",
            "What does the wrapper pass in the reducer's key, and what comes back?",
            "The wrapper passes the parent's value in and returns all that comes back, so it is added a second time.",
        ),
        "parent-overwrites": Fault(
            "child",
            "Compare how the two states declare the key that goes wrong.",
            "The parent's key has no reducer, so the child's result replaces what was there.",
        ),
        "child-overwrites": Fault(
            "child",
            "Compare how the two states declare the key that goes wrong.",
            "The child's key has no reducer, so its second step replaces what its first step wrote.",
        ),
    },
    to_connect="parent",
    wiring_hint="Give the parent's key a reducer, and have a wrapper start the module with an empty value for it.",
)
