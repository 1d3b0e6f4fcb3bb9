"""Tracing changes nothing: generated graphs do the same under `trace` as under `invoke`."""

import asyncio
import copy
import json
import marshal
import operator
import pprint
import random
from typing import Annotated, TypedDict

import pytest
import yaml
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, RetryPolicy, Send, interrupt

from autograder import trace

THREAD = {"configurable": {"thread_id": "1"}}


class State(TypedDict, total=False):
    log: Annotated[list, operator.add]
    items: list
    word: str


def by_helper(value):
    return yaml.safe_dump(value)


def by_late_import(value):
    import yaml as late

    return late.dump(value)


class Dumper:
    def dump(self, value):
        return type(value) is dict


DUMPER = Dumper()
LOOKS = [
    lambda value: yaml.safe_dump(value),
    lambda value: by_helper(value),
    by_late_import,
    lambda value: DUMPER.dump(value),
    lambda value: type(value) is dict,
    lambda value: value.__class__ is dict,
    lambda value: {dict: "a dict"}.get(type(value)),
    lambda value: repr(marshal.loads(marshal.dumps(value))),
    lambda value: pprint.pformat(value, width=10),
    lambda value: json.dumps(value),
    lambda value: f"{value} {type(value)}",
    lambda value: value.get("absent", len(value)),
    lambda value: copy.copy(value),
    lambda value: copy.deepcopy(value),
    lambda value: {"kept": [value]},
]


def looking(look):
    return lambda state: {"log": [look(state)]}


def wrapping(child, look):
    return lambda state: {"log": [look(child.invoke({"items": [], "word": state.get("word", "")}))]}


def passing(child):
    return lambda state: child.invoke(state)


def append(state):
    state["items"].append(len(state["items"]))


def stow(state):
    state["items"] = [*state["items"]]
    return state


def flaky():
    attempts = []

    def node(state):
        attempts.append(state.setdefault("mark", len(attempts)))
        if len(attempts) % 2:
            raise ConnectionError
        return {"log": [attempts[:]]}

    return node


def generated(chance, depth=2, saver=None):
    def node():
        kind = chance.randrange(12 if depth else 8)
        if kind < 4:
            return looking(chance.choice(LOOKS))
        if kind < 8:
            rare = chance.choice(
                [lambda state: {"word": interrupt("?")}, lambda state: state["nope"], append]
            )
            return [append, stow, flaky(), rare][kind - 4]
        child = generated(chance, depth - 1)
        return [child, passing(child), *(wrapping(child, chance.choice(LOOKS)) for _ in "ab")][kind - 8]

    builder, last = StateGraph(State), START
    for name in "abc"[: chance.randint(1, 3)]:
        builder.add_node(name, node(), retry_policy=RetryPolicy(0, jitter=False, retry_on=ConnectionError))
        builder.add_edge(last, last := name)
    if chance.random() < 0.3:
        builder.add_node("fan", lambda state: Command(goto=[Send("sent", state)] * 2)).add_edge(last, "fan")
        builder.add_node("sent", looking(chance.choice(LOOKS)))
    return builder.compile(saver)


def invoked(graph, input):
    try:
        return graph.invoke(input, THREAD, durability="sync"), None
    except Exception as error:
        return None, error


def traced(graph, input):
    run = trace(graph, input, THREAD, durability="sync")
    assert repr(run) and run.play().data["frames"]
    return run.output, run.error


def observed(run, seed):
    """`marshal` refuses whatever is not of an exact built-in type, at any depth."""
    graph, seen = generated(random.Random(seed), saver=InMemorySaver()), []
    given = {"log": [], "items": [], "word": "w"}
    for input in (given, Command(resume="yes")):
        output, error = run(graph, input)
        pauses = [pause.value for pause in (output or {}).pop("__interrupt__", ())]
        seen.append(marshal.loads(marshal.dumps([output, pauses, repr(error), given])))
        seen.append(graph.get_state(THREAD).values)
        if not pauses:
            break
    return seen


@pytest.mark.parametrize("seed", range(80))
def test_a_generated_graph_returns_raises_saves_and_edits_the_same(seed):
    assert observed(traced, seed) == observed(invoked, seed)


@pytest.mark.parametrize("look", LOOKS)
def test_no_look_at_a_state_or_a_childs_result_tells_that_it_is_traced(look):
    async def later(state):
        return {"log": [look(await child.ainvoke({"word": "w"}))]}

    child = StateGraph(State).add_node("look", looking(look)).add_edge(START, "look").compile()
    nodes = [("wrap", wrapping(child, look)), ("later", later), ("last", looking(by_helper))]
    graph = StateGraph(State).add_sequence(nodes).add_edge(START, "wrap").compile()
    assert trace(graph, {"word": "w"}).output == asyncio.run(graph.ainvoke({"word": "w"}))


@pytest.mark.parametrize(
    "slip",
    [
        lambda state: state.get("word", default=""),
        lambda state: state.get(),
        lambda state: state.keys("word"),
    ],
)
def test_a_wrong_call_of_a_dicts_method_fails_in_the_same_words(slip):
    graph = StateGraph(State).add_node("slip", slip).add_edge(START, "slip").compile()
    with pytest.raises(TypeError) as raised:
        graph.invoke({"word": "w"})
    assert str(trace(graph, {"word": "w"}).error) == str(raised.value)
