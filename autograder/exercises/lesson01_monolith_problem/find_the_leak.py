"""Repair two phases that share a scratch key."""

from autograder.checks import (
    KEY_DROPPED,
    LIST_SLIPS,
    Cause,
    Exercise,
    Graph,
    NotAttempted,
    Run,
    Scene,
    around,
    counted,
    lists_of,
)
from autograder.model import Document

find_the_leak = Exercise(
    "find-the-leak",
    takes={"fact_sheet": Graph},
    hints=[
        "In the trace, find the key that `count_problems` counts. Which nodes wrote to it?",
        "Emptying that list between the phases does not work: `lay_out` needs the research afterwards. "
        "Give one phase a key of its own.",
        "Add `complaints: Annotated[list[str], operator.add]` to the state. The two `review_` nodes write it, "
        "and `count_problems` reads it.",
    ],
    why="Both phases kept their notes in `notes`, so facts were counted as complaints and complaints were "
    "printed as facts. The review now has a key of its own, with a reducer because two nodes add to it. This "
    "works only until somebody else uses the name `complaints`: nothing in a single graph keeps a key private.",
)
TOO_FEW, TOO_LONG = "Too few sources", "A source is too long"
Shelf = list[int]  # the number of words in each document that the library finds
SOUND = [3, 9, 5]
SHELVES = [*lists_of(around(40)), [41], [41, 41], [39, 41], [3, 3, 3], [9, 8, 3, 4, 7, 6, 41]]


def _topic(shelf: Shelf) -> str:
    return "volcanoes" if shelf == SOUND else "Active volcanoes of Peru"


def _documents(shelf: Shelf) -> list[Document]:
    gap = " " if shelf == SOUND else "  "
    return [Document(f"lava-{n}", f"Volcano {n}", f"Lava{n}.{gap}It" + " is" * (n - 2)) for n in shelf]


def _research(shelf: Shelf) -> list[str]:
    found = _documents(shelf)
    return [
        _topic(shelf),
        *(first.text for first in found[:1]),
        *(f"See also: {other.title}" for other in found[1:]),
    ]


def _complaints(shelf: Shelf) -> list[str]:
    return [TOO_FEW] * (len(shelf) < 2) + [TOO_LONG] * any(words > 40 for words in shelf)


def _lines(run: Run) -> list[str]:
    return [line.strip() for line in run.value("sheet", str).splitlines() if line.strip()]


@find_the_leak.scenario
def sheet(fact_sheet: Graph, shelf: Shelf) -> Run:
    about = f"a library that finds {counted(len(shelf), 'document')}"
    about += f", whose numbers of words are {shelf}" if shelf else ""
    scene = Scene(search=lambda query: _documents(shelf) if "volcanoes" in query.lower() else [], about=about)
    return scene.run(fact_sheet, {"topic": _topic(shelf)})


def _complaints_written(run: Run, shelf: Shelf) -> set[str]:
    lists = [value for step in run.trace.steps for value in step.wrote.values() if isinstance(value, list)]
    return {entry for each in lists for entry in each if isinstance(entry, str)} - {*_research(shelf)}


def _leaks_as_at_first(run: Run, shelf: Shelf) -> bool:
    mixed = _research(shelf) + _complaints(shelf)
    return (run.value("problem_count", int), _lines(run)) == (len(mixed) - 1, mixed)


@find_the_leak.criterion(gate=True)
def passes_sound_research(fact_sheet: Graph) -> None:
    """Good research gets no complaint, and is all on the sheet."""
    run = sheet(fact_sheet, SOUND)
    if _leaks_as_at_first(run, SOUND) and _leaks_as_at_first(sheet(fact_sheet, [45]), [45]):
        raise NotAttempted("as in the starter, three good documents get a `problem_count` of 3")
    run.expect(
        "problem_count",
        0,
        Cause(
            "shared-scratch",
            "`count_problems` still counts a list that the research writes to",
            when=lambda miss: miss.seen > 1,
        ),
        Cause(
            "wrong-threshold",
            "a test in the review has changed: two documents are enough, and 40 words are allowed",
        ),
    )
    sheet_stays_clean(run, SOUND)


@find_the_leak.criterion(given=SHELVES)
def review_still_works(sheet: Run, shelf: Shelf) -> None:
    """The review counts each real problem, and no other."""
    sheet.expect(
        "problem_count",
        len(_complaints(shelf)),
        Cause(
            "wrong-threshold",
            "a test in the review has changed: two documents are enough, and each may have 40 words, as `split()` "
            "counts them",
            when=lambda miss: miss.wanted == 0 and miss.seen == 1,
        ),
        Cause(
            "doubled",
            "a complaint is added twice or for each document, or a fact is counted as one",
            when=lambda miss: miss.seen > miss.wanted,
        ),
        KEY_DROPPED,
        Cause(
            "overwritten",
            "each review node must add its complaint to the list that `count_problems` reads, and that list needs "
            "a reducer, or the second node's write replaces the first's",
            when=lambda miss: len(_complaints_written(sheet, shelf)) >= miss.wanted,
        ),
        Cause(
            "wrong-threshold",
            "no node complains, but there should be a complaint for fewer than two documents, also for none",
            when=TOO_LONG not in _complaints(shelf),
        ),
        "a document of more than 40 words gets a complaint, at any position in the list, and that must reach "
        "the list that `count_problems` reads",
    )


@find_the_leak.criterion(given=SHELVES)
def sheet_stays_clean(sheet: Run, shelf: Shelf) -> None:
    """The sheet has the research and nothing else, even if the review complains."""
    sheet.expect_that(
        "the lines of `sheet`",
        _lines(sheet),
        _research(shelf),
        Cause(
            "shared-scratch",
            "the review still writes to the list that `lay_out` prints",
            when=lambda miss: any(TOO_FEW in line or TOO_LONG in line for line in miss.seen),
        ),
        Cause(
            "wrong-format",
            "the first line should be the topic alone, exactly as it was given",
            when=lambda miss: miss.seen[1:] == miss.wanted[1:],
        ),
        Cause(
            "items-lost",
            "the research's list was emptied or lost its reducer, or a node that builds the sheet has changed",
            when=lambda miss: any(line not in "\n".join(miss.seen) for line in miss.wanted),
        ),
        *LIST_SLIPS,
        Cause("wrong-format", "the research is all there, but the sheet adds to it or joins its lines"),
        step=sheet.writer("sheet"),
    )
