"""A trace as a table, in text and in HTML."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from html import escape
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from autograder.graphs.brief import brief, brief_error, listed, same
from autograder.graphs.runs import Change, GraphRun, Step
from autograder.relations import grouped

_MAX_ROWS = 60
_MAX_TROUBLES = 10
_MAX_KEYS = 8
_WIDTH = 96


Kind = Literal["step", "boundary", "lost", "failed"]


class Row(NamedTuple):
    depth: int
    label: str
    write: Callable[[], list[str]]  # its lines; most rows of a long run are never shown
    kind: Kind = "step"


def _said(depth: int, label: str, line: str, kind: Kind = "step") -> Row:
    return Row(depth, label, lambda: [line], kind)


def rows(root: GraphRun, error: BaseException | None) -> list[Row]:
    table = [Row(0, "input", partial(_input, root), "boundary")]
    if root.dropped_in:
        table.append(_said(0, "dropped", _keys(root.dropped_in, "not in the input schema"), "lost"))
    table += _steps(root, 0)
    if error:
        table.append(_said(0, "raised", brief_error(error), "failed"))
    else:
        label = "paused with" if root.status == "paused" else "output"
        table.append(Row(0, label, partial(_values, root.output), "boundary"))
    return _shortened(table)


def _shortened(table: list[Row]) -> list[Row]:
    """The start, the end, and from between them the first of each loss or failure, after the row before it."""
    if len(table) <= _MAX_ROWS + 1:
        return table
    firsts: dict[tuple[str, ...], int] = {}
    for at, row in enumerate(table):
        if row.kind in ("lost", "failed") and len(firsts) < _MAX_TROUBLES:
            firsts.setdefault((row.label, *row.write()), at)
    kept = {*range(_MAX_ROWS // 2), *range(len(table) - _MAX_ROWS // 2, len(table))}
    kept.update(near for at in firsts.values() for near in (at - 1, at))
    shown = [table[0]]
    for previous, at in pairwise(sorted(kept)):
        if hidden := at - previous - 1:
            gap = _said(0, "…", f"{hidden} more rows; .steps has them all")
            shown.append(gap if hidden > 1 else table[at - 1])
        shown.append(table[at])
    return shown


def _steps(run: GraphRun, depth: int) -> Iterator[Row]:
    tasks = grouped((step.called_by, step) for step in run.steps)

    def with_tasks(step: Step, label: str, depth: int) -> Iterator[Row]:
        yield from _step(step, run, label, depth)
        for task in tasks.get(step, ()):
            yield from with_tasks(task, f"task {task.name}", depth + 1)

    for before, step in zip([None, *tasks[None]], tasks[None], strict=False):
        # An error handler shares the tick of the node that failed, but runs after it.
        beside = before and before.tick == step.tick and not step.name.startswith("__error_handler__")
        yield from with_tasks(step, f"‖ {step.name}" if beside else step.name, depth)
    if run.waiting:
        yield _said(depth, "paused", f"before {', '.join(run.waiting)}")


def _step(step: Step, run: GraphRun, label: str, depth: int) -> Iterator[Row]:
    result = Row(depth, label, partial(_result, step, run), "failed" if step.error else "step")
    for attempt, error in enumerate(step.retries, 1):
        yield _said(depth, label, f"attempt {attempt} raised {brief_error(error, _WIDTH)}", "failed")
    if step.children:
        yield _said(depth, label, "subgraph" if step.children[0].mounted else "calls a subgraph")
        for child in step.children:
            yield from _boundary(child, depth + 1)
        if step.status == "done" and run.interface.keys and not step.called_by:
            yield Row(depth + 1, "parent now", partial(_merged, step), "boundary")
        elif step.status == "done" or all(child.status != step.status for child in step.children):
            yield result._replace(depth=depth + 1, label=step.name)
    else:
        yield result._replace(label=f"{label} (cached)") if step.cached else result
        if step.edited:
            yield Row(depth + 1, "changed in place", partial(_changed, step.edited), "lost")
    if step.ignored and not step.is_mounted_graph:
        yield _said(depth + 1, "dropped", _keys(step.ignored, "not in this graph's state"), "lost")


def _boundary(child: GraphRun, depth: int) -> Iterator[Row]:
    yield Row(depth, "→ in", partial(_input, child), "boundary")
    if child.dropped_in and not child.resumed:
        yield _said(depth, "dropped", _keys(child.dropped_in, "the child does not take {it}"), "lost")
    yield from _steps(child, depth)
    if child.status == "done":
        yield Row(depth, "← back", lambda: _values(child.output, child.went_in), "boundary")
    if child.dropped_out:
        why = "the parent has no place for {it}" if child.mounted else "the wrapper did not read {it}"
        yield _said(depth, "dropped", _keys(child.dropped_out, why), "lost")
    if missed := child.missed_out:
        yield _said(depth, "missing", _keys(missed, "the wrapper looked for {it} in the result"), "lost")


def _input(run: GraphRun) -> list[str]:
    if run.resumed:
        answer = getattr(run.input, "resume", None)
        return ["resumed" if answer is None else f"resumed with {brief(answer)}"]
    return _values(run.went_in if isinstance(run.input, dict) else run.input)


def _result(step: Step, run: GraphRun) -> list[str]:
    if step.error:
        return [brief_error(step.error, _WIDTH)]
    if step.status == "paused":
        return [f"paused: {brief(value)}" for value in step.interrupts] or ["paused"]
    if step.status == "handed-off":
        where = f"hands over to {', '.join(map(brief, step.destinations)) or 'END'} in the parent"
        return [f"{where}, in vain: another hand-off came first" if step.overruled else where]
    if step.status == "stopped":
        return ["stopped"]
    if step.called_by or not run.interface.keys:  # no schema filters what it returns
        return _values(step.returned)
    return _values(step.wrote, step.before)


def _merged(step: Step) -> list[str]:
    changes = step.edited | step.changes
    if step.wrote and step.after is None:
        return ["not merged: the run ended first"]
    changed = {key: change for key, change in changes.items() if not same(*change)}
    lines = _changed(changed) if changed else []
    if echoed := tuple(key for key in changes if key not in changed):
        lines.append(_keys(echoed, "unchanged"))
    return lines or ["unchanged"]


def _changed(changes: Mapping[str, Change]) -> list[str]:
    after = {key: change.after for key, change in changes.items()}
    return _values(after, {key: change.before for key, change in changes.items()})


def _values(values: Any, before: Mapping[str, Any] | None = None) -> list[str]:
    """If there are too many keys to show, those that differ from `before` come first."""
    if not isinstance(values, Mapping):
        return ["nothing" if values is None else brief(values, _WIDTH)]
    held, keys = before or {}, list(values)
    if len(keys) > _MAX_KEYS:
        keys.sort(key=lambda key: key in held and same(held[key], values[key]))
    shown, rest = keys[:_MAX_KEYS], tuple(keys[_MAX_KEYS:])
    lines = [f"{key} = {brief(values[key], max(_WIDTH - len(str(key)), 20), held.get(key))}" for key in shown]
    return [*lines, f"and {_keys(rest)}"] if rest else lines or ["nothing"]


def _keys(keys: tuple[Any, ...], why: str = "") -> str:
    names = listed(keys, 20)
    return f"{names}: {why.format(it='it' if len(keys) == 1 else 'them')}" if why else names


def as_text(root: GraphRun, error: BaseException | None) -> str:
    table = rows(root, error)
    labels = ["  " * row.depth + row.label for row in table]
    width = max(map(len, labels))
    return "\n".join(
        f"{label if number == 0 else '':{width}}  {line}"
        for label, row in zip(labels, table, strict=True)
        for number, line in enumerate(row.write())
    )


# Tints over the page's own background and text colour suit the light theme and the dark one.
_TINT = {
    "step": "transparent",
    "boundary": "rgba(66,133,244,0.12)",
    "lost": "rgba(245,158,11,0.2)",
    "failed": "rgba(239,68,68,0.2)",
}
_CELL = "text-align:left;vertical-align:top;padding-top:2px;padding-bottom:2px;max-width:none"


def as_html(root: GraphRun, error: BaseException | None) -> str:
    body = "".join(
        f'<tr style="background:{_TINT[row.kind]}">'
        f'<td style="{_CELL};white-space:pre;padding-left:{8 + 20 * row.depth}px;'
        f'font-weight:{600 if row.kind in ("step", "failed") else 400}">{escape(row.label)}</td>'
        f'<td style="{_CELL};font-family:monospace"><code style="background:none;padding:0">'
        f"{'<br>'.join(map(escape, row.write()))}</code></td></tr>"
        for row in rows(root, error)
    )
    return f'<table style="margin-left:0;table-layout:auto;font-size:13px">{body}</table>'
