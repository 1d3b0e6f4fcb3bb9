"""Two children in one step."""

from autograder.drills.parts import Fault, Part, Style, Topic, applied, step
from autograder.drills.stories import Cast
from autograder.drills.writing import added, compiled, node, read, schema


def write(cast: Cast, style: Style, fault: str) -> Part:
    story = cast.story
    rules = dict(zip(story.rivals, (cast.rule("count"), cast.rule("flag")), strict=True))
    pick, word = cast.chance.choice((("min", "lower"), ("max", "higher")))
    amount, offers = story.amount, story.offers
    reducer = "lambda old, new: new" if fault == "last-write-wins" else "operator.add"
    kept = "list[int]" if fault == "no-reducer" else f"Annotated[list[int], {reducer}]"
    if style == "child":
        schemas = "Quote" if fault == "echo-collides" else "Quote, output_schema=Result"
        steps = {name: node(rule.name, {offers: f"[{applied(story, rule)}]"}) for name, rule in rules.items()}
        nodes = [compiled(name, schemas, [each]) for name, each in steps.items()]
        keys = {offers: "list[int]"}
        given = [schema("Result", keys), schema("Quote", keys, story.base), *nodes]
    else:
        given = [compiled(name, story.base, [step(story, rule)]) for name, rule in rules.items()]
        nodes = [
            node(f"call_{name}", {offers: f"[{read(amount, f'{name}.invoke(state)')}]"}) for name in rules
        ]
    first, second = (each.quoted for each in nodes)
    nodes.append(node("choose", {amount: f"{pick}({read(offers)})"}))

    def wiring(before: str, after: str) -> list[str]:
        return [
            ".".join(map(added, nodes)),
            f"add_edge({before}, {first}).add_edge({before}, {second})",
            f'add_edge([{first}, {second}], "choose").add_edge("choose", {after})',
        ]

    return Part(
        given=given,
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
