"""A flat graph that behaves as three levels of subgraphs did."""

from typing import NamedTuple

from autograder.checks import Cause, Exercise, Graph, Run, Scene

fold_back = Exercise(
    "fold-back",
    takes={"flat_cards": Graph},
    hints=[
        "`text` means one thing in `CardState` and another inside the children. In one flat state it cannot "
        "mean both, so the inner functions cannot be added as they are.",
        "Follow a title through the three levels: what happens to it, in which order, and what does the wrapper `fit` "
        "add? Compare the two graphs on a long title and on a blank one.",
        "One node can write `heading` from `title`: remove extra spaces; if nothing is left use `(untitled)` as it "
        "is; otherwise shorten it as `clip` does and make capitals. `lay_out` can stay.",
    ],
    why="The boundaries did two jobs that are still needed: they kept the title's `text` apart from the card's, and "
    "one wrapper supplied the width. A local variable and a number now do both. The branch became an `if`, which "
    "still returns before the capitals. With only one caller, one function is enough.",
)
BODY = "Dense ice  absorbs red light, and so it looks blue."


class Case(NamedTuple):
    title: str
    heading: str
    likely: str  # if the heading is wrong
    text: str = BODY


PLAIN = [
    Case(
        "Blue ice", "BLUE ICE", "the heading is the title in capitals, and the card's second line is `text`"
    ),
    Case("  Old \t blue\n ice ", "OLD BLUE ICE", "`squeeze` turns every run of white space into one space"),
    Case("Ice", "ICE", "the title does not depend on `text`", text=""),
    Case("Ice", "ICE", "the title does not depend on `text`", text=" Two\n\nlines. \n"),
]
EDGES = [
    Case(
        "Why glaciers shine so",
        "WHY GLACIERS SHINE …",
        "`clip` keeps 19 characters, even if the last is a space",
    ),
    Case("Blue\u00a0\rice", "BLUE ICE", "`str.split()` knows every kind of white space"),
    Case("(untitled)", "(UNTITLED)", "only an empty title skips `shout`"),
    Case(
        "Why are old glaciers so very blue?",
        "WHY ARE OLD GLACIER…",
        "`clip` keeps 19 characters and adds `…`",
    ),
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
def carded(flat_cards: Graph, case: Case) -> Run:
    return Scene().run(flat_cards, {"title": case.title, "text": case.text})


def _expect_flat(run: Run) -> None:
    inner = [*run.trace.boundaries, *(trace.root for trace in run.traces[:-1])]
    likely = "a compiled graph is still mounted, or a function such as `headline` or `fit` still invokes one"
    saw = f"one ran in `{'/'.join(inner[0].path) or 'a router'}`" if inner else ""
    run.require(not inner, Cause("still-nested", likely), expected="no subgraph", saw=saw)


def _expect_card(run: Run, case: Case, flat_cards: Graph) -> None:
    _expect_flat(run)
    first = PLAIN[0]
    run.expect(
        "card",
        f"{case.heading}\n{case.text}",
        Cause(
            "behaviour-changed:text",
            "under the heading, `lay_out` puts a line break and the card's own `text`, untouched",
            when=lambda miss: not miss.seen.endswith(f"\n{case.text}"),
        ),
        Cause(
            "behaviour-changed:heading",
            first.likely,
            when=lambda _: not carded(flat_cards, first).value("card").startswith(f"{first.heading}\n"),
        ),
        Cause("behaviour-changed:heading", case.likely),
    )


@fold_back.criterion(gate=True)
def is_flat(flat_cards: Graph) -> None:
    """No subgraph runs, and a card comes out."""
    run = carded(flat_cards, PLAIN[0])
    _expect_flat(run)
    run.value("card", str)


@fold_back.criterion(given=PLAIN + EDGES)
def keeps_its_input(carded: Run, case: Case) -> None:
    """`title` and `text` come back as they went in."""
    for key, given in (("title", case.title), ("text", case.text)):
        likely = f"a boundary used to keep the working copy apart from `{key}`; give it a name of its own"
        carded.expect(key, given, Cause("scratch-overwrites", likely))


@fold_back.criterion(given=PLAIN)
def same_cards(flat_cards: Graph, carded: Run, case: Case) -> None:
    """Ordinary titles give the same card."""
    _expect_card(carded, case, flat_cards)


@fold_back.criterion(given=EDGES)
def same_at_the_edges(flat_cards: Graph, carded: Run, case: Case) -> None:
    """Long and blank titles give the same card, with no subgraph either."""
    _expect_card(carded, case, flat_cards)
