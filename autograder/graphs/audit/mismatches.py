"""Keys whose types clash across a boundary."""

import operator
from collections.abc import Iterator
from itertools import product

from langgraph.graph import add_messages
from pydantic import ValidationError

from autograder.graphs.audit.findings import Finding
from autograder.graphs.audit.sites import Crossing, Mount
from autograder.graphs.audit.type_hints import clash, item, outer, type_name
from autograder.graphs.brief import same


def type_mismatch(at: Mount) -> Iterator[Finding]:
    taken = at.child.inputs if at.name in at.parent.given_state else ()
    for key in dict.fromkeys(taken + at.child.outputs):
        if key not in at.parent.keys:
            continue
        theirs, mine = at.parent.type_of(key), at.child.type_of(key)
        if theirs != mine and clash(theirs, mine) and not _converted(at, key, key in taken):
            yield at.finding(
                "type-mismatch",
                f"`{key}` is `{type_name(theirs)}` in the parent and `{type_name(mine)}` in the child. "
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
                f"The wrapper stores the child's `{source}`, which is `{type_name(mine)}`, in the parent's `{key}`, "
                f"which is `{type_name(theirs)}`.",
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


def wrong_value_passed(at: Crossing) -> Iterator[Finding]:
    """Where code chose the input, only the values show the caller's side of a key's type."""
    if not at.child.keys or (at.run.mounted and not at.step.sent):
        return
    builder, error = at.child.builder, at.run.error
    coerces = any(
        hasattr(schema, "model_validate") for schema in (builder.state_schema, builder.input_schema)
    )
    refused = {problem["loc"][:1] for problem in error.errors()} if isinstance(error, ValidationError) else ()
    for key, value in at.run.went_in.items():
        wanted = at.child.type_of(key)
        unused = key in at.written and not at.was_read(key)
        if key in at.child.reducers or (coerces and (key,) not in refused) or (unused and not error):
            continue
        if clash(type(value), wanted):
            yield at.finding(
                "type-mismatch",
                f"The child declares `{key}` as `{type_name(wanted)}`, "
                f"but {at.caller} passes a value of type `{type(value).__name__}`.",
                f"Convert the value in {at.caller}, or correct the child's schema.",
                [key],
            )
