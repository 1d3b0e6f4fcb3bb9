"""A run as a row of moments: each tick of each graph, and each crossing of a boundary."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import zip_longest

from langgraph.constants import END, START

from autograder.graphs.brief import brief, listed
from autograder.graphs.drawing.overlay import drawn_name
from autograder.graphs.player import columns, notes
from autograder.graphs.player.columns import Column
from autograder.graphs.player.notes import Note
from autograder.graphs.runs import GraphRun, Step

_MOST_SIDE_BY_SIDE = 3  # parallel children
_MOST_NOTED = 8  # parallel steps
_ENDINGS = {
    "paused": "pauses",
    "failed": "raises an error",
    "handed-off": "hands off",
    "stopped": "is stopped",
}

Spot = tuple[GraphRun, str, int | None]  # a node of a run, and the tick in which it is reached


@dataclass
class Moment:
    """Its columns and notes are made on request, since most of a very long run is left out."""

    title: str  # names stand between backticks
    tone: str = ""  # "paused" or "failed"
    spots: list[Spot] = field(default_factory=list)
    inside: list[Spot] = field(default_factory=list)  # the nodes in which those lie
    columns: list[Callable[[], Column]] = field(default_factory=list)
    notes: list[Callable[[], Iterable[Note]]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)  # those whose outcome it shows
    levels: int = 1  # of nesting among its columns


def story(roots: Sequence[GraphRun], wanted: Collection[Step] = ()) -> list[Moment]:
    """Of many parallel steps only a few are followed: first the `wanted`, and those that went wrong."""
    return [moment for root in roots for moment in (_start(root), *_ticks(root, wanted), _end(root))]


def _entering(run: GraphRun, title: str) -> Moment:
    spots: list[Spot] = [] if run.resumed else [(run, START, None)]
    return Moment(title, "", spots, [], [partial(columns.entered, run)], [partial(notes.entered, run)])


def _leaving(run: GraphRun, title: str) -> Moment:
    spots: list[Spot] = [(run, END, None)] if run.status == "done" else []
    return Moment(title, "", spots, [], [partial(columns.ended, run)], [partial(notes.ended, run)])


def _start(root: GraphRun) -> Moment:
    moment = _entering(root, "The run starts")
    if root.resumed:
        answer = getattr(root.input, "resume", None)
        moment.title = "The run is resumed" + ("" if answer is None else f" with {_named(brief(answer, 50))}")
        moment.spots = [(root, step.name, None) for step in root.steps if step.tick == root.steps[0].tick]
    return moment


def _end(root: GraphRun) -> Moment:
    moment = _leaving(root, "The run ends")
    if root.status == "done":
        return moment
    for run, name, is_box in _stuck_at(root):
        (moment.inside if is_box else moment.spots).append((run, name, None))
    if root.status != "paused":
        return replace(moment, title="The run fails", tone="failed")
    waiting = [child for step in _stuck(root) for child in step.children if child.status == "paused"]
    moment.columns += [partial(columns.left, child) for child in waiting[:_MOST_SIDE_BY_SIDE]]
    return replace(moment, title="The run is paused", tone="paused")


def _stuck(run: GraphRun) -> list[Step]:
    return [step for step in run.steps if step.tick == run.steps[-1].tick and step.status != "done"]


def _stuck_at(run: GraphRun) -> Iterator[tuple[GraphRun, str, bool]]:
    """The nodes at which a run stopped, at every depth, and whether the cause lies further in."""
    yield from ((run, name, False) for name in run.waiting)
    for step in _stuck(run):
        inner = [spot for child in step.children[-1:] for spot in _stuck_at(child)]
        yield from [(run, drawn_name(step), bool(inner)), *inner]


def _ticks(run: GraphRun, wanted: Collection[Step]) -> Iterator[Moment]:
    for steps in run.ticks:
        parents = [step for step in steps if step.children]
        followed = _chosen(parents, _MOST_SIDE_BY_SIDE, wanted)
        for inner in _side_by_side([list(_inside(step, wanted)) for step in followed]):
            if len(followed) < len(parents):
                inner.title += f" ({len(followed)} of {len(parents)} shown)"
            inner.inside += [(run, drawn_name(step), step.tick) for step in followed]
            if inner.levels < 3:
                inner.columns.insert(0, partial(columns.held, run, steps[0]))
                inner.levels += 1
            yield inner
        if not all(map(_passes_on, steps)):
            yield _outcome(run, steps, followed, wanted)


def _chosen(steps: list[Step], most: int, wanted: Collection[Step]) -> list[Step]:
    chosen = set(sorted(steps, key=lambda step: (step not in wanted, step.status == "done"))[:most])
    return [step for step in steps if step in chosen]


def _passes_on(step: Step) -> bool:
    """Whether it only let its child's pause or error through, which the child's own moment has shown."""
    if not step.children or step.status not in ("paused", "failed") or step.retries:
        return False
    last = step.children[-1]
    return step.error is last.error and any(inner.status == step.status for inner in last.steps)


def _inside(step: Step, wanted: Collection[Step]) -> Iterator[Moment]:
    name = _named(step.name)
    for child in step.children:
        title = f"Into {name}" if child.mounted else f"{name} calls its child"
        yield _entering(child, f"Back into {name}" if child.resumed else title)
        yield from _ticks(child, wanted)
        if child.status == "done":
            yield _leaving(child, f"Out of {name}" if child.mounted else f"The child returns to {name}")


def _side_by_side(branches: list[list[Moment]]) -> Iterator[Moment]:
    """Parallel children in step with each other. One that has finished keeps its columns."""
    if len(branches) == 1:
        yield from branches[0]
        return
    for row in zip_longest(*branches):
        going = [moment for moment in row if moment]
        standing = [moment or branch[-1] for moment, branch in zip(row, branches, strict=True)]
        yield Moment(
            "In parallel: "
            + " ‖ ".join(dict.fromkeys(one.title.removeprefix("In parallel: ") for one in going)),
            max(moment.tone for moment in going),
            [spot for moment in going for spot in moment.spots],
            [spot for moment in going for spot in moment.inside],
            [column for moment in standing for column in moment.columns[-1:]],
            [note for moment in going for note in moment.notes],
            [step for moment in going for step in moment.steps],
            1,
        )


def _outcome(run: GraphRun, steps: list[Step], followed: list[Step], wanted: Collection[Step]) -> Moment:
    nodes = [step for step in steps if not step.called_by] or steps
    statuses = {step.status for step in nodes}
    noted = _chosen(steps, _MOST_NOTED, wanted)
    return Moment(
        _title(nodes),
        next((tone for tone in ("failed", "paused") if tone in statuses), ""),
        [(run, name, steps[0].tick) for name in dict.fromkeys(map(drawn_name, steps))],
        [],
        [
            partial(columns.merged, run, steps),
            *(partial(columns.left, step.children[-1]) for step in followed),
        ],
        [*(partial(notes.ran, run, step) for step in noted), partial(notes.onward, steps, len(noted))],
        steps,
        2 if followed else 1,
    )


def _title(steps: list[Step]) -> str:
    if len(steps) > 1:
        names = listed(dict.fromkeys(_named(step.name) for step in steps), 4)
        merging = "are merged" if steps[0].after is not None else "end, and nothing is merged"
        return f"{len(steps)} parallel steps {merging}: {names}"
    step, name = steps[0], _named(steps[0].name)
    if step.status != "done":
        return f"{name} {_ENDINGS[step.status]}"
    if step.cached:
        return f"{name} is answered from the cache"
    if step.children and step.children[-1].status == "handed-off":
        return f"The parent takes the hand-off from {name}"
    if step.children:
        return f"The parent merges what {name} returned" if step.after is not None else f"{name} returns"
    return f"{name} runs again, from its first line" if step.answered else f"{name} runs"


def _named(name: str) -> str:
    return f"`{name.replace('`', chr(39))}`"
