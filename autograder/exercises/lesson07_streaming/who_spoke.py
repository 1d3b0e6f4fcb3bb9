"""Turn a stream's namespaces into paths."""

from typing import Any

from autograder.checks import Cause, Exercise, Function, Scene, current_path, show
from autograder.exercises.lesson07_streaming.lines import (
    Line,
    Node,
    Story,
    finishing,
    graph_of,
    in_words,
    steps,
)

who_spoke = Exercise(
    "who-spoke",
    takes={"who_spoke": Function},
    hints=[
        "Start from the loop that prints namespaces above. The keys of `chunk['data']` are the nodes that finished.",
        "For each part of `chunk['ns']` that is not a counter, keep what comes before the colon.",
        "`tuple(part.split(':')[0] for part in chunk['ns'] if not part.isdigit())` is the path.",
    ],
    why="A namespace has a part for each boundary, so one rule for every part works at any depth. Task ids "
    "and counters tell one call from another; without them the path is the same on every run, and useful in a "
    "log or a test. The step's own name is not in the namespace: it is the key of the chunk's data.",
)
SPELL = steps("spell")
ORDINARY = (Node("greet"), Node("proof", steps("spell", "trim")), Node("send"))
NESTED = [
    steps("_tidy", "2", "__end", "log"),
    (Node("proof", steps("spell", "log")),),
    (Node("proof", (Node("proof", steps("proof")),)),),
    (Node("book", (Node("part2", (Node("page", (Node("line", SPELL),)),)),)),),
    (Node("2024", SPELL), Node("1st Draft-b", SPELL)),
]
REPEATED = [
    (Node("reread", SPELL, calls=3),),
    (Node("reread", (Node("page", SPELL),), calls=2),),
    (Node("reread", SPELL, calls=11),),
]


def _edit(state: Story) -> Story | None:
    return None if current_path()[-1:] == ("log",) else {"text": state["text"] + "!"}


def _is_pair(item: Any) -> bool:
    match item:
        case [tuple(path), str()]:
            return all(isinstance(part, str) for part in path)
    return False


def _without_id(part: str) -> str:
    """A verdict reads the same on every run."""
    name, colon, _ = part.partition(":")
    return f"{name}:<id>" if colon else name


def lists_the_steps(who_spoke: Function, line: Line) -> None:
    run = Scene().call(
        who_spoke, graph_of(line, _edit), {"text": "ice"}, ran=f"`who_spoke` on {in_words(line)}"
    )
    wanted = list(finishing(line))
    run.attempted("who_spoke").expect_shape(
        f"a list of pairs such as {show(wanted[0])}",
        isinstance(run.output, list | tuple) and all(map(_is_pair, run.output)),
        "return a list, in which each item is a tuple of names and then one node's name",
    )
    heard = [(tuple(map(_without_id, path)), node) for path, node in run.output]
    parts = {part for path, _ in heard for part in path} - {node for _, node in wanted}
    nodes, all_nodes = [node for _, node in heard], [node for _, node in wanted]
    run.expect_that(
        "the list",
        heard,
        wanted,
        Cause(
            "ids-left-in",
            "a part of a namespace is `name:task id`; keep what comes before the colon",
            when=any(":" in part for part in parts),
        ),
        Cause(
            "counter-left-in",
            "a repeated call adds a part that is only a number, anywhere in the namespace; leave it out",
            when=any(map(str.isdigit, parts)),
        ),
        Cause(
            "children-unheard",
            "a child's steps are streamed only with `subgraphs=True`",
            when=heard == [step for step in wanted if not step[0]],
        ),
        Cause(
            "wrong-path",
            "the path needs every node in the namespace, outermost first, but not the step itself. A name may "
            "repeat, or hold digits: only a part with no colon can be a counter",
            when=nodes == all_nodes,
        ),
        Cause(
            "wrong-order",
            "keep the order of the stream: a child's steps finish before the node around them",
            when=sorted(nodes) == sorted(all_nodes),
        ),
        Cause(
            "items-lost",
            "every chunk counts, whatever its node is called: also a repeat, and one that wrote nothing",
            when=lambda miss: not miss.extra,
        ),
        Cause(
            "carried-over",
            "the list is kept from an earlier call; start a new one each time",
            when=heard[-len(wanted) :] == wanted,
        ),
        "stream the given graph with `stream_mode='updates'` and `version='v2'`; the nodes are the keys of "
        "`chunk['data']`",
    )


who_spoke.add(
    "It lists the steps of a parent and of its child.", lists_the_steps, points=2, gate=True, on=ORDINARY
)
who_spoke.add("A path names every level.", lists_the_steps, given=NESTED)
who_spoke.add(
    "A child that is called again and again has the same path each time.", lists_the_steps, given=REPEATED
)
