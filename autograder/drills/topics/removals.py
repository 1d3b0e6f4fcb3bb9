"""Messages that a child removes."""

from autograder.drills.parts import Fault, Part, Style, Topic, step, taken, wrapper
from autograder.drills.stories import Cast
from autograder.drills.writing import compiled, node, read, schema


def write(cast: Cast, style: Style, fault: str) -> Part:
    story, module = cast.story, cast.module()
    rule, few, rate = cast.rule("count", "flag"), cast.chance.randint(1, 3), cast.chance.randint(2, 19)
    old, state = cast.chance.choice((f":-{few}", f"1:-{few}", f":{few}")), module.title()
    merged = "Annotated[list, add_messages]"
    tidy = node(
        "tidy",
        {"messages": "gone", story.amount: f"{read(story.amount)} + {rate} * len(gone)"},
        f"gone = [RemoveMessage(id=message.id) for message in {read('messages')}[{old}]]",
    )
    kept = read("messages", "result")
    returned = kept if fault == "merged-back" else f"[RemoveMessage(id=REMOVE_ALL_MESSAGES), *{kept}]"
    has_reducer = style == "parent" or fault == "removed-inside"
    child = compiled(module, state, [step(story, rule), tidy])
    call = wrapper(module, "state", taken(story.amount) | {"messages": returned})
    return Part(
        given=[schema(state, {"messages": merged if has_reducer else "list"}, story.base), child],
        nodes=[call if style == "parent" else child],
        keys={"messages": merged},
        inputs={"messages": lambda chance, size: list(story.messages[chance.randint(0, 2) :][: size + 2])},
        results=["messages"],
        does=f"`{module}` updates `{story.amount}` and removes some `messages`. "
        "They must be gone from the parent's too.",
    )


TOPIC = Topic(
    write,
    idea="`add_messages` merges by id, so a shorter list removes nothing. "
    "Only a `RemoveMessage` that reaches the parent does.",
    faults={
        "removed-inside": Fault(
            "child",
            "Whose reducer uses up the `RemoveMessage`s, and what is left to cross?",
            "The child's reducer uses up the markers. The parent gets a shorter list, merges it, and keeps "
            "all that it had.",
        ),
        "merged-back": Fault(
            "parent",
            "What does the parent's reducer do with the list that the wrapper returns?",
            "The wrapper returns the shorter list, which is merged into the longer one. "
            "It must first remove all messages.",
        ),
    },
    to_connect="parent",
    wiring_hint="Wrap the module, and return `RemoveMessage(id=REMOVE_ALL_MESSAGES)` followed by the "
    "messages that it kept.",
)
