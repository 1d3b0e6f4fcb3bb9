"""One graph's state at one moment, with a remark on each key to which something happened."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from langgraph.types import Overwrite

from autograder.graphs.brief import brief, listed, same
from autograder.graphs.runs import GraphRun, Step
from autograder.relations import grouped


class Remark(NamedTuple):
    tone: str  # "changed", "crossed", "lost" or "quiet"
    text: str


@dataclass
class Column:
    run: GraphRun
    state: Mapping[str, Any]
    before: Mapping[str, Any] | None = None  # the state to compare with, if it may have changed
    remarks: dict[str, Remark] = field(default_factory=dict)
    aside: str = ""  # why the graph is not the one at work


def held(run: GraphRun, step: Step) -> Column:
    return Column(run, step.before)


def left(child: GraphRun) -> Column:
    column = Column(child, child.state, aside="finished" if child.status == "done" else child.status)
    if child.status == "handed-off" and child.caller:
        carried = child.caller.wrote
        for key in (key for step in child.steps for key in step.wrote if key not in carried):
            column.remarks[key] = Remark("lost", "lost: a hand-off carries only its own update")
    return column


def entered(run: GraphRun) -> Column:
    column = Column(run, run.steps[0].before if run.steps else run.state)
    if run.resumed:
        column.aside = "from its checkpoint"
        return column
    column.remarks = dict.fromkeys(run.went_in, Remark("crossed", "→ came in"))
    why = "dropped: the child does not take it" if run.caller else "dropped: not in the input schema"
    column.remarks |= dict.fromkeys(run.dropped_in, Remark("lost", why))
    return column


def ended(run: GraphRun) -> Column:
    column = Column(run, run.state)
    if run.status != "done":
        return column
    back, went_in, dropped = run.came_back, run.went_in, run.dropped_out
    for key, value in column.state.items():
        if key not in back:
            column.remarks[key] = Remark("quiet", "stays inside: not an output")
        elif key in dropped:
            why = "the parent has no place for it" if run.mounted else "the wrapper does not read it"
            column.remarks[key] = Remark("lost", f"dropped: {why}")
        elif run.mounted:
            echo = key in went_in and same(went_in[key], value)
            column.remarks[key] = Remark(
                "crossed", "← goes back, though unchanged" if echo else "← goes back"
            )
        elif run.caller:
            column.remarks[key] = Remark("crossed", "← goes to the wrapper")
    column.remarks |= dict.fromkeys(run.missed_out, Remark("lost", "missing: the wrapper looks for it"))
    return column


def merged(run: GraphRun, steps: Sequence[Step]) -> Column:
    before, after = steps[0].before, steps[0].after
    edits = {key: change.after for step in steps for key, change in step.edited.items()}
    column = Column(run, before | edits if after is None else after, before)
    for step in steps:
        column.remarks |= dict.fromkeys(step.ignored, Remark("lost", "dropped: this graph has no such key"))
    for key, written in grouped(write for step in steps for write in step.wrote.items()).items():
        reducer = run.interface.reducers.get(key)
        if after is None:
            many = f"{len(written)} writes at once, " * (len(written) > 1)
            column.remarks[key] = Remark("lost", f"{many}not merged")
        elif any(isinstance(value, Overwrite) for value in written):
            column.remarks[key] = Remark("changed", "Overwrite: the reducer is bypassed")
        elif reducer and key in before:
            column.remarks[key] = Remark("changed", _reduction(reducer, before[key], written, after.get(key)))
        elif key in before and same(before[key], after.get(key)):
            column.remarks[key] = Remark("quiet", "written again, unchanged")
        else:
            column.remarks[key] = Remark("changed", "replaced" if key in before else "written")
    column.remarks |= dict.fromkeys(edits, Remark("lost", "changed in place"))
    return column


def _reduction(reducer: Any, held: Any, written: list[Any], result: Any) -> str:
    name = str(getattr(reducer, "__name__", "")).strip("_")
    name = f"reducer {name}" if name.isidentifier() else "reducer"
    if isinstance(held, list) and isinstance(result, list):
        counts = (len(value) if isinstance(value, list) else 1 for value in written)
        return f"{name}: {len(held)} held, {listed(counts, 6, ' + ')} written → {len(result)}"
    return f"{name}: {brief(held, 24)} held, {listed((brief(value, 24) for value in written), 6)} written"
