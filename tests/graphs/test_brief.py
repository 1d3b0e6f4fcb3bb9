import random

import pytest
from langchain_core.messages import HumanMessage

from autograder.graphs.brief import brief


def test_what_fits_is_shown_as_repr():
    for value in [["a", "b", "a", "c", "d", "e"], {"a": [1, 2], "b": "text"}, [], "", 3.5]:
        assert brief(value) == repr(value)


def test_a_long_list_keeps_its_ends_and_gives_its_length():
    shown = brief([HumanMessage(str(number)) for number in range(90)])
    assert shown == "[human '0', …, human '88', human '89'] (90 items)"


@pytest.mark.parametrize("seed", range(40))
def test_a_repeated_item_is_never_the_one_left_out(seed):
    chance = random.Random(seed)
    items = [f"{number:03} " + "word " * chance.randrange(12) for number in range(chance.randrange(3, 60))]
    again = chance.choice(items)
    items.insert(chance.randrange(len(items)), again)
    shown = brief(items, width := chance.randrange(60, 120))
    assert shown.count(again[:3]) == 2 and len(shown) <= width


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x" * 300 + "old" + "y" * 300, "x" * 300 + "NEW" + "y" * 300),
        (list(range(99)), [*range(50), "NEW", *range(51, 99)]),
        ([HumanMessage("x" * 200)], [HumanMessage("x" * 200 + "NEW")]),
        ({"a": "x" * 200}, {"a": "x" * 200, "NEW": "y" * 200}),
        (dict.fromkeys(range(30), 0), dict.fromkeys(range(30), 0) | {20: "NEW"}),
    ],
)
def test_the_place_where_two_values_differ_is_kept(before, after):
    assert "NEW" in brief(after, 80, beside=before)


def test_items_that_differ_late_do_not_look_like_repeats():
    shown = brief(["x" * 100 + "one", "x" * 100 + "two"], 80)
    assert "one" in shown and "two" in shown
