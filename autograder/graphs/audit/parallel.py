"""Children that write one key in the same step."""

import operator
from collections.abc import Iterator
from functools import reduce
from typing import Any

from langgraph.channels import LastValue
from langgraph.graph import add_messages

from autograder.graphs.audit.findings import Finding
from autograder.graphs.audit.sites import Mount, Site, Visit, echoes
from autograder.graphs.audit.values import Reducer, doubles, reduced
from autograder.graphs.audit.wiring import Wiring
from autograder.graphs.brief import brief, same
from autograder.graphs.runs import Step
from autograder.prose import quoted
from autograder.relations import grouped


def collision_in_schemas(mounts: dict[str, Mount]) -> Iterator[tuple[Site, Finding]]:
    """Children of one graph that always start together and return the same plain key."""
    parent = next(iter(mounts.values())).parent
    for targets in parent.fixed.values():
        group = [mounts[name] for name in targets if name in mounts and not parent.nodes[name].defer]
        writers = grouped((key, at.name) for at in group if len(group) > 1 for key in _surely_returned(at))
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
    who = quoted(names) if len(names) > 1 else f"Several runs of `{names[0]}`"
    return at.finding(
        "parallel-write",
        f"{who} write {quoted(keys)} in the same step, and the parent has no reducer for that. "
        "A child returns every key of its output schema, even one that it only reads.",
        "Give each child an `output_schema` with only its own results. "
        "A key that several really write needs a reducer in the parent that keeps them all.",
        keys,
    )


def parallel_write(at: Visit) -> Iterator[Finding]:
    """Judges the steps of one tick together, at the first of them."""
    if len(at.parallel) < 2:
        return
    writers = grouped((key, step) for step in at.parallel for key in step.wrote)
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
                f"`{key}` is written in parallel by {quoted(dict.fromkeys(step.name for step in by))}, and its "
                f"reducer let one overwrite another's result: it ends as {brief(by[0].changes[key].after, 50)}.",
                f"Leave `{key}` out of the `output_schema` of a child that only reads it. "
                "Give real results a key each, or a reducer in the parent that keeps them all.",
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
