"""Faults in what comes back from a child."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from langchain_core.messages import AIMessage

from autograder.graphs.audit.contract import Contract
from autograder.graphs.audit.findings import Finding
from autograder.graphs.audit.inputs import absent_key
from autograder.graphs.audit.sites import Crossing, Mount, Site, Visit
from autograder.graphs.audit.type_hints import clash
from autograder.graphs.audit.values import empty
from autograder.graphs.audit.wording import some_of, with_suggestion
from autograder.graphs.brief import same
from autograder.graphs.recording import updates
from autograder.graphs.runs import GraphRun
from autograder.prose import quoted


def missing_output(at: Crossing) -> Iterator[Finding]:
    run, child, error = at.run, at.child, at.step.error
    if run.mounted or run.status != "done" or not child.keys:
        return
    gave_none = at.written.keys().isdisjoint(child.outputs) and run.reads is None
    if gave_none and isinstance(error, TypeError | AttributeError) and "NoneType" in str(error):
        yield at.finding(
            "missing-output",
            f"The wrapper reads the child's result, which is None: no node wrote {some_of(child.outputs)}.",
            "Return the result from one of the child's nodes, under a key of its output schema.",
        )
    for key in _missed(at):
        if key in child.outputs:
            why = "which no node of the child wrote in this run"
            fix = f"Write `{key}` on every path through the child, or read it with `.get` if it is optional."
        elif key in child.keys:
            why = "which the child keeps private: its output schema lacks it"
            fix = f"Add `{key}` to the child's output schema, or read {some_of(child.outputs)}."
        else:
            why = f"but the child has no such key: it returns {some_of(child.outputs)}"
            fix = with_suggestion(
                [key],
                child.outputs,
                "Read the child's name for it with `[...]`, not `.get`, so that a rename raises.",
            )
        yield at.finding("missing-output", f"The wrapper reads `{key}` from the result, {why}.", fix, [key])


def _missed(at: Crossing) -> list[Any]:
    if (reads := at.run.reads) is None:
        return []
    excused = {*at.child.outputs, *reads.routine} - {absent_key(at.step.error)}
    return [key for key in reads.missed if key not in excused]


def result_has_no_place(at: Mount) -> Iterator[Finding]:
    keys = [key for key in at.child.promised if key not in at.parent.keys] if at.parent.keys else []
    if at.name not in at.parent.given_state:
        keys = [key for key in keys if key not in at.child.inputs]  # a `Send`'s payload, coming back
    if keys and not at.child.may_hand_off and not _takes_some_result(at):
        yield _no_place(at, keys)


def _takes_some_result(at: Mount | Crossing) -> bool:
    """A reusable child may offer more results than this parent needs."""
    child = at.child
    return any(
        key in at.parent.keys and (key not in child.inputs or child.may_set(key)) for key in child.results
    )


def _no_place(at: Site, keys: list[str]) -> Finding:
    return at.finding(
        "dropped-output",
        f"The child returns {quoted(keys)}, which the parent discards: its state has {some_of(at.parent.keys)}.",
        f"Add {quoted(keys)} to the parent's state, or store the result under one of the parent's keys "
        "in a wrapper node.",
        keys,
    )


def undeclared_write(at: Visit) -> Iterator[Finding]:
    """A node names a key that its own graph does not have."""
    step = at.step
    if not step.ignored:
        return
    passed_on = set(step.given)
    for run in at.runs:
        if run.status == "handed-off":
            passed_on.update(_state_handed_off(run, updates(step.returned)))
        elif run.status == "paused":
            passed_on.update(run.state, ["__interrupt__"])
        elif run.mounted or run.caller is not step or run.reads is None or run.reads.everything:
            passed_on.update(run.came_back)
    if keys := [key for key in step.ignored if key not in passed_on]:
        inner = at.above is not None and not at.runs
        whose = "the child's own" if inner else "the parent's" if at.runs else "the graph's"
        yield (at.above if inner and at.above else at).finding(
            "dropped-output",
            f"The node `{step.name}` returns {quoted(keys)}, which is discarded: "
            f"{whose} state has {some_of(at.parent.keys)}.",
            with_suggestion(
                keys, at.parent.keys, f"Add {quoted(keys)} to {whose} state, or return a key that it has."
            ),
            keys,
        )


def _state_handed_off(run: GraphRun, update: dict[str, Any]) -> set[str]:
    """The keys that are in a hand-off's update only because it carries the child's whole state."""
    wholes = [
        step.given for step in run.hand_offs if step.reads.everything or step.given.keys() <= update.keys()
    ]
    if run.state.keys() <= update.keys():  # as a tool sees it
        wholes.append(run.state)
    return set(Contract(run.graph).managed).union(*wholes)


def dropped_output(at: Crossing) -> Iterator[Finding]:
    if at.step.status != "done" or at.through_task or not at.child.keys or not at.parent.keys:
        return
    if at.run.status == "handed-off":
        yield from _lost_in_hand_off(at)
    elif at.run.status != "done":
        return
    elif at.run.mounted or _returned_whole(at):
        yield from _discarded_by_parent(at)
        yield from _held_back(at)
    elif at.run.reads and not (at.run.reads.found or at.run.reads.missed or at.run.reads.everything):
        yield from _unread(at)


def _returned_whole(at: Crossing) -> bool:
    back = at.run.came_back
    return (
        bool(back and at.run.reads and at.run.reads.everything)
        and back.keys() <= updates(at.step.returned).keys()
    )


def _discarded_by_parent(at: Crossing) -> Iterator[Finding]:
    """A key that the parent lacks is private, unless something shows that it was meant as a result."""
    if not (lost := [key for key in at.written if key in at.step.ignored]):
        return
    unwanted = () if _takes_some_result(at) else at.child.results
    keys = [key for key in lost if key in unwanted or _wanted_later(at, key)]
    if not keys and _had_no_effect(at):
        keys = [key for key in lost if at.written[key].tick == max(at.written[k].tick for k in lost)]
    if keys:
        yield _no_place(at, keys)
    else:
        yield from _renamed(at, lost)


def _renamed(at: Crossing, lost: list[str]) -> Iterator[Finding]:
    """The child ends with a value that has no place, and the parent with a place for it that has no value."""
    ends = [key for key in lost if key in at.child.results or not _used_inside(at, key)]
    gaps = [key for key in at.parent.keys if _is_gap(at, key)] if ends else []
    for key, gap in product(ends, gaps):
        fits = not clash(at.child.type_of(key), at.parent.type_of(gap))
        if fits and (key in at.child.results or _awaited(at, gap)):
            yield at.finding(
                "dropped-output",
                f"The child returns `{key}`, which the parent discards, and nothing fills the parent's `{gap}`.",
                f"Keys cross by name. If `{key}` is meant for `{gap}`, use one name on both sides, "
                "or translate in a wrapper node.",
                [key],
            )


def _used_inside(at: Crossing, key: str) -> bool:
    return at.was_read(key) or at.child.may_read(key, at.written[key].name)


def _is_gap(at: Crossing, key: str) -> bool:
    """Whether the parent requires the key, and neither its input nor any node gives it a value."""
    if key in at.outer.went_in or key in at.child.keys or at.outer.status == "paused":
        return False
    return key in at.parent.required and not at.parent.may_set(key) and empty(at.outer.state.get(key))


def _awaited(at: Crossing, key: str) -> bool:
    """Whether the parent has a use for one of its own keys."""
    return key in at.parent.results or _wanted_later(at, key) or at.parent.may_read(key, besides=at.name)


def _wanted_later(at: Crossing, key: str) -> bool:
    return absent_key(at.outer.error) == key or at.last_missed.get(key, -1) > at.step.tick


def _had_no_effect(at: Crossing) -> bool:
    """Whether nothing that the child wrote reached the parent, nor seems able to on another run."""
    if (
        at.run.resumed
        or at.written.keys() & at.step.wrote.keys()
        or at.step.wrote.keys() - at.run.came_back.keys()
    ):
        return False
    if any(step.ignored and not step.children for step in at.run.steps):
        return False  # its result was lost earlier, and that is reported
    shared = [key for key in at.child.outputs if key in at.parent.keys]
    return not any(map(at.child.may_set, shared))


def _held_back(at: Crossing) -> Iterator[Finding]:
    """An output schema rightly stops scratch values, but not one that the parent needs and is left without."""
    private = [key for key in at.written if key not in at.child.outputs and not empty(at.run.state.get(key))]
    keys = [key for key in private if key in at.parent.keys and _never_filled(at, key) and _awaited(at, key)]
    if not keys and private and not at.written.keys() & set(at.child.outputs) and _had_no_effect(at):
        keys = private
    if keys and not at.child.prebuilt:
        yield at.finding(
            "dropped-output",
            f"The child writes {quoted(keys)}, but its output schema lets only {some_of(at.child.outputs)} out.",
            f"Add {quoted(keys)} to the child's output schema"
            + ("" if set(keys) <= set(at.parent.keys) else " and to the parent's state")
            + ", or write the result under a key that is in it.",
            keys,
        )


def _never_filled(at: Crossing, key: str) -> bool:
    if not empty(at.outer.state.get(key)) or any(key in step.wrote for step in at.outer.steps):
        return False
    unrun = at.parent.nodes.keys() - {step.name for step in at.outer.steps}
    return not any(at.parent.may_write(node, key) for node in unrun)


def _unread(at: Crossing) -> Iterator[Finding]:
    keys = [key for key in at.written if key in at.run.came_back]
    if keys and not at.step.wrote and not at.step.ignored:
        yield at.finding(
            "dropped-output",
            f"The child returns {quoted(keys)}, but the wrapper reads none of it and updates nothing.",
            "Keep what `invoke` returns, and return the part that the parent needs under one of its keys.",
            keys,
        )


def _lost_in_hand_off(at: Crossing) -> Iterator[Finding]:
    keys = [
        key
        for key in at.written
        if key in at.child.outputs
        and key in at.parent.keys
        and key not in at.step.wrote
        and (key not in at.written[key].changes or not same(at.run.state.get(key), at.run.went_in.get(key)))
        and not _asks_for_tool(at.run.state.get(key))
    ]
    if keys:
        yield at.finding(
            "dropped-output",
            f"The child wrote {quoted(keys)} and then handed off. `Command.PARENT` delivers only its own "
            "`update`, so that write is lost.",
            f"Put what the child wrote to {quoted(keys)} in the command's `update`, "
            "and hand off in a later step than the write.",
            keys,
        )


def _asks_for_tool(written: Any) -> bool:
    """The model's request for the hand-off is no result."""
    last = written[-1] if isinstance(written, list) and written else written
    return isinstance(last, AIMessage) and bool(last.tool_calls)
