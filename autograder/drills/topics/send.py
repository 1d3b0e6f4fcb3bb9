"""One child for each item."""

from autograder.drills.parts import Fault, Part, Style, Topic, taken, wrapper
from autograder.drills.stories import Cast
from autograder.drills.writing import added, compiled, function, mapping, node, read, schema


def write(cast: Cast, style: Style, fault: str) -> Part:
    story, module = cast.story, cast.module()
    rule, rate, last_rule = cast.rule("flag"), cast.chance.randint(2, 15), cast.rule("count", "")
    amount, items, item, charges, flag = story.amount, story.items, story.item, story.charges, story.flag
    extra = rule.change("", f'state.get("{flag}")')
    rate += 45 if extra.startswith("-") else 0  # so that no charge is negative
    each = node(rule.name, {charges: f"[{rate} * {read(item)} {extra}]"})
    narrow = "" if style == "parent" or fault == "echo-collides" else f", output_schema={charges.title()}"
    child = compiled(module, module.title() + narrow, [each])
    worker = wrapper(module, "state", taken(charges)) if style == "parent" else child
    closing = node(
        last_rule.name,
        {amount: f"{amount} {last_rule.change(read(story.count), '')}"},
        f"{amount} = {read(amount)} + sum({read(charges)})",
    )
    payload = mapping({item: "n"} | ({} if fault == "thin-payload" else {flag: read(flag)}))
    source = f"sorted(set({read(items)}))" if fault == "drops-repeats" else read(items)
    router = function(
        "spread",
        f"payloads = [{payload} for n in {source}]",
        f"return [Send({worker.quoted}, payload) for payload in payloads]"
        + ("" if fault == "empty-list" else f" or {closing.quoted}"),
    )

    def wiring(before: str, after: str) -> list[str]:
        return [
            added(worker, closing),
            f"add_conditional_edges({before}, spread, [{worker.quoted}, {closing.quoted}])",
            f"add_edge({closing.quoted}, {after})",
        ]

    return Part(
        given=[
            schema(charges.title(), {charges: "list[int]"}),
            schema(module.title(), {item: "int", flag: "bool"}, charges.title()),
            child,
            closing,
        ],
        nodes=[worker, closing],
        routers=[router],
        wiring=wiring,
        keys={items: "list[int]", charges: "Annotated[list[int], operator.add]"},
        inputs={items: lambda chance, size: (chance.sample(range(1, 5), 2) * 2)[:size]},
        results=[charges],
        does=f"`{module}` runs once for each number in `{items}`. It needs that number as `{item}`, "
        f"and the parent's `{flag}`. "
        f"`{charges}` lists the results in order. Then `{closing.name}` runs once, even if `{items}` is empty.",
    )


TOPIC = Topic(
    write,
    idea="Each `Send` starts one child, which gets its payload and nothing else. "
    "The results meet in a key with a reducer.",
    faults={
        "thin-payload": Fault(
            "child",
            "Compare the payload with the keys that the child reads.",
            "A child that `Send` starts sees only its payload. One key is not in it, and `.get` hides that.",
        ),
        "empty-list": Fault(
            "child",
            "What does the router return when there are no items?",
            "An empty list of `Send`s starts no node, so the graph ends there and the later steps never run.",
        ),
        "echo-collides": Fault(
            "child",
            "Which keys does each run of the child return, changed or not?",
            "Each child returns its payload too, and one of those keys is the parent's. An `output_schema` stops that.",
        ),
        "drops-repeats": Fault(
            "parent",
            "Count the children that start, and the items.",
            "The router goes through a set, so equal items start only one child, and their order is lost.",
        ),
    },
    to_connect="parent",
    wiring_hint="Return a `Send` for each item, or the next node's name if there is none. "
    "Wrap the module to return one key.",
)
