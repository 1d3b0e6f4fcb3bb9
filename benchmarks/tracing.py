"""What tracing and auditing cost. Run as `python -m benchmarks.tracing`; it exits with 1 if a target is missed."""

import asyncio
import gc
import operator
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypedDict

from langchain_core.messages import AIMessage, HumanMessage
from langgraph.graph import END, START, MessagesState, StateGraph

from autograder import audit, trace

TRACE_TARGET = 1.5  # times a plain run
AUDIT_TARGET = 1.0  # seconds for 500 nodes
Graph = Any


class Count(TypedDict):
    count: int


def add(state: Count) -> Count:
    return {"count": state["count"] + 1}


async def add_async(state: Count) -> Count:
    return add(state)


def say(state: MessagesState) -> dict[str, Any]:
    return {"messages": [AIMessage("noted")]}


def chain(nodes: list[Any], state: Any = Count) -> Graph:
    steps = [(f"n{number}", node) for number, node in enumerate(nodes)]
    return StateGraph(state).add_sequence(steps).add_edge(START, "n0").compile()


def nested(depth: int, width: int) -> Graph:
    """`width` nodes on each of `depth` levels, the last of which is the next level."""
    graph = chain([add] * width)
    for _ in range(depth - 1):
        graph = chain([add] * (width - 1) + [graph])
    return graph


def wrapped(child: Graph) -> Callable[[Count], Count]:
    return lambda state: {"count": child.invoke(state)["count"]}


def parallel(children: int, width: int) -> Graph:
    builder = StateGraph(MessagesState)
    for number in range(children):
        builder.add_node(f"n{number}", chain([say] * width, MessagesState)).add_edge(START, f"n{number}")
    return builder.compile()


def fastest(*jobs: Callable[[], object], rounds: int) -> list[float]:
    """Each job's best time. They take turns, so that a busy spell slows them alike."""
    best = [float("inf")] * len(jobs)
    gc.collect()
    for _ in range(rounds):
        for number, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[number] = min(best[number], time.perf_counter() - start)
    return best


def plain(graph: Graph, input: Any, is_async: bool = False) -> object:
    return asyncio.run(graph.ainvoke(input)) if is_async else graph.invoke(input)


def traced(graph: Graph, input: Any) -> None:
    if error := trace(graph, input).error:
        raise error


def audited(graph: Graph, input: Any) -> None:
    if found := audit(graph, input):
        raise AssertionError(str(found))


def report(name: str, figure: float, target: float, unit: str, peer: str) -> bool:
    print(
        f"{name:44} {figure:6.3f}{unit}  target {target}{unit}  {'ok' if figure <= target else 'MISSED':6} {peer}"
    )
    return figure <= target


def time_traces() -> list[bool]:
    zero = {"count": 0}
    history = {"messages": [HumanMessage("word " * 50, id=str(number)) for number in range(2000)]}
    cases = [
        ("1 node", chain([add]), zero, 200),
        ("5 nodes", chain([add] * 5), zero, 100),
        ("500 nodes", chain([add] * 500), zero, 5),
        ("10 levels of 5", nested(10, 5), zero, 15),
        ("20 wrapped children", chain([wrapped(chain([add] * 2))] * 20), zero, 15),
        ("20 parallel children", parallel(20, 2), {"messages": []}, 15),
        (
            "2,000 messages, 5 children",
            chain([chain([say] * 3, MessagesState)] * 5, MessagesState),
            history,
            7,
        ),
        ("async, 1 node", chain([add_async]), zero, 100),
        ("async, 10 children", chain([chain([add_async] * 5)] * 10), zero, 15),
    ]
    met = []
    for name, graph, input, rounds in cases:
        jobs = partial(plain, graph, input, name.startswith("async")), partial(traced, graph, input)
        base, ours = fastest(*jobs, rounds=rounds)
        met.append(
            report(f"trace: {name}", ours / base, TRACE_TARGET, "x", f"plain run {base * 1000:.1f} ms")
        )
    return met


class Logged(Count):
    log: Annotated[list[int], operator.add]
    untouched: list[int]


def peak_megabytes(run: Callable[[Graph, Any], object], steps: int, untouched: int) -> float:
    """Of a loop that logs one number a step, beside a list of `untouched` items."""
    builder = StateGraph(Logged).add_node("note", lambda state: {**add(state), "log": [state["count"]]})
    builder.add_conditional_edges("note", lambda state: "note" if state["count"] < steps else END)
    graph = builder.add_edge(START, "note").compile()
    tracemalloc.start()
    run(graph, {"count": 0, "untouched": [0] * untouched})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def measure_memory() -> list[bool]:
    base, ours = (peak_megabytes(run, 50, 12_500_000) for run in (plain, traced))
    short, long = (peak_megabytes(traced, steps, 0) for steps in (1_000, 10_000))
    return [
        report(
            "memory: 100 MB untouched for 50 steps",
            ours / base,
            2.1,
            "x",
            f"{ours:.0f} against {base:.0f} MB",
        ),
        report(
            "memory: 10,000 logged steps over 1,000",
            long / short,
            11,
            "x",
            f"{long:.0f} against {short:.1f} MB",
        ),
    ]


def time_audits() -> list[bool]:
    zero = {"count": 0}
    cases = [
        ("flat", chain([add] * 500), zero),
        ("100 children in a row", chain([chain([add] * 4) for _ in range(100)]), zero),
        ("250 wrapped children", chain([wrapped(chain([add])) for _ in range(250)]), zero),
        ("100 parallel children", parallel(100, 4), {"messages": []}),
        ("50 levels deep", nested(50, 10), zero),
    ]
    met = []
    for name, graph, input in cases:
        jobs = partial(audited, graph, None), partial(audited, graph, input), partial(plain, graph, input)
        schemas, run, base = fastest(*jobs, rounds=3)
        met.append(report(f"audit 500 nodes, {name}", schemas, AUDIT_TARGET, "s", ""))
        met.append(report("  with an input", run, AUDIT_TARGET, "s", f"plain run {base:.3f} s"))
    return met


if __name__ == "__main__":
    sys.exit(0 if all(time_traces() + measure_memory() + time_audits()) else 1)
