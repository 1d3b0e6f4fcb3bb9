"""Faults in how the parent takes in what a child returns: types, reducers and parallel writes."""

import operator
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.channels import LastValue
from langgraph.graph import add_messages

from autograder.graphs.audit.findings import Finding, ticked
from autograder.graphs.audit.hints import clash, item, outer, spelled
from autograder.graphs.audit.sites import Crossing, Mount, Site, Visit, echoes
from autograder.graphs.audit.values import Reducer, doubles, empty, reduced, same, starts_with
from autograder.graphs.audit.wiring import Wiring
from autograder.graphs.brief import brief
from autograder.graphs.trace import Step

_SAMPLES = {list: ["a"], Sequence: ["a"], str: "a", int: 1, float: 1.0}


def type_mismatch(at: Mount) -> Iterator[Finding]:
    taken = at.child.inputs if at.name in at.parent.given_state else ()
    for key in dict.fromkeys(taken + at.child.outputs):
        if key not in at.parent.keys:
            continue
        theirs, mine = at.parent.type_of(key), at.child.type_of(key)
        if theirs != mine and clash(theirs, mine) and not _converted(at, key, key in taken):
            yield at.finding(
                "type-mismatch",
                f"`{key}` is `{spelled(theirs)}` in the parent and `{spelled(mine)}` in the child. "
                "It crosses as it is.",
                "Give it one type, rename one of the two keys, or convert it in a wrapper node.",
                [key],
            )


def wrong_value_returned(at: Crossing) -> Iterator[Finding]:
    """A wrapper stores a child's result, as it is, under a key of another type."""
    coerces = at.parent.keys and hasattr(at.parent.builder.state_schema, "model_validate")
    if at.run.mounted or not at.child.keys or not at.run.reads or (coerces and not at.outer.error):
        return
    taken = [
        key
        for key in at.run.came_back
        if key in at.written and (at.run.reads.everything or key in at.run.reads.found)
    ]
    for source, (key, value) in product(taken, at.step.wrote.items()):
        if key in at.parent.reducers or not same(value, at.run.came_back[source]):
            continue
        theirs, mine = at.parent.type_of(key), at.child.type_of(source)
        if clash(theirs, mine) and clash(theirs, type(value)):
            yield at.finding(
                "type-mismatch",
                f"The wrapper stores the child's `{source}`, which is `{spelled(mine)}`, in the parent's `{key}`, "
                f"which is `{spelled(theirs)}`.",
                "Convert the value in the wrapper, or give the two keys one type.",
                [key],
            )


def _converted(at: Mount, key: str, taken: bool) -> bool:
    """Whether a reducer stands between the two types: it may take items, or turn them into messages."""
    theirs, mine = at.parent.type_of(key), at.child.type_of(key)
    reducer = at.parent.reducers.get(key)
    if add_messages in (reducer, at.child.reducers.get(key)):
        return not clash(outer(theirs), outer(mine)) or (reducer is add_messages and not taken)
    return reducer not in (None, operator.add) and not (taken and clash(item(theirs), mine))


def echo_meets_reducer(at: Mount, any_input: bool) -> Iterator[Finding]:
    """`any_input` counts the graph's own input among the things that may have filled the key."""
    keys = [
        key
        for key in at.child.reducers
        if key in at.child.inputs
        and key in at.child.outputs
        and _adds(at.parent, key)
        and _adds(at.child, key)
        if (any_input and key in at.parent.inputs) or at.parent.may_be_filled_before(at.name, key)
    ]
    if keys and at.name in at.parent.given_state and not at.child.may_hand_off:
        yield _doubled(at, keys, "")


def _adds(graph: Wiring, key: str) -> bool:
    reducer = graph.reducers.get(key)
    if reducer in (None, add_messages, operator.add):
        return reducer is operator.add
    hint = graph.type_of(key)
    sample = _SAMPLES.get(outer(hint)) if item(hint) in (Any, str) else None
    if reducer is None or sample is None:
        return False
    return doubles(
        reducer, reduced(reducer, type(sample)(), sample)
    )  # the first pass may give items their ids


def _doubled(at: Site, keys: list[str], seen: str) -> Finding:
    return at.finding(
        "doubled-values",
        f"The child returns the whole of {ticked(keys)}, with what it was given, "
        f"and the parent's reducer adds that again{seen}.",
        f"Keep {ticked(keys)} out of the child's input (with an `input_schema`), "
        "or return only what is new from a wrapper node.",
        keys,
    )


def doubled_values(at: Crossing) -> Iterator[Finding]:
    keys = [
        key
        for key, reducer in at.parent.reducers.items()
        if key in at.step.changes and reducer is not add_messages
        if any(_still_holds(at, source, key) for source in _round_trips(at, key))
        if doubles(reducer, at.step.changes[key].before)
    ]
    if keys:
        before, after = at.step.changes[keys[0]]
        yield _doubled(at, keys, f": {brief(before, 50)} became {brief(after, 70)}")


def _round_trips(at: Crossing, key: str) -> list[str]:
    """The child's keys that were given the parent's value of `key`, and whose end value went back to it."""
    run, wrote = at.run, at.step.wrote[key]
    held = [at.step.changes[key].before]
    if isinstance(at.step.input, dict) and not at.step.sent:
        held.append(at.step.input.get(key))  # differs if the child edited the list in place
    read = run.state if run.reads is None or run.reads.everything else run.reads.found
    return [
        source
        for source, given in run.went_in.items()
        if source in read and (source == key or not run.mounted)
        if not empty(given) and any(same(given, value) for value in held)
        if same(wrote, end := run.state.get(source)) or (isinstance(end, list) and starts_with(wrote, end))
    ]


def _still_holds(at: Crossing, source: str, key: str) -> bool:
    """Whether the child's end value has in it what the child was given."""
    given, end = at.run.went_in[source], at.run.state[source]
    reducer = at.child.reducers.get(source)
    if isinstance(given, list | tuple | str):
        if reducer is operator.add:  # what a child remembers from earlier calls comes first
            return any(same(given[0], kept) for kept in end)
        return starts_with(end, given) or (reducer is add_messages and len(end) >= len(given))
    if source not in at.written:
        return source == key
    return reducer is not None and doubles(reducer, given)


def lost_removal(at: Crossing) -> Iterator[Finding]:
    for key, change in at.step.changes.items():
        if key not in at.parent.reducers or not _ids(change.before):
            continue
        for source in _round_trips(at, key):
            if source not in at.child.reducers or source not in at.written:
                continue  # a plain key passes the removal on; what it leaves out was never removed
            undead = (_ids(at.run.went_in[source]) - _ids(at.run.state[source])) & _ids(change.after)
            if undead:
                yield at.finding(
                    "lost-removal",
                    f"The child removed {len(undead)} of the messages in `{key}`, and the parent still has them: "
                    "a child returns what is left, and the parent's reducer only adds or replaces.",
                    "Call the child from a wrapper node that returns `RemoveMessage(id=REMOVE_ALL_MESSAGES)` "
                    "followed by the child's messages.",
                    [key],
                )


def _ids(messages: Any) -> set[str]:
    if not isinstance(messages, list):
        return set()
    return {message.id for message in messages if isinstance(message, BaseMessage) and message.id}


def bound_to_collide(mounts: dict[str, Mount]) -> Iterator[tuple[Site, Finding]]:
    """Children of one graph that always start together and return the same plain key."""
    parent = next(iter(mounts.values())).parent
    for targets in parent.fixed.values():
        group = [mounts[name] for name in targets if name in mounts and not parent.nodes[name].defer]
        writers = defaultdict(list)
        for at in group if len(group) > 1 else ():
            for key in _surely_returned(at):
                writers[key].append(at.name)
        if keys := [key for key, names in writers.items() if len(names) > 1 and _is_plain(parent, key)]:
            names = sorted({name for key in keys for name in writers[key]})
            yield mounts[names[0]], _collision(mounts[names[0]], names, keys)


def _surely_returned(at: Mount) -> list[str]:
    child = at.child
    echoed = [key for key in child.outputs if key in child.inputs and key in child.required]
    return [] if child.may_hand_off else list(dict.fromkeys([*echoed, *child.promised]))


def _is_plain(graph: Wiring, key: str) -> bool:
    return key in graph.keys and type(graph.builder.channels[key]) is LastValue


def _collision(at: Site, names: list[str], keys: list[str]) -> Finding:
    who = ticked(names) if len(names) > 1 else f"Several runs of `{names[0]}`"
    return at.finding(
        "parallel-write",
        f"{who} write {ticked(keys)} in the same step, and the parent has no reducer for that. "
        "A child returns every key of its output schema, even one that it only reads.",
        "Give each child an `output_schema` with only its own results. "
        "A key that several really write needs a reducer that keeps them all.",
        keys,
    )


def parallel_write(at: Visit) -> Iterator[Finding]:
    """Judges the steps of one tick together, at the first of them."""
    if len(at.parallel) == 1 or at.parallel[0] is not at.step:
        return
    writers = defaultdict(list)
    for step in at.parallel:
        for key in step.wrote:
            writers[key].append(step)
    shared = {key: by for key, by in writers.items() if len(by) > 1 and any(step.children for step in by)}
    if keys := [key for key in shared if _is_plain(at.parent, key)]:
        involved = [step for key in keys for step in shared[key]]
        place = Site(next(step.path for step in involved if step.children), at.parent)
        yield _collision(place, sorted({step.name for step in involved}), keys)
    for key, by in shared.items():
        reducer = at.parent.reducers.get(key)
        if reducer not in (None, add_messages, operator.add) and _overwritten(reducer, key, by):
            yield Site(next(step.path for step in by if step.children), at.parent).finding(
                "parallel-write",
                f"`{key}` is written in parallel by {ticked(dict.fromkeys(step.name for step in by))}, and its "
                f"reducer let one overwrite another's result: it ends as {brief(by[0].changes[key].after, 50)}.",
                f"Leave `{key}` out of the `output_schema` of a child that only reads it. "
                "Give real results a key each, or a reducer that keeps them all.",
                [key],
            )


def _overwritten(reducer: Any, key: str, steps: list[Step]) -> bool:
    if key not in steps[0].changes:
        return False
    before, after = steps[0].changes[key]
    news = [step.wrote[key] for step in steps if not echoes(step, key)]
    if len(news) > 1 and _keeps_one(reducer, news[0], news[-1]):
        return True
    if len(news) in (0, len(steps)) or before is None or doubles(reducer, before):
        return False
    return same(after, before) and not same(reduce(lambda a, b: reduced(reducer, a, b), news, before), after)


def _keeps_one(reducer: Reducer, one: Any, other: Any) -> bool:
    """Whether mere order decides which of two results survives, as it does not under `max` or a union."""
    kept = [reduced(reducer, one, other), reduced(reducer, other, one)]
    return not same(one, other) and same(kept, [other, one])
