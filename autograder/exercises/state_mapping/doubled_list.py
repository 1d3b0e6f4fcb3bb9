"""Stop a child's echo from going through `operator.add`, and keep honest repeats."""

from collections import Counter
from typing import Any

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene
from autograder.model import Document

doubled_list = Exercise(
    "doubled-list",
    takes={"logbook": Graph},
    hints=[
        "The child needs the whole log, and the parent needs only the new entries. What can stand between them?",
        "Do not tell old entries from new ones by their text, since a new one may equal an old one. Use their "
        "position.",
        "In a wrapper, the child's log begins with the `len(state['log'])` entries that you passed in. Return the "
        "rest, and `times_searched`.",
    ],
    why="The child gets the whole log, so it can count. Its result is that log with new entries on the end, so "
    "the wrapper cuts off as many as it passed in and the parent's reducer appends the rest. Removing duplicates "
    "would look right on a first run, but an echo and an honest repeat have the same text: only position tells "
    "them apart.",
)
TOPIC = "glaciers"
WRITTEN = ["start", f"search {TOPIC}", "read ice-7", "read ice-2", "done"]
OLD_LOG = ["search fjords", *WRITTEN]
BY_TEXT = "an entry is taken for an echo because it equals an old one; tell them apart by position"
BY_PREFIX = (
    "a write that begins like the old log is taken for an echo. A reducer cannot tell who wrote it, but a "
    "wrapper knows what it passed in"
)


def _run(logbook: Graph, old_log: list[str], found: tuple[str, ...] = ("ice-7", "ice-2")) -> Run:
    documents = [Document(id, "Glacier ice", "Ice flows.") for id in found]
    state: dict[str, Any] = {"topic": TOPIC, "log": old_log} if old_log else {"topic": TOPIC}
    return Scene(search=lambda query: documents).run(logbook, state)


@doubled_list.scenario
def first_visit(logbook: Graph) -> Run:
    return _run(logbook, [])


@doubled_list.scenario
def second_visit(logbook: Graph) -> Run:
    return _run(logbook, OLD_LOG)


@doubled_list.criterion(gate=True)
def no_echo(first_visit: Run) -> None:
    """With `survey` still a subgraph, each entry is logged once."""
    first_visit.require_steps("open_log", "survey", "close_log")
    child = first_visit.child("survey")
    unchanged = child.mounted and child.interface.inputs == child.interface.outputs == child.interface.keys
    if unchanged and first_visit.value("log", list) == ["start", *WRITTEN]:
        raise NotAttempted("`'start'` is written once and still appears twice in the log")
    _require_log(first_visit, WRITTEN)


@doubled_list.criterion(points=2)
def keeps_repeats(logbook: Graph, second_visit: Run) -> None:
    """An old log is kept whole, and honest repeats stay."""
    _require_log(second_visit, OLD_LOG + WRITTEN, BY_TEXT)
    # This old log equals the first write, which fools a reducer that takes a matching prefix for an echo.
    _require_log(_run(logbook, ["start"], found=()), ["start", *WRITTEN[:2], "done"], BY_PREFIX)


@doubled_list.criterion()
def counts_old_searches(first_visit: Run, second_visit: Run) -> None:
    """`times_searched` counts the old log too."""
    for run, expected in ((first_visit, 1), (second_visit, 2)):
        if (times := run.value("times_searched", int)) != expected:
            history = [
                value for value in run.child("survey").went_in.values() if isinstance(value, list) and value
            ]
            raise NotYet(
                "wrong-count" if history else "history-hidden",
                run=run,
                expected=f"`times_searched` to be {expected}",
                saw=f"it is {times}",
                likely="the child should get the whole log, and its count should come back unchanged"
                if history
                else "the old log never enters the child. That stops the echo, but this child has to read it",
            )


def _require_log(run: Run, expected: list[str], if_repeats_dropped: str = "") -> None:
    if (log := run.value("log", list)) == expected:
        return
    wanted, seen = Counter(expected), Counter(map(str, log))
    if not all(isinstance(entry, str) for entry in log):
        code, likely = "nested-log", "the new entries are a list already; return them without more brackets"
    elif seen - wanted:
        code, likely = "still-doubled", "entries that went into the child come back, and are appended again"
    elif if_repeats_dropped and seen.keys() == wanted.keys():
        code, likely = "repeats-dropped", if_repeats_dropped
    elif wanted - seen:
        code, likely = (
            "entries-lost",
            f"`{next(iter(wanted - seen))!r}` was cut off or overwritten. The child may add any number of entries, "
            "and the parent must append them all",
        )
    else:
        code, likely = "wrong-order", "the entries were sorted, or went through a set"
    raise NotYet(code, run=run, expected=f"`{expected}`", saw=f"`{log!s:.300}`", likely=likely)
