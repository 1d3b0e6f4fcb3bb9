"""Graphs of the shapes that lessons draw, and short ways to build others."""

from itertools import pairwise
from typing import TypedDict

from langgraph.graph import END, START, MessagesState, StateGraph


class Report(TypedDict, total=False):
    question: str
    findings: list
    answer: str


class Research(TypedDict, total=False):
    question: str
    raw_results: list
    findings: list


class Found(TypedDict, total=False):
    findings: list


def idle(state):
    return {}


def always(answer):
    return lambda state: answer


def line(*steps, state=Report, close=True, **schemas):
    """A builder whose steps, each a name or a (name, action) pair, run one after another."""
    builder = StateGraph(state, **schemas)
    pairs = [(step, idle) if isinstance(step, str) else step for step in steps]
    for name, action in pairs:
        builder.add_node(name, action)
    for source, target in pairwise([START, *(name for name, _ in pairs), *[END] * close]):
        builder.add_edge(source, target)
    return builder


def chain(*steps, **options):
    return line(*steps, **options).compile()


def research():
    return chain("search", "process", state=Research)


def first_subgraph():
    return chain("plan", ("research", research()), "synthesize")


def monolith():
    names = "classify plan search filter_results summarize check_facts outline draft critique format_answer"
    builder = StateGraph(Report)
    for name in [*names.split(), "rewrite_query", "revise", "small_talk"]:
        builder.add_node(name, idle)
    routes = {
        "classify": {"research": "plan", "chat": "small_talk"},
        "filter_results": {"enough": "summarize", "thin": "rewrite_query"},
        "critique": {"good": "format_answer", "weak": "revise"},
    }
    for source, target in pairwise([START, *names.split(), END]):
        if source in routes:
            builder.add_conditional_edges(source, always(next(iter(routes[source]))), routes[source])
        else:
            builder.add_edge(source, target)
    return builder.add_edge("rewrite_query", "search").add_edge("revise", "critique").compile()


def pipeline():
    builder = line(
        ("research", chain("search", "rank", "extract", state=Research)),
        ("write", chain("outline", "draft")),
        ("review", chain("check_facts", "score")),
        close=False,
    )
    return builder.add_conditional_edges(
        "review", lambda state: "ok", {"ok": END, "redo": "research"}
    ).compile()


def three_levels():
    return chain("plan", ("team", chain("brief", ("research", research()), "merge")), "synthesize")


def parallel():
    source = chain("search", "process", state=Research, output_schema=Found)
    builder = line("plan", ("web", source), "merge").add_node("papers", source)
    return builder.add_edge("plan", "papers").add_edge("papers", "merge").compile()


def tool_loop():
    builder = (
        line("model", state=MessagesState, close=False).add_node("tools", idle).add_edge("tools", "model")
    )
    return builder.add_conditional_edges("model", lambda state: END, ["tools", END]).compile()


def supervisor():
    specialists = ["researcher", "analyst", "writer"]
    builder = line("supervisor", state=MessagesState, close=False)
    for name in specialists:
        builder.add_node(name, tool_loop()).add_edge(name, "supervisor")
    return builder.add_conditional_edges("supervisor", lambda state: END, [*specialists, END]).compile()


def wrapped():
    child = research()
    return chain("plan", ("look_up", lambda state: child.invoke(state)), "synthesize")


LESSON_SHAPES = [first_subgraph, monolith, pipeline, three_levels, parallel, supervisor, wrapped]
