"""Two children in one step."""

from autograder.drills.parts import Fault, Part, Style, Topic, applied, step
from autograder.drills.stories import Cast
from autograder.drills.writing import added, compiled, name_of, node, read, schema


def write(cast: Cast, style: Style, fault: str) -> Part:
    story = cast.story
    rules = dict(zip(story.rivals, (cast.rule("count"), cast.rule("flag")), strict=True))
    pick, word = cast.chance.choice((("min", "lower"), ("max", "higher")))
    amount, offers = story.amount, story.offers
    reducer = "lambda old, new: new" if fault == "last-write-wins" else "operator.add"
    kept = "list[int]" if fault == "no-reducer" else f"Annotated[list[int], {reducer}]"
    given, glue = [], []
    if style == "child":
        given = [schema("Result", {offers: "list[int]"}), schema("Quote", {offers: "list[int]"}, story.base)]
    for name, rule in rules.items():
        if style == "child":
            narrow = "" if fault == "echo-collides" else ", output_schema=Result"
            given += [
                node(rule.name, {offers: f"[{applied(story, rule)}]"}),
                compiled(name, f"Quote{narrow}", [rule.name]),
            ]
        else:
            given += [step(story, rule), compiled(name, story.base, [rule.name])]
            glue += [node(f"call_{name}", {offers: f"[{read(amount, f'{name}.invoke(state)')}]"})]
    nodes = [f"{name}={name}" if style == "child" else f"call_{name}" for name in rules]
    first, second = map(name_of, nodes)

    def wiring(before: str, after: str) -> list[str]:
        return [
            ".".join(added([each]) for each in (*nodes, "choose")),
            f"add_edge({before}, {first}).add_edge({before}, {second})",
            f'add_edge([{first}, {second}], "choose").add_edge("choose", {after})',
        ]

    return Part(
        given=given,
        glue=[*glue, node("choose", {amount: f"{pick}({read(offers)})"})],
        nodes=nodes,
        wiring=wiring,
        keys={offers: kept},
        does="`{}` and `{}` each work out a figure".format(*rules)
        + f" from the same `{amount}`, side by side. The {word} of the two becomes the new `{amount}`.",
    )


TOPIC = Topic(
    write,
    idea="Two nodes in one step may write the same key only through a reducer, and a child writes every key "
    "that it returns.",
    faults={
        "echo-collides": Fault(
            "child",
            "Which keys does each child return, changed or not?",
            "Each child also returns the keys that it only read, so both write them in one step. "
            "An `output_schema` stops that.",
        ),
        "no-reducer": Fault(
            "child",
            "Which key do both children write, and how does the parent declare it?",
            "Both children write one key in the same step, and the parent's key has no reducer to join them.",
        ),
        "last-write-wins": Fault(
            "parent",
            "Read the parent's reducer. What is left after it has run twice?",
            "A reducer that keeps only the new value silences the error, and loses one of the two results.",
        ),
    },
    to_connect="parent",
    wiring_hint="Both modules write the same key. Wrap each so that it adds its figure to a list with a "
    "reducer, then choose.",
)
