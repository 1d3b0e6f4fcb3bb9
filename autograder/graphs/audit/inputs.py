"""Faults in what goes into a child."""

from collections.abc import Iterator

from pydantic import ValidationError

from autograder.graphs.audit.contract import is_model, required
from autograder.graphs.audit.findings import Finding
from autograder.graphs.audit.sites import Crossing, Mount
from autograder.graphs.audit.type_hints import clash
from autograder.graphs.audit.values import empty
from autograder.graphs.audit.wording import some_of, with_suggestion
from autograder.graphs.brief import same
from autograder.graphs.runs import Step
from autograder.prose import quoted


def no_shared_keys(at: Mount) -> Iterator[Finding]:
    crossing = dict.fromkeys(at.child.inputs + at.child.outputs)
    if (
        crossing
        and at.parent.keys
        and crossing.keys().isdisjoint(at.parent.keys)
        and not at.child.may_hand_off
    ):
        yield at.finding(
            "no-shared-keys",
            f"Keys cross by name, and none is shared: the child has {some_of(crossing)}, "
            f"the parent has {some_of(at.parent.keys)}.",
            "Use the same names on both sides, or call the child from a wrapper node that translates them.",
        )


def needs_unknown_key(at: Mount) -> Iterator[Finding]:
    offered = at.parent.graph.nodes[at.name].channels
    keys = [key for key in at.child.needs if key not in offered] if at.parent.keys else []
    if keys and at.name in at.parent.given_state:
        yield at.finding(
            "missing-input",
            f"The child's schema requires {quoted(keys)}, which the parent's state does not have.",
            f"Add {quoted(keys)} to the parent's state and fill it, or pass a value from a wrapper node. "
            "If the child can do without, mark the key `NotRequired` or give it a default.",
            keys,
        )


def missing_input(at: Crossing) -> Iterator[Finding]:
    if not at.child.keys or not isinstance(at.run.input, dict):
        return
    keys = list(dict.fromkeys([*_crashed_on(at), *_missed_look_ups(at)])) or _nothing_arrived(at)
    for key in keys:
        why, fix = _why_absent(at, key)
        readers = [step.name for step in at.run.steps if key in step.reads.missed]
        who = f"The child's node `{readers[0]}` reads" if readers else "The child needs"
        yield at.finding("missing-input", f"{who} `{key}`, {why}.", fix, [key])


def _crashed_on(at: Crossing) -> list[str]:
    run, error = at.run, at.run.error
    failed = [step for step in run.steps if error and step.error is error]
    if any(inner.error is error for step in failed for inner in step.children):
        return []  # it came from further in
    if (key := absent_key(error)) is not None and key not in run.state:
        if any(key in inner.reads.missed for step in failed for inner in step.children if inner.reads):
            return []  # a look-up in a result, not in the state
        missed = any(key in step.reads.missed for step in failed)
        return [key] if missed or key in at.child.keys or key in run.input else []
    if isinstance(error, ValidationError | TypeError):
        refusing = [
            schema
            for schema in at.child.builder.schemas
            if is_model(schema) and schema.__name__ in str(error)
        ]
        fields = [key for schema in refusing for key in required(schema)]
        held = run.state or run.went_in
        return [key for key in fields if key not in held and key in str(error)]
    return []


def absent_key(error: BaseException | None) -> str | None:
    """The key that a `KeyError` names."""
    named = error.args[0] if isinstance(error, KeyError) and error.args else None
    return named if isinstance(named, str) else None


def _missed_look_ups(at: Crossing) -> list[str]:
    """A `.get` is no fault, unless the key is declared as needed, or was offered and can never arrive."""
    missed = [key for step in at.run.steps for key in step.reads.missed if key not in at.run.went_in]
    return [
        key for key in missed if key in at.child.needs or (key in at.run.input and key not in at.child.keys)
    ]


def _nothing_arrived(at: Crossing) -> list[str]:
    """The child ran on no input at all, and read a key that something on offer could have filled."""
    run = at.run
    if run.resumed or not all(map(empty, run.went_in.values())):
        return []
    offers = [type(run.input[key]) for key in run.dropped_in if not empty(run.input[key])]
    # A list with a reducer arrives as [], and the child may well add to it later.
    lists = [key for step in run.steps[:1] for key in _read_empty(step) if key in at.child.reducers]
    plain = [key for step in run.steps for key in step.reads.missed if key not in at.written]
    plain = [key for key in plain if not at.child.may_set(key)]
    return [
        key
        for key in dict.fromkeys(plain + [key for key in lists if _is_history(at, key)])
        if key in at.child.inputs
        and key in at.child.required
        and key not in at.parent.keys
        and any(not clash(offer, at.child.type_of(key)) for offer in offers)
    ]


def _read_empty(step: Step) -> list[str]:
    return sorted(key for key in step.reads.found if empty(step.input[key]))


def _is_history(at: Crossing, key: str) -> bool:
    """Whether the parent keeps a list of the same kind under another name, or the child never adds to it."""
    reducer = at.child.reducers[key]
    return key not in at.written or any(at.parent.reducers.get(name) is reducer for name in at.run.dropped_in)


def _why_absent(at: Crossing, key: str) -> tuple[str, str]:
    if key not in at.child.inputs:
        where = "input schema" if key in at.child.keys else "state"
        fix = f"Add `{key}` to the child's {where}"
        if key in at.run.input:
            return f"which is on offer but is dropped, because the child's {where} lacks it", f"{fix}."
        return f"which its {where} lacks, so no caller can supply it", f"{fix} and pass it, or set it first."
    if not at.run.mounted or at.step.sent:
        return (
            f"but {at.caller} passes {some_of(at.run.input)}",
            f"Pass `{key}` in {at.caller}, or give it a default in the child.",
        )
    if key in at.parent.graph.nodes[at.name].channels:
        return (
            "which has no value yet in the parent",
            f"Give `{key}` in the input, or write it in a node that runs before `{at.name}`.",
        )
    return (
        f"which the parent's state does not have; it offers {some_of(at.run.input)}",
        f"Keys cross by name. Add `{key}` to the parent's state and fill it, use one name on both sides, "
        "or translate in a wrapper node.",
    )


def dropped_input(at: Crossing) -> Iterator[Finding]:
    run = at.run
    if (run.mounted and not at.step.sent) or not run.dropped_in:
        return
    in_bulk = _passed_in_bulk(at) | at.child.managed
    keys = [key for key in run.dropped_in if key not in in_bulk and not _is_blank(at, key)]
    if keys:
        unfilled = [key for key in at.child.inputs if key not in run.input]
        yield at.finding(
            "dropped-input",
            f"The child drops {quoted(keys)}, which {at.caller} passes: it takes {some_of(at.child.inputs)}.",
            with_suggestion(
                keys, unfilled, f"Pass the child's own key names, or add {quoted(keys)} to its input schema."
            ),
            keys,
        )


def _is_blank(at: Crossing, key: str) -> bool:
    """A private key that is passed empty, or at its default, loses nothing by being dropped."""
    value = at.run.input[key]
    return key in at.child.keys and (empty(value) or same(value, at.child.default_of(key)))


def _passed_in_bulk(at: Crossing) -> set[str]:
    """Keys that merely came along with a whole state, or with another child's whole result."""
    offered, step = at.run.input.keys(), at.step
    if at.run.mounted or hasattr(at.runnable, "tools_by_name"):  # a `Send` or a tool: its reads are not seen
        return set(at.parent.keys)
    if at.through_task:
        results = [run.came_back for run in at.runs if run is not at.run]
        return set(at.parent.keys).union(
            *(whole for whole in (at.outer.went_in, *results) if whole.keys() <= offered)
        )
    whole = step.reads.everything or (not step.reads.found and offered >= step.given.keys())
    results = [run.came_back for run in step.children if run.reads and run.reads.everything]
    return set(step.given if whole else ()).union(*results)
