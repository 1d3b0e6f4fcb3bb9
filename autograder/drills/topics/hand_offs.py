"""A child that chooses the parent's next node."""

from autograder.drills.parts import Fault, Part, Style, Topic, applied, step
from autograder.drills.stories import Cast
from autograder.drills.writing import added, compiled, function, mapping, node, read


def write(cast: Cast, style: Style, fault: str) -> Part:
    story, module = cast.story, cast.module()
    rule, over = cast.rule("count"), cast.chance.randrange(140, 220, 5)
    amount, (small, large) = read(story.amount), story.desks
    desks = [node(desk, {story.amount: applied(story, cast.rule())}) for desk in story.desks]
    choice = f'"{large.title() if fault == "misspelt-goto" else large}" if {amount} > {over} else "{small}"'
    options = ["goto=desk"]
    options += [] if fault == "no-update" else [f"update={mapping({story.amount: amount})}"]
    options += [] if fault == "stays-inside" else ["graph=Command.PARENT"]
    hand_over = function("hand_over", f"desk = {choice}", f"return Command({', '.join(options)})")
    child = compiled(module, story.base, [step(story, rule), *([hand_over] if style == "child" else [])])

    def wiring(before: str, after: str) -> list[str]:
        static = f'.add_edge("{module}", "{small}")' if fault == "static-edge" else ""
        routed = f"{added(child)}.add_conditional_edges({child.quoted}, choose_desk)"
        handing = f'add_node("{module}", {module}, destinations=("{small}", "{large}"))'
        return [
            routed if style == "parent" else handing,
            ".".join(map(added, desks)),
            f'add_edge({before}, "{module}"){static}',
            f'add_edge("{small}", {after}).add_edge("{large}", {after})',
        ]

    return Part(
        given=[child, *desks],
        nodes=[child],
        routers=[function("choose_desk", f"return {choice}")] if style == "parent" else [],
        wiring=wiring,
        does=f"`{module}` updates `{story.amount}`, and hands it to one node: `{large}` if it is over "
        f"{over}, or else `{small}`.",
    )


TOPIC = Topic(
    write,
    idea="`Command(graph=Command.PARENT)` leaves the child at once. "
    "Only its own `update` reaches the parent, and fixed edges still fire.",
    faults={
        "no-update": Fault(
            "child",
            "What does the parent get from a child that leaves by a `Command`?",
            "A hand-off delivers only its own `update`, so what the child's earlier step wrote is lost.",
        ),
        "static-edge": Fault(
            "child",
            "List everything that starts a node after the child.",
            "A fixed edge from the child fires as well as the hand-off, so two nodes run and both write one key.",
        ),
        "stays-inside": Fault(
            "child",
            "In which graph does `goto` look for its node?",
            "Without `graph=Command.PARENT`, `goto` looks in the child. It finds no such node, and nothing more runs.",
        ),
        "misspelt-goto": Fault(
            "child",
            "Compare each name that `goto` can have with the parent's nodes.",
            "`goto` names a node that the parent lacks. That is only logged, and the run ends there.",
        ),
    },
    to_connect="child",
    wiring_hint="Name the parent's nodes as the module's `goto` does, and add no edge out of the module.",
)
