"""A flat graph that behaves as three levels of subgraphs did."""

from typing import NamedTuple

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, brief

fold_back = Exercise(
    "fold-back",
    takes={"flat_cards": Graph},
    hints=[
        "`text` means one thing in `CardState` and another inside the children. In one flat state it cannot "
        "mean both, so the inner functions cannot be added as they are.",
        "Follow a title down and up again: what happens to it, in which order, and what does the wrapper `fit` "
        "add? Compare the two graphs on a long title and on a blank one.",
        "One node can write `heading` from `title`: squeeze the spaces; if nothing is left use `(untitled)` as it "
        "is; otherwise clip to 20 characters and make capitals. `lay_out` can stay.",
    ],
    why="The boundaries did two jobs that had to survive: they kept the title's `text` apart from the card's, and "
    "one wrapper supplied the width. A local variable and a number now do both. The branch became an `if`, which "
    "still returns before the capitals. Five steps with one caller were a function all along.",
)
BODY = "Dense ice  absorbs red light, and so it looks blue."


class Case(NamedTuple):
    title: str
    heading: str
    likely: str  # if the heading is wrong


PLAIN = [
    Case(
        "Blue ice", "BLUE ICE", "the heading is the title in capitals, and the card's second line is `text`"
    ),
    Case("  Old \t blue\n ice ", "OLD BLUE ICE", "`squeeze` turns every run of white space into one space"),
]
EDGES = [
    Case("Why glaciers are icy", "WHY GLACIERS ARE ICY", "a title of exactly 20 characters is not clipped"),
    Case("Why glaciers are blue", "WHY GLACIERS ARE BL…", "`fit` sets a width of 20, which includes the `…`"),
    Case("Ice" + " " * 20 + "caves", "ICE CAVES", "`squeeze` runs before `clip`"),
    Case(
        "Große Gletscher sind", "GROSSE GLETSCHER SIND", "`clip` runs before `shout`, which can add letters"
    ),
    Case("", "(untitled)", "an empty title takes the other branch, which skips `shout`"),
    Case(" \n ", "(untitled)", "the branch is chosen after `squeeze`, so a blank title counts as empty"),
]


@fold_back.scenario
def cards(flat_cards: Graph) -> dict[Case, Run]:
    return {case: Scene().run(flat_cards, {"title": case.title, "text": BODY}) for case in PLAIN + EDGES}


@fold_back.criterion(gate=True)
def is_flat(cards: dict[Case, Run]) -> None:
    """No subgraph runs, and a card comes out."""
    for run in cards.values():
        if inner := [*run.trace.boundaries, *(trace.root for trace in run.traces[:-1])]:
            raise NotYet(
                "still-nested",
                run=run,
                expected="no subgraph",
                saw=f"one ran in `{'/'.join(inner[0].path) or 'a router'}`",
                likely="a compiled graph is still mounted, or a function such as `headline` or `fit` still invokes one",
            )
        run.value("card", str)


@fold_back.criterion()
def keeps_its_input(cards: dict[Case, Run]) -> None:
    """`title` and `text` come back as they went in."""
    for case, run in cards.items():
        for key, given in (("title", case.title), ("text", BODY)):
            if (value := run.value(key, str)) != given:
                raise NotYet(
                    f"{key}-overwritten",
                    run=run,
                    expected=f"`{key}` to stay `{given!r}`",
                    saw=f"`{brief(value)}`",
                    likely=f"a boundary used to keep the working copy apart from `{key}`; give it a name of its own",
                )


@fold_back.criterion()
def same_cards(cards: dict[Case, Run]) -> None:
    """Ordinary titles give the same card."""
    _require_cards(cards, PLAIN)


@fold_back.criterion()
def same_at_the_edges(cards: dict[Case, Run]) -> None:
    """Long and blank titles give the same card."""
    _require_cards(cards, EDGES)


def _require_cards(cards: dict[Case, Run], cases: list[Case]) -> None:
    for case in cases:
        run, expected = cards[case], f"{case.heading}\n{BODY}"
        if (card := run.value("card", str)) == expected:
            continue
        if not card.endswith(f"\n{BODY}"):
            code, likely = (
                "body-changed",
                "under the heading, `lay_out` puts the card's own `text`, untouched",
            )
        elif case is not PLAIN[0] and cards[PLAIN[0]].output["card"] != f"{PLAIN[0].heading}\n{BODY}":
            code, likely = "heading-changed", PLAIN[0].likely
        else:
            code, likely = "heading-changed", case.likely
        raise NotYet(code, run=run, expected=f"`{expected!r}`", saw=f"`{brief(card, 120)}`", likely=likely)
