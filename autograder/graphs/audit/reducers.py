"""A child returns whole values, so the parent's reducer repeats what it kept and keeps what it removed."""

import operator
from collections.abc import Iterator, Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.channels.binop import _get_overwrite
from langgraph.graph import add_messages

from autograder.graphs.audit.findings import Finding
from autograder.graphs.audit.sites import Crossing, Mount
from autograder.graphs.audit.type_hints import item, outer
from autograder.graphs.audit.values import doubles, empty, reduced, starts_with
from autograder.graphs.audit.wiring import Wiring
from autograder.graphs.brief import brief, same
from autograder.prose import quoted

_SAMPLES = {list: ["a"], Sequence: ["a"], str: "a", int: 1, float: 1.0}
_DEPTH_COMPARED = 6
_COLLECTIONS = (list, tuple, set, frozenset, dict)


def doubling_in_schemas(at: Mount, any_input: bool) -> Iterator[Finding]:
    """`any_input` counts the graph's own input among the things that may have filled the key."""
    keys = [
        key
        for key in at.child.reducers
        if (key in at.child.inputs or at.child.remembers)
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


def _doubled(at: Mount | Crossing, keys: list[str], seen: str) -> Finding:
    old = "remembers" if at.child.remembers else "was given"
    return at.finding(
        "doubled-values",
        f"The child returns the whole of {quoted(keys)}, with what it {old}, "
        f"and the parent's reducer adds that again{seen}.",
        "Compile the child without `checkpointer=True`. " * at.child.remembers + _cure_for_doubling(at, keys),
        keys,
    )


def _cure_for_doubling(at: Mount | Crossing, keys: list[str]) -> str:
    new = f"only what is new in {quoted(keys)} (the added items, or the difference of a sum)"
    read = [key for key in keys if at.child.may_look_up(key)]
    if isinstance(at, Crossing):
        if at.run.status == "handed-off":
            return f"Put in the command's `update` {new}."
        if not at.run.mounted:
            return f"Return from the wrapper {new}."
        read = [key for key in keys if key in read or any(key in step.reads.found for step in at.run.walk())]
    wrap = f"call it from a wrapper node that returns {new}."
    if read:
        return f"The child reads {quoted(read)}, so {wrap}"
    return f"If the child never reads {quoted(keys)}, keep that out of its `input_schema`. Otherwise {wrap}"


def _repetition(before: Any, after: Any) -> str:
    """The change in words that show what is repeated, however long the values are."""
    whole = f"{brief(before, 50)} became {brief(after, 70, beside=before)}"
    if "…" not in whole:
        return whole
    if isinstance(before, list | tuple):
        return f"its length went from {len(before)} to {len(after)}, and {brief(before[0], 70)} comes again"
    if isinstance(before, str):
        return f"{len(before)} characters became {len(after)}, and {brief(before, 70)} comes again"
    if isinstance(before, dict) and isinstance(after, dict):
        for name, value in before.items():
            if name in after and type(value) is type(after[name]) and not same(value, after[name]):
                return f"under {brief(name, 40)}, {_repetition(value, after[name])}"
    return whole


def doubled_values(at: Crossing) -> Iterator[Finding]:
    keys = [
        key
        for key, reducer in at.parent.reducers.items()
        if key in at.step.changes and reducer is not add_messages
        if _recalled(at, key) or any(_still_holds(at, source, key) for source in _round_trips(at, key))
        if doubles(reducer, at.step.changes[key].before)
    ]
    if keys:
        seen = [f"in `{key}`, {_repetition(*at.step.changes[key])}" for key in keys]
        yield _doubled(at, keys, f": {'; '.join(seen)}")


def _recalled(at: Crossing, key: str) -> bool:
    """Whether a child with a memory returns what an earlier call of it had written."""
    if not (at.child.remembers and at.run.mounted) or at.run.resumed or key not in at.child.reducers:
        return False
    first = next(
        (step.changes[key].before for step in at.run.steps if key in step.changes), at.run.state.get(key)
    )
    return key in at.run.came_back and key not in at.run.went_in and not empty(first)


def _round_trips(at: Crossing, key: str) -> list[str]:
    """The child's keys that were given the parent's value of `key`, and whose end value went back to it."""
    run, wrote = at.run, at.step.wrote[key]
    held = [at.step.changes[key].before]
    if isinstance(at.step.input, dict) and not at.step.sent:
        held.append(at.step.input.get(key))  # differs if the child edited the list in place
    read = run.state if run.reads is None or run.reads.everything or at.through_task else run.reads.found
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
    for key in at.step.changes:
        # A plain key in the child passes a removal on; what it leaves out was never removed.
        for source in _round_trips(at, key) if key in at.parent.reducers else ():
            if source in at.child.reducers and source in at.written and (lost := _undone(at, source, key)):
                wrapper = "Call the child from a wrapper node that returns" if at.run.mounted else "Return"
                replacement = (
                    "`RemoveMessage(id=REMOVE_ALL_MESSAGES)` followed by the child's messages"
                    if at.parent.reducers[key] is add_messages
                    else f"the child's `{source}` inside `Overwrite(...)`"
                )
                yield at.finding(
                    "lost-removal",
                    f"{lost}: a child returns what is left, and the parent's reducer merges that with what it has.",
                    f"{wrapper} {replacement}.",
                    [key],
                )


def _undone(at: Crossing, source: str, key: str) -> str:
    """What the child took out of its `source` and the parent's `key` still has, in words."""
    given, end, after = at.run.went_in[source], at.run.state[source], at.step.changes[key].after
    overwrote = any(_get_overwrite(step.wrote.get(source))[0] for step in at.run.steps)
    if isinstance(given, str | int | float):
        if overwrote and not same(end, after):
            return f"The child reset `{key}` to {brief(end, 50)}, and the parent ends with {brief(after, 50)}"
        return ""
    # A reducer of the child's own may replace by design, and so hand the parent only what is new.
    if not (overwrote or _has_messages(given) or at.child.reducers[source] is at.parent.reducers[key]):
        return ""
    kept = _removed_in_vain(given, end, after)
    if not kept:
        return ""
    return (
        f"The child removed {len(kept)} of the {'messages' if _has_messages(given) else 'items'} in `{key}`, "
        f"such as {brief(kept[0], 50)}, and the parent still has them"
    )


def _removed_in_vain(given: Any, end: Any, after: Any) -> list[Any]:
    """The items of `given` that `end` lacks and `after` has."""
    if not isinstance(given, _COLLECTIONS) or starts_with(end, given):
        return []
    back = _identities(after) - _identities(end)
    return [item for item in given if _identity(item) in back]


def _identities(holder: Any) -> set[Any]:
    return set(map(_identity, holder)) if isinstance(holder, _COLLECTIONS) else set()


def _identity(item: Any, depth: int = 0) -> Any:
    """What tells an item from the others, without asking objects whether they are equal."""
    if isinstance(item, BaseMessage) and item.id:
        return item.id
    if isinstance(item, dict | list | tuple) and depth < _DEPTH_COMPARED:  # a recording holds copies of these
        return tuple(
            _identity(part, depth + 1) for part in (item.items() if isinstance(item, dict) else item)
        )
    return item if isinstance(item, str | int | float) else id(item)


def _has_messages(messages: Any) -> bool:
    return isinstance(messages, list) and any(isinstance(each, BaseMessage) and each.id for each in messages)
