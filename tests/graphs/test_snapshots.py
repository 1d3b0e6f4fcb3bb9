import operator
import random
import tracemalloc
from copy import deepcopy
from typing import Annotated, TypedDict

import pytest
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command

from autograder import trace
from autograder.graphs.snapshots import Snapshots, restored


class State(TypedDict, total=False):
    count: int
    plain: list
    log: Annotated[list, operator.add]
    text: Annotated[str, operator.add]
    table: Annotated[dict, operator.or_]


def held_by_trace(node, steps, input):
    builder = StateGraph(State).add_node("node", node).add_node("count", lambda s: {"count": s["count"] + 1})
    builder.add_edge(START, "node").add_edge("node", "count")
    graph = builder.add_conditional_edges("count", lambda s: END if s["count"] >= steps else "node").compile()
    tracemalloc.start()
    try:
        run = trace(graph, {"count": 0, **input})
        assert run.error is None
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def test_an_untouched_list_is_copied_once():
    items = [0] * 200_000
    assert held_by_trace(lambda state: None, 25, {"plain": items}) < 1.5 * 8 * len(items)


@pytest.mark.parametrize(
    "grow",
    [
        lambda state: {"log": [0] * 500},
        lambda state: {"text": "x" * 5000},
        lambda state: {"table": {(state["count"], n): 0 for n in range(100)}},
        lambda state: Command(update={"plain": state["plain"] + [0] * 500}),
        lambda state: state["plain"].extend([0] * 500),
    ],
)
def test_memory_grows_as_a_growing_value_does(grow):
    """Four times the steps take about four times the room. A copy for each step would take sixteen."""
    assert held_by_trace(grow, 80, {"plain": []}) < 8 * held_by_trace(grow, 20, {"plain": []})


@pytest.mark.parametrize("seed", range(20))
def test_every_snapshot_restores_to_what_the_value_was(seed):
    chance, snapshots, kept = random.Random(seed), Snapshots(), []
    live = list(range(chance.choice([3, 60, 200])))
    for turn in range(60):
        match chance.randrange(6):
            case 0:
                live.append(turn)
            case 1:
                live[chance.randrange(len(live))] = -turn
            case 2:
                live = [*live, turn]
            case 3:
                live = live[: max(len(live) - 2, 1)]
            case 4:
                live = live[::-1]
        for key, value in enumerate([live, dict.fromkeys(live), set(live), str(live) * 9, {"in": live[:9]}]):
            kept.append((snapshots.value(key, value, suspect=True), deepcopy(value)))
    assert all(restored(snapshot) == value for snapshot, value in kept)
