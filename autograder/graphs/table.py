"""A trace as a table, in text and in HTML."""

from collections.abc import Iterator, Mapping
from html import escape
from typing import Any, Literal, NamedTuple

from autograder.graphs.brief import brief, brief_error
from autograder.graphs.trace import GraphRun, Step, Trace

_MAX_ROWS = 60
_MAX_KEYS = 8
_WIDTH = 96


class Row(NamedTuple):
    depth: int
    label: str
    lines: list[str]
    kind: Literal["step", "boundary", "lost", "failed"] = "step"


def rows(trace: Trace) -> list[Row]:
    table = [Row(0, "input", _input(trace.root), "boundary")]
    if trace.root.dropped_in:
        table.append(Row(0, "dropped", [_keys(trace.root.dropped_in, "not in the input schema")], "lost"))
    table += _steps(trace.root, 0)
    if trace.error:
        table.append(Row(0, "raised", [brief_error(trace.error)], "failed"))
    else:
        table.append(
            Row(
                0,
                "paused with" if trace.root.status == "paused" else "output",
                _values(trace.root.output),
                "boundary",
            )
        )
    if (hidden := len(table) - _MAX_ROWS) > 1:
        table[_MAX_ROWS // 2 : -_MAX_ROWS // 2] = [Row(0, "…", [f"{hidden} more rows; .steps has them all"])]
    return table


def _steps(run: GraphRun, depth: int) -> Iterator[Row]:
    for before, step in zip([None, *run.steps], run.steps, strict=False):
        label = f"‖ {step.name}" if before and before.tick == step.tick else step.name
        if step.children:
            yield Row(depth, label, ["subgraph" if step.children[0].mounted else "calls a subgraph"])
            for child in step.children:
                yield from _boundary(child, depth + 1)
            if step.status == "done":
                yield Row(depth + 1, "parent now", _merged(step), "boundary")
            elif all(child.status != step.status for child in step.children):
                yield Row(depth + 1, step.name, _result(step, run), "failed" if step.error else "step")
        else:
            yield Row(depth, label, _result(step, run), "failed" if step.error else "step")
        if step.ignored and not any(child.mounted for child in step.children):
            yield Row(depth + 1, "dropped", [_keys(step.ignored, "not in this graph's state")], "lost")
    if run.waiting:
        yield Row(depth, "paused", [f"before {', '.join(run.waiting)}"])


def _boundary(child: GraphRun, depth: int) -> Iterator[Row]:
    yield Row(depth, "→ in", _input(child), "boundary")
    if child.dropped_in and not child.resumed:
        yield Row(depth, "dropped", [_keys(child.dropped_in, "the child does not take {it}")], "lost")
    yield from _steps(child, depth)
    if child.status == "done":
        yield Row(depth, "← back", _values(child.output), "boundary")
    if child.dropped_out:
        why = "the parent has no place for {it}" if child.mounted else "the wrapper did not read {it}"
        yield Row(depth, "dropped", [_keys(child.dropped_out, why)], "lost")
    if child.reads and (missed := tuple(key for key in child.reads.missed if key not in child.reads.routine)):
        yield Row(depth, "missing", [_keys(missed, "the wrapper looked for {it} in the result")], "lost")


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
        return [f"hands over to {brief(step.returned.goto or 'END')} in the parent"]
    if step.status == "stopped":
        return ["stopped"]
    return _values(step.wrote if run.interface.keys else step.returned)  # with no schema, nothing is filtered


def _merged(step: Step) -> list[str]:
    if step.wrote and not step.changes:
        return ["not merged: the run ended first"]
    changed = {key: change.after for key, change in step.changes.items() if not _same(*change)}
    lines = _values(changed) if changed else []
    if echoed := tuple(key for key in step.changes if key not in changed):
        lines.append(_keys(echoed, "unchanged"))
    return lines or ["unchanged"]


def _same(before: Any, after: Any) -> bool:
    try:
        return before is after or bool(before == after)
    except ValueError:  # arrays compare item by item
        return False


def _values(values: Any) -> list[str]:
    if not isinstance(values, Mapping):
        return ["nothing" if values is None else brief(values, _WIDTH)]
    shown, rest = list(values)[:_MAX_KEYS], tuple(values)[_MAX_KEYS:]
    lines = [f"{key} = {brief(values[key], max(_WIDTH - len(str(key)), 20))}" for key in shown]
    return [*lines, f"and {_keys(rest)}"] if rest else lines or ["nothing"]


def _keys(keys: tuple[Any, ...], why: str = "") -> str:
    names = ", ".join(map(str, keys[:20])) + (", …" if len(keys) > 20 else "")
    return f"{names}: {why.format(it='it' if len(keys) == 1 else 'them')}" if why else names


def as_text(trace: Trace) -> str:
    table = rows(trace)
    labels = ["  " * row.depth + row.label for row in table]
    width = max(map(len, labels))
    return "\n".join(
        f"{label if number == 0 else '':{width}}  {line}"
        for label, row in zip(labels, table, strict=True)
        for number, line in enumerate(row.lines)
    )


# Tints over the page's own background and text colour suit the light theme and the dark one.
_TINT = {
    "step": "transparent",
    "boundary": "rgba(66,133,244,0.12)",
    "lost": "rgba(245,158,11,0.2)",
    "failed": "rgba(239,68,68,0.2)",
}
_CELL = "text-align:left;vertical-align:top;padding-top:2px;padding-bottom:2px;max-width:none"


def as_html(trace: Trace) -> str:
    body = "".join(
        f'<tr style="background:{_TINT[row.kind]}">'
        f'<td style="{_CELL};white-space:pre;padding-left:{8 + 20 * row.depth}px;'
        f'font-weight:{600 if row.kind in ("step", "failed") else 400}">{escape(row.label)}</td>'
        f'<td style="{_CELL};font-family:monospace"><code style="background:none;padding:0">'
        f"{'<br>'.join(map(escape, row.lines))}</code></td></tr>"
        for row in rows(trace)
    )
    return f'<table style="margin-left:0;table-layout:auto;font-size:13px">{body}</table>'
