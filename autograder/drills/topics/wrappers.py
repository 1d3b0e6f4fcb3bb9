"""A child with its own names for everything."""

from autograder.drills.parts import Fault, Part, Style, Topic, wrapper
from autograder.drills.stories import Cast
from autograder.drills.writing import WIDTH, compiled, function, mapping, node, read, schema


def write(cast: Cast, style: Style, fault: str) -> Part:
    story, module = cast.story, cast.module()
    amount, count, flag, result = story.foreign
    rules = [cast.rule("count"), cast.rule("flag", "")]
    changes = [rule.change(read(count), read(flag)) for rule in rules]
    keys = {amount: "int", count: "int"} | ({flag: "bool"} if flag in changes[1] else {})
    work = node(
        f"find_{result}", {result: f"{result} {changes[1]}"}, f"{result} = {read(amount)} {changes[0]}"
    )
    child = compiled(module, module.title(), [work])
    ours = list(story.base_keys)[: len(keys)]
    pairs = ", ".join(f"`{own}` is its `{theirs}`" for own, theirs in zip(ours, keys, strict=True))
    if fault == "crossed-keys":
        ours[:2] = ours[1::-1]
    pairs_in = dict(zip(keys, map(read, ours), strict=True))
    passed = mapping(pairs_in)
    if len(passed) > WIDTH - 12:
        passed = "\n".join(["{", *(f'    "{key}": {value},' for key, value in pairs_in.items()), "}"])
    update = {story.amount: read(amount if fault == "wrong-result" else result, "result")}
    if style == "child":
        nodes = [
            function("send_in", f"return {passed}"),
            child,
            node("take_back", {story.amount: read(result)}),
        ]
    elif fault == "not-translated":
        nodes = [wrapper(module, "state", update)]
    else:
        nodes = [
            wrapper(module, "given", None if fault == "not-translated-back" else update, f"given = {passed}")
        ]
    return Part(
        given=[schema(module.title(), keys | {result: "int"}), child],
        nodes=nodes,
        keys={} if style == "parent" else keys | {result: "int"},
        does=f"`{module}` has its own names: {pairs}. Its `{result}` becomes the new `{story.amount}`.",
    )


TOPIC = Topic(
    write,
    idea="A wrapper is a node that translates twice: the parent's keys into the child's, and the child's result back.",
    faults={
        "not-translated": Fault(
            "parent",
            "Look at what the wrapper passes to `invoke`.",
            "The wrapper passes the parent's state as it is. The child knows none of those keys, so it starts empty.",
        ),
        "not-translated-back": Fault(
            "parent",
            "Look at what the wrapper returns.",
            "The wrapper returns the child's keys. The parent knows none of them, so it drops them all.",
        ),
        "wrong-result": Fault(
            "parent",
            "Which key does the child's node write, and which does the wrapper read?",
            "A child returns its inputs too. The wrapper reads one of those, and not the result.",
        ),
        "crossed-keys": Fault(
            "parent",
            "Check each pair of names on the way in.",
            "The wrapper gives two values each other's names. Both are numbers, so nothing complains.",
        ),
    },
    to_connect="parent",
    wiring_hint="Write a node that calls `invoke` with a dict in the module's names, and returns a dict in "
    "the parent's.",
)
