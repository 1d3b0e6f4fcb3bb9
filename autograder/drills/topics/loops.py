"""A loop with a goal and a cap."""

from autograder.drills.parts import Fault, Part, Style, Topic, step
from autograder.drills.stories import Cast
from autograder.drills.writing import added, compiled, function, node, read, schema


def write(cast: Cast, style: Style, fault: str) -> Part:
    story, module = cast.story, cast.module()
    cap, cut, by_count = cast.chance.randint(2, 4), cast.chance.randint(6, 25), cast.chance.random() < 0.5
    first, state = step(story, cast.rule()), module.title()
    amount, limit, name = story.amount, story.limit, story.reduce
    less = f"{read(amount)} - {cut}" + (f" - {read(story.count)}" if by_count else "")
    counted = "1" if fault == "never-counts" else 'state.get("rounds", 0) + 1'
    ends = [
        f"{read(amount)} <= {read(limit)}",
        f"{read('rounds')} {'>' if fault == 'off-by-one' else '>='} {cap}",
    ]
    done = ends[0] if fault == "no-cap" else f" {'and' if fault == 'needs-both' else 'or'} ".join(ends)
    keys = {limit: "int", "rounds": "int"}
    again = f'"{name if style == "child" else module}"'
    router = function("after_round", f"done = {done}", f"return END if done else {again}")
    one_round = node(name, {amount: less, "rounds": counted})
    child = compiled(module, state, [one_round], router=router if style == "child" else None)

    def wiring(before: str, after: str) -> list[str]:
        onward = f"{{{again}: {again}, END: {after}}}" if after != "END" else f"[{again}, END]"
        return [
            added(first, child),
            f"add_edge({before}, {first.quoted})",
            f"add_conditional_edges({again}, after_round, {onward})",
        ]

    return Part(
        given=[first, schema(state, keys, story.base), child],
        nodes=[first, child],
        routers=[router] if style == "parent" else [],
        wiring=wiring if style == "parent" else None,
        keys=keys,
        inputs={limit: lambda chance, size: chance.randrange(100, 260, 10)},
        results=["rounds"],
        does=f"`{first.name}` runs. Then `{module}` lowers `{amount}` in rounds, which `rounds` counts. "
        "The first round always runs. "
        f"The rounds end as soon as `{amount}` is no more than `{limit}`, or after {cap} rounds.",
    )


TOPIC = Topic(
    write,
    idea="A loop needs two ways out, its goal and a cap. The router runs after each round, and sees that "
    "round's count.",
    faults={
        "no-cap": Fault(
            "child",
            "List the ways in which the loop can end.",
            "The router tests the goal and never the number of rounds.",
        ),
        "off-by-one": Fault(
            "child",
            "What is `rounds` when the router runs after the last round that is allowed?",
            "The count already includes the round that has just run, so `>` allows one round too many.",
        ),
        "needs-both": Fault(
            "parent",
            "Say the router's condition in words.",
            "With `and`, the loop goes on until the goal is met and the cap is reached. Either should end it.",
        ),
        "never-counts": Fault(
            "child",
            "Follow `rounds` through two rounds.",
            "The key has no reducer, so writing 1 replaces the count. It never reaches the cap.",
        ),
    },
    to_connect="parent",
    wiring_hint="The module does one round. Add a conditional edge that leads from it back to itself, or onward.",
)
