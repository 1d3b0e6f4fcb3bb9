"""Split the monolith's nodes into three modules with few keys crossing."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from autograder.checks import Cause, Exercise, Miss, look_at, names, show

cut_modules = Exercise(
    "cut-modules",
    takes={"modules": dict},
    hints=[
        "Start from `PHASES`. For each crossing key, ask whether moving one node would keep it inside a module.",
        "A node belongs with the nodes that use what it writes. Who reads `terms` and `claims`? And `title`?",
        "`pick_terms` and `extract` only prepare for `weigh`, and `compose` begins the writing.",
    ],
    why="Each phase passes on a finished result: `sources`, then `findings` and their `confidence`. All three "
    "need `question`. The fifth crossing key is `attempts`, which should not be shared: once each module has a "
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


@cut_modules.criterion(points=0, gate=True)
def is_a_cut(modules: dict[Any, Any]) -> None:
    """Each node is in one of three modules, and each module has at least four."""
    look = look_at("`modules`")
    for name, nodes in modules.items():
        look.require(
            isinstance(nodes, Collection)
            and not isinstance(nodes, str)
            and all(isinstance(n, str) for n in nodes),
            Cause(
                "wrong-shape",
                "as in `PHASES`, each key is a module's name, and each node's name is in quotes",
            ),
            expected="a list of node names for each module",
            saw=f"`{name}` has {show(nodes)}",
        )
    placed = Miss(look, sorted(node for nodes in modules.values() for node in nodes), TOUCHES)
    unknown = [node for node in placed.extra if node not in TOUCHES]
    slip = (
        "`caller` is not a node: leave it out"
        if "caller" in unknown
        else "a name is misspelt, or is a key's name"
    )
    look.require(
        placed.reordered,
        Cause("not-a-choice", slip, when=bool(unknown), saw=f"the monolith has no {names(unknown)}"),
        Cause(
            "doubled",
            "a node was copied to its new module, and is still in the old one",
            when=bool(placed.extra),
            saw=f"{names(placed.extra)} more than once",
        ),
        Cause("items-lost", "every row of `USES` but `caller` needs a module"),
        expected="each of the fourteen nodes once",
        saw=f"no module has {names(placed.lacking)}",
    )
    look.require(
        len(modules) == MODULES and min(map(len, modules.values())) >= SMALLEST,
        Cause(
            "uneven-cut",
            "a module is missing: split the largest one where few keys cross"
            if len(modules) < MODULES
            else f"`{min(modules, key=lambda name: len(modules[name]))}` is too small: move a node to it "
            "from a larger module that uses the same keys"
            if len(modules) == MODULES
            else "each extra module is more work to maintain: join two that share keys",
        ),
        expected=f"{MODULES} modules of at least {SMALLEST} nodes",
        saw=", ".join(f"`{name}` has {len(nodes)}" for name, nodes in modules.items()),
    )


@cut_modules.criterion()
def beats_the_headings(modules: dict[Any, Collection[str]]) -> None:
    """Fewer keys cross than the eight of `PHASES`."""
    _expect_at_most(CROSSING_AT_FIRST - 1, modules)


@cut_modules.criterion(points=2)
def few_keys_cross(modules: dict[Any, Collection[str]]) -> None:
    """At most five keys cross."""
    _expect_at_most(MOST_CROSSING, modules)


def _crossing(homes: dict[str, Any]) -> list[str]:
    """The keys that cross, given each node's module."""
    touched = {(home, key) for node, home in homes.items() for key in TOUCHES[node]}
    return sorted(key for key, count in Counter(key for _, key in touched).items() if count > 1)


def _expect_at_most(limit: int, modules: dict[Any, Collection[str]]) -> None:
    homes = {node: name for name, nodes in modules.items() for node in nodes}
    crossing = _crossing(homes)
    moves = [(node, name) for node in TOUCHES for name in modules if name != homes[node]]
    node, _ = min(moves, key=lambda move: len(_crossing(homes | dict([move]))))
    likely = (
        f"nodes with the same keys are in different modules. Look first at `{node}`: which other nodes use "
        f"{names(sorted(TOUCHES[node].intersection(crossing)))}?"
    )
    if len(crossing) == limit + 1 and "attempts" in crossing:
        likely += " Remember that `attempts` counts too, although it has two meanings"
    look_at("`modules`").require(
        len(crossing) <= limit,
        Cause("too-many-crossing", likely),
        expected=f"at most {limit} crossing keys",
        saw=f"{len(crossing)} cross: {names(crossing)}",
    )
