"""Repair two phases that share a scratch key."""

from typing import NamedTuple

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, brief
from autograder.model import Document

find_the_leak = Exercise(
    "find-the-leak",
    takes={"fact_sheet": Graph},
    hints=[
        "In the trace, find the key that `count_problems` counts. Which nodes wrote to it?",
        "Emptying that list between the phases will not do: `lay_out` needs the research afterwards. "
        "Give one phase a key of its own.",
        "Add `complaints: Annotated[list[str], operator.add]` to the state. The two `review_` nodes write it, "
        "and `count_problems` reads it.",
    ],
    why="Both phases kept their notes in `notes`, so facts were counted as complaints and complaints were "
    "printed as facts. The review now has a key of its own, with a reducer because two nodes add to it. This "
    "holds only until somebody else picks the name `complaints`: nothing in a flat graph keeps a key private.",
)
TOPIC = "volcanoes"
COMPLAINTS = ("Too few sources", "A source is too long")


class Sheet(NamedTuple):
    run: Run
    lines: list[str]  # that the sheet should have
    complaints: list[str]  # that the review should make


def _sheet(graph: Graph, lengths: list[int], about: str) -> Sheet:
    """Run with a library whose documents have these numbers of words."""
    documents = [
        Document(f"lava-{n}", f"Volcano {n}", " ".join(["Lava", *["flows"] * (length - 1)]))
        for n, length in enumerate(lengths, 1)
    ]
    scene = Scene(search=lambda query: list(documents) if TOPIC in query else [], about=about)
    lines = [TOPIC, *(d.text for d in documents[:1]), *(f"See also: {d.title}" for d in documents[1:])]
    due = (len(lengths) < 2, any(length > 40 for length in lengths))
    complaints = [complaint for complaint, applies in zip(COMPLAINTS, due, strict=True) if applies]
    return Sheet(scene.run(graph, {"topic": TOPIC}), lines, complaints)


@find_the_leak.scenario
def sound(fact_sheet: Graph) -> Sheet:
    return _sheet(fact_sheet, [3, 40, 5], "three documents, the longest of 40 words")


@find_the_leak.scenario
def faulty(fact_sheet: Graph) -> list[Sheet]:
    return [
        _sheet(fact_sheet, [4, 41], "two documents, the second of 41 words"),
        _sheet(fact_sheet, [], "a library that finds nothing"),
        _sheet(fact_sheet, [45], "one document of 45 words"),
    ]


@find_the_leak.criterion(gate=True)
def passes_sound_research(sound: Sheet, faulty: list[Sheet]) -> None:
    """Sound research gets no complaint, and is all on the sheet."""
    if all(map(_leaks_as_at_first, (sound, *faulty))):
        raise NotAttempted("as in the starter, three sound documents get a `problem_count` of 3")
    if count := sound.run.value("problem_count", int):
        raise NotYet(
            "still-leaks" if count > 1 else "false-complaint",
            run=sound.run,
            expected="a `problem_count` of 0",
            saw=f"it was {count}",
            likely="`count_problems` still counts a list that the research writes to"
            if count > 1
            else "a test in the review has changed: three documents are enough, and 40 words are not too many",
        )
    _require_lines(sound)


def _leaks_as_at_first(sheet: Sheet) -> bool:
    mixed = [*sheet.lines, *sheet.complaints]
    return (sheet.run.value("problem_count", int), _lines(sheet)) == (len(mixed) - 1, mixed)


@find_the_leak.criterion()
def review_still_works(faulty: list[Sheet]) -> None:
    """The review still counts each real problem."""
    for run, _, complaints in faulty:
        if (count := run.value("problem_count", int)) != len(complaints):
            raise NotYet(
                "review-broken" if count < len(complaints) else "overcounted",
                run=run,
                expected=f"a `problem_count` of {len(complaints)}",
                saw=f"it was {count}",
                likely=_why_miscounted(run, count, len(complaints)),
            )


def _why_miscounted(run: Run, count: int, due: int) -> str:
    if count > due:
        return "a complaint is added twice, a fact is counted as one, or a limit in the review has changed"
    for step in run.trace.steps:
        if step.ignored:
            return f"`{step.name}` returned `{step.ignored[0]}`, which the state does not list, so it was dropped"
    return (
        "each review node must add its complaint to the list that `count_problems` reads, and that list needs "
        "a reducer, or the second node's write replaces the first's"
    )


@find_the_leak.criterion()
def sheet_stays_clean(faulty: list[Sheet]) -> None:
    """When the review complains, the sheet still has the research and nothing else."""
    for sheet in faulty:
        _require_lines(sheet)


def _lines(sheet: Sheet) -> list[str]:
    return [line.strip() for line in sheet.run.value("sheet", str).splitlines() if line.strip()]


def _shown(lines: list[str]) -> str:
    """Every line, since the one that matters may be in the middle."""
    return f"[{', '.join(brief(line, 40) for line in lines[:12])}]"


def _require_lines(sheet: Sheet) -> None:
    if (lines := _lines(sheet)) == sheet.lines:
        return
    if any(complaint in line for complaint in COMPLAINTS for line in lines):
        code, likely = "complaint-on-sheet", "the review still writes to the list that `lay_out` prints"
    elif any(line not in "\n".join(lines) for line in sheet.lines):
        code = "research-lost"
        likely = (
            "the research's list was emptied or lost its reducer, or a node that builds the sheet has changed"
        )
    elif set(lines) != set(sheet.lines):
        code, likely = (
            "other-layout",
            "the research is all there, but the sheet adds to it or joins its lines",
        )
    else:
        code, likely = "wrong-sheet", "a line is added twice, or the research's nodes run in another order"
    expected, saw = f"the lines `{_shown(sheet.lines)}`", f"`{_shown(lines)}`"
    raise NotYet(code, run=sheet.run, expected=expected, saw=saw, likely=likely)
