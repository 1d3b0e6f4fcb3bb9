"""What generated programs are about: a hotel's bookings or a help desk's tickets, and their rules."""

from dataclasses import dataclass
from random import Random
from typing import Literal

Reads = Literal["count", "flag", ""]

# A rule adds one of these terms to the amount, or takes it off.
_TERMS: dict[str, tuple[Reads, str]] = {
    "each": ("count", "+ {small} * {count}"),
    "each of the first": ("count", "+ {small} * min({count}, {few})"),
    "each past": ("count", "+ {small} * max({count} - {few}, 0)"),
    "less if many": ("count", "- ({large} if {count} > {few} else 0)"),
    "more if few": ("count", "+ ({large} if {count} < {few} else 0)"),
    "less if flagged": ("flag", "- ({large} if {flag} else 0)"),
    "more unless flagged": ("flag", "+ (0 if {flag} else {large})"),
    "two rates": ("flag", "+ ({small} if {flag} else {large})"),
    "flat": ("", "+ {large}"),
}


@dataclass(frozen=True)
class Story:
    """The names that a program uses. Every one follows an `amount` through a few rules."""

    base: str  # the class of the three keys below
    amount: str
    count: str
    flag: str
    parent: str
    modules: tuple[str, ...]
    rules: tuple[str, ...]  # a name for each kind of term
    foreign: tuple[str, str, str, str]  # another team's words for the three keys, and for the result
    scratch: str
    side_result: str
    log: str
    entries: tuple[str, ...]
    tally: str
    limit: str
    reduce: str
    rivals: tuple[str, str]
    offers: str
    items: str
    item: str
    charges: str
    desks: tuple[str, str]  # for a small amount, and for a large one
    visits: str
    messages: tuple[str, ...]

    @property
    def base_keys(self) -> dict[str, str]:
        return {self.amount: "int", self.count: "int", self.flag: "bool"}


HOTEL = Story(
    base="Stay",
    amount="total",
    count="nights",
    flag="member",
    parent="Booking",
    modules=("pricing", "billing", "checkout"),
    rules=(
        "city_tax",
        "parking",
        "extra_linen",
        "long_stay_deal",
        "short_stay_fee",
        "member_deal",
        "guest_pass",
        "breakfast",
        "booking_fee",
    ),
    foreign=("base", "units", "loyal", "price"),
    scratch="fee",
    side_result="deposit",
    log="notes",
    entries=("by phone", "sea view", "late arrival"),
    tally="points",
    limit="budget",
    reduce="haggle",
    rivals=("direct", "agency"),
    offers="offers",
    items="rooms",
    item="guests",
    charges="charges",
    desks=("front_desk", "manager"),
    visits="stays",
    messages=("Hello", "Any rooms?", "Yes, two", "Sea view?", "Only one", "Book it", "Done"),
)
HELP_DESK = Story(
    base="Request",
    amount="minutes",
    count="replies",
    flag="known_fault",
    parent="Ticket",
    modules=("triage", "planning", "review"),
    rules=(
        "read_replies",
        "greet_again",
        "catch_up",
        "reuse_answers",
        "ask_details",
        "use_known_fix",
        "investigate",
        "write_report",
        "paperwork",
    ),
    foreign=("effort", "posts", "seen_before", "estimate"),
    scratch="delay",
    side_result="wait",
    log="history",
    entries=("by email", "reopened", "from sales"),
    tally="credits",
    limit="slot",
    reduce="simplify",
    rivals=("remote", "on_site"),
    offers="estimates",
    items="files",
    item="pages",
    charges="readings",
    desks=("first_line", "engineer"),
    visits="calls",
    messages=("Hello", "No network", "Restart it", "Still down", "New cable?", "It works", "Thanks"),
)


@dataclass(frozen=True)
class Rule:
    name: str
    template: str

    def change(self, count: str, flag: str) -> str:
        """As in `+ 4 * state["nights"]`, given the expressions that read the two keys."""
        return self.template.format(count=count, flag=flag)


class Cast:
    """Deals a story's modules and rules, each at most once."""

    def __init__(self, chance: Random) -> None:
        self.chance = chance
        self.story = chance.choice((HOTEL, HELP_DESK))
        self._modules = chance.sample(self.story.modules, len(self.story.modules))
        self._rules = chance.sample(list(zip(self.story.rules, _TERMS.values(), strict=True)), len(_TERMS))

    def module(self) -> str:
        return self._modules.pop()

    def rule(self, *reads: Reads) -> Rule:
        """One that reads the count or the flag, if either is named."""
        name, (_, term) = found = next(each for each in self._rules if not reads or each[1][0] in reads)
        self._rules.remove(found)
        between = self.chance.randint
        numbers = {"small": between(2, 12), "large": between(13, 45), "few": between(2, 5)}
        return Rule(name, term.format(count="{count}", flag="{flag}", **numbers))
