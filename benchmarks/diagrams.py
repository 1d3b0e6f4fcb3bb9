"""How long a diagram takes to draw, beside LangGraph's own Mermaid text."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter
from typing import Any, TypedDict

from IPython.core.formatters import DisplayFormatter
from langgraph.graph import END, START, StateGraph

from autograder import trace, xray
from autograder.graphs.interface import Graph

TARGET_MS = 200


class State(TypedDict, total=False):
    question: str
    notes: list[str]


def looping(nodes: list[tuple[str, Any]]) -> Graph:
    """The nodes in a row, with a way back from the last to the first."""
    first, last = nodes[0][0], nodes[-1][0]
    builder = StateGraph(State).add_sequence(nodes).add_edge(START, first)
    return builder.add_conditional_edges(last, lambda state: "done", {"again": first, "done": END}).compile()


def flat(count: int) -> Graph:
    return looping([(f"step_{number}", lambda state: {}) for number in range(count)])


def nested(children: int, each: int) -> Graph:
    return looping([(f"team_{number}", flat(each)) for number in range(children)])


def milliseconds(work: Callable[[], object], repeats: int = 7) -> float:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return 1000 * median(times)


def display(graph: Graph) -> None:
    shown, _ = DisplayFormatter().format(xray(graph))  # type: ignore[no-untyped-call]
    assert len(shown) == 4, "a format failed to draw"


def stock(graph: Graph) -> str:
    return graph.get_graph(xray=True).draw_mermaid()


def card_picture(repeats: int) -> float:
    graph = nested(3, 3)
    run = trace(graph, {"question": "?"})
    return milliseconds(lambda: xray(graph, run=run).svg, repeats)


def player(repeats: int) -> float:
    run = trace(nested(3, 5), {"question": "?", "notes": ["word " * 40] * 10})
    return milliseconds(lambda: DisplayFormatter().format(run.play()), repeats)  # type: ignore[no-untyped-call]


def in_new_process(expression: str) -> float:
    code = f"from benchmarks.diagrams import *; print({expression})"
    return float(subprocess.check_output([sys.executable, "-c", code], encoding="utf-8"))


def main() -> None:
    print(
        "Displaying a diagram (Mermaid, SVG, JPEG and text), beside LangGraph's draw_mermaid (Mermaid alone):"
    )
    for label, graph, target in [
        ("12 nodes, 3 subgraphs", nested(3, 3), "none"),
        ("60 nodes, flat", flat(60), f"{TARGET_MS} ms"),
        ("60 nodes, 10 subgraphs", nested(10, 5), f"{TARGET_MS} ms"),
        ("100 nodes, 10 subgraphs", nested(10, 9), "none"),
    ]:
        ours, theirs = milliseconds(partial(display, graph)), milliseconds(partial(stock, graph))
        alone = milliseconds(partial(lambda graph: xray(graph).mermaid, graph))
        print(
            f"  {label}: {ours:.0f} ms (target {target}); Mermaid alone {alone:.0f} ms; LangGraph {theirs:.0f} ms"
        )
    first = in_new_process("milliseconds(partial(display, nested(10, 5)), 1)")
    print(f"  60 nodes, 10 subgraphs, the first in a process: {first:.0f} ms")
    first = in_new_process("card_picture(1)")
    print(
        f"SVG of a 12-node run, as in a card: {card_picture(7):.0f} ms; the first in a process {first:.0f} ms"
    )
    first = in_new_process("player(1)")
    print(
        f"Player of an 18-step run: {player(7):.0f} ms (target {TARGET_MS} ms); the first in a process {first:.0f} ms"
    )


if __name__ == "__main__":
    main()
