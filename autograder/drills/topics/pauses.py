"""A pause inside a child."""

from autograder.drills.parts import Fault, Part, Style, Topic, step, taken
from autograder.drills.stories import Cast
from autograder.drills.writing import compiled, function, mapping, node, read


def write(cast: Cast, style: Style, fault: str) -> Part:
    story, module = cast.story, cast.module()
    rule, over, cut = (
        cast.rule("count", "flag"),
        cast.chance.randrange(120, 200, 5),
        cast.chance.randint(11, 49),
    )
    amount = read(story.amount)
    if cast.chance.random() < 0.5:
        asks, change = f"{amount} <= {over} or", f"+ (0 if granted else {cut})"
    else:
        asks, change = f"{amount} > {over} and", f"- ({cut} if granted else 0)"
    ask = node("approve", {story.amount: f"{amount} {change}"}, f"granted = {asks} interrupt({amount})")
    config = ', {"configurable": {"thread_id": "child"}}' if fault == "own-thread" else ""
    call = [f"result = {module}.invoke(state{config})", f"return {mapping(taken(story.amount))}"]
    if fault == "swallowed":
        call = ["try:", *(f"    {line}" for line in call), "except Exception:", "    return {}"]
    child = compiled(module, story.base, [step(story, rule), ask])
    return Part(
        given=[child],
        nodes=[function(f"call_{module}", *call) if style == "parent" else child],
        saver=fault != "no-saver",
        pauses=True,
        does=f"`{module}` updates `{story.amount}`. When it asks for approval, the whole graph pauses, and "
        "can be resumed with the reply.",
    )


TOPIC = Topic(
    write,
    idea="`interrupt` raises an exception that must reach the parent. "
    "To be resumed, the child needs the parent's checkpointer and thread.",
    faults={
        "no-saver": Fault(
            "child",
            "Where is the paused run kept?",
            "The parent has no checkpointer. The first call still pauses, but nothing is kept to resume from.",
        ),
        "swallowed": Fault(
            "parent",
            "How does a pause travel from the child to the parent?",
            "A pause travels as an exception. `except Exception` catches it, so the parent goes on without "
            "the child's result.",
        ),
        "own-thread": Fault(
            "parent",
            "Look at the config that the wrapper passes.",
            "A config with a `thread_id` of its own cuts the child off from the parent, so its pause ends "
            "only the child.",
        ),
    },
    to_connect="child",
    wiring_hint="Mount the module, and compile the parent with `checkpointer=InMemorySaver()`.",
)
