"""Stop a child's echo from going through `operator.add`, and keep real repeats."""

from typing import NamedTuple

from autograder.checks import (
    DOUBLED,
    LOST,
    MERGED,
    REORDERED,
    Cause,
    Exercise,
    Graph,
    NotAttempted,
    Run,
    Scene,
    lists_of,
    mixes_of,
)
from autograder.model import Document

doubled_list = Exercise(
    "doubled-list",
    takes={"logbook": Graph},
    hints=[
        "The child needs the whole log, and the parent needs only the new entries. A wrapper can do both.",
        "Do not find the new entries by their text, because a new one may equal an old one. Use their "
        "position.",
        "In a wrapper, the child's log begins with the `len(state['log'])` entries that you passed in. Return the "
        "rest, and `times_searched`.",
    ],
    why="The child gets the whole log, so it can count. Its result is that log with new entries on the end, so "
    "the wrapper removes as many entries as it passed in and the parent's reducer appends the rest. "
    "Removing duplicates would look right on a first run, but an echo and a real repeat have the same text. "
    "Only their position is different.",
)
TOPIC = "Alpine ice"
SEARCH = f"search {TOPIC}"


class Visit(NamedTuple):
    old_log: list[str]
    found: list[str]  # the ids that the library finds

    @property
    def log(self) -> list[str]:
        return [*self.old_log, "start", SEARCH, *(f"read {id}" for id in self.found), "done"]


FIRST = Visit([], ["ice-7", "ice-2"])
VISITS = [
    *mixes_of(
        Visit, old_log=lists_of(["start", SEARCH, f"{SEARCH} and fjords"]), found=lists_of(FIRST.found)
    ),
    Visit(FIRST.log, FIRST.found),
    Visit([SEARCH.lower(), "", *FIRST.log * 4, "search fjords"], [f"ice-{n}" for n in range(6)]),
]
WRONG_LOG = (
    Cause(
        "nested-list",
        "the new entries are a list already; do not put that list inside another list",
        when=lambda miss: not all(isinstance(entry, str) for entry in miss.seen),
    ),
    DOUBLED.because("entries that went into the child come back, and are appended again"),
    MERGED.because(
        "an entry, or a whole write, is removed because it equals an old one. Use the position "
        "instead: a reducer does not know which node wrote, but a wrapper knows how much it passed in"
    ),
    LOST.because(
        "entries are removed or overwritten. The child may add any number, and the parent must keep all"
    ),
    REORDERED,
    "the log should be the old entries and then each new one, as it was written",
)


@doubled_list.scenario
def logged(logbook: Graph, visit: Visit) -> Run:
    scene = Scene(search=[Document(id, "Glacier ice", f"All of {id}.") for id in visit.found])
    return scene.run(logbook, {"topic": TOPIC} | ({"log": visit.old_log} if visit.old_log else {}))


@doubled_list.criterion(gate=True)
def no_echo(logbook: Graph) -> None:
    """With `survey` still a subgraph, each entry is logged once."""
    run = logged(logbook, FIRST).expect_steps("open_log", "survey", "close_log")
    child = run.child("survey")
    unchanged = child.mounted and child.interface.inputs == child.interface.outputs == child.interface.keys
    if unchanged and run.value("log") == ["start", *FIRST.log]:
        raise NotAttempted("`'start'` is written once and still appears twice in the log")
    run.expect("log", FIRST.log, *WRONG_LOG)


@doubled_list.criterion(points=2, given=VISITS)
def keeps_repeats(logged: Run, visit: Visit) -> None:
    """An old log is kept whole, and entries that were really written twice stay."""
    logged.expect("log", visit.log, *WRONG_LOG)


@doubled_list.criterion(given=VISITS)
def counts_old_searches(logged: Run, visit: Visit) -> None:
    """`times_searched` counts the old log too."""
    hidden = Cause(
        "history-hidden",
        "the old log never enters the child. That stops the echo, but this child has to read it",
        when=lambda miss: (
            miss.seen == 1
            and not any(isinstance(v, list) and v for v in miss.run.child("survey").went_in.values())
        ),
    )
    likely = (
        f"your count should include every entry that is exactly `{SEARCH!r}`, old or new, and no other. "
        "`surveyor` counts like this if it gets the whole log, so you can return its count unchanged"
    )
    logged.expect("times_searched", visit.log.count(SEARCH), hidden, likely)
