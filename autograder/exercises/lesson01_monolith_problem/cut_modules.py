"""Split the monolith's nodes into three modules with few keys crossing."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from autograder.checks import Exercise, NotYet, brief, names

cut_modules = Exercise(
    "cut-modules",
    takes={"modules": dict},
    hints=[
        "Start from `PHASES`. For each crossing key, ask whether moving one node would keep it inside a module.",
        "A node belongs with the nodes that use what it writes. Who reads `terms` and `claims`? And `title`?",
        "`pick_terms` and `extract` only prepare for `weigh`, and `compose` begins the writing.",
    ],
    why="Each phase hands on a finished product: `sources`, then `findings` and their `confidence`. All three "
    "need `question`. The fifth crossing key is `attempts`, which nobody means to share: once each module has a "
    "state of its own, each can count for itself and the leak is gone.",
)
MODULES, SMALLEST = 3, 4
CROSSING_AT_FIRST, MOST_CROSSING = 8, 5

# The lesson's `USES`, with reads and writes together. An answer cannot win by editing the notebook's copy.
TOUCHES = {
    "tidy": {"request", "question"},
    "plan": {"question", "queries"},
    "search": {"queries", "attempts", "hits"},
    "dedupe": {"hits", "sources", "repeats"},
    "pick_terms": {"question", "terms"},
    "extract": {"sources", "claims"},
    "weigh": {"claims", "terms", "weights"},
    "select": {"claims", "weights", "confidence", "findings"},
    "warn": {"confidence", "caveat"},
    "compose": {"question", "findings", "title", "draft"},
    "measure": {"draft", "max_words", "excess", "attempts", "length"},
    "shorten": {"draft", "attempts"},
    "cite": {"findings", "draft", "references"},
    "publish": {"title", "draft", "length", "references", "caveat", "answer"},
}


def _objection(code: str, expected: str, saw: str, likely: str) -> NotYet:
    return NotYet(code, ran="a look at `modules`", expected=expected, saw=saw, likely=likely)


@cut_modules.criterion(points=0, gate=True)
def is_a_cut(modules: dict[Any, Any]) -> None:
    """Each node is in one of three modules, and each module has at least four."""
    for name, nodes in modules.items():
        if (
            isinstance(nodes, str)
            or not isinstance(nodes, Collection)
            or not all(isinstance(n, str) for n in nodes)
        ):
            raise _objection(
                "wrong-shape",
                "a list of node names for each module",
                f"`{name}` has `{brief(nodes)}`",
                "as in `PHASES`, each key is a module's name, and each node's name is in quotes",
            )
    _require_each_node_once(Counter(node for nodes in modules.values() for node in nodes))
    if len(modules) != MODULES or min(map(len, modules.values())) < SMALLEST:
        raise _objection(
            "wrong-sizes",
            f"{MODULES} modules of at least {SMALLEST} nodes",
            ", ".join(f"`{name}` has {len(nodes)}" for name, nodes in modules.items()),
            "the nodes are spread too unevenly: one large module with scraps beside it is the monolith again"
            if len(modules) <= MODULES
            else "every further module is another boundary to keep up: merge two that share keys",
        )


def _require_each_node_once(placed: Counter[str]) -> None:
    expected = "each of the fourteen nodes once"
    if unknown := [node for node in placed if node not in TOUCHES]:
        likely = (
            "`caller` is not a node: leave it out"
            if "caller" in unknown
            else "a typing slip, or a key's name"
        )
        raise _objection("unknown-node", expected, f"the monolith has no {names(unknown)}", likely)
    if twice := [node for node, times in placed.items() if times > 1]:
        likely = "a node was copied to its new module, and is still in the old one"
        raise _objection("node-twice", expected, f"{names(twice)} more than once", likely)
    if missing := [node for node in TOUCHES if node not in placed]:
        likely = "every row of `USES` but `caller` needs a module"
        raise _objection("node-missing", expected, f"no module has {names(missing)}", likely)


@cut_modules.criterion()
def beats_the_headings(modules: dict[Any, Collection[str]]) -> None:
    """Fewer keys cross than the eight of `PHASES`."""
    _require_at_most(CROSSING_AT_FIRST - 1, modules)


@cut_modules.criterion(points=2)
def few_keys_cross(modules: dict[Any, Collection[str]]) -> None:
    """At most five keys cross."""
    _require_at_most(MOST_CROSSING, modules)


def _require_at_most(limit: int, modules: dict[Any, Collection[str]]) -> None:
    touched = [{key for node in nodes for key in TOUCHES[node]} for nodes in modules.values()]
    users = Counter(key for keys in touched for key in keys)
    crossing = sorted(key for key, count in users.items() if count > 1)
    if len(crossing) > limit:
        nodes_of = {key: [node for node, keys in TOUCHES.items() if key in keys] for key in crossing}
        # `attempts` and `question` are used from one end of the graph to the other.
        nearest = min(sorted(set(crossing) - {"attempts", "question"}), key=lambda key: len(nodes_of[key]))
        raise _objection(
            "too-many-crossing",
            f"at most {limit} crossing keys",
            f"{len(crossing)} cross: {names(crossing)}",
            f"nodes that work on the same keys are apart. For example, only {names(nodes_of[nearest])} use `{nearest}`",
        )
